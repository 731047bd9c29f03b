#include "command/revisions/repository.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "command/running/launcher.h"
#include "schema/keys.h"
#include "support/files.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

namespace fs = std::filesystem;

// Without the last line break. Empty if it failed, and `complaint` then says why.
std::optional<std::string> try_git(const Command& command, std::string* complaint = nullptr) {
  Child child(command);
  if (await(child, Child::Seconds(INFINITY)).is_good())
    return child.output().substr(0,
                                 child.output().size() - (child.output().ends_with('\n') ? 1 : 0));
  if (complaint != nullptr) *complaint = trim(child.errors());
  return std::nullopt;
}

std::string run_git(const Command& command) {
  std::string complaint;
  if (auto output = try_git(command, &complaint)) return *output;
  std::ranges::replace(complaint, '\n', ' ');
  throw InputError("git says: " + complaint);
}

Names entries_of(const std::string& output, char separator) {
  Names entries = split(output, separator);
  std::erase(entries, "");
  return entries;
}

Commit commit_in(const std::string& line) {
  const size_t space = line.find(' ');
  return {line.substr(0, space), to_utf8(line.substr(space + 1))};
}

}  // namespace

Repository Repository::here() {
  Repository found(run_git({{"git", "rev-parse", "--show-toplevel"}}),
                   run_git({{"git", "rev-parse", "--absolute-git-dir"}}));
  for (const char* variable : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
                               "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"})
    unsetenv(variable);
  return found;
}

std::optional<Repository> Repository::with_top(const fs::path& top) {
  if (!fs::exists(top / ".git")) return std::nullopt;
  const auto git_folder = try_git({{"git", "rev-parse", "--absolute-git-dir"}, {}, top});
  return git_folder ? std::optional(Repository(top, *git_folder)) : std::nullopt;
}

Command Repository::git(Names arguments, const fs::path& tree) const {
  const std::string folder = tree.empty() ? top_ : tree;
  Command command{{"git", "--git-dir=" + git_folder_.string(), "--work-tree=" + folder},
                  {{"GIT_OPTIONAL_LOCKS", "0"}},
                  folder};
  // Each of these would write into the repository, or leave out files.
  for (const char* setting : {"core.hooksPath=/dev/null", "core.fsmonitor=", "core.splitIndex=0",
                              "core.sparseCheckout=0", "submodule.recurse=0"})
    command.arguments.insert(command.arguments.end(), {"-c", setting});
  if (!tree.empty()) command.environment["GIT_INDEX_FILE"] = tree / ".git" / "index";
  std::ranges::move(arguments, std::back_inserter(command.arguments));
  return command;
}

fs::path Repository::git_path(const std::string& name) const {
  return top_ / run_git(git({"rev-parse", "--git-path", name}));
}

fs::path Repository::common_folder() const {
  return fs::canonical(top_ / run_git(git({"rev-parse", "--git-common-dir"})));
}

std::string Repository::advice_if_shallow() const {
  if (!fs::exists(git_path("shallow"))) return "";
  return "; this clone is shallow, so deepen it: git fetch --unshallow --tags origin "
         "'+refs/heads/*:refs/remotes/origin/*'";
}

Commit Repository::commit(const std::string& revision) const {
  const auto object = try_git(git({"rev-parse", "--verify", "--end-of-options", revision}));
  const auto line =
      object ? try_git(git({"rev-list", "-1", "--format=%H %s", *object + "^{commit}", "--"}))
             : std::nullopt;
  if (!line)
    throw InputError(
        fmt::format("'{}' is no commit of {}{}", revision, top_.string(), advice_if_shallow()));
  return commit_in(line->substr(line->find('\n') + 1));
}

Commit Repository::merge_base(const std::string& one, const std::string& other) const {
  if (const auto id = try_git(git({"merge-base", commit(one).id, commit(other).id})))
    return commit(*id);
  throw InputError(
      fmt::format("{} and {} have no commit in common{}", one, other, advice_if_shallow()));
}

std::vector<Commit> Repository::first_parents(const Commit& from, const Commit& to) const {
  std::vector<Commit> commits;
  for (const std::string& line :
       entries_of(run_git(git({"rev-list", "--first-parent", "--reverse", "--format=%H %s",
                               from.id + ".." + to.id, "--"})),
                  '\n')) {
    if (!line.starts_with("commit ")) commits.push_back(commit_in(line));
  }
  commits.insert(commits.begin(), commits.empty() ? to : commit(commits[0].id + "^"));
  return commits;
}

