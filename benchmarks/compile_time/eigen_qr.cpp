#include <iostream>

#include <Eigen/Dense>

int main() {
  const Eigen::MatrixXd X = Eigen::MatrixXd::Random(100, 3);
  const Eigen::VectorXd y = Eigen::VectorXd::Random(100);
  const Eigen::VectorXd slopes = X.colPivHouseholderQr().solve(y);
  std::cout << slopes[0] << '\n';
}
