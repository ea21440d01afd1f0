#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>

#include <statlearn/core/errors.hpp>
#include <statlearn/core/run.hpp>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace statlearn {
namespace detail {

inline std::string format_duration(double seconds) {
  const auto whole_seconds = static_cast<Index>(std::ceil(std::min(seconds, 1e9)));
  if (whole_seconds < 60) return join({whole_seconds, " s"});
  if (whole_seconds < 3600) return join({whole_seconds / 60, " min ", whole_seconds % 60, " s"});
  return join({whole_seconds / 3600, " h ", whole_seconds / 60 % 60, " min"});
}

/// The remaining time is extrapolated from the mean rate over `elapsed` seconds.
inline std::string format_progress(const Progress& progress, double elapsed) {
  constexpr Index width = 24;
  const Index total = std::max<Index>(progress.total, 1);
  const Index done = std::clamp<Index>(progress.done, 0, total);
  const Index filled = width * done / total;
  const double remaining_seconds =
      elapsed * static_cast<double>(total - done) / static_cast<double>(std::max<Index>(done, 1));
  return join({"[", std::string(filled, '#'), std::string(width - filled, '.'), "] ",
               100 * done / total, "%",
               done > 0 ? ", " + format_duration(remaining_seconds) + " left" : ""});
}

inline bool is_terminal(std::FILE* out) {
#ifdef _WIN32
  return _isatty(_fileno(out)) != 0;
#else
  return isatty(fileno(out)) != 0;
#endif
}

}  // namespace detail

/// For Run::on_progress: a bar with the time left, on one line that it clears at the end. It writes
/// nothing unless `out` is a terminal.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label = "", std::FILE* out = stderr)
      : label_(label.empty() ? "" : std::move(label) + ' '),
        out_(detail::is_terminal(out) ? out : nullptr) {}

  ProgressBar(const ProgressBar& other) : label_(other.label_), out_(other.out_) {}
  ProgressBar& operator=(const ProgressBar&) = delete;

  /// Clears the line of a run that threw.
  ~ProgressBar() { clear(); }

  bool operator()(const Progress& progress) {
    if (out_ == nullptr) return true;
    const auto now = std::chrono::steady_clock::now();
    if (progress.done == 0 || !is_visible_) start_time_ = now;
    if (progress.done >= progress.total) {
      clear();
    } else if (!is_visible_ || now - last_draw_time_ > std::chrono::milliseconds(100)) {
      const std::chrono::duration<double> elapsed = now - start_time_;
      std::fprintf(out_, "\r%s%s\x1b[K", label_.c_str(),
                   detail::format_progress(progress, elapsed.count()).c_str());
      std::fflush(out_);
      is_visible_ = true;
      last_draw_time_ = now;
    }
    return true;
  }

 private:
  void clear() {
    if (!is_visible_) return;
    std::fputs("\r\x1b[K", out_);
    std::fflush(out_);
    is_visible_ = false;
  }

  std::string label_;
  std::FILE* out_;
  bool is_visible_ = false;
  std::chrono::steady_clock::time_point start_time_;
  std::chrono::steady_clock::time_point last_draw_time_;
};

}  // namespace statlearn
