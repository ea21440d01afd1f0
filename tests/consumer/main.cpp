#include <cmath>
#include <limits>
#include <string>

#include <statlearn/linear/least_squares.hpp>

namespace sl = statlearn;

bool is_refused(const sl::Vector& x, const sl::Vector& y) {
  try {
    static_cast<void>(sl::LeastSquares{}.fit(x, y));
  } catch (const sl::InvalidInput& error) {
    return std::string(error.what()).find("got NaN at row 1") != std::string::npos;
  }
  return false;
}

int main() {
  const sl::Vector x{{1, 2, 3}};
  const sl::LinearModel line = sl::LeastSquares{}.fit(x, sl::Vector{{3, 5, 7}});
  const sl::Vector with_nan{{1, std::numeric_limits<double>::quiet_NaN(), 3}};
  const bool refuses_nan = is_refused(x, with_nan) && is_refused(with_nan, x);
  return std::abs(line.slopes()[0] - 2) < 1e-12 && refuses_nan ? 0 : 1;
}
