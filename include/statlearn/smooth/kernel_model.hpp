#pragma once

#include <utility>

#include <statlearn/smooth/detail/kernel_averages.hpp>

namespace statlearn {

class KernelModel {
 public:
  explicit KernelModel(detail::SharedKernelAverages averages) : averages_(std::move(averages)) {}

  [[nodiscard]] Vector predict(const Features auto& X) const {
    return detail::predict_kernel_smoother(*averages_, detail::make_view(X));
  }

  [[nodiscard]] double bandwidth() const { return averages_->fit().coordinates.units[0]; }

  static constexpr const char* saved_name = "KernelModel";
  static auto fields(auto visit) {
    return visit("fit", [](const KernelModel& self) -> const detail::KernelFit& {
      return self.averages_->fit();
    });
  }

 private:
  friend class RowEvaluator<KernelModel>;

  detail::SharedKernelAverages averages_;
};

template <std::same_as<KernelModel> Model>
class RowEvaluator<Model> : public detail::KernelEvaluator<> {
 public:
  explicit RowEvaluator(const Model& model) : detail::KernelEvaluator<>(*model.averages_) {}
};

}  // namespace statlearn
