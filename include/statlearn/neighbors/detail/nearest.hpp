#pragma once

#include <algorithm>
#include <cmath>

#include <statlearn/core/types.hpp>

namespace statlearn::detail {

/// What searches compare: the Manhattan distance, or else the squared Euclidean one. Every search
/// ranks its final candidates by this function, so all give the same result.
template <bool Manhattan>
inline double compute_distance_key(const double* a, const double* b, Index p) {
  if (p >= 8) {
    const auto difference = Eigen::Map<const Vector>(a, p) - Eigen::Map<const Vector>(b, p);
    return Manhattan ? difference.cwiseAbs().sum() : difference.squaredNorm();
  }
  double sum = 0;
  for (Index j = 0; j < p; ++j) sum += Manhattan ? std::abs(a[j] - b[j]) : square(a[j] - b[j]);
  return sum;
}

struct Hit {
  double key;
  Index point;
};

/// The hits of a block of queries, each sorted by key and then by point.
struct Neighborhoods {
  std::vector<Hit> hits = {};
  std::vector<Index> starts = {0};
  Index distance_count = 0;  ///< How many distances the search took in double.

  void clear() {
    hits.clear();
    starts.resize(1);
    distance_count = 0;
  }

  [[nodiscard]] std::span<const Hit> operator[](Index query) const {
    return {hits.data() + starts[query], hits.data() + starts[query + 1]};
  }
};

/// Keys up to this factor above the k-th are kept, which covers all that tie with it.
inline constexpr double key_slack = 1 + 4 * tie_tolerance;

/// Sorts the hits of one query, and adds the k nearest and their ties to a block's.
template <class = void>
void add_neighborhood(std::vector<Hit>& hits, Index k, Neighborhoods& out) {
  std::sort(hits.begin(), hits.end(), [](const Hit& a, const Hit& b) {
    return a.key < b.key || (a.key == b.key && a.point < b.point);
  });
  auto end = hits.begin() + std::min(k, std::ssize(hits));
  const double limit = (end - 1)->key * key_slack;
  while (end != hits.end() && end->key <= limit) ++end;
  out.hits.insert(out.hits.end(), hits.begin(), end);
  out.starts.push_back(std::ssize(out.hits));
  hits.clear();
}

/// Collects the k nearest points to one query, from candidates in any order.
template <class = void>
class NearestCollector {
 public:
  explicit NearestCollector(Index k) : keys_(k, infinity) {}

  void reserve(Index candidate_count) { hits_.reserve(candidate_count); }

  /// No point beyond this can be among them.
  [[nodiscard]] double limit() const { return limit_; }

  void add_candidate(double key, Index point) {
    if (key > limit_) return;
    hits_.push_back({key, point});
    if (key >= keys_[0]) return;
    const Index k = std::ssize(keys_);
    if (k <= 32) {  // Sorted downwards, by a merge with no branch to mispredict.
      for (Index i = 0; i + 1 < k; ++i) keys_[i] = std::max(keys_[i + 1], std::min(keys_[i], key));
      keys_[k - 1] = std::min(keys_[k - 1], key);
    } else {
      std::pop_heap(keys_.begin(), keys_.end());
      keys_.back() = key;
      std::push_heap(keys_.begin(), keys_.end());
    }
    limit_ = keys_[0] * key_slack;
  }

  /// Adds them to a block's hits with the indices get_index(point), and resets the collector.
  template <class GetIndex>
  void finish(Neighborhoods& out, const GetIndex& get_index) {
    std::size_t kept = 0;
    for (const Hit hit : hits_) {
      hits_[kept] = hit;
      kept += hit.key <= limit_ ? 1 : 0;
    }
    hits_.resize(kept);
    for (Hit& hit : hits_) hit.point = get_index(hit.point);
    add_neighborhood(hits_, std::ssize(keys_), out);
    std::fill(keys_.begin(), keys_.end(), infinity);
    limit_ = infinity;
  }

 private:
  std::vector<double> keys_;  ///< The k least so far, the largest of them first.
  std::vector<Hit> hits_;
  double limit_ = infinity;
};

}  // namespace statlearn::detail
