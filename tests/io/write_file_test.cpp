#include <csignal>
#include <sys/resource.h>

#include <statlearn/io/save.hpp>

#include "support/files.hpp"
#include "support/support.hpp"

namespace write_file_test {

/// Writes over 200 bytes with one of the three public writers.
void write_with(const std::string& writer_name, const fs::path& path) {
  const Vector values = Vector::Constant(100, 0.25);
  Table table;
  table.add("x", values);
  if (writer_name == "save") save(values, path);
  if (writer_name == "write_csv") write_csv(table, path.string());
  if (writer_name == "Figure::save") Figure(format_text(values), 1, 1).save(path.string());
}

bool is_new_content(const std::string& bytes) { return bytes.find("0.25") != std::string::npos; }

int get_mode(const fs::path& path) { return static_cast<int>(fs::status(path).permissions()); }

TEST_CASE("Every writer replaces a file whole or not at all", "[io]") {
  const std::string writer_name = GENERATE("save", "write_csv", "Figure::save");
  CAPTURE(writer_name);
  const TemporaryDirectory directory;
  const fs::path path = directory.path / "output";
  write_bytes(path, "old");

  SECTION("A full disk leaves the old file and nothing else") {
    rlimit original_limit{};
    getrlimit(RLIMIT_FSIZE, &original_limit);
    const rlimit full_disk{100, original_limit.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &full_disk);
    const std::string message = capture_error([&] { write_with(writer_name, path); });
    setrlimit(RLIMIT_FSIZE, &original_limit);
    std::signal(SIGXFSZ, handler);
    CHECK(message ==
          "InvalidInput " + writer_name + ": cannot write " + path.string() + ": File too large");
    CHECK((read_bytes(path) == "old" && directory.count_entries() == 1));
  }
  SECTION("A replaced file keeps its permissions, and a new one follows the umask") {
    const mode_t original_mask = umask(027);
    fs::permissions(path, fs::perms(0604));
    write_with(writer_name, path);
    write_with(writer_name, directory.path / std::string(255, 'n'));
    umask(original_mask);
    CHECK((is_new_content(read_bytes(path)) && directory.count_entries() == 2));
    CHECK(get_mode(path) == 0604);
    CHECK(get_mode(directory.path / std::string(255, 'n')) == 0640);
  }
  SECTION("A replaced file keeps its owner") {
    const uid_t owner = chown(path.c_str(), 1, 1) == 0 ? 1 : geteuid();
    write_with(writer_name, path);
    struct stat status = {};
    CHECK((stat(path.c_str(), &status) == 0 && status.st_uid == owner));
  }
  SECTION("A read-only file stays") {
    fs::permissions(path, fs::perms(0444));
    CHECK_ERROR(InvalidInput, "Permission denied", write_with(writer_name, path));
    CHECK(read_bytes(path) == "old");
  }
  SECTION("Links are followed, also where they dangle") {
    fs::create_directory(directory.path / "links");
    fs::create_symlink("../output", directory.path / "links/first");
    fs::create_symlink("links/first", directory.path / "second");
    for (int pass = 0; pass < 2; ++pass) {
      write_with(writer_name, directory.path / "second");
      CHECK((is_new_content(read_bytes(path)) && fs::is_symlink(directory.path / "second")));
      fs::remove(path);
    }
    fs::create_symlink("second", path);
    CHECK_ERROR(InvalidInput, "symbolic links", write_with(writer_name, path));
  }
  SECTION("A pipe, or the name of a descriptor, is written directly") {
    const fs::path pipe_path = directory.path / "pipe";
    REQUIRE(mkfifo(pipe_path.c_str(), 0600) == 0);
    const int pipe_descriptor = open(pipe_path.c_str(), O_RDONLY | O_NONBLOCK);
    const int file_descriptor = open(path.c_str(), O_RDWR);
    write_with(writer_name, pipe_path);
    write_with(writer_name, detail::join({"/dev/fd/", file_descriptor}));
    for (const int descriptor : {pipe_descriptor, file_descriptor}) {
      std::string bytes(200, ' ');
      CHECK((read(descriptor, bytes.data(), bytes.size()) == 200 && is_new_content(bytes)));
      close(descriptor);
    }
  }
  SECTION("An error gives the system's reason") {
    CHECK_ERROR(InvalidInput, "Is a directory", write_with(writer_name, directory.path));
    CHECK_ERROR(InvalidInput, "No such file or directory",
                write_with(writer_name, directory.path / "absent/output"));
  }
}

TEST_CASE("The temporary file is private, and is removed if the writer throws", "[io]") {
  const TemporaryDirectory directory;
  int mode = 0;
  const auto inspect_and_throw = [&](std::ostream& /*out*/) {
    mode = get_mode(fs::directory_iterator(directory.path)->path());
    throw FitError("interrupted");
  };
  CHECK_ERROR(FitError, "interrupted",
              detail::write_file("test", directory.path / "output", inspect_and_throw));
  CHECK((mode == 0600 && directory.count_entries() == 0));
}

}  // namespace write_file_test
