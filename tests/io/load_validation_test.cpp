#include <map>

#include "io/mutations.hpp"
#include "io/saved_models.hpp"

namespace save_test {

/// Each mutant must be refused by load, or else predict without NaN. Where a value is valid but
/// extreme, predicting may report an overflow instead.
void check_mutations(int count_per_file) {
  const TemporaryDirectory directory;
  const fs::path path = directory.path / "mutant";
  std::map<bool, Index> counts_by_acceptance;
  for (const SavedModel& model : get_standard_models()) {
    for (const bool binary : {false, true}) {
      const std::string bytes = read_bytes(saved_directory / detail::join({"v", format_version}) /
                                           (model.name + (binary ? ".cbor" : ".json")));
      const Json original =
          binary ? Json::from_cbor(bytes.begin(), bytes.end()) : Json::parse(bytes);
      Random random(bytes.size());
      for (int trial = 0; trial < count_per_file; ++trial) {
        Json file = original;
        std::string field_path = model.name;
        Json& value = pick_value(file["model"][0], random, field_path);
        mutate_value(value, random);
        write_bytes(path, serialize_with_checksum(file, binary));
        std::function<std::pair<Matrix, Matrix>()> predict;
        const std::string load_error = capture_error([&] { predict = model.load_with_data(path); });
        ++counts_by_acceptance[predict != nullptr];
        Matrix output;
        if (predict) capture_error([&] { output = predict().first; });
        if (!output.hasNaN() && !load_error.starts_with("FitError")) continue;
        FAIL_CHECK(field_path << " = " << value.dump().substr(0, 200) << ": " << load_error);
      }
    }
  }
  CHECK(std::min(counts_by_acceptance[false], counts_by_acceptance[true]) > 10 * count_per_file);
}

TEST_CASE("A few mutants of each saved model are refused or predict without NaN", "[io]") {
  check_mutations(3);
}

TEST_CASE("Many mutants of each saved model are refused or predict without NaN", "[io][long]") {
  check_mutations(50);
}

TEST_CASE("An invalid field is refused by name, whatever the checksum", "[io]") {
  const auto [name, pointer, value, message] =
      GENERATE(table<std::string, std::string, std::string, std::string>(
          {{"logistic", "/classes/values", "[2, -3, 7]",
            "field classes: must be finite, sorted and distinct, got -3 after 2"},
           {"knn_classifier", "/classes/values", "[2, 2, 7]", "got 2 after 2"},
           {"qda", "/fit/priors/values", "[0, 0, 0]", "field fit: the sizes, indices or values"},
           {"linear", "/fit/map/level/values/0", R"("inf")",
            "field fit.map: must be finite, got inf"},
           {"forest_regressor", "/ensemble/trees/0/values/0", R"("nan")",
            "field ensemble.trees.values: must be finite, got nan"},
           {"tree_regressor", "/ensemble/trees/0/nodes/left/values/0", "3", "are inconsistent"},
           {"tree_regressor", "/ensemble/trees/0/nodes/left/values/2", "1", "are inconsistent"},
           {"glm", "/link", "8", "field link: must be in range, got 8"},
           {"glm", "/link", "258", "field link: an enumerator is out of range"},
           {"subset", "/columns/0", "2", "are inconsistent"},
           {"gaussian_mixture", "/parameters/covariances/0/values/0", "-1", "has collapsed"}}));
  CAPTURE(name, pointer);
  const TemporaryDirectory directory;
  Json file = Json::parse(read_bytes(saved_directory / "v1" / (name + ".json")));
  file["model"][0].at(Json::json_pointer(pointer)) = Json::parse(value);
  write_bytes(directory.path / "edited", serialize_with_checksum(file, false));
  const auto model = std::ranges::find(get_standard_models(), name, &SavedModel::name);
  CHECK_ERROR(InvalidInput, message, model->load_with_data(directory.path / "edited"));
}

}  // namespace save_test
