#pragma once

#include <unistd.h>

#include <filesystem>

#include "support/child.h"
#include "support/text.h"

namespace warpwatch {

// On PATH, or in the CUDA toolkit. Empty if it is in neither.
inline std::string toolkit_program(const std::string& name) {
  std::vector<std::string> folders = split(Command().setting("PATH"), ':');
  folders.insert(folders.end(), {Command().setting("CUDA_HOME") + "/bin", "/usr/local/cuda/bin"});
  for (const std::filesystem::path folder : folders) {
    if (access((folder / name).c_str(), X_OK) == 0) return absolute(folder / name);
  }
  return "";
}

}  // namespace warpwatch
