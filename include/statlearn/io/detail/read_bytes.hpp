#pragma once

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <string>
#include <system_error>

#include <statlearn/core/errors.hpp>

namespace statlearn::detail {

inline std::ifstream open_file(std::string_view caller_name, const std::string& path) {
  errno = 0;
  std::ifstream file(path, std::ios::binary);
  // libc++ opens a directory as if it were an empty file, and only errno tells.
  if (file.peek(); !file || errno == EISDIR)
    fail<InvalidInput>(
        {caller_name, ": cannot open ", path, ": ", std::generic_category().message(errno)});
  file.clear();
  return file;
}

/// Appends to `bytes` until it has `size` of them. Returns false if the stream ended first.
///
/// It reads the stream's buffer, whose exceptions the stream would swallow. A buffer over C's
/// stdio, such as that of std::cin, reports an error as the end of the file, and only errno tells
/// them apart.
inline bool read_bytes(std::string_view caller_name, std::istream& in, std::string& bytes,
                       std::size_t size = std::string::npos) {
  for (int interruption_count = 0; bytes.size() < size;) {
    const std::size_t old_size = bytes.size();
    const auto requested =
        static_cast<std::streamsize>(std::min<std::size_t>(size - old_size, 1 << 16));
    bytes.resize(old_size + requested);
    errno = 0;
    const std::streamsize count = in.rdbuf()->sgetn(bytes.data() + old_size, requested);
    const int error = errno;
    bytes.resize(old_size + count);
    if (count > 0) interruption_count = 0;
    if (count == requested || (error == EINTR && ++interruption_count < 100'000)) continue;
    if (error == EIO || error == ECONNRESET || (error != 0 && count == 0))
      fail<InvalidInput>(
          {caller_name, ": reading failed: ", std::generic_category().message(error)});
    if (count == 0) return false;
  }
  return true;
}

}  // namespace statlearn::detail
