#pragma once

#include <functional>
#include <string>
#include <variant>

#include <statlearn/core/field_list.hpp>
#include <statlearn/data/partition.hpp>
#include <statlearn/protocol/children.hpp>

namespace statlearn::detail {

/// The splits of any splitter, each made when asked for.
struct ErasedSplits {
  Index count = 0;
  std::function<Split(Index)> make_split;

  [[nodiscard]] Index size() const { return count; }
  Split operator[](Index split_index) const { return make_split(split_index); }
};

/// A splitter or a loss that is chosen at run time, so that a wrapper is instantiated once for all
/// of Types. Code that depends on the type goes through visit_held.
template <class... Types>
struct OneOf {
  std::variant<Types...> held;

  template <Response Y>
    requires(SplitterOf<Types, Y> && ...)
  [[nodiscard]] ErasedSplits split(const Y& y) const {
    const auto erase_splits = [&](const auto& splitter) {
      auto splits = splitter.split(y);
      const auto count = static_cast<Index>(splits.size());
      return ErasedSplits{count, [all = std::move(splits)](Index s) -> Split { return all[s]; }};
    };
    return std::visit(erase_splits, held);
  }

  [[nodiscard]] OneOf subset(const std::vector<Index>& rows) const {
    return std::visit([&](const auto& value) { return OneOf{select_rows(value, rows)}; }, held);
  }

  void check_row_count(std::string_view caller_name, Index row_count) const {
    std::visit([&](const auto& value) { detail::check_row_count(caller_name, value, row_count); },
               held);
  }

  [[nodiscard]] std::string format_with(auto format) const { return format(held); }
};

/// Returns use(value), or for a OneOf use(what it holds).
template <class T, class Use>
auto visit_held(const T& value, const Use& use) {
  if constexpr (is_specialization_of<T, OneOf>) {
    return std::visit(use, value.held);
  } else {
    return use(value);
  }
}

}  // namespace statlearn::detail
