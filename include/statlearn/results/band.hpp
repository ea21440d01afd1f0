#pragma once

#include <ostream>

#include <statlearn/text/text_table.hpp>

namespace statlearn {

/// An interval for each row.
struct Band {
  Vector fit = {};
  Vector lower = {};
  Vector upper = {};

  friend std::ostream& operator<<(std::ostream& out, const Band& band) {
    TextTable table;
    table.row({"row", "fit", "from", "to"});
    for (const Index i : detail::select_display_rows(band.fit.size()))
      table.row({i, band.fit[i], band.lower[i], band.upper[i]});
    return out << table;
  }
};

}  // namespace statlearn
