// How the kernels of two builds differ, without running them.
#pragma once

#include "command/compare/judge.h"
#include "command/diff/binaries.h"

namespace warpwatch {

struct KernelDiff {
  // In the order in which they are shown.
  enum class State : uint8_t { kWorse, kExcused, kChanged, kNew, kRemoved, kSame };

  std::string name;
  int architecture = 0;
  State state = State::kSame;
  std::string cause = {};
  std::vector<std::string> losses = {};  // Their stable codes.

  [[nodiscard]] const char* verdict() const {
    return std::array{"worse", "excused", "changed", "new", "removed", "same"}.at(
        static_cast<size_t>(state));
  }
};

struct CodeDiff {
  std::string base_label, changed_label;
  std::vector<KernelDiff> kernels;  // By architecture, and then worst first.
  std::vector<std::string> warnings;

  [[nodiscard]] Conclusion conclusion() const;
  [[nodiscard]] std::string summary() const;
};

// A rule of the policy that only warns excuses the kernels that it matches. Throws InputError if
// there is nothing to compare.
CodeDiff diff_kernels(const BuiltKernels& base, const BuiltKernels& changed,
                      const JudgeOptions& options);

}  // namespace warpwatch
