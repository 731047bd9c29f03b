#include "support/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "support/child.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(std::string_view action, const fs::path& path, int error = errno) {
  throw InputError(fmt::format("cannot {} {}: {}", action, path.string(), std::strerror(error)));
}

bool write_all(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t count = write(descriptor, content.data(), content.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) content.remove_prefix(count);
  }
  return true;
}

// A device or a pipe, which has to be written in place.
bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

fs::path behind_links(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
  if (error) fail("write", path, error.value());
  return resolved;
}

// Empty unless it is an ordinary file.
std::string stamp_of(const fs::path& path) {
  struct stat file{};
  if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return "";
  return fmt::format("{} {}.{}", file.st_ino, file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

}  // namespace

std::string read_text(const fs::path& path, size_t limit) {
  const FileDescriptor file(path == "-" ? dup(STDIN_FILENO)
                                        : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) fail("read", path);
  const auto require_within_limit = [&](size_t size) {
    if (size <= limit) return;
    throw InputError(
        fmt::format("{}: larger than the limit of {}", path.string(), format_bytes(limit)));
  };
  require_within_limit(status.st_size);
  std::string bytes;
  bytes.reserve(status.st_size);
  std::array<char, 65536> buffer;
  while (const ssize_t count = read(file.get(), buffer.data(), buffer.size())) {
    if (count < 0 && errno != EINTR) fail("read", path);
    if (count > 0) bytes.append(buffer.data(), count);
    require_within_limit(bytes.size());
  }
  return to_utf8(std::move(bytes));
}

void require_writable(const fs::path& path) {
  if (path.empty()) throw InputError("the output file has an empty name");
  if (is_stream(path)) return;
  const fs::path target = behind_links(path);
  if (fs::is_directory(target)) fail("write", path, EISDIR);
  if (access((target.parent_path() / "").c_str(), W_OK) != 0) fail("write", path);
  if (fs::exists(target) && access(target.c_str(), W_OK) != 0) fail("write", path);
}

void create_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error)
    throw InputError(
        fmt::format("cannot create the folder {}: {}", path.string(), error.message()));
}

void replace_file(const fs::path& path, std::string_view content) {
  if (is_stream(path)) {
    const FileDescriptor stream(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (stream.get() < 0 || !write_all(stream.get(), content)) fail("write", path);
    return;
  }
  const fs::path target = behind_links(path);
  const fs::path draft = target.parent_path() / fmt::format(".warpwatch-{}.tmp", getpid());
  unlink(draft.c_str());
  const FileDescriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file.get() < 0) fail("write", path);
  struct stat old{};
  if (stat(target.c_str(), &old) == 0) fchmod(file.get(), old.st_mode & ACCESSPERMS);
  if (!write_all(file.get(), content) || fsync(file.get()) != 0 ||
      rename(draft.c_str(), target.c_str()) != 0) {
    const int error = errno;
    unlink(draft.c_str());
    fail("write", path, error);
  }
}

WatchedFile::WatchedFile(fs::path path) : path_(std::move(path)), stamp_(stamp_of(path_)) {}

bool WatchedFile::replace(std::string_view content) {
  // The lock makes looking and writing one step, where the file system has locks.
  const FileDescriptor folder(
      open(fs::absolute(path_).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  flock(folder.get(), LOCK_EX);
  if (stamp_of(path_) != stamp_) return false;
  replace_file(path_, content);
  stamp_ = stamp_of(path_);
  return true;
}

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::temp_directory_path() / "warpwatch-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail("create", name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace warpwatch
