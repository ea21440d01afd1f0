#include <sstream>

#include "support/csv.hpp"
#include "support/support.hpp"

namespace design_test {

using Names = Table::Names;

const std::string people =
    "age,city,member,zone\n30,York,yes,2\n40,Hull,no,10\n,Leeds,no,2\n50,,yes,3\n60,York,no,3\n";

TEST_CASE("Labels keep integers, and number text in sorted order", "[io]") {
  const Table table = parse_csv("n,t,x\n10,spam,0.5\n-2,ham,1\n10,spam,2\n");
  CHECK(table.labels("n") == labels({10, -2, 10}));
  CHECK(table.labels("t") == labels({1, 0, 1}));
  CHECK((table.levels("t") == Names{"ham", "spam"} && table.levels("n") == Names{"-2", "10"}));
  CHECK(table.names_except({"t"}) == Names{"n", "x"});
  CHECK_ERROR(InvalidInput, "0.5 is not an integer", table.labels("x"));
  CHECK_ERROR(InvalidInput, "\"spam\" is not a number", table.vector("t"));
  CHECK_ERROR(InvalidInput, "no column \"y\" among \"n\" \"t\" \"x\"", table.names_except({"y"}));
}

TEST_CASE("Dropping incomplete rows is explicit, and counted", "[io]") {
  const Table table = parse_csv(people);
  CHECK_ERROR(InvalidInput, "line 4, column \"age\": the value is missing",
              Design{{"age"}}.fit(table));
  const CompleteRows complete = drop_incomplete(table);
  CHECK((complete.dropped == 2 && complete.rows == std::vector<Index>{0, 1, 4}));
  CHECK(complete.table.levels("city") == Names{"Hull", "York"});
  CHECK_ERROR(InvalidInput, "line 5, column \"city\"",
              drop_incomplete(table, {"age"}).table.labels("city"));
}

TEST_CASE("A coding is learned once and applied by name", "[io]") {
  const Table table = parse_csv(people);
  const Coding coding = Design{.columns = table.names(),
                               .categories = {"zone"},
                               .baselines = {{"city", "York"}},
                               .missing = Missing::keep}
                            .fit(table);
  CHECK(coding.names() == Names{"age", "city=Hull", "city=Leeds", "member", "zone=3", "zone=10"});
  const Matrix X = coding.matrix(table);
  CHECK(X.array().isNaN().select(-1, X) == Matrix{{30, 0, 0, 1, 0, 0},
                                                  {40, 1, 0, 0, 0, 1},
                                                  {-1, 0, 1, 0, 0, 0},
                                                  {50, -1, -1, 1, 1, 0},
                                                  {60, 0, 0, 0, 1, 0}});
  CHECK(coding.matrix(parse_csv("zone,note,member,city,age\n10.0,new,TRUE,Leeds,25\n")) ==
        Matrix{{25, 0, 1, 1, 0, 1}});
  CHECK_ERROR(InvalidInput, "line 2, column \"city\": \"Bath\" is not among the 3 levels",
              coding.matrix(parse_csv("age,city,member,zone\n1,Bath,no,2\n")));
  CHECK_ERROR(InvalidInput, "no column \"age\"", coding.matrix(parse_csv("city\nYork\n")));
}

TEST_CASE("Levels are found in a table where they look like another kind", "[io]") {
  const Coding coding = Design{{"sex", "code"}}.fit(parse_csv("sex,code\nF,A\nM,B\nF,07\n"));
  CHECK(coding.matrix(parse_csv("sex,code\nF,07\n")) == Matrix{{0, 0, 0}});
}

TEST_CASE("A design that cannot be made says why", "[io]") {
  const Table table = drop_incomplete(parse_csv(people)).table;
  CHECK_ERROR(InvalidInput, "columns is empty", Design{}.fit(table));
  CHECK_ERROR(InvalidInput, "\"zone\" is not among the columns",
              Design{{"age"}, {"zone"}}.fit(table));
  CHECK_ERROR(InvalidInput, "\"Bath\" is not a level",
              Design{.columns = {"city"}, .baselines = {{"city", "Bath"}}}.fit(table));
  CHECK_ERROR(InvalidInput, "has 2 levels",
              Design{.columns = {"city"}, .max_levels = 1}.fit(table));
}

TEST_CASE("Wage and Hitters, from the file to R's numbers", "[io][data]") {
  const Table wage = read_dataset("wage");
  const Matrix X = Design{{"age", "education"}}.fit(wage).matrix(wage);
  CHECK(max_relative_error(
            cross_validate(LeastSquares{}, X, wage.vector("wage"), LeaveOneOut{}).error,
            1294.632339) < 1e-9);
  CHECK(drop_incomplete(read_dataset("hitters")).dropped == 59);
}

}  // namespace design_test
