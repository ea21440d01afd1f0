#pragma once

#include "support/assertions.hpp"
#include "support/data_directory.hpp"

inline Table read_dataset(const std::string& name) {
  return read_csv(get_data_directory() / (name + ".csv"));
}

struct TrainAndTest {
  Sample<Labels> train;
  Sample<Labels> test;

  template <class E>
  [[nodiscard]] Index count_test_errors(const E& estimator) const {
    return count_mismatches(test.y, estimator.fit(train.X, train.y).predict(test.X));
  }
};

inline TrainAndTest read_spam_split() {
  const Table table = read_dataset("spam");
  const Matrix X = table.matrix(table.names_except({"type", "test"}));
  const auto part = [&](int flag) -> Sample<Labels> {
    const std::vector<Index> rows = find_rows(table.labels("test"), flag);
    return {take_rows(X, rows), detail::select_entries(table.labels("type"), rows)};
  };
  return {part(0), part(1)};
}

inline TrainAndTest read_zip_split() {
  const auto part = [](const char* name) -> Sample<Labels> {
    const Table table = read_dataset(name);
    return {table.matrix(table.names_except({"digit"})), table.labels("digit")};
  };
  return {part("zip_train"), part("zip_test")};
}
