#include "support/csv.hpp"
#include "support/support.hpp"

namespace csv_inference_test {

using Names = Table::Names;

/// A file and what it must read as, both with | for a line end. Text has no quotes in `expected`.
struct Example {
  std::string file;
  std::string expected;
  CsvOptions options = {};
};

std::string replace_bars(std::string text) {
  std::ranges::replace(text, '|', '\n');
  return text + '\n';
}

void check_readings(const std::vector<Example>& examples) {
  for (const Example& example : examples) {
    std::string actual;
    const std::string error = capture_error(
        [&] { actual = format_csv(parse_csv(replace_bars(example.file), example.options)); });
    std::erase_if(actual, [](char c) { return c == '"' || c == '\''; });
    CAPTURE(example.file, error);
    CHECK(actual == replace_bars(example.expected));
  }
}

/// Here `expected` is a part of the message.
void check_refusals(const std::vector<Example>& examples) {
  for (const Example& example : examples) {
    CAPTURE(example.file);
    CHECK_ERROR(InvalidInput, example.expected,
                format_csv(parse_csv(replace_bars(example.file), example.options)));
  }
}

TEST_CASE("A delimiter at the end of each row shifts no column", "[io]") {
  check_readings(
      {{R"("site","depth","mass"|"A","1","10",|"B","2","20",)", "site,depth,mass|A,1,10|B,2,20"},
       {R"("id","x"|"1","5",|"2","7",)", "id,x|1,5|2,7"},
       {R"("a","b"|"1","x",|"2","y",3)", ",a,b|1,x,NA|2,y,3"},
       {R"("x"|"first",4|"second",7)", ",x|first,4|second,7"}});
  check_refusals({{R"("site","depth"|"A","1",|"B","2","note")", "line 3 has 3 cells"}});
}

TEST_CASE("Another column never chooses a decimal mark", "[io]") {
  check_readings({{R"(choices,mass|"1,3",12.345|"2,4",13.250|2,11.875)",
                   "choices,mass|1.3,12.345|2.4,13.25|2,11.875"},
                  {R"(a,b|0.5,1.234|0.7,"1.234,5")", "a,b|0.5,1234|0.7,1234.5"},
                  {"a;b|0.5;1,234|0.7;0,5", "a,b|0.5,1.234|0.7,0.5"},
                  {"a;b|1,5;1,234|2,5;2,345", "a,b|1.5,1.234|2.5,2.345"},
                  {R"(a,b|1.5,"1,234"|2.5,"2,345")", "a,b|1.5,1234|2.5,2345"}});
  check_refusals({{"choices;mass|1,3;12.345|2,4;13.250",
                   R"(line 2, column "mass": "12.345" could have a decimal mark)"},
                  {"choices\tmass|1,3\t12.345|2,4\t13.250", "set the option decimal"},
                  {R"(choices,count|"1,3","1,500"|"2,4","2,250")", "set the option decimal"},
                  {"version;mass|1.3;12,345|2.4;13,250", "set the option decimal"}});
}

TEST_CASE("A column of dates has one order", "[io]") {
  check_readings(
      {{"day|03.04.2024|03.25.2024", "day|2024-03-04|2024-03-25"},
       {"day|03.04.2024|25.03.2024", "day|2024-04-03|2024-03-25"},
       {"day|03.04.2024|05.03.2024", "day|2024-04-03|2024-03-05"},
       {"day|03/04/05|99/03/25", "day|2003-04-05|1999-03-25"},
       {"day|03/04/05|25/03/99", "day|2005-04-03|1999-03-25"},
       {"day|03/04/05|03/25/24", "day|2005-03-04|2024-03-25"},
       {"day|24-03-01|24-03-15",
        "day|2024-03-01|2024-03-15",
        {.date_order = DateOrder::year_first}},
       {"day|1900-01-01|2024-03-15", "day|NA|2024-03-15", {.missing = Names{"1900-01-01"}}}});
  check_refusals(
      {{"day|24-03-01|24-03-15",
        R"(line 2, column "day": "24-03-01" could have the year first or last; set the option date_order)"},
       {"day|25.03.2024|26.03.2024|03.25.2024", R"("03.25.2024" is not a date)"}});
}

TEST_CASE("Different cells stay different levels, also through a file and a coding", "[io]") {
  const Names cells = GENERATE(
      Names{"1500000000000000001", "1500000000000000002"},
      Names{"-9007199254740992", "-9007199254740993"}, Names{"0389", "389"}, Names{"00", "000"},
      Names{"038.9", "38.9"}, Names{"02134", "10001"},
      Names{"1500000000000000001", "1600000000000000001"}, Names{"F", "N", "Y"}, Names{"T", "t"});
  CAPTURE(cells);
  std::string file = "x\n";
  for (const std::string& cell : cells) file += cell + '\n';
  const Table table = parse_csv(file);
  CHECK((table.levels("x") == cells && parse_csv(format_csv(table)).levels("x") == cells));
  const Coding coding = Design{.columns = {"x"}, .categories = {"x"}}.fit(table);
  const Matrix indicators =
      Matrix::Identity(std::ssize(cells), std::ssize(cells)).rightCols(std::ssize(cells) - 1);
  CHECK(coding.matrix(table) == indicators);
  for (Index i = 0; i < std::ssize(cells); ++i)
    CHECK(coding.matrix(parse_csv("x\n" + cells[i])) == indicators.row(i));
}

TEST_CASE("Zero-padded numbers that stay distinct are still numbers", "[io]") {
  const Table table = parse_csv("month\n10\n02\n01\n");
  CHECK((table.kind("month") == ColumnKind::number && table.labels("month") == labels({10, 2, 1})));
  CHECK(table.subset({0, 1}).levels("month") == Names{"02", "10"});
  const Coding coding = Design{{"month"}, {"month"}}.fit(parse_csv("month\n1\n2\n10\n"));
  CHECK(coding.matrix(table) == Matrix{{0, 1}, {1, 0}, {0, 0}});
}

TEST_CASE("A cell far down the file can overturn what the first rows suggested", "[io]") {
  const auto read_with_last_row = [](const std::string& last_row) {
    std::string text = "code,mass,day,padding\n";
    for (int i = 0; i < 300; ++i) text += "007,1.234,01.02.1970," + std::string(1000, 'p') + '\n';
    return parse_csv(text + last_row + ",p\n");
  };
  const Table table = read_with_last_row("7,\"0,5\",01.13.1970");
  CHECK(table.levels("code") == Names{"007", "7"});
  CHECK((table.vector("mass")[0] == 1234 && table.vector("day")[0] == 1));
  CHECK(read_with_last_row("12,,").levels("code") == Names{"007", "12"});
}

TEST_CASE("A coding takes no cell for another level, or for missing", "[io]") {
  const auto encode = [](const std::string& training, const std::string& cells) {
    const Design design{.columns = {"x"}, .categories = {"x"}, .missing = Missing::keep};
    return design.fit(parse_csv(replace_bars("x|" + training)))
        .matrix(parse_csv(replace_bars("x|" + cells)));
  };
  CHECK(encode("Yes|maybe|no|yes", "yes|Yes|no") == Matrix{{0, 0, 1}, {0, 0, 0}, {0, 1, 0}});
  CHECK(encode("yes|no|Yes", "YES|No") == Matrix{{1}, {0}});
  CHECK(encode("1|None|many|some", "None|1") == Matrix{{1, 0, 0}, {0, 0, 0}});
  CHECK(encode("1.10|A|B", "1.10") == Matrix{{0, 0}});
  const Matrix indicators = encode("1|None|many|some", "None|NA");
  CHECK((indicators.row(0) == Matrix{{1, 0, 0}} && indicators.row(1).array().isNaN().all()));
  CHECK(encode("1.1|1.10|A|B|C", "1.10|1.1") == Matrix{{1, 0, 0, 0}, {0, 0, 0, 0}});
  CHECK(encode("01|1.50", "1.5|01") == Matrix{{1}, {0}});
  CHECK_ERROR(InvalidInput, "\"1.10\" is not among", encode("1.1|A|B", "1.10"));
  CHECK_ERROR(InvalidInput, "\"0389\" is not among", encode("389|0412", "0389"));
  CHECK_ERROR(InvalidInput, "\"N\" is not among", encode("F|M", "N"));
  CHECK_ERROR(InvalidInput, "\"389\" is not among", encode("0389|0412", "389"));
  CHECK_ERROR(InvalidInput, "is not among", encode("1500000000000000001", "1500000000000000002"));

  Table table;
  table.add("x", Names{"yes", "Yes", "no"});
  CHECK(parse_csv(format_csv(table)).labels("x") == table.labels("x"));
}

TEST_CASE("Comments and titles of any shape give way to the header", "[io]") {
  std::string many_comments;
  std::string many_titles;
  for (int i = 0; i < 300; ++i)
    many_comments += "# station 7, north slope; 5\" pipe, \"open" + std::string(1000, 'c') + '|';
  for (int i = 0; i < 300; ++i) many_titles += "Station 7, north slope, east ridge|";
  const std::string preamble = GENERATE_COPY(
      as<std::string>(), "# station 7, north slope|", "#a,b|#c,d,e|",
      "# a; b; c|# d; e; f|# g; h; i|", "Station 7, north slope|", "Station,north,slope,east|",
      "Sales,2024||", ",Title|", ",,,Title|", "\"Best\" shops|", "\"Unclosed title|",
      "Year,2024,a|Site,7,b|Run,9,c|", std::string(300'000, 't') + '|', many_comments, many_titles);
  for (const char* table : {"x,y|1,2", "x;y|1;2"}) {
    CAPTURE(preamble.substr(0, 60), table);
    CHECK(format_csv(parse_csv(replace_bars(preamble + table))) == "\"x\",\"y\"\n1,2\n");
  }
}

TEST_CASE("A line is dropped only if it cannot be a row", "[io]") {
  check_readings({{"# station 7, north slope|name,city|Ann,York", "name,city|Ann,York"},
                  {",Title,|name,city,job|Ann,York,vet", "name,city,job|Ann,York,vet"},
                  {",Title,,|,,,|,a,b,c|,1,2,3", ",a,b,c|,1,2,3"},
                  {"Station 7, north slope|x|1|2", "x|1|2"},
                  {"# a, b, c|1,2|3,4", "V1,V2|1,2|3,4"},
                  {"# x,y|1,2|3,4", "# x,y|1,2|3,4"},
                  {"#,name|1,Ann|2,Bob", "#,name|1,Ann|2,Bob"},
                  {"#fff,1|#000,2|red,4", "V1,V2|#fff,1|#000,2|red,4"},
                  {"color,n|#fff,1|#000,2", "color,n|#fff,1|#000,2"},
                  {"x|1|\"\"|3", "x|1|NA|3"},
                  {"\"\"|1|3", "V1|NA|1|3"},
                  {R"(x,y|1,2|"",""|3,4)", "x,y|1,2|NA,NA|3,4"}});
  check_refusals(
      {{"a,b|1,2,3|4,5,6", "line 2 has 3 cells"}, {"1,2|3,4,5|6,7,8", "line 2 has 3 cells"}});
}

TEST_CASE("A file of few rows or columns keeps its header and its rows", "[io]") {
  for (const char* file :
       {"x", "x,y", "x|A", "x|7", "x,y|A,B", "x,y|1,B", "x,y|NA,NA", "item,n|Total,35",
        "x|Total|All|Sum", "x|A|B|7|C", "x|a;b|c", "x,y|A,B|C,D|1,2|E,F"})
    check_readings({{file, file}});
  CHECK(parse_csv("x\nA\n7\n").rows() == 2);
  check_refusals({{"x|kg|1|2", "skip_after_header"}, {"x,y|m,kg|s,t|1,2|3,4", "line 2 has"}});
}

TEST_CASE("Numbers can name the columns", "[io]") {
  check_readings({{",0,1|0,1.5,2.5|1,3.5,4.5", ",0,1|0,1.5,2.5|1,3.5,4.5"},
                  {"Title|,0|0,1.5|1,3.5", ",0|0,1.5|1,3.5"},
                  {",0,1|a,1,2|b,3,4", ",0,1|a,1,2|b,3,4"},
                  {",5,7|3,1,2|4,3,4", "V1,V2,V3|NA,5,7|3,1,2|4,3,4"},
                  {"0,1|1,0|1,1", "V1,V2|0,1|1,0|1,1"}});
  check_refusals({{",0.1,0.5|0,1,2|1,3,4", "line 1 could be a header or data"},
                  {"0,1|1.5,2.5|3.5,4.5", "line 1 could be a header or data"},
                  {"Title,,|country,2020,2021|Chad,5,6", "line 2 could be a header or data"}});
}

TEST_CASE("A dash in the Accounting format is zero", "[io]") {
  check_readings({{R"(x|"1,234.50"| - |$-|$(15.00)| $-   |($2.00)|" $1,000.00 "|-)",
                   "x|1234.5|0|0|-15|0|-2|1000|NA"},
                  {"x;y| 1.234,50 € ;a| -   € ;-|-3,00 €; - ", "x,y|1234.5,a|0,-|-3,-"},
                  {"x|12.5| - ", "x|12.5|0", {.missing = Names{}}},
                  {"x|$12.5| - ", "x|12.5|NA", {.missing = Names{"-"}}}});
  check_refusals({{"x|12.5| - ", R"(line 3, column "x": "-" between spaces could be zero)"},
                  {"x|$5|€5", R"(line 3, column "x": "€5" has another currency)"}});
}

TEST_CASE("A row of totals or of units is never taken for data", "[io]") {
  const std::string rows = "item,n,p|a,1,2.5|b,5,3.5";
  check_refusals(
      {{rows + "|Total,6,6",
        "line 4 looks like a row of totals, since 6 in column \"n\" sums up the rows above; set "
        "the option skip_footer to 1"},
       {rows + "|,6,6|,,", "line 4 looks like a row of totals"},
       {rows + "|c,2,1|Yhteensä,8,7", "line 5 looks like a row of totals"},
       {rows + "|Grand total:,,6.01|Source,,", "skip_footer to 2"},
       {rows + "|Average,3,3", "line 4 looks like a row of totals"},
       {"id,n|1,7|2,4|Total,11", "line 4 looks like a row of totals"},
       {rows + "|Source: a survey", "skip_footer"},
       {"x,y|m,kg|1,2|3,4",
        R"(line 2 has "m" and no numbers, like a row of units or a second header; set the option skip_after_header)"},
       {"name,y|,kg|a,2|b,4", "line 2 has \"kg\""},
       {"x,y|-,-|1,2", "line 2 has \"-\""},
       {"x,y|-,kg|1,2", "line 2 has \"kg\""},
       {"name,y|text,kg|a,2|b,4", "skip_after_header"}});
  check_readings({{rows + "|Total,6,6||Source: a survey|,,", rows, {.skip_footer = 2}},
                  {rows + "|Total,6,6", rows + "|Total,6,6", {.skip_footer = 0}},
                  {"x,y|m,kg|1,2", "x,y|1,2", {.skip_after_header = 1}},
                  {"grade,n|Average,3|Good,5|Average,4", "grade,n|Average,3|Good,5|Average,4"},
                  {"item,n|a,1|b,2|c,3", "item,n|a,1|b,2|c,3"},
                  {"item,n|a,10|b,20|,30", "item,n|a,10|b,20|NA,30"},
                  {"firm,n|Shell,380|BP,240|Total,200", "firm,n|Shell,380|BP,240|Total,200"}});
}

TEST_CASE("A row of subtotals is refused by its line", "[io]") {
  const std::string file = "item,n|a,10|b,20|Subtotal,30|c,5|d,7|Subtotal,12|Total,42";
  const std::string message = "line 4 looks like a row of subtotals";
  check_refusals(
      {{file, message},
       {file, "set the option allow_subtotals", {.skip_footer = 1}},
       {file, message, {.skip_footer = 0}},
       {"item,n|a,10|b,25|Total,35", "skip_footer", {.allow_subtotals = true}},
       {"item,n|a,1|b,2|Subtotal,3|c,4|d,6", message},
       {"id,n|1,7|2,4|North Total,11|3,5|4,9|5,1|6,2", message},
       {"year,item,n|2020,a,1|2020,b,3|2020,All,4|2021,a,2|2021,b,5|2021,All,7", message},
       {"item,n|a,-10|b,25|Total,15|c,5|d,7|e,1", message},
       {"item,n|a,10.2|b,20.2|Total,30.5|c,5|d,7|e,1", message},
       {"item,n|a,10|b,21|A Average,15.5|c,5|d,7|B Average,6|e,1", message},
       {"item,n|a,10|b,25|,35|c,5|d,7|,12|e,1", message},
       {"item,n,p|a,10,1.5|b,25,2|Yhteensä,35,3.5|c,5,1|d,7,1", message},
       {"item,n|a,5|A Total,5|b,3|c,4|B Total,7|d,1", "line 3 looks like a row of subtotals"},
       {"item,n|Total,42|a,10|b,20|c,12", "line 2 looks like a row of subtotals"}});
  check_readings({{file, file, {.skip_footer = 0, .allow_subtotals = true}}});
}

TEST_CASE("Keywords and coincidences in ordinary data are not subtotals", "[io]") {
  for (const char* file : {"id,firm,n|1,Shell,380|2,BP,240|3,Total,200|4,Eni,90|5,OMV,40",
                           "year,firm,n|2020,BP,5|2020,Total,8|2021,BP,6|2021,Total,9|2022,BP,7",
                           "n|1|1|2|3|5|8|13|21|34|55|89|144|233|377|610|987|1597|2584|4181",
                           "n|1|2|3|6|4|9", "grade,n|Good,1|Poor,2|Average,3|Good,7|Poor,1"})
    check_readings({{file, file}});
  const Names levels{"Total", "Average", "All", "Partial", "None of these", ""};
  for (int seed = 0; seed < 50; ++seed) {
    Random random(seed);
    std::string text = "level,count\n";
    for (int i = 0; i < 200; ++i)
      text += detail::join({levels[random.below(6)], ",", random.below(2 + seed), "\n"});
    CAPTURE(seed);
    CHECK(parse_csv(text).rows() == 200);
  }
}

}  // namespace csv_inference_test
