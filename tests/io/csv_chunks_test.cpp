#include "support/csv.hpp"
#include "support/support.hpp"

namespace csv_chunks_test {

std::string long_file(const std::string& line_end) {
  std::string text =
      "\xEF\xBB\xBFSales by day" + line_end + line_end + "amount;note;kind;count" + line_end;
  for (int i = 0; i < 12'000; ++i) {
    text += detail::join({i, R"(,5;"first)", line_end, R"(second; ""third""";)",
                          i < 9000 ? "b" : "a", ";", i % 7, line_end});
  }
  return text;
}

TEST_CASE("Chunks hold what read_csv reads, wherever they are cut", "[csv]") {
  std::string text = long_file(GENERATE("\n", "\r\n"));
  std::istringstream whole(text);
  const Table table = read_csv(whole);
  PipeBuffer pipe(text);
  std::istream in(&pipe);
  CsvChunks chunks(in, {}, GENERATE(1001, 1 << 23));
  Index first = 0;
  bool same = true;
  const Matrix numbers = table.matrix({"amount", "count"});
  const Labels kinds = table.labels("kind");
  while (const std::optional<Chunk> chunk = chunks.next()) {
    REQUIRE(first + chunk->rows() <= table.rows());
    same = same && chunk->names() == table.names() &&
           chunk->matrix({"amount", "count"}) == numbers.middleRows(first, chunk->rows()) &&
           chunk->labels("kind", {"a", "b"}) == kinds.segment(first, chunk->rows());
    first += chunk->rows();
  }
  CHECK((same && first == 12'000 && !chunks.next()));
}

TEST_CASE("Levels match whatever a chunk takes its cells for", "[csv]") {
  std::string text = "code,grade,flag,version\n";
  for (int i = 0; i < 40'000; ++i) text += i < 30'000 ? "01,A1,TRUE,1.1\n" : "02,01,true,1.10\n";
  std::istringstream in(text + ",A1,false,1.1\n");
  in.exceptions(std::ios::failbit | std::ios::badbit);
  Labels sums = Labels::Zero(4);
  for (CsvChunks chunks(in, {}, 50'000); const std::optional<Chunk> all = chunks.next();) {
    const Chunk chunk = all->drop_incomplete();
    sums +=
        labels({chunk.labels("code", {"01", "02"}).sum(), chunk.labels("grade", {"A1", "01"}).sum(),
                chunk.labels("flag", {"FALSE", "TRUE"}).sum(),
                chunk.labels("version", {"1.1", "1.10"}).sum()});
  }
  CHECK(sums == labels({10'000, 10'000, 40'000, 10'000}));
}

TEST_CASE("An error in a late chunk is named by its line in the file", "[csv]") {
  const auto read_all = [](const std::string& text, detail::FunctionRef<void(const Chunk&)> use) {
    std::istringstream in(text);
    for (CsvChunks chunks(in, {}, 50'000); const std::optional<Chunk> chunk = chunks.next();)
      use(*chunk);
  };
  const auto amounts = [](const Chunk& chunk) { static_cast<void>(chunk.vector("amount")); };
  const std::string text = long_file("\n");
  CHECK_ERROR(InvalidInput, "line 24004", read_all(text + "1,5x;n;a;1\n", amounts));
  CHECK_ERROR(InvalidInput, "line 24004 has 2 cells", read_all(text + "1;n\n", amounts));
  CHECK_ERROR(InvalidInput, "line 24004 is never closed", read_all(text + "1;\"n;a;1\n", amounts));
  CHECK_ERROR(InvalidInput, "pass all its levels",
              read_all(text, [](const Chunk& chunk) { static_cast<void>(chunk.labels("kind")); }));
  CHECK_ERROR(InvalidInput, "\"a\" is not among the levels", read_all(text, [](const Chunk& chunk) {
                static_cast<void>(chunk.labels("kind", {"b"}));
              }));
  CHECK_NOTHROW(read_all("x,y\n", amounts));
}

/// A file whose column x has `early` cells for more than the first chunk, and then `late` ones.
std::string make_drifting_file(const std::string& early, const std::string& late) {
  const std::string padding = ',' + std::string(1000, 'p') + '\n';
  std::string text = "x,padding\n";
  for (int i = 0; i < 600; ++i) text.append(i < 500 ? early : late).append(padding);
  return text;
}

/// The values of x from all chunks.
std::vector<double> read_in_chunks(std::istream& in, const CsvOptions& options = {}) {
  std::vector<double> values;
  for (CsvChunks chunks(in, options, 20'000); const std::optional<Chunk> chunk = chunks.next();) {
    for (const double value : chunk->vector("x", Missing::keep)) values.push_back(value);
  }
  return values;
}

std::vector<double> read_in_chunks(const std::string& text, const CsvOptions& options = {}) {
  std::istringstream in(text);
  return read_in_chunks(in, options);
}

TEST_CASE("The format inferred from early rows holds for all chunks", "[csv]") {
  CHECK(read_in_chunks(make_drifting_file("01.13.1970", "02.01.1970")).back() == 31);
  CHECK(read_in_chunks(make_drifting_file("\"0,5\"", "1.234")).back() == 1234);
  const auto [early, late, message] = GENERATE(table<std::string, std::string, std::string>(
      {{"02.01.1970", "01.13.1970", "line 502, column \"x\": \"01.13.1970\" is not a date"},
       {"13/01/1970", "01/13/1970", "is not a date"},
       {"1.234", "\"0,5\"", "is not a finite number"},
       {"2024-03-01", "45000", "is not a date"},
       {"$5", "€5", "another currency"},
       {"N", "F", "is not a number"},
       {"None", "Some", "was read as missing in an earlier chunk"}}));
  CHECK_ERROR(InvalidInput, message, read_in_chunks(make_drifting_file(early, late)));
}

TEST_CASE("Labels mean the same in every chunk", "[csv]") {
  const Chunk chunk(parse_csv("flag,code\nyes,0389\n"));
  CHECK(chunk.labels("flag") == labels({1}));
  CHECK(chunk.labels("code", {"389", "0389"}) == labels({1}));
  CHECK_ERROR(InvalidInput, "pass all its levels", chunk.labels("code"));
}

TEST_CASE("Chunks find a row of totals, and can drop it", "[csv]") {
  const std::string text = make_drifting_file("1", "2") + "700,Total\n";
  CHECK_ERROR(InvalidInput, "line 602 looks like a row of totals", read_in_chunks(text));
  CHECK(read_in_chunks(text + "\nA note\n", {.skip_footer = 2}).size() == 600);
}

TEST_CASE("Chunks find subtotals of groups that span several chunks", "[csv]") {
  const std::string rows = make_drifting_file("1", "2");
  const std::string group = rows.substr(rows.find('\n') + 1);
  const std::string subtotal = GENERATE("700,Subtotal\n", "700,\n");
  const std::string text = rows + subtotal + group + subtotal + group;
  CHECK_ERROR(InvalidInput, "line 602 looks like a row of subtotals", read_in_chunks(text));
  CHECK(read_in_chunks(text, {.allow_subtotals = true}).size() == 1802);
}

/// Serves half of a text, fails once, and then serves the rest. With an error number it fails as
/// C's stdio does, by reporting the end of the file, and otherwise by throwing.
struct FailingBuffer : std::streambuf {
  std::string text = make_drifting_file("1", "2");
  int error_number;

  explicit FailingBuffer(int number) : error_number(number) {
    setg(text.data(), text.data(), text.data() + text.size() / 2);
  }

  int_type underflow() override {
    if (egptr() == text.data() + text.size()) return traits_type::eof();
    setg(eback(), gptr(), text.data() + text.size());
    if (error_number == 0) throw FitError("the source failed");
    errno = error_number;
    return traits_type::eof();
  }
};

TEST_CASE("A stream that fails part-way never gives a shorter table", "[csv]") {
  const bool is_chunked = GENERATE(false, true);
  const auto count_rows = [&](int error_number) {
    FailingBuffer buffer(error_number);
    std::istream in(&buffer);
    return is_chunked ? std::ssize(read_in_chunks(in)) : read_csv(in).rows();
  };
  CHECK(count_rows(EINTR) == 600);
  CHECK_ERROR(InvalidInput, "reading failed: " + std::generic_category().message(EIO),
              count_rows(EIO));
  CHECK_ERROR(FitError, "the source failed", count_rows(0));

  FailingBuffer buffer(0);
  std::istream in(&buffer);
  CsvChunks chunks(in);
  CHECK_ERROR(FitError, "the source failed", chunks.next());
  CHECK_ERROR(InvalidInput, "an earlier read", chunks.next());
}

}  // namespace csv_chunks_test
