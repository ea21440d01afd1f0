#pragma once

#include <map>

#include <statlearn/core/precompiled.hpp>
#include <statlearn/data/weight_totals.hpp>
#include <statlearn/data/weights.hpp>
#include <statlearn/stream/detail/root_moments.hpp>

namespace statlearn::detail {

/// Moments for each label of the rows. A failed call changes nothing.
struct GroupMoments {
  enum class Kind : char { empty, no_response, real, classes };

  Kind kind = Kind::empty;
  Index columns = 0;
  std::map<int, RootMoments> groups = {};
  WeightTotals weight_totals = {};

  /// Y may have no columns, and `coding` no classes.
  template <class = void>
  void add(std::string_view caller_name, Kind new_kind, const SampleView& X, const SampleView& Y,
           const ClassCoding& coding);

  void merge(std::string_view caller_name, const GroupMoments& other) {
    if (other.kind == Kind::empty) return;
    check_compatible(caller_name, other.kind, other.columns);
    kind = other.kind;
    columns = other.columns;
    weight_totals.merge(other.weight_totals);
    for (const auto& [label, group] : other.groups) groups[label].add(group.get_chunk_moments());
  }

  /// The moments of all the groups together, as group 0.
  [[nodiscard]] GroupMoments merge_groups() const {
    GroupMoments all{.kind = kind, .columns = columns, .weight_totals = weight_totals};
    for (const auto& [label, group] : groups) all.groups[0].add(group.get_chunk_moments());
    return all;
  }

  /// What the rule for relative weights divides them by.
  [[nodiscard]] double get_weight_divisor() const {
    return detail::get_weight_divisor(weight_totals.sum, weight_totals.row_count);
  }

  [[nodiscard]] Index rows() const {
    Index count = 0;
    for (const auto& [label, group] : groups) count += group.rows();
    return count;
  }

  void check_has_rows(std::string_view caller_name) const {
    if (groups.empty()) fail<InvalidInput>({caller_name, ": the moments have no rows"});
  }

  void transfer(BinaryArchive& archive) {
    std::vector<int> labels;
    labels.reserve(groups.size());
    for (const auto& [label, group] : groups) labels.push_back(label);
    archive.transfer(&kind);
    archive.transfer(&columns);
    archive.transfer(&weight_totals);
    archive.transfer_list(labels);
    for (const int label : labels) groups[label].transfer(archive);
  }

 private:
  void check_compatible(std::string_view caller_name, Kind other, Index other_columns) const {
    constexpr const char* names[] = {"", "no response", "a real response", "classes"};
    if (kind == Kind::empty) return;
    if (other != kind)
      fail<InvalidInput>({caller_name, ": these rows have ", names[static_cast<int>(other)],
                          " but the earlier ones had ", names[static_cast<int>(kind)]});
    if (other_columns != columns)
      fail<InvalidInput>({caller_name, ": these rows have ", other_columns,
                          " columns but the earlier ones had ", columns});
  }
};

template <class>
void GroupMoments::add(std::string_view caller_name, Kind new_kind, const SampleView& X,
                       const SampleView& Y, const ClassCoding& coding) {
  if (X.rows() == 0) return;
  check_compatible(caller_name, new_kind, X.cols());
  const Index q = X.cols() + Y.cols();
  const Index count = std::max<Index>(coding.classes.size(), 1);
  if (q > max_covariance_columns)
    fail<InvalidInput>(
        {caller_name, ": X may have at most ", max_covariance_columns, " columns, got ", X.cols()});
  const bool is_small = X.rows() < 2 * q * count;
  const Observations data{X, Y, count > 1 ? &coding.codes : nullptr};
  const auto moments = std::move(compute_moments_by_fold(
      data, {q, count, is_small ? Scatter::diagonal : Scatter::per_class}, nullptr, 1)[0]);
  // Whether values are too small is known only after the last chunk.
  for (Index j = 0; j < q; ++j) {
    if (!(moments.uncentred(j) <= square(max_magnitude))) check_moments(caller_name, moments, data);
  }
  std::vector<ChunkMoments> parts(count);
  parallel_for(count, [&](Index k) {
    parts[k] = {moments.mean(k), moments.rows(k), get_accurate_gram(moments, k)};
  });
  const auto needs_rows = [](const ChunkMoments& part) {
    return part.rows > 0 && part.gram.cols == 0;
  };
  Groups members;
  if (count > 1 && std::any_of(parts.begin(), parts.end(), needs_rows))
    members = Groups(coding.codes, count);
  for (Index k = 0; k < count; ++k) {
    if (!needs_rows(parts[k])) continue;
    parts[k].root = count > 1 ? compute_row_root(OwningSampleView(X, members[k]),
                                                 OwningSampleView(Y, members[k]), parts[k].mean)
                              : compute_row_root(X, Y, parts[k].mean);
  }
  kind = new_kind;
  columns = X.cols();
  weight_totals.add_rows(X.weights, X.rows());
  for (Index k = 0; k < count; ++k) {
    if (parts[k].rows > 0)
      groups[coding.classes.size() > 0 ? coding.classes[k] : 0].add(std::move(parts[k]));
  }
}

STATLEARN_PRECOMPILED(void GroupMoments::add<>(std::string_view, GroupMoments::Kind,
                                               const SampleView&, const SampleView&,
                                               const ClassCoding&));

}  // namespace statlearn::detail
