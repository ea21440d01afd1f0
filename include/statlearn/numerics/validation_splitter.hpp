#pragma once

#include <memory>

#include <statlearn/data/checks.hpp>
#include <statlearn/protocol/children.hpp>
#include <statlearn/protocol/detail/format_estimator.hpp>

namespace statlearn {

/// Any splitter, as the option that chooses the validation rows of early stopping. Its last split
/// is used. Groups or times in it go with the rows of the caller's data, also inside the tools.
class ValidationSplitter {
 public:
  ValidationSplitter() = default;

  template <Splitter S>
  ValidationSplitter(S splitter)
      : splitter_(std::make_shared<const S>(std::move(splitter))),
        split_real_(&split_last<S, Vector>),
        split_labels_(&split_last<S, Labels>),
        format_([](const void* erased) {
          return detail::format_value(*static_cast<const S*>(erased));
        }) {}

  [[nodiscard]] bool is_set() const { return splitter_ != nullptr; }

  template <Response Y>
  [[nodiscard]] Split split_rows(std::string_view caller_name, const SampleView& X,
                                 const Y& y) const {
    if constexpr (std::same_as<Y, Labels>) {
      return split_labels_(caller_name, splitter_.get(), X, y);
    } else {
      return split_real_(caller_name, splitter_.get(), X, y);
    }
  }

  /// True of copies of one object.
  bool operator==(const ValidationSplitter& other) const { return splitter_ == other.splitter_; }

  [[nodiscard]] std::string format_with(auto /*format*/) const {
    return is_set() ? format_(splitter_.get()) : "{}";
  }

 private:
  template <class Y>
  using SplitFunction = Split (*)(std::string_view, const void*, const SampleView&, const Y&);

  template <class S, class Y>
  static Split split_last(std::string_view caller_name, [[maybe_unused]] const void* erased,
                          [[maybe_unused]] const SampleView& X, [[maybe_unused]] const Y& y) {
    if constexpr (detail::SplitterOf<S, Y>) {
      const S& splitter = *static_cast<const S*>(erased);
      std::vector<Index> source_rows(X.rows());
      for (Index i = 0; i < X.rows(); ++i) source_rows[i] = X.source_row(i);
      if (X.source_row_indices == nullptr) detail::check_row_count(caller_name, splitter, X.rows());
      const auto& restricted = detail::select_rows(splitter, source_rows);
      const auto& splits = restricted.split(y);
      if (splits.size() > 0) return splits[splits.size() - 1];
    }
    detail::fail<InvalidInput>(
        {caller_name, ": validation_splitter gives no split of this response"});
  }

  std::shared_ptr<const void> splitter_;
  SplitFunction<Vector> split_real_ = nullptr;
  SplitFunction<Labels> split_labels_ = nullptr;
  std::string (*format_)(const void*) = nullptr;
};

}  // namespace statlearn
