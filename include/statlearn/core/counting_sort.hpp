#pragma once

#include <vector>

#include <statlearn/core/types.hpp>

namespace statlearn::detail {

/// Stable sort of the items 0..count by get_key(item), which is in 0..key_count. It calls
/// store(position, item) once for each item, and returns the first position of each key followed by
/// `count`.
template <class Position = Index, class GetKey, class Store>
std::vector<Position> counting_sort(Index count, Index key_count, const GetKey& get_key,
                                    const Store& store) {
  std::vector<Position> starts(key_count + 2, 0);
  for (Index item = 0; item < count; ++item) ++starts[get_key(item) + 2];
  for (Index key = 2; key < key_count + 2; ++key) starts[key] += starts[key - 1];
  for (Index item = 0; item < count; ++item) store(starts[get_key(item) + 1]++, item);
  starts.pop_back();
  return starts;
}

}  // namespace statlearn::detail
