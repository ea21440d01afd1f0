#pragma once

#include <optional>

#include <statlearn/core/random.hpp>
#include <statlearn/data/classes.hpp>
#include <statlearn/data/detail/timeline.hpp>
#include <statlearn/data/partition.hpp>
#include <statlearn/data/sample_view.hpp>

namespace statlearn::detail {

/// The group and the time of each row. Either may be empty.
struct RowStructure {
  Labels groups = {};
  Vector times = {};
};

template <class = void>
RowStructure get_row_structure(const SampleView& X) {
  RowStructure structure{Labels(X.source_groups != nullptr ? X.rows() : 0),
                         Vector(X.source_times != nullptr ? X.rows() : 0)};
  for (Index i = 0; i < structure.groups.size(); ++i)
    structure.groups[i] = X.source_groups[X.source_row(i)];
  for (Index i = 0; i < structure.times.size(); ++i)
    structure.times[i] = X.source_times[X.source_row(i)];
  return structure;
}

/// Sets of rows that no split may divide: groups, or distinct times in their order.
struct RowUnits {
  Labels unit_of_row = {};
  Index count = 0;
  const char* noun = "groups";  ///< For messages.
};

template <class = void>
RowUnits find_group_units(const Labels& groups) {
  ClassCoding coding = encode_classes(groups);
  return {std::move(coding.codes), coding.classes.size()};
}

template <class = void>
RowUnits find_time_units(const Vector& times) {
  const Timeline timeline = make_timeline(times, times.size());
  RowUnits units{Labels(times.size()), timeline.time_count(), "distinct times"};
  for (int t = 0; t < units.count; ++t) {
    for (Index i = timeline.starts[t]; i < timeline.starts[t + 1]; ++i)
      units.unit_of_row[timeline.rows[i]] = t;
  }
  return units;
}

/// Tests about `fraction` of the rows: those of the latest times if there are times, and otherwise
/// those of whole groups, which are the last ones unless `random` shuffles them.
template <class = void>
Split hold_out_units(std::string_view caller_name, const RowStructure& structure, double fraction,
                     std::optional<Random> random) {
  const bool has_times = structure.times.size() > 0;
  RowUnits units =
      has_times ? find_time_units(structure.times) : find_group_units(structure.groups);
  if (units.count < 2) {
    fail<InvalidInput>(
        {caller_name, ": holding rows out takes 2 or more ", units.noun, ", got ", units.count});
  }
  std::vector<Index> order = make_sequence(0, units.count);
  if (random && !has_times) random->shuffle(order);
  const Groups rows(units.unit_of_row, units.count);
  Labels is_tested = Labels::Zero(units.unit_of_row.size());
  double remaining = fraction * static_cast<double>(is_tested.size());
  for (Index u = units.count - 1; u > 0; --u) {
    const auto size = static_cast<double>(rows[order[u]].size());
    if (u < units.count - 1 && size > 2 * remaining) break;  // It would overshoot by more.
    for (const Index row : rows[order[u]]) is_tested[row] = 1;
    remaining -= size;
  }
  return Partition(std::move(is_tested), 2)[1];
}

STATLEARN_PRECOMPILED(RowStructure get_row_structure<>(const SampleView&));
STATLEARN_PRECOMPILED(RowUnits find_group_units<>(const Labels&));
STATLEARN_PRECOMPILED(RowUnits find_time_units<>(const Vector&));
STATLEARN_PRECOMPILED(Split hold_out_units<>(std::string_view, const RowStructure&, double,
                                             std::optional<Random>));

}  // namespace statlearn::detail
