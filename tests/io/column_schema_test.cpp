#include <statlearn/io/detail/model_file.hpp>

#include "support/csv.hpp"
#include "support/support.hpp"

namespace column_schema_test {

using Names = Table::Names;
using Codes = std::vector<double>;
using detail::ColumnSchema;

constexpr double missing_code = -1e9;  // Replaces NaN, so that codes can be compared.

/// A file whose column x has these cells. It is not a small file if `is_large`.
Table make_table(const Names& cells, const CsvOptions& options = {}, bool is_large = false,
                 char delimiter = ',') {
  std::string text = std::string("note") + delimiter + "x\n";
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const char* quote = cells[i].find(delimiter) == std::string::npos ? "" : "\"";
    text += detail::join({std::string(is_large && i == 0 ? 17'000 : 1, 'p') + delimiter, quote,
                          cells[i], quote, "\n"});
  }
  return parse_csv(text, options);
}

ColumnSchema learn_schema(const Names& cells, const CsvOptions& options = {},
                          bool is_category = false) {
  return detail::learn_column_schema(make_table(cells, options), "x", is_category);
}

Codes encode_table(const ColumnSchema& schema, const Table& table) {
  Codes codes(table.rows());
  const Index unseen_count =
      detail::encode_column(schema, table, Missing::keep, UnseenLevels::infrequent, codes.data());
  if (schema.is_category &&
      unseen_count != std::ranges::count(codes, static_cast<double>(schema.levels.size())))
    FAIL("the count of unseen cells is " << unseen_count);
  for (double& code : codes) code = detail::is_nan(code) ? missing_code : code;
  return codes;
}

/// The cells get the expected codes together and alone, in a small file and in a large one.
void check_codes(const ColumnSchema& schema, const Names& cells, const Codes& expected) {
  for (const bool is_large : {false, true}) {
    CAPTURE(cells, is_large);
    CHECK(encode_table(schema, make_table(cells, {}, is_large)) == expected);
    Codes alone;
    for (const std::string& cell : cells)
      alone.push_back(encode_table(schema, make_table({cell}, {}, is_large)).at(0));
    CHECK(alone == expected);
  }
}

/// Each cell is a level of a text column, and must find itself.
void check_text_levels(const Names& cells) {
  const ColumnSchema schema = learn_schema(cells, {.text_columns = {"x"}});
  Codes expected;
  for (const std::string& cell : cells)
    expected.push_back(
        static_cast<double>(std::ranges::find(schema.levels, cell) - schema.levels.begin()));
  REQUIRE(schema.levels.size() == cells.size());
  check_codes(schema, cells, expected);
}

TEST_CASE("Text levels are found by spelling in a file that reads them as another kind", "[io]") {
  check_text_levels({"0389", "389", "1.10", "1.1", "1.100", "1", "1.0", "1e3", "1E3", "1000"});
  check_text_levels({"+5", "5", "$5", "500%", "1,234", "1234", "-0", "0", "0.0001", "1e-04"});
  check_text_levels({".5", "7.", "-05", "2310009E13", "0.12345678901234567890", "1.50", "1.5"});
  check_text_levels({"T", "N", "t", "true", "TRUE"});
  check_text_levels({"2024-03-01", "2 Mar 2024", "13/01/2024", "2024-03-01 10:00", "03.04.2024"});
  check_text_levels({"None", "-", "missing", ".", "1", "2", "3"});
  check_text_levels({"1", "2", "3", "many"});
  check_codes(learn_schema({"1.1", "A", "B", "None"}), {"1.10", "None", "NA", "", "nil", "1.1"},
              {4, 3, missing_code, missing_code, 4, 0});

  // A large file does not keep these spellings, so it cannot tell the two apart.
  const ColumnSchema schema = learn_schema({".5", "0.5"}, {.text_columns = {"x"}});
  CHECK(encode_table(schema, make_table({"0.5", ".5"})) == Codes{1, 0});
  CHECK_ERROR(InvalidInput, "text_columns", encode_table(schema, make_table({".5"}, {}, true)));
}

TEST_CASE("The training notation decides where the new cells do not", "[io]") {
  const ColumnSchema month_first = learn_schema({"01/13/1970"});
  check_codes(month_first, {"02/01/1970", "03.01.1970", "03.01.1970 12:00", "1970-01-02"},
              {31, 59, 59.5, 1});
  check_codes(month_first, {"02.01.1970 01:00+13:00"}, {30.5});
  check_codes(learn_schema({"13/01/1970"}), {"02/01/1970"}, {1});
  CHECK(encode_table(month_first, make_table({"02/01/1970", "13/01/1970"})) == Codes{1, 12});
  CHECK(encode_table(month_first,
                     make_table({"02/01/1970"}, {.date_order = DateOrder::day_first})) == Codes{1});
  CHECK_ERROR(InvalidInput, "set the option date_order",
              encode_table(learn_schema({"1970-01-02"}), make_table({"02/01/1970"})));

  const ColumnSchema comma = learn_schema({"0,5"});
  check_codes(comma, {"1,234", "1.234", "1.200", "7"}, {1.234, 1234, 1200, 7});
  check_codes(learn_schema({"0.5"}), {"1,234", "1.234"}, {1234, 1.234});
  CHECK(encode_table(comma, make_table({"1.234", "0.5"})) == Codes{1.234, 0.5});
  CHECK(encode_table(comma, make_table({"1.234"}, {.decimal = '.'})) == Codes{1.234});
}

TEST_CASE("A file in another dialect keeps its own decimal mark", "[io]") {
  const auto learn = [](const char* file) {
    return detail::learn_column_schema(parse_csv(file), "x", false);
  };
  const Table german = parse_csv("x;y\n1,234;0,5\n");
  CHECK(encode_table(learn("x;y\n0,5;1\n"), parse_csv(format_csv(german))) == Codes{1.234});
  CHECK(encode_table(learn("x;y\n0.5;1\n"), german) == Codes{1.234});
  CHECK(encode_table(learn("x;y\n0.5;0,5\n"), german) == Codes{1234});
  CHECK(encode_table(learn("x;y\n0,5;1\n"), parse_csv("x\n1.234\n")) == Codes{1234});
}

TEST_CASE("Missing values, truth values and amounts follow the training column", "[io]") {
  const CsvOptions options{.missing = Names{"-999", "gone"}};
  check_codes(learn_schema({"1", "-999"}, options), {"-999", "-999.0", "gone", "gone", "", "2"},
              {missing_code, missing_code, missing_code, missing_code, missing_code, 2});
  check_codes(learn_schema({"DE", "NA", "-999"}, options), {"NA", "-999", "DE"},
              {1, missing_code, 0});
  for (const char* cell : {"1", "2024-03-01", "yes", "text"})
    check_codes(learn_schema({cell}), {"", "NA"}, {missing_code, missing_code});
  CHECK(encode_table(learn_schema({"a", "b"}), make_table({"a"}, {.missing = Names{"a"}})) ==
        Codes{missing_code});
  check_codes(learn_schema({"yes", "no"}), {"TRUE", "f", "N", "1", "0", "-"},
              {1, 0, 0, 1, 0, missing_code});
  check_codes(learn_schema({"yes", "no"}, {}, true), {"TRUE", "0", "maybe"}, {1, 0, 2});
  check_codes(learn_schema({"$1,200.50"}), {" - ", "$-", "-", "(3)"}, {0, 0, missing_code, -3});
  check_codes(learn_schema({"1", "2", "10"}, {}, true), {"1.0", "02", "1e1", "3", "A"},
              {0, 1, 2, 3, 3});
  check_codes(learn_schema({"01", "02", "10"}, {}, true), {"2", "10.0"}, {1, 2});
  check_codes(learn_schema({"1500000000000000001"}, {}, true), {"1500000000000000002"}, {1});
}

TEST_CASE("A cell or a column that cannot be encoded is named", "[io]") {
  const auto [training, cell, message] = GENERATE(table<std::string, std::string, std::string>(
      {{"1", "many", "is not a finite number"},
       {"1", "yes", "is not a finite number"},
       {"1", "2024-03-01", "is not a finite number"},
       {"2024-03-01", "45000", "is not a date"},
       {"yes", "2", "is not a truth value"},
       {"$5", "€5", "has another currency than the expected $"},
       {"1", "", "the value is missing"},
       {"A", "B", "is not among the 1 levels"}}));
  Codes codes(2);
  const std::string quoted_cell = cell.empty() ? "" : '"' + cell + "\" ";
  CHECK_ERROR(InvalidInput, "line 3, column \"x\": " + quoted_cell + message,
              detail::encode_column(learn_schema({training}), make_table({training, cell}),
                                    Missing::refuse, UnseenLevels::refuse, codes.data()));
}

TEST_CASE("A missing column suggests a near match", "[io]") {
  const Table table = parse_csv("Loan Amount,incmoe,x1\n");
  CHECK_ERROR(InvalidInput, "did you mean \"Loan Amount\"?", table.kind("loan_amount"));
  CHECK_ERROR(InvalidInput, "did you mean \"incmoe\"?", table.kind("income"));
  CHECK(capture_error([&] { encode_table(learn_schema({"1"}), table); }).ends_with("\"x1\""));
}

TEST_CASE("Added columns are encoded as they are", "[io]") {
  Table numbers;
  numbers.add("x", vec({1.234, std::bit_cast<double>(0xFFF8'0000'0000'0007ULL)}));
  CHECK(encode_table(learn_schema({"0,5"}), numbers) == Codes{1.234, missing_code});
  Table texts;
  texts.add("x", Names{"1.10", "", "None", "1.1"});
  const ColumnSchema schema = detail::learn_column_schema(texts, "x", false);
  CHECK(encode_table(schema, texts) == Codes{1, missing_code, 2, 0});
  check_codes(schema, {"1.10", "None", "NA"}, {1, 2, missing_code});
}

TEST_CASE("Spellings survive a parallel read", "[io]") {
  const Names spellings{"1.1", "1.10", "1.100", "2", "2.0", "+2", "$2", "$3", "None"};
  const ColumnSchema schema = learn_schema(spellings, {.text_columns = {"x"}});
  Random random(1);
  std::string text = "x\n";
  Names expected;
  for (int i = 0; i < 500; ++i) text += expected.emplace_back(spellings[random.below(9)]) + '\n';
  std::istringstream in(text);
  const CsvOptions options{.allow_subtotals = true};
  Names actual;
  for (const double code : encode_table(schema, detail::CsvReader<>(in, options, 64).read()))
    actual.push_back(schema.levels.at(static_cast<std::size_t>(code)));
  CHECK(actual == expected);
}

struct CellPool {
  std::string decisive_cell;  ///< Gives the training column its kind and notation.
  Names cells;
  CsvOptions options = {};
};

TEST_CASE("Any rows of a file encode alone as they did in the whole", "[io]") {
  const Names codes{"0389",       "389",   "1.10",  "1.1", "1e3",  "1000", "T",         "N",
                    "None",       "-",     " - ",   "NA",  "",     "$5",   "5",         "'5",
                    "2024-03-01", "1,234", "1.234", "yes", "-999", "'NA",  "01/02/2024"};
  const std::vector<CellPool> pools{
      {"word", codes},
      {"word", codes, {.missing = Names{"-999", "None"}}},
      {"0389", {"389", "00389", "12", "None", ""}},
      {"0.5", {"1.234", "1,234", "1.200", "7", "1,234.5", "1e3", ".25", "5%", "NA", "-", "007"}},
      {"0,5", {"1.234", "1,234", "1.200", "7", "1.234,5", "12.000", "2,50", "none", ""}},
      {"$1,200.50", {"$5", " - ", "$-", "(1,234)", "1.234", "-"}},
      {"0.5", {"-999", "-999.0", "gone", " - ", "3", "1.234"}, {.missing = Names{"-999", "gone"}}},
      {"25/03/2024", {"01/02/2024", "03.04.2024", "05/05/2024", "2024-03-01", "1 Mar 2024", "NA"}},
      {"03/25/2024", {"01/02/2024", "03.04.2024", "03.04.2024 10:30", "03.13.2024", "2024-03-01"}},
      {"99/03/25", {"01/02/03", "24/03/15", "24.03.15", ""}},
      {"yes", {"no", "Y", "N", "TRUE", "false", "none", ""}}};
  for (int seed = 0; seed < 88; ++seed) {
    Random random(seed);
    const CellPool& pool = pools[seed % pools.size()];
    const char delimiter = ",;\t"[random.below(3)];
    Names cells;
    for (int i = 0; i < 6; ++i) cells.push_back(pool.cells[random.below(std::ssize(pool.cells))]);
    Names training_cells(7, pool.decisive_cell);
    training_cells.insert(training_cells.begin(), cells.begin(), cells.end());
    CAPTURE(seed, cells, delimiter);
    CsvOptions options = pool.options;
    options.skip_after_header = options.skip_footer = 0;
    options.allow_subtotals = true;
    const Table training = make_table(training_cells, options, false, delimiter);
    detail::Json json;
    detail::JsonWriter writer(json, false);
    detail::write_fields(detail::learn_column_schema(training, "x", random.below(2) == 0), writer);
    const auto schema = detail::from_fields<ColumnSchema>(json, {format_version, {}});

    // The whole is encoded as read_csv read it.
    const Codes whole = encode_table(schema, training);
    const Names texts = training.strings("x");
    const Vector numbers = schema.is_category ? Vector() : training.vector("x", Missing::keep);
    Codes expected;
    for (Index i = 0; i < training.rows(); ++i) {
      const bool is_boolean = training.kind("x") == ColumnKind::boolean;
      const auto level = std::ranges::find_if(schema.levels, [&](const std::string& text) {
        return is_boolean ? detail::parse_boolean(text) == detail::parse_boolean(texts[i])
                          : text == texts[i];
      });
      expected.push_back(schema.is_category ? static_cast<double>(level - schema.levels.begin())
                                            : numbers[i]);
      if (texts[i].empty()) expected.back() = missing_code;
    }
    REQUIRE(whole == expected);

    for (Index trial = 0; trial < 9; ++trial) {
      std::vector<Index> rows{trial % 6};
      while (trial >= 6 && random.below(4) > 0) rows.push_back(random.below(6));
      Names part;
      expected.clear();
      for (const Index row : rows) {
        part.push_back(cells[row]);
        expected.push_back(whole[row]);
      }
      CAPTURE(part);
      const Table table = make_table(part, {}, random.below(4) == 0, delimiter);
      REQUIRE(encode_table(schema, table) == expected);
      REQUIRE(encode_table(schema, table.subset({table.rows() - 1})) == Codes{expected.back()});
    }
  }
}

TEST_CASE("One level has no label without the training levels", "[io]") {
  const Table table = parse_csv("income,flag,sex\n>50K,yes,F\n");
  CHECK_ERROR(InvalidInput, "labels(name, training_levels)", table.labels("income"));
  CHECK_ERROR(InvalidInput, "only the level \"F\"", table.labels("sex"));
  CHECK(table.labels("income", {"<=50K", ">50K"}) == labels({1}));
  CHECK(table.labels("flag") == labels({1}));
}

TEST_CASE("Class names come back from a scored file", "[io]") {
  const Names classes{"<=50K", "=A1", "1", "NA", "None", "yes", "TRUE", "1.10", "2024-03-01"};
  for (const std::string& name : classes) {
    Table scored;
    scored.add("prediction", Names{name, "", name});
    scored.add("probability_" + name, vec({0.25, 0.5, 0.125}));
    const Table again = parse_csv(format_csv(scored));
    CHECK(
        (again.names() == scored.names() && again.strings("prediction") == Names{name, "", name}));
    CHECK(classes[again.subset({0}).labels("prediction", classes)[0]] == name);
  }
}

}  // namespace column_schema_test
