// The user's git repository, which is only ever read.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/child.h"

namespace warpwatch {

struct Commit {
  std::string id, subject;

  [[nodiscard]] std::string label() const { return id.substr(0, 10) + " (" + subject + ")"; }
};

// All throw InputError, with git's own words where it failed, and Interrupted.
class Repository {
 public:
  // Of the current folder. From here on, a hook's variables no longer point other programs to it.
  static Repository here();

  [[nodiscard]] const std::filesystem::path& top() const { return top_; }
  // The same for all of its worktrees.
  [[nodiscard]] std::filesystem::path common_folder() const;
  [[nodiscard]] Commit commit(const std::string& revision) const;
  [[nodiscard]] Commit merge_base(const std::string& one, const std::string& other) const;
  // Oldest first: the last that `from` has too, and then those up to `to`.
  [[nodiscard]] std::vector<Commit> first_parents(const Commit& from, const Commit& to) const;
  // In the working tree and its submodules, from the top: all but the ignored ones.
  [[nodiscard]] std::set<std::filesystem::path> files() const;

  // With its submodules, into an empty folder.
  void check_out(const std::string& id, const std::filesystem::path& folder) const;
  // Lets git answer a build's questions in a copy of the working tree, such as "git describe".
  void mirror_head(const std::filesystem::path& folder) const;

 private:
  Repository(std::filesystem::path top, std::filesystem::path git_folder)
      : top_(std::move(top)), git_folder_(std::move(git_folder)) {}

  static std::optional<Repository> with_top(const std::filesystem::path& top);
  [[nodiscard]] Command git(std::vector<std::string> arguments,
                            const std::filesystem::path& tree = {}) const;
  [[nodiscard]] std::filesystem::path git_path(const std::string& name) const;
  [[nodiscard]] std::string advice_if_shallow() const;
  [[nodiscard]] std::optional<Repository> submodule(const std::string& id, const std::string& path,
                                                    const std::filesystem::path& tree) const;
  void mirror_history(const std::string& id, const std::filesystem::path& folder) const;
  // The commit of each, by its path.
  [[nodiscard]] std::map<std::string, std::string> submodules_in(const std::string& id) const;
  void check_out_submodules(const std::string& id, const std::filesystem::path& folder) const;

  std::filesystem::path top_, git_folder_;
};

// Of the current folder, with "-dirty" if tracked files have changed. Empty outside a repository.
std::string current_commit();

}  // namespace warpwatch
