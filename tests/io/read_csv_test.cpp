#include <locale>
#include <sstream>

#include "support/csv.hpp"
#include "support/support.hpp"

namespace read_csv_test {

using Names = Table::Names;

/// The column x of a file, one cell to a line.
Vector parse_numbers(const std::vector<std::string>& cells, char delimiter = ';',
                     const CsvOptions& options = {}) {
  std::string text = std::string("x") + delimiter + "other\n";
  for (const std::string& cell : cells) text += '"' + cell + '"' + delimiter + "1\n";
  return parse_csv(text, options).vector("x", Missing::keep);
}

struct DecimalComma : std::numpunct<char> {
  [[nodiscard]] char do_decimal_point() const override { return ','; }
};

TEST_CASE("Quotes, a byte-order mark and CRLF read the same in any locale", "[io]") {
  const std::locale before =
      std::locale::global(std::locale(std::locale::classic(), new DecimalComma));
  const Table table = parse_csv("\xEF\xBB\xBF\"x\",\"a,b\"\r\n0.1,-2e-3\r\n1700000001,4");
  const std::string text = format_csv(table);
  std::locale::global(before);
  CHECK(table.names() == Names{"x", "a,b"});
  CHECK(table.matrix(table.names()) == Matrix{{0.1, -0.002}, {1700000001, 4}});
  CHECK(text == "\"x\",\"a,b\"\n0.1,-0.002\n1700000001,4\n");
}

TEST_CASE("A file as people save it reads like the clean one", "[io]") {
  const std::string text =
      GENERATE("a,b,c\n1.5,x y,-2\n1234.5,z,0", "a,b,c\r1.5,x y,-2\r1234.5,z,0\r",
               "a\tb\tc\n1.5\tx y\t-2\n1234.5\tz\t0\n", "a;b;c\r\n1,5;x y;-2\r\n1.234,5;z;0\r\n",
               "sep=|\na|b|c\n1.5|x y|-2\n1234.5|z|0\n",
               " a , b , c \n 1.5 , \"x y\" , -2\n\t1234.5,z\xC2\xA0, +0 \n",
               "\n\na,b,c\n\n1.5,x y,-2\n,,\n  \n1234.5,z,0\n\n\n",
               "Sales in 2024\n\na,b,c\n1.5,x y,-2\n1234.5,z,0\n",
               "Sales,,\nMade,2024-05-01,\n,,\na,b,c\n1.5,x y,-2\n1234.5,z,0\n",
               "# one, two; three\n# four\na,b,c\n1.5,x y,-2\n1234.5,z,0\n",
               ",a,b,c\n0,1.5,x y,-2\n1,1234.5,z,0\n",
               "\"\",\"a\",\"b\",\"c\"\n\"1\",1.5,\"x y\",-2\n\"2\",1234.5,\"z\",0\n",
               "\"a\",\"b\",\"c\"\n\"1\",1.5,\"x y\",-2\n\"2\",1234.5,\"z\",0\n",
               "a,b,c,\n1.5,x y,-2,\n1234.5,z,0\n", "a,b,c\n1.5,x y,-2,,\n1234.5,z,0,,\n",
               "a,b,c\n150%,x y,(2)\n\"$1,234.50\",z,0\n",
               "a,b,c\n\"1,5\",x y,\xE2\x88\x92\x32\n\"1 234,5\",z,0\n");
  CAPTURE(text);
  const Table table = parse_csv(text);
  CHECK(table.names() == Names{"a", "b", "c"});
  CHECK(table.matrix({"a", "c"}) == Matrix{{1.5, -2}, {1234.5, 0}});
  CHECK((table.levels("b") == Names{"x y", "z"} && table.labels("b") == labels({0, 1})));
}

TEST_CASE("The first line is a header unless it is data", "[io]") {
  CHECK(parse_csv("1,2\n3,4\n").matrix({"V1", "V2"}) == Matrix{{1, 2}, {3, 4}});
  CHECK(parse_csv("5.1,setosa\n4.9,setosa\n").rows() == 2);
  CHECK(parse_csv("1,\n2,3\n4,5\n").rows() == 3);
  CHECK(parse_csv("7\n8\n").rows() == 2);
  CHECK(parse_csv("name,city\nAnn,York\n").names() == Names{"name", "city"});
  CHECK(parse_csv("name,city\nAnn,York\n", {.header = false}).rows() == 2);
  CHECK(parse_csv("id,2020,2021\n1,5,6\n").names() == Names{"id", "2020", "2021"});
  CHECK(parse_csv("a,b\n").rows() == 0);
  CHECK(parse_csv("Title,,,,,\na,b,,,,\n1,2,,,,\n3,4,,,,\n").names() == Names{"a", "b"});
  CHECK(parse_csv("name,city,,,,\nAnn,York,,,,\nBob,Hull,,,,\nCy,Ely,,,,\nDi,Rye,see,this,note,\n")
            .rows() == 4);
  CHECK(parse_csv("x,x,,x.1\n1,2,3,4\n").names() == Names{"x", "x.2", "V3", "x.1"});
  CHECK(parse_csv(",a\nfirst,1\n007,2\n").row_names() == Names{"first", "007"});
  CHECK(parse_csv("a,b\n1,2\nc,d\n3,4\n", {.skip_lines = 2}).names() == Names{"c", "d"});
  CHECK_ERROR(InvalidInput,
              "line 1 could be a header or data, since column 2 is \"2020\"; set the option header",
              parse_csv("country,2020,2021\nChad,5,6\n"));
  CHECK_ERROR(InvalidInput, "could be a header or data", parse_csv("0,1,2\n0.5,0.1,0.2\n"));
  CHECK_ERROR(InvalidInput, "could be a header or data", parse_csv("1,2x,3\n4,5,6\n"));
}

TEST_CASE("Text that does not parse never becomes a number or a category", "[io]") {
  const std::string row =
      GENERATE("1,2,3", "1", "1;2", "1,2x", "1,", "1,NA", "1,inf", "1,1e999", "1,0x10");
  CAPTURE(row);
  CHECK_ERROR(InvalidInput, "line 2", parse_csv("a,b\n" + row + "\n").matrix({"a", "b"}));
}

TEST_CASE("A typo names its line and column, and spares the other columns", "[io]") {
  const std::string text = "Title\n\na,b\n\"two\nlines\",1\nx,2O\ny,03\n";
  const Table table = parse_csv(text);
  CHECK(table.levels("a") == Names{"two\nlines", "x", "y"});
  CHECK_ERROR(InvalidInput, "line 6, column \"b\": \"2O\" is not a finite number",
              table.vector("b", Missing::keep));
  CHECK_ERROR(InvalidInput, "text_columns", table.labels("b"));
  CHECK_ERROR(InvalidInput, "\"2O\"", Design{{"b"}}.fit(table));
  CHECK_ERROR(InvalidInput, "\"2O\"", drop_incomplete(table));
  CHECK(parse_csv(text, {.text_columns = {"b"}}).levels("b") == Names{"03", "1", "2O"});
  CHECK_ERROR(InvalidInput, "which is no column", parse_csv(text, {.text_columns = {"c"}}));
}

TEST_CASE("A mark that could be decimal or thousands is settled by the file, or refused", "[io]") {
  CHECK(parse_numbers({"1.234", "0.5"}) == vec({1.234, 0.5}));
  CHECK(parse_numbers({"1.234", "0,5"}) == vec({1234, 0.5}));
  CHECK(parse_numbers({"1,234", "1,234,567"}, ',') == vec({1234, 1234567}));
  CHECK(parse_numbers({"1.234", "5"}, ',') == vec({1.234, 5}));
  CHECK(parse_numbers({"1,234", "5"}, ';', {.decimal = ','}) == vec({1.234, 5}));
  CHECK(parse_numbers({"0.7%", "1'000", "-\xE2\x82\xAC\x35"}) == vec({0.007, 1000, -5}));
  CHECK_ERROR(InvalidInput,
              "line 2, column \"x\": \"1.234\" could have a decimal mark or a thousands mark; set "
              "the option decimal",
              parse_numbers({"1.234", "5"}));
  CHECK_ERROR(InvalidInput, "set the option decimal", parse_numbers({"1,234", "5"}, ','));
  CHECK_ERROR(InvalidInput, "\"2,5\" is not", parse_numbers({"1.5", "2,5", "3.5"}));
}

TEST_CASE("Missing values and truth have their usual spellings", "[io]") {
  CHECK(parse_numbers({"1", "", "NA", "N/A", "NaN", "null", "?", "-", ".", "None", "#N/A"})
            .array()
            .isNaN()
            .count() == 10);
  CHECK(parse_numbers({"1", "-999", "gone"}, ';', {.missing = Names{"-999", "gone"}})
            .array()
            .isNaN()
            .count() == 2);
  CHECK(parse_numbers({"TRUE", "false", "True", "yes", "N"}) == vec({1, 0, 1, 1, 0}));
  const Table table = parse_csv("a,b,c\nNone,Yes,NA\nSome,no,DE\nNA,yes,FR\n");
  CHECK((table.levels("a") == Names{"None", "Some"} && table.missing_count("a") == 1));
  CHECK((table.kind("b") == ColumnKind::boolean && table.labels("b") == labels({1, 0, 1})));
  CHECK(table.levels("b") == Names{"no", "Yes"});
  CHECK(parse_csv("c\nNA\nDE\n", {.missing = Names{}}).levels("c") == Names{"DE", "NA"});
}

TEST_CASE("Dates are days since 1970", "[io]") {
  CHECK(parse_numbers({"2024-03-01", "2024/3/1", "01.03.2024", "1 March 2024", "Mar 1, 2024",
                       "01-Mar-24"}) == Vector::Constant(6, 19783));
  CHECK(parse_numbers({"1970-01-02T06:00:00Z", "1970-01-02 08:00+02:00", "1970-01-01 6:00 PM",
                       "1969-12-31 12:00:00.0"}) == vec({1.25, 1.25, 0.75, -0.5}));
  CHECK(parse_numbers({"02/01/1970", "13/01/1970"}) == vec({1, 12}));
  CHECK(parse_numbers({"2/1/1970", "1/13/1970"}) == vec({31, 12}));
  CHECK(parse_numbers({"02/01/1970"}, ';', {.date_order = DateOrder::month_first}) == vec({31}));
  CHECK_ERROR(InvalidInput,
              "line 2, column \"x\": \"02/01/1970\" could have the day or the month first; set the "
              "option date_order",
              parse_numbers({"02/01/1970", "03/04/1970"}));
  CHECK_ERROR(InvalidInput, "\"2023-02-29\" is not a date",
              parse_numbers({"2024-02-29", "2023-02-29"}));
  CHECK_ERROR(InvalidInput, "\"45000\" is not a date",
              parse_numbers({"2024-02-29", "2024-02-28", "45000"}));
  // The expected values are those of R's as.Date.
  CHECK(parse_numbers({"1600-02-29", "1900-03-01", "2000-02-29", "9999-12-31"}) ==
        vec({-135081, -25508, 11016, 2932896}));
  for (const char* cell : {"1900-02-29", "2024-04-31", "2024-257-01", "2024-01-257"})
    CHECK(!detail::parse_date(cell, {}));
  Index mismatch_count = 0;
  for (int day = -150'000; day < 150'000; day += 37) {
    const double moment = day + Random(day).uniform();
    mismatch_count +=
        detail::parse_date(detail::format_iso_date(day), {}) != day ||
        std::abs(*detail::parse_date(detail::format_iso_date(moment), {}) - moment) > 1e-10;
  }
  CHECK(mismatch_count == 0);
}

TEST_CASE("What cannot be read says why", "[io]") {
  CHECK_ERROR(InvalidInput, "line 3 is not UTF-8", parse_csv("a,b\n1,x\n2,caf\xE9\n"));
  CHECK_ERROR(InvalidInput, "line 1 is not UTF-8", parse_csv(std::string("\xFF\xFEx\0,\0y\0", 8)));
  CHECK_ERROR(InvalidInput, "line 1 is not UTF-8", parse_csv(std::string("x\0,\0y\0", 6)));
  CHECK_ERROR(InvalidInput, "line 3 is never closed", parse_csv("a,b\n1,x\n2,\"y\n3,z\n"));
  CHECK_ERROR(InvalidInput, "line 2, column 2: text follows a closing quote",
              parse_csv("a,b\n1,\"x\"y\n"));
  CHECK_ERROR(InvalidInput, "no rows", parse_csv(" \n\n"));
  CHECK_ERROR(InvalidInput, "cannot open", read_csv("no/such/file.csv"));
  CHECK_ERROR(InvalidInput, "cannot open", read_csv(std::filesystem::path(STATLEARN_SOURCE_DIR)));
  CHECK(parse_csv("a,b\n1,5\" pipe\n").levels("b") == Names{"5\" pipe"});
}

TEST_CASE("What a column is may show only far down the file", "[io]") {
  std::string text = "code;amount;day\n";
  for (int i = 0; i < 110'000; ++i) text += i < 50'000 ? "007;1;\n" : "A-one;2,5;2024-03-01\n";
  const Table table = parse_csv(text);
  CHECK(table.levels("code") == Names{"007", "A-one"});
  CHECK(table.vector("amount").sum() == 200'000);
  CHECK(table.levels("day") == Names{"2024-03-01"});
  CHECK_ERROR(InvalidInput, "line 110002 has 2 cells", parse_csv(text + "1;2\n"));
  CHECK_ERROR(InvalidInput, "line 110003, column \"amount\"",
              parse_csv(text + "\nA;2x;\n").vector("amount"));
}

TEST_CASE("Any table comes back from its file, whatever the chunks", "[io]") {
  const Names pieces{"a", "B", ",", ";",  "\"", "'",  "\n",       "\r\n", " ",          "\t",
                     "=", "-", "1", "07", ".",  "NA", "\xC3\xA9", "#",    "2024-03-01", "true"};
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const auto text = [&] {
      std::string result;
      for (Index count = 1 + random.below(3); count > 0; --count)
        result += pieces[random.below(std::ssize(pieces))];
      return result;
    };
    const Index n = 1 + random.below(8);
    Vector values(n);
    Names texts(n);
    for (double& value : values) value = std::bit_cast<double>(random.bits() & ~(1ULL << 52));
    for (std::string& cell : texts) cell = text();
    Table table;
    const std::string name = text();
    table.add("x", values);
    table.add(name, texts);
    std::string file = format_csv(table);
    CAPTURE(file);
    PipeBuffer pipe(file);
    std::istream piped(&pipe);
    std::istringstream chunked(file);
    const CsvOptions defaults;
    for (const Table& again :
         {read_csv(piped), detail::CsvReader<>(chunked, defaults, 1 + seed % 9).read()}) {
      REQUIRE(again.names() == table.names());
      CHECK(again.vector("x") == values);
      CHECK((again.levels(name) == table.levels(name) && again.strings(name) == texts));
    }
  }
}

TEST_CASE("Text stays text in a spreadsheet", "[io]") {
  Table table;
  table.add("=name", Names{"=1+1", "@x", "007", "3/4", "NA", "", "'t Hooft", "say \"hi\"", "TRUE"});
  CHECK(format_csv(table) ==
        "\"'=name\"\n\"'=1+1\"\n\"'@x\"\n\"'007\"\n\"'3/4\"\n\"'NA\"\nNA\n\"'t Hooft\"\n\"say "
        "\"\"hi\"\"\"\n\"'TRUE\"\n");
  Table genes;
  genes.add("gene", Names{"SEPT2", "1-Mar", "9:30 AM", "MAPK1", "\t=1"});
  CHECK(format_csv(genes) ==
        "\"gene\"\n\"'SEPT2\"\n\"'1-Mar\"\n\"'9:30 AM\"\n\"MAPK1\"\n\"'\t=1\"\n");
  CHECK_ERROR(InvalidInput, "has 1 values for 9 rows", table.add("short", vec({1})));
  CHECK_ERROR(InvalidInput, "cannot write", write_csv(table, "no/such/folder/file.csv"));
}

TEST_CASE("A damaged file is read or refused, and nothing else", "[io]") {
  const std::string clean =
      "Title\n,a;b,\"c\"\n1,2.5,\"x\"\"y\",2024-03-01 10:00\r\n2,\"1,5\",NA,1/2/2024\n";
  const std::string_view bytes = ",;\t\"\n\r .-1e'%\xC3";
  int refused = 0;
  for (int seed = 0; seed < 3000; ++seed) {
    Random random(seed);
    std::string text = clean;
    for (int edit = 0; edit < 3; ++edit) {
      text.replace(random.below(std::ssize(text)), random.below(4), random.below(2),
                   bytes[random.below(std::ssize(bytes))]);
    }
    refused +=
        capture_error([&] { format_csv(parse_csv(text)); }).starts_with("InvalidInput") ? 1 : 0;
  }
  CHECK((refused > 0 && refused < 3000));
}

TEST_CASE("Short decimals are rounded as strtod rounds them", "[io]") {
  Random random(1);
  std::string text = "x;y\n";
  Vector expected(1000);
  for (double& value : expected) {
    std::string digits = std::to_string(1 + random.below(999'999'999'999'999));
    digits.insert(1 + random.below(std::ssize(digits)), ".").insert(0, random.below(2), '-');
    detail::read_by_strtod(digits.data(), digits.data() + digits.size(), value);
    text += digits + ';';
    std::ranges::replace(digits, '.', ',');
    text += digits + '\n';
  }
  CHECK(parse_csv(text).matrix({"x", "y"}) == join_columns({expected, expected}));
}

TEST_CASE("Numbers are read alike without a floating-point from_chars", "[csv]") {
  const auto parse_prefix = [](std::string_view text) {
    double value = 7;
    const auto [end, error] = detail::read_by_strtod(text.data(), text.data() + text.size(), value);
    return std::pair(value, error == std::errc{} ? static_cast<int>(end - text.data()) : -1);
  };
  CHECK(parse_prefix("12.5e3,4") == std::pair(12.5e3, 6));
  CHECK(parse_prefix("-.5E-02") == std::pair(-0.005, 7));
  CHECK(parse_prefix("3.e+1") == std::pair(30.0, 5));
  CHECK(parse_prefix("2e+") == std::pair(2.0, 1));
  CHECK(parse_prefix("0x10") == std::pair(0.0, 1));
  CHECK(parse_prefix("0e99999999999999999999") == std::pair(0.0, 22));
  CHECK(parse_prefix("9007199254740993.0001").first == 9007199254740994.0);  // Just past a tie.
  CHECK(parse_prefix("5e-324").first == std::numeric_limits<double>::denorm_min());
  CHECK(std::signbit(parse_prefix("-0.0").first));
  for (const char* text : {"", "-", ".", "+1", " 1", "e5", "nan", "inf", "1e309", "1e-400"})
    CHECK(parse_prefix(text) == std::pair(7.0, -1));
  Random random(1);
  for (int i = 0; i < 1000; ++i) {
    const auto value = std::bit_cast<double>(random.bits());
    if (std::isfinite(value)) REQUIRE(parse_prefix(detail::format_shortest(value)).first == value);
  }
}

}  // namespace read_csv_test
