// For libFuzzer. Any bytes must be read or refused, and what is read must survive a round trip.
#include <sstream>

#include <statlearn/io.hpp>

namespace sl = statlearn;

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  std::istringstream in(std::string(bytes, size));
  std::stringstream copy;
  sl::Table table;
  try {
    table = sl::read_csv(in);
    sl::write_csv(table, copy);
  } catch (const sl::InvalidInput&) {
    return 0;
  }
  const sl::Table again = sl::read_csv(copy);
  if (again.rows() != table.rows() || again.names() != table.names()) std::abort();
  for (const std::string& name : table.names()) {
    if (table.kind(name) != sl::ColumnKind::date && again.levels(name) != table.levels(name))
      std::abort();
  }
  return 0;
}
