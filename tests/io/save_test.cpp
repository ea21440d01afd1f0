#include <set>

#include "io/mutations.hpp"
#include "io/saved_models.hpp"

namespace save_test {

// The saved directory has the files that each released format version wrote.
// STATLEARN_WRITE_SAVED=1 adds any that the current version lacks; none is ever changed.
TEST_CASE("Every frozen file loads, and its model survives a round trip", "[io]") {
  const TemporaryDirectory directory;
  for (const SavedModel& model : get_standard_models()) {
    for (const std::string& file_name : {model.name + ".json", model.name + ".cbor"}) {
      CAPTURE(file_name);
      check_round_trip(model, directory.path / file_name);
      const fs::path current = saved_directory / detail::join({"v", format_version}) / file_name;
      if (std::getenv("STATLEARN_WRITE_SAVED") != nullptr && !fs::exists(current)) {
        fs::create_directories(current.parent_path());
        model.save_with_data(current);
      }
      CHECK(fs::exists(current));
      for (const fs::directory_entry& version : fs::directory_iterator(saved_directory)) {
        if (!fs::exists(version.path() / file_name)) continue;
        const auto [output, expected] = model.load_with_data(version.path() / file_name)();
        CHECK(max_relative_error(output, expected) <
              1e-12);  // Another processor may have written it.
      }
    }
  }
  const auto product = [](const KernelRow& a, const KernelRow& b) { return a.dot(b); };
  CHECK_ERROR(InvalidInput, "your own kernel cannot be saved",
              save(SvmRegressor{.kernel = product}.fit(Matrix(hard::u), hard::y),
                   directory.path / "kernel.json"));
}

/// The outputs of a frozen file's model, opened as `Any`, beside those that were saved with it.
template <class Any>
std::optional<std::pair<Matrix, Matrix>> load_erased_outputs(const fs::path& path) {
  std::optional<std::tuple<Any, Matrix, Matrix>> loaded;
  const std::string error =
      capture_error([&] { loaded = load<std::tuple<Any, Matrix, Matrix>>(path); });
  if (!loaded) {
    check_message(error, "InvalidInput", "which is not a built-in model");
    return std::nullopt;
  }
  const auto& [model, X, expected] = *loaded;
  const std::string name = path.stem().string();
  if constexpr (std::same_as<Any, AnyTransformerModel>) {
    return std::pair(model.transform(X), expected);
  } else if constexpr (std::same_as<Any, AnyRegressorModel>) {
    if (name == "multi_linear") return std::nullopt;
    return std::pair(name.ends_with("_plus") ? compute_outputs(model, X) : Matrix(model.predict(X)),
                     expected);
  } else {
    if (name == "conformal_sets") return std::pair(compute_outputs(model, X), expected);
    const Matrix predicted = model.predict(X).template cast<double>();
    return std::pair(
        model.has_probabilities() ? join_columns({model.probabilities(X), predicted}) : predicted,
        expected);
  }
}

TEST_CASE("Every frozen model opens without its type", "[io]") {
  std::set<std::string> unopened;
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(saved_directory)) {
    if (file.is_directory()) continue;
    CAPTURE(file.path());
    auto outputs = load_erased_outputs<AnyRegressorModel>(file.path());
    if (!outputs) outputs = load_erased_outputs<AnyClassifierModel>(file.path());
    if (!outputs) outputs = load_erased_outputs<AnyTransformerModel>(file.path());
    if (outputs) {
      CHECK(max_relative_error(outputs->first, outputs->second) < 1e-12);
    } else {
      unopened.insert(file.path().stem().string());
    }
  }
  // These neither predict one response nor transform a matrix.
  CHECK(unopened == std::set<std::string>{"coding", "dendrogram", "multi_linear",
                                          "table_classifier", "table_regressor"});
}

TEST_CASE("Validation accepts whatever a fit to degenerate data gives", "[io][long]") {
  const TemporaryDirectory directory;
  const auto [X, y] = make_linear_sample({.row_count = 20, .column_count = 2});
  const Labels classes = make_class_sample({.row_count = 20}).y;
  const Labels separated = (X.col(0).array() > 0).cast<int>();
  const std::vector<std::tuple<Matrix, Vector, Labels>> samples{
      {X, Vector::Zero(20), Labels::Zero(20)},
      {X, Vector::Ones(20), separated},
      {X, X.col(0), Labels::LinSpaced(20, 0, 19)},
      {join_columns({X.col(0), Vector::Ones(20)}), y, classes},
      {join_columns({X.col(0), X.col(0)}), y, separated},
      {Matrix::Ones(20, 2), y, classes},
      {X.topRows(5), y.head(5), classes.head(5)},
      {X, y * 1e160, classes},
      {X, y * 1e300, classes},
      {X * 1e160, y, classes},
      {X * 1e-160, y * 1e-170, classes},
      {X * 1e-100, y * 1e150, classes}};
  for (std::size_t index = 0; index < samples.size(); ++index) {
    const auto& [inputs, response, labels] = samples[index];
    const std::vector<SavedModel> models = fit_every_model(inputs, response, labels, true);
    CHECK(models.size() > 10);
    for (const SavedModel& model : models) {
      CAPTURE(index, model.name);
      check_round_trip(model, directory.path / "model.cbor");
    }
  }
}

TEST_CASE("A GlmModel keeps its range when saved, and one without a family predicts as before",
          "[io]") {
  const TemporaryDirectory directory;
  const fs::path path = directory.path / "glm.json";
  const Matrix far_row = column({100});
  const GlmModel model = Glm{Family::gamma, Link::inverse}.fit(hard::u, hard::y);
  save(model, path);
  CHECK_ERROR(FitError, "no positive mean", load<GlmModel>(path).predict(far_row));

  Json file = Json::parse(read_bytes(path));
  file["model"].erase("family");
  write_bytes(path, serialize_with_checksum(file, false));
  CHECK(load<GlmModel>(path).predict(far_row)[0] == 1 / model.linear_predictor(far_row)[0]);
}

}  // namespace save_test
