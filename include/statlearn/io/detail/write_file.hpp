#pragma once

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>

#include <statlearn/core/errors.hpp>
#include <statlearn/core/function_ref.hpp>

#if defined(__unix__) || defined(__APPLE__)
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#else
#include <random>
#endif

namespace statlearn::detail {

using StreamWriter = FunctionRef<void(std::ostream&)>;

[[noreturn]] inline void throw_errno() {
  throw std::system_error(errno != 0 ? errno : EIO, std::generic_category());
}

inline void write_in_place(const std::filesystem::path& path, std::ios::openmode mode,
                           StreamWriter write) {
  errno = 0;
  std::ofstream file(path, mode | std::ios::binary);
  if (!file) throw_errno();
  write(file);
  file.close();
  if (!file) throw_errno();
}

/// A new, empty file that only its owner can read. It is removed unless it replaces its target.
class TemporaryFile {
 public:
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;

  [[nodiscard]] const std::string& get_path() const { return path_; }

#if defined(__unix__) || defined(__APPLE__)
  explicit TemporaryFile(const std::filesystem::path& target)
      : target_(target),
        path_((target.parent_path() / ".statlearn-XXXXXX").string()),
        descriptor_(::mkstemp(path_.data())) {
    if (descriptor_ < 0) throw_errno();
  }

  ~TemporaryFile() {
    ::close(descriptor_);
    if (!path_.empty()) ::unlink(path_.c_str());
  }

  /// Takes the target's owner, group and permissions, reaches the disk, and then takes its name.
  void replace_target() {
    struct stat status = {};
    if (::stat(target_.c_str(), &status) != 0) {
      status.st_mode = find_default_mode();
    } else if (::fchown(descriptor_, status.st_uid, status.st_gid) != 0 &&
               ::fchown(descriptor_, static_cast<uid_t>(-1), status.st_gid) != 0) {
      // The file is now in another group, which gets only what all other users had.
      status.st_mode = (status.st_mode & 0707) | (status.st_mode & 07) << 3;
    }
    ::fchmod(descriptor_, status.st_mode & 0777);  // Fails on file systems without permissions.
    if (::fsync(descriptor_) != 0 && errno != EINVAL) throw_errno();
    std::filesystem::rename(path_, target_);
    path_.clear();
  }

 private:
  /// The permissions of a new file. umask() cannot be read without setting it for all threads.
  [[nodiscard]] mode_t find_default_mode() const {
    const std::string probe_path = path_ + ".mode";
    const int probe = ::open(probe_path.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (probe < 0) throw_errno();
    ::unlink(probe_path.c_str());
    struct stat status = {};
    const bool has_status = ::fstat(probe, &status) == 0;
    ::close(probe);
    return has_status ? status.st_mode : 0600;
  }
#else
  /// Without POSIX permissions, access follows from the directory.
  explicit TemporaryFile(const std::filesystem::path& target)
      : target_(target),
        path_((target.parent_path() / join({".statlearn-", std::random_device{}()})).string()) {}

  ~TemporaryFile() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
  }

  void replace_target() { std::filesystem::rename(path_, target_); }

 private:
#endif

  std::filesystem::path target_;
  std::string path_;
  [[maybe_unused]] int descriptor_ = -1;
};

/// The path after following symbolic links, whether or not it exists. It is empty for the name of
/// an open descriptor, such as /dev/stdout, whose file must not be replaced under its process.
inline std::filesystem::path resolve_links(std::filesystem::path path) {
  for (;; path = path.parent_path() / std::filesystem::read_symlink(path)) {
    const std::string directory =
        std::filesystem::canonical(std::filesystem::absolute(path).parent_path()).string();
    if (directory == "/dev/fd" || directory.starts_with("/proc/")) return {};
    if (!std::filesystem::is_symlink(path)) return path;
  }
}

/// Calls write(stream) on a temporary file and renames that, so that the path always holds the old
/// file or all of the new one. Devices and pipes are written directly.
inline void write_file(std::string_view caller_name, const std::filesystem::path& path,
                       StreamWriter write) try {
  namespace fs = std::filesystem;
  const fs::file_status status = fs::status(path);  // Throws for a cycle of links.
  const bool is_special = fs::exists(status) && !fs::is_regular_file(status);
  const fs::path target = is_special ? fs::path() : resolve_links(path);
  if (target.empty()) return write_in_place(path, std::ios::app, write);
  if (fs::exists(status)) {
    // Renaming ignores the permissions of the file, and root can open any file.
    constexpr fs::perms any_write =
        fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
    if ((status.permissions() & any_write) == fs::perms::none)
      throw std::system_error(std::make_error_code(std::errc::permission_denied));
    write_in_place(target, std::ios::app, [](std::ostream& /*out*/) {});
  }
  TemporaryFile temporary(target);
  write_in_place(temporary.get_path(), std::ios::out, write);
  temporary.replace_target();
} catch (const std::system_error& error) {
  fail<InvalidInput>({caller_name, ": cannot write ", path.string(), ": ", error.code().message()});
}

}  // namespace statlearn::detail
