#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include <statlearn/core/types.hpp>

namespace statlearn::detail {

/// Writes plain values to bytes, or reads them back, by the same calls.
class BinaryArchive {
 public:
  BinaryArchive() = default;
  explicit BinaryArchive(std::string_view bytes) : unread_(bytes), reads_(true) {}

  [[nodiscard]] bool reads() const { return reads_; }
  [[nodiscard]] bool is_done() const { return unread_.empty(); }

  template <class T>
    requires std::is_trivially_copyable_v<T>
  void transfer(T* values, Index count = 1) {
    const std::size_t size = count * sizeof(T);
    if (size == 0) return;
    if (!reads_) {
      written.append(reinterpret_cast<const char*>(values), size);
    } else if constexpr (!std::is_const_v<T>) {
      unread_.remove_prefix(unread_.copy(reinterpret_cast<char*>(values), size));
    }
  }

  /// Anything with size(), resize() and data(), after its size.
  template <class List>
  void transfer_list(List& list) {
    auto size = static_cast<Index>(list.size());
    transfer(&size);
    if constexpr (requires { list.resize(size); }) list.resize(size);
    transfer(list.data(), size);
  }

  std::string written;

 private:
  std::string_view unread_;
  bool reads_ = false;
};

}  // namespace statlearn::detail
