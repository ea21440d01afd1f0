#pragma once

#include <utility>

#include <statlearn/smooth/detail/loess_surface.hpp>

namespace statlearn {

class LoessModel {
 public:
  explicit LoessModel(detail::SharedLoessSurface surface) : surface_(std::move(surface)) {}

  [[nodiscard]] Vector predict(const Features auto& X) const {
    return detail::predict_loess(*surface_, detail::make_view(X));
  }

  [[nodiscard]] bool is_interpolated() const { return surface_->fit.centres.size() > 0; }

  static constexpr const char* saved_name = "LoessModel";
  static auto fields(auto visit) {
    return visit("fit", [](const LoessModel& self) -> const detail::LoessFit& {
      return self.surface_->fit;
    });
  }

 private:
  friend class RowEvaluator<LoessModel>;

  detail::SharedLoessSurface surface_;
};

template <std::same_as<LoessModel> Model>
class RowEvaluator<Model> : public detail::LoessEvaluator<> {
 public:
  explicit RowEvaluator(const Model& model) : detail::LoessEvaluator<>(*model.surface_) {}
};

/// Direct makes a local fit for each query. Interpolated makes them once, at fixed points, and
/// blends those. Automatic is direct up to 5,000 distinct rows, and wherever a fit takes at most
/// 500.
enum class Surface : char { automatic, direct, interpolated };
constexpr const char* list_enumerators(Surface /*tag*/) { return "automatic direct interpolated"; }

}  // namespace statlearn
