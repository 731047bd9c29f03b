#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace warpwatch {

// Reads a file, or standard input for "-", as UTF-8. Throws InputError, also past `limit` bytes.
std::string read_text(const std::filesystem::path& path, size_t limit);

// Throws InputError if replace_file could not write there, so that no work is done in vain.
void require_writable(const std::filesystem::path& path);

// With any folders above it. Throws InputError.
void create_folder(const std::filesystem::path& path);

// Leaves the old content or the new, never a part of either.
void replace_file(const std::filesystem::path& path, std::string_view content);

// A file that is replaced only while it is as this object last saw or left it.
class WatchedFile {
 public:
  explicit WatchedFile(std::filesystem::path path);

  // False, and nothing is written, if another process has written it since.
  [[nodiscard]] bool replace(std::string_view content);
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  std::string stamp_;
};

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace warpwatch
