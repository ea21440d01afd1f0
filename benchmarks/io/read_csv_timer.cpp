// read_csv_timer KIND FILE: writes 200 MB of one kind of CSV, then prints the best seconds of
// reading it, the sum of the sizes of its numbers, and the peak memory over that of the table's
// cells.
#include <chrono>
#include <fstream>
#include <iostream>
#include <sys/resource.h>

#include <statlearn/statlearn.hpp>

namespace sl = statlearn;

namespace {

/// The kinds are reals, integers, european and mixed.
std::string cell(const std::string& kind, int column, sl::Random& random) {
  using sl::detail::format_shortest;
  if (kind == "reals") return format_shortest(random.normal());
  if (kind == "integers") return std::to_string(random.below(256));
  std::string amount = format_shortest(std::round(1e5 * random.normal()) / 100);
  if (kind == "european") {
    std::ranges::replace(amount, '.', ',');
    return amount;
  }
  switch (column % 5) {
    case 0:
      return sl::detail::join({"\"town, no. ", random.below(500), "\""});
    case 1:
      return random.below(2) == 0 ? "yes" : "no";
    case 2:
      return sl::detail::format_iso_date(static_cast<double>(18'000 + random.below(2000)));
    default:
      return random.below(50) == 0 ? "NA" : amount;
  }
}

void write(const std::string& kind, const std::string& path) {
  std::ofstream file(path);
  sl::Random random(1);
  const char delimiter = kind == "european" ? ';' : ',';
  for (std::size_t bytes = 0; bytes < 200'000'000;) {
    std::string line;
    for (int j = 0; j < 20; ++j)
      line += (bytes == 0 ? sl::detail::join({"x", j}) : cell(kind, j, random)) +
              (j < 19 ? delimiter : '\n');
    file << line;
    bytes += line.size();
  }
}

double peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024 * static_cast<double>(usage.ru_maxrss);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  write(argv[1], argv[2]);

  std::chrono::duration<double> best = std::chrono::hours(1);
  double memory = 0;
  double sum = 0;
  for (int run = 0; run < 3; ++run) {
    const auto start = std::chrono::steady_clock::now();
    const sl::Table table = sl::read_csv(argv[2]);
    best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
    if (run > 0) continue;
    memory = peak_bytes() / static_cast<double>(8 * table.rows() * std::ssize(table.names()));
    for (const std::string& name : table.names()) {
      if (table.kind(name) != sl::ColumnKind::number) continue;
      for (const double value : table.vector(name, sl::Missing::keep))
        sum += std::isnan(value) ? 0 : std::abs(value);
    }
  }
  std::cout.precision(17);
  std::cout << best.count() << ' ' << sum << ' ' << memory << '\n';
  return 0;
}
