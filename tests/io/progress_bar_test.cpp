#include <fcntl.h>
#include <unistd.h>

#include "support/support.hpp"

namespace progress_bar_test {

TEST_CASE("The remaining time is extrapolated from the mean rate", "[io]") {
  CHECK(detail::format_progress({0, 8}, 0) == "[........................] 0%");
  CHECK(detail::format_progress({2, 8}, 10) == "[######..................] 25%, 30 s left");
  CHECK(detail::format_progress({1, 8}, 10).ends_with("1 min 10 s left"));
  CHECK(detail::format_progress({1, 1000}, 10).ends_with("2 h 46 min left"));
}

void run_with(std::FILE* out) {
  const auto [X, y] = make_linear_sample();
  static_cast<void>(cross_validate(Ridge{}, X, y, FixedFolds{assign_folds(60, 5)},
                                   Run{.on_progress = ProgressBar("ridge", out)}));
}

TEST_CASE("The bar shows on a terminal, and nowhere else", "[io]") {
  std::FILE* file = std::tmpfile();
  run_with(file);
  CHECK(std::ftell(file) == 0);
  std::fclose(file);

  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  REQUIRE((terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0));
  std::FILE* screen = fdopen(open(ptsname(terminal), O_WRONLY | O_NOCTTY), "w");
  REQUIRE(screen != nullptr);
  run_with(screen);
  std::fputc('$', screen);
  std::fflush(screen);
  std::string shown;
  for (char c = 0; read(terminal, &c, 1) == 1 && c != '$';) shown += c;
  CHECK(shown.starts_with("\rridge [...."));
  CHECK(shown.ends_with("\r\x1b[K"));
  std::fclose(screen);
  close(terminal);
}

}  // namespace progress_bar_test
