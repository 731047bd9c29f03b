// Built copies of commits and of the working tree, which are kept outside the repository.
#pragma once

#include <set>

#include "command/revisions/repository.h"
#include "support/input_error.h"

namespace warpwatch {

struct BuildOptions {
  std::string command;           // For a shell. Empty if there is nothing to build.
  std::filesystem::path folder;  // Empty for one in the user's cache.
};

struct BuildFailed : InputError {
  using InputError::InputError;
};

// In the user's cache, and always the same for `owner`.
std::filesystem::path cache_folder_of(const std::filesystem::path& owner);

// Runs a build in the folder and with the variables of `where`. Throws BuildFailed and Interrupted.
void run_build(const std::string& command, const Command& where, const std::string& label,
               const std::filesystem::path& log);

struct BuiltCopy {
  std::filesystem::path top;
  std::filesystem::path folder;  // That which stands for the current one.
  std::string label;
};

class Builds {
 public:
  // Waits while another process uses that folder.
  Builds(Repository repository, BuildOptions options);

  [[nodiscard]] const Repository& repository() const { return repository_; }
  [[nodiscard]] const std::filesystem::path& folder() const { return options_.folder; }

  // Both throw BuildFailed, InputError and Interrupted. A commit is built only once, and the
  // working tree's copy gets only the files that changed.
  BuiltCopy of(const Commit& commit);
  BuiltCopy of_working_tree();

  // Keeps those that this object gave out, and a few of the latest.
  void remove_old() const;

 private:
  [[nodiscard]] std::filesystem::path place_of(const std::string& name) const;
  void build(const BuiltCopy& copy) const;

  Repository repository_;
  BuildOptions options_;
  std::filesystem::path subfolder_;
  FileDescriptor lock_;
  std::set<std::filesystem::path> used_;
};

}  // namespace warpwatch
