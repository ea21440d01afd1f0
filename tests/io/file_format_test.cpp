#include "io/mutations.hpp"
#include "support/files.hpp"
#include "support/support.hpp"

namespace save_test {

/// Loads as the format version that its reader receives.
struct VersionProbe {
  int version;
};

}  // namespace save_test

template <>
save_test::VersionProbe statlearn::detail::from_fields<save_test::VersionProbe>(
    const Json& /*json*/, const ReadContext& context) {
  return {context.version};
}

namespace save_test {

struct ProbeHolder {
  std::vector<std::optional<std::variant<int, VersionProbe>>> probes;

  static auto fields(auto visit) { return visit("probes", &ProbeHolder::probes); }
};

TEST_CASE("The format version reaches the reader of a nested field", "[io]") {
  const Json json = Json::parse(R"([{"probes": [{"kind": 1, "value": 0}]}])");
  const auto [holder] = detail::from_fields<std::tuple<ProbeHolder>>(json, {7});
  CHECK(std::get<VersionProbe>(holder.probes.at(0).value_or(0)).version == 7);
}

/// A user's recursive model, which may hold any double.
struct Chain {
  double value;
  std::vector<Chain> next;

  static auto fields(auto visit) { return visit("value", &Chain::value, "next", &Chain::next); }
};

TEST_CASE("Nesting is limited in both formats", "[io]") {
  const TemporaryDirectory directory;
  const bool binary = GENERATE(false, true);
  const fs::path path = directory.path / (binary ? "model.cbor" : "model.json");
  std::pair chain(std::string(600, '[') + "\\\"{", Chain{not_a_number, {}});
  for (int length = 1; length < 255; ++length) chain.second = {1, {chain.second}};
  save(chain, path);  // The file, the pair, and an object and an array for each link make 512.
  CHECK(load<decltype(chain)>(path).first == chain.first);
  CHECK_ERROR(InvalidInput, "nesting limit of 512", save(std::vector{chain}, path));

  const auto load_nested = [&](const std::string& content) {
    std::string bytes = serialize_with_checksum(
        {{"format", "statlearn"}, {"model", "@"}, {"checksum", std::string(16, '0')}}, binary);
    detail::write_checksum(bytes.replace(bytes.find('@') - 1, binary ? 2 : 3, content), binary);
    write_bytes(path, bytes);
    static_cast<void>(load<LinearModel>(path));
  };
  CHECK_ERROR(InvalidInput, "nesting limit of 512",
              load_nested(std::string(200'000, binary ? '\x81' : '[') + std::string(200'000, ']')));
  if (binary)
    CHECK_ERROR(InvalidInput, "indefinite length", load_nested(std::string(200'000, '\x7F')));
}

TEST_CASE("A truncated, damaged, newer or wrong file is refused", "[io]") {
  const TemporaryDirectory directory;
  const bool binary = GENERATE(false, true);
  const fs::path path = directory.path / (binary ? "model.cbor" : "model.json");
  save(LeastSquares{}.fit(hard::u, hard::y), path);
  const std::string original = read_bytes(path);
  CHECK_ERROR(InvalidInput, "holds LinearModel where LdaModel was expected", load<LdaModel>(path));
  CHECK_ERROR(InvalidInput, "does not hold the 2 models",
              load<std::pair<Coding, LinearModel>>(path));
  CHECK_ERROR(InvalidInput, "cannot be opened", load<LinearModel>(directory.path / "absent"));
  CHECK_ERROR(InvalidInput, "is not a statlearn model",
              load<LinearModel>(STATLEARN_SOURCE_DIR "/examples/data/spam.csv"));
  const auto get_load_error = [&](const std::string& bytes) {
    write_bytes(path, bytes);
    return capture_error([&] { static_cast<void>(load<LinearModel>(path)); });
  };
  Index accepted = 0;
  for (std::size_t at = 0; at + 1 < original.size(); ++at) {
    std::string flipped = original;
    flipped[at] = static_cast<char>(flipped[at] ^ (1 << at % 8));
    for (const std::string& damaged : {original.substr(0, at), flipped})
      accepted += get_load_error(damaged).starts_with("InvalidInput load: ") ? 0 : 1;
  }
  CHECK(accepted == 0);
  if (binary) return;

  CHECK(get_load_error(original.substr(0, original.size() - 1) + "\r\n") == "nothing");
  const auto load_edited = [&](const std::string& from, const std::string& to) {
    std::string bytes = original;
    detail::write_checksum(bytes.replace(bytes.find(from), from.size(), to), false);
    return get_load_error(bytes);
  };
  check_message(load_edited("\"version\":2", "\"version\":99"), "InvalidInput",
                "format version 99, which is newer");
  check_message(load_edited("\"rows\":1", "\"rows\":2000000000"), "InvalidInput",
                "a matrix has the wrong size");
  check_message(
      load_edited(R"("rows":1,"columns":1,"values":[)", R"("rows":2,"columns":1,"values":[0,)"),
      "InvalidInput", "field fit.map: the sizes, indices or values of its fields are inconsistent");
  check_message(load_edited("\"rank\"", "\"rink\""), "InvalidInput", "key 'rank' not found");
}

}  // namespace save_test
