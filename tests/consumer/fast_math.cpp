// Stands for another part of a user's program. check.sh builds it with -ffast-math at -O0 and links
// it first, so that the linker keeps its copies of these inline functions.
#include <cmath>

#include <Eigen/Core>

bool has_special_values(const Eigen::MatrixXd& matrix, const Eigen::VectorXd& vector) {
  return !std::isfinite(vector[0]) || std::isnan(vector[0]) || std::isinf(vector[0]) ||
         !matrix.allFinite() || !vector.allFinite() || matrix.hasNaN() || vector.hasNaN();
}