std::set<fs::path> Repository::files() const {
  std::set<fs::path> found;
  for (const fs::path path : entries_of(
           run_git(git({"ls-files", "-z", "--cached", "--others", "--exclude-standard"})), '\0')) {
    const fs::file_status status = fs::symlink_status(top_ / path);
    if (fs::is_regular_file(status) || fs::is_symlink(status)) found.insert(path);
    if (const auto inner = fs::is_directory(status) ? with_top(top_ / path) : std::nullopt) {
      for (const fs::path& each : inner->files()) found.insert(path / each);
    }
  }
  return found;
}

void Repository::mirror_history(const std::string& id, const fs::path& folder) const {
  const fs::path own = folder / ".git";
  fs::remove_all(own);
  run_git({{"git", "-c", "init.defaultRefFormat=files", "init", "--template=",
            id.size() > 40 ? "--object-format=sha256" : "--object-format=sha1", folder}});
  replace_file(own / "objects" / "info" / "alternates", git_path("objects").string() + '\n');
  if (const fs::path shallow = git_path("shallow"); fs::exists(shallow)) fs::copy(shallow, own);
  const std::string tags =
      run_git(git({"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"}));
  if (!tags.empty()) replace_file(own / "packed-refs", tags + '\n');
  replace_file(own / "HEAD", id + '\n');
  run_git(git({"read-tree", id}, folder));
}

void Repository::mirror_head(const fs::path& folder) const {
  const std::string id = commit("HEAD").id;
  mirror_history(id, folder);
  for (const auto& [path, its] : submodules_in(id)) {
    if (const auto inner = with_top(top_ / path)) inner->mirror_head(folder / path);
  }
}

void Repository::check_out(const std::string& id, const fs::path& folder) const {
  mirror_history(id, folder);
  // By the user's repository, which has the filters, and can fetch what a partial clone lacks.
  run_git(git({"checkout-index", "--all", "--force", "--index"}, folder));
  check_out_submodules(id, folder);
}

// Where this repository keeps the history of what lies at `path` in that commit.
std::optional<Repository> Repository::submodule(const std::string& id, const std::string& path,
                                                const fs::path& tree) const {
  constexpr std::string_view kBefore = "submodule.";
  const std::string after = ".path\n" + path;
  const auto settings = try_git(git({"config", "-z", "--blob", id + ":.gitmodules", "--list"}));
  for (const std::string& each : entries_of(settings.value_or(""), '\0')) {
    if (!each.starts_with(kBefore) || !each.ends_with(after)) continue;
    const fs::path kept = git_path(
        "modules/" + each.substr(kBefore.size(), each.size() - kBefore.size() - after.size()));
    if (fs::exists(kept)) return Repository(fs::exists(top_ / path) ? top_ / path : tree, kept);
  }
  return with_top(top_ / path);
}

std::map<std::string, std::string> Repository::submodules_in(const std::string& id) const {
  constexpr std::string_view kSubmodule = "160000 commit ";
  std::map<std::string, std::string> found;
  for (const std::string& entry : entries_of(run_git(git({"ls-tree", "-rdz", id})), '\0')) {
    if (entry.starts_with(kSubmodule))
      found[entry.substr(entry.find('\t') + 1)] = entry.substr(kSubmodule.size(), id.size());
  }
  return found;
}

void Repository::check_out_submodules(const std::string& id, const fs::path& folder) const {
  for (const auto& [path, its] : submodules_in(id)) {
    // One that the user has not set up is empty in the working tree too.
    if (fs::is_directory(top_ / path) && fs::is_empty(top_ / path)) continue;
    if (const auto inner = submodule(id, path, folder / path);
        inner && try_git(inner->git({"cat-file", "-e", its}))) {
      inner->check_out(its, folder / path);
      continue;
    }
    // A submodule's address may be relative to this one.
    const std::string origin = try_git(git({"config", "remote.origin.url"})).value_or(top_);
    run_git({{"git", "config", "remote.origin.url", origin}, {}, folder});
    run_git(
        {{"git", "--literal-pathspecs", "submodule", "update", "--init", "--recursive", "--", path},
         {{"GIT_TERMINAL_PROMPT", "0"}},
         folder});
  }
}

std::string current_commit() {
  try {
    // "describe --dirty" would write the index.
    const std::string id = run_git({{"git", "rev-parse", "--verify", "HEAD"}});
    const std::string changes =
        run_git({{"git", "--no-optional-locks", "status", "--porcelain", "--untracked-files=no"}});
    return changes.empty() ? id : id + kUncommitted;
  } catch (const InputError&) {
    return "";
  }
}

}  // namespace warpwatch
