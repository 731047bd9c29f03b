#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>

#include "support/child.h"

namespace warpwatch {

using Paths = std::set<std::filesystem::path>;

// Sees which files any process reads or runs in some folders.
class FilesRead {
 public:
  // The folders are relative to `top`, as are the files.
  FilesRead(const std::filesystem::path& top, const Paths& folders);

  // Since the last call. Python's compiled files count as their sources. Empty if the system could
  // not watch them all.
  std::optional<Paths> take();

 private:
  FileDescriptor events_;
  std::map<int, std::filesystem::path> folders_;
  bool is_whole_ = true;
};

}  // namespace warpwatch
