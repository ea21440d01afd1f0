#pragma once

#include <statlearn/io/table.hpp>

namespace statlearn {

/// Consecutive rows of a file. Unlike a Table it does not number text by itself, since the
/// next chunk would number it differently.
class Chunk : private Table {
 public:
  explicit Chunk(Table table) : Table(std::move(table)) {}

  using Table::matrix, Table::names, Table::names_except, Table::rows, Table::vector;

  /// For a column of integers.
  [[nodiscard]] Labels labels(const std::string& name) const {
    const detail::Column& cells = column(name, Missing::refuse);
    if (cells.kind == ColumnKind::text || !cells.spellings.empty() || cells.padded_width > 0) {
      detail::fail<InvalidInput>({"Chunk::labels: column \"", name,
                                  "\" holds text or identifiers, so pass all its levels as well"});
    }
    // A chunk may hold only one of the truth values.
    return cells.kind == ColumnKind::boolean ? Labels(vector(name).cast<int>())
                                             : Table::labels(name);
  }

  /// The index of each cell in `all_levels`.
  [[nodiscard]] Labels labels(const std::string& name,
                              const std::vector<std::string>& all_levels) const {
    return Table::labels(name, all_levels);
  }

  /// The rows that have a value in each of the named columns; with no names, in all columns.
  [[nodiscard]] Chunk drop_incomplete(const std::vector<std::string>& columns = {}) const {
    return Chunk(statlearn::drop_incomplete(*this, columns).table);
  }
};

}  // namespace statlearn
