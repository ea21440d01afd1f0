#pragma once

#include "support/csv.hpp"
#include "support/support.hpp"

namespace dataset_test {

inline const std::vector<std::string> districts{"centre", "north", "south"};

/// Flats whose rent depends on the area and the district. The district is i mod 3, the building is
/// i mod 20, and the days are a permutation of the rows. With `missing_period`, every such area is
/// missing.
inline Table make_flats(Index row_count = 120, Index missing_period = 0) {
  Random random(4);
  Vector area(row_count);
  Vector rent(row_count);
  Vector building(row_count);
  Vector day(row_count);
  Vector count(row_count);
  std::vector<std::string> district;
  std::vector<std::string> price;
  for (Index i = 0; i < row_count; ++i) {
    area[i] = random.normal();
    rent[i] = 2 * area[i] + std::array{3.0, -1.0, 1.0}[i % 3] + random.normal();
    if (missing_period > 0 && i % missing_period == 1) area[i] = not_a_number;
    building[i] = static_cast<double>(i % 20);
    day[i] = static_cast<double>(i * 7 % row_count);
    count[i] = static_cast<double>(i % 4);
    district.push_back(districts[i % 3]);
    price.emplace_back(rent[i] > 1 ? "high" : "low");
  }
  Table table;
  table.add("district", district);
  table.add("area", area);
  table.add("building", building);
  table.add("day", day);
  table.add("count", count);
  table.add("rent", rent);
  table.add("price", price);
  return table;
}

inline DatasetOptions make_roles(const std::string& response) {
  return {.response = response, .predictors = {"district", "area"}};
}

/// An indicator for each district, and the area, built without the encoders.
inline Matrix make_indicator_matrix(const Table& flats) {
  Matrix X = Matrix::Zero(flats.rows(), 4);
  for (Index i = 0; i < X.rows(); ++i) X(i, i % 3) = 1;
  X.col(3) = flats.vector("area", Missing::keep);
  return X;
}

}  // namespace dataset_test
