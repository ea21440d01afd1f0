#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>

#include <statlearn/core/types.hpp>

namespace statlearn::detail {

/// A hash set of strings, indexed in insertion order.
template <class = void>
class Dictionary {
 public:
  [[nodiscard]] Index size() const { return std::ssize(words_); }
  std::vector<std::string>& words() { return words_; }

  /// The index of `word`. A new word gets size() - 1.
  Index find_or_add(std::string_view word) {
    if (2 * words_.size() >= slots_.size()) {
      slots_.assign(std::max<std::size_t>(16, 2 * slots_.size()), -1);
      for (int k = 0; k < size(); ++k) find_slot(words_[k]) = k;
    }
    int& slot = find_slot(word);
    if (slot < 0) {
      slot = static_cast<int>(size());
      words_.emplace_back(word);
    }
    return slot;
  }

 private:
  int& find_slot(std::string_view word) {
    std::size_t slot_index = std::hash<std::string_view>{}(word);
    while (slots_[slot_index &= slots_.size() - 1] >= 0 && words_[slots_[slot_index]] != word)
      ++slot_index;
    return slots_[slot_index];
  }

  std::vector<std::string> words_;
  std::vector<int> slots_;
};

}  // namespace statlearn::detail
