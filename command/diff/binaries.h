// The kernels in executables, libraries, objects and cubins.
#pragma once

#include <filesystem>
#include <map>

#include "command/model/results.h"

namespace warpwatch {

// By architecture, as 90 for sm_90, and then by name and hash. A kernel's block is that of its
// launch bounds, if it has any.
using BuiltKernels = std::map<int, std::map<std::pair<std::string, std::string>, KernelLaunch>>;

// Of a file, or of all below a folder. All but cubins need cuobjdump. Throws InputError, also if
// there is no machine code, and Interrupted.
BuiltKernels kernels_at(const std::filesystem::path& path,
                        std::vector<std::string>* warnings = nullptr);

// For results from before they had their kernels' instructions. It reads the programs that runs
// name, each once. One that has been rebuilt since has other hashes, and so says nothing.
class ProgramCode {
 public:
  InstructionMix operator()(const Run& run, const std::string& code_hash);

 private:
  std::map<std::string, std::map<std::string, InstructionMix>> by_program_;
};

}  // namespace warpwatch
