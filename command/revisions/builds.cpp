#include "command/revisions/builds.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>
#include <thread>

#include "command/running/launcher.h"
#include "support/files.h"
#include "support/pattern.h"
#include "support/text.h"

namespace warpwatch {
namespace {

namespace fs = std::filesystem;

constexpr size_t kKeptBuilds = 4;
constexpr const char* kCopies = "copies";
// Beside a copy.
constexpr const char* kBuilt = ".built";
constexpr const char* kLog = ".log";
constexpr const char* kFileList = ".files";

fs::path beside(const fs::path& copy, const char* extension) { return copy.string() + extension; }

std::string stamp_of(const fs::path& file) {
  std::error_code missing;
  if (fs::is_symlink(file, missing)) return fs::read_symlink(file);
  return fmt::format("{} {} {:o}", fs::file_size(file, missing),
                     fs::last_write_time(file, missing).time_since_epoch().count(),
                     static_cast<int>(fs::status(file, missing).permissions()));
}

// What is copied gets the time of now, so a build notices it even if it went back to older content.
void copy_changes(const Repository& repository, const fs::path& copy) {
  const fs::path list = beside(copy, kFileList);
  std::map<fs::path, std::string> stamps;
  const Names fields = fs::exists(list) ? split(read_text(list, SIZE_MAX / 2), '\0') : Names();
  for (size_t i = 0; i + 1 < fields.size(); i += 2) stamps[fields[i]] = fields[i + 1];
  // Without a list, an earlier copying may have been cut short.
  if (!fs::remove(list)) fs::remove_all(copy);

  const std::set<fs::path> files = repository.files();
  for (const fs::path& path : std::views::keys(stamps)) {
    std::error_code missing;
    if (!files.contains(path)) fs::remove(copy / path, missing);
  }
  std::string listed;
  for (const fs::path& path : files) {
    throw_if_interrupted();
    const std::string original = stamp_of(repository.top() / path);
    if (stamps[path] != original + stamp_of(copy / path)) {
      create_folder((copy / path).parent_path());
      fs::remove_all(copy / path);
      fs::copy(repository.top() / path, copy / path, fs::copy_options::copy_symlinks);
    }
    listed += path.string() + '\0' + original + stamp_of(copy / path) + '\0';
  }
  create_folder(copy);
  replace_file(list, listed);
}

}  // namespace

fs::path cache_folder_of(const fs::path& owner) {
  const std::string cache = Command().setting("XDG_CACHE_HOME");
  const std::string home = Command().setting("HOME");
  if (cache.empty() && home.empty())
    throw InputError("neither HOME nor XDG_CACHE_HOME is set, so give a folder with --builds");
  return (cache.empty() ? fs::path(home) / ".cache" : fs::path(cache)) / "warpwatch" /
         short_hash(owner.string());
}

void run_build(const std::string& command, const Command& where, const std::string& label,
               const fs::path& log) {
  if (command.empty()) return;
  fmt::print(stderr, "Building {}; its output goes to {}\n", printable(label),
             printable(log.string()));
  Child child({{"/bin/sh", "-c", R"(exec /bin/sh -c "$1" >"$0" 2>&1)", fs::absolute(log), command},
               where.environment,
               where.folder});
  const auto last_said = [&] {
    return fs::exists(log) ? last_line(read_text(log, SIZE_MAX / 2)) : child.last_error_line();
  };
  const Ending ending = await(child, Child::Seconds(INFINITY), {.how_far = last_said});
  if (ending.is_good() || !ending.exit) return;
  const std::string said = last_said();
  throw BuildFailed(fmt::format("the build of {} {}{}; see {}", label, ending.exit->describe(),
                                said.empty() ? "" : fmt::format(" after \"{}\"", said),
                                log.string()));
}

Builds::Builds(Repository repository, BuildOptions options)
    : repository_(std::move(repository)),
      options_(std::move(options)),
      subfolder_(fs::relative(fs::current_path(), repository_.top())) {
  fs::path& folder = options_.folder;
  folder = fs::absolute(folder.empty() ? cache_folder_of(repository_.common_folder()) : folder);
  create_folder(folder / kCopies);
  // In the working tree, it would otherwise be copied into itself.
  replace_file(folder / kCopies / ".gitignore", "*\n");
  lock_ = FileDescriptor(
      open((folder / kCopies / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  for (bool said = false; flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
       said = true) {
    if (!said)
      fmt::print(stderr, "Waiting for another warpwatch to leave {}\n", printable(folder.string()));
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    throw_if_interrupted();
  }
}

fs::path Builds::place_of(const std::string& name) const {
  return folder() / kCopies /
         fmt::format("{}-{}", name, short_hash(subfolder_.string() + '\0' + options_.command));
}

void Builds::build(const BuiltCopy& copy) const {
  if (!fs::is_directory(copy.folder))
    throw BuildFailed(fmt::format("{} has no folder {}", copy.label, subfolder_.string()));
  run_build(options_.command, {.folder = copy.folder}, copy.label, beside(copy.top, kLog));
}

BuiltCopy Builds::of(const Commit& commit) {
  const fs::path top = *used_.insert(place_of(commit.id.substr(0, 16))).first;
  const BuiltCopy copy{top, (top / subfolder_).lexically_normal(), commit.label()};
  if (!fs::exists(beside(top, kBuilt)) || !fs::exists(top)) {
    fs::remove(beside(top, kBuilt));
    fs::remove_all(top);
    try {
      repository_.check_out(commit.id, top);
    } catch (const InputError& error) {
      throw BuildFailed(fmt::format("{} cannot be checked out: {}", copy.label, error.what()));
    }
    build(copy);
  }
  replace_file(beside(top, kBuilt), options_.command);
  return copy;
}

BuiltCopy Builds::of_working_tree() {
  // As long as a commit's, since the length of a program's path can move its stack.
  const fs::path top =
      *used_.insert(place_of("working-" + short_hash(repository_.top().string()))).first;
  const BuiltCopy copy{top, (top / subfolder_).lexically_normal(), "the working tree"};
  copy_changes(repository_, top);
  repository_.mirror_head(top);
  build(copy);
  replace_file(beside(top, kBuilt), options_.command);
  return copy;
}

void Builds::remove_old() const {
  std::multimap<fs::file_time_type, fs::path, std::greater<>> copies;
  const Pattern ours("^([0-9a-f]{16}|working-[0-9a-f]{8})-[0-9a-f]{8}$");
  std::error_code ignored;
  for (const fs::directory_entry& each : fs::directory_iterator(folder() / kCopies)) {
    // One that did not build has the earliest time.
    if (ours.matches(each.path().filename()))
      copies.emplace(fs::last_write_time(beside(each, kBuilt), ignored), each);
  }
  for (const fs::path& copy : std::views::values(copies) | std::views::drop(kKeptBuilds)) {
    if (used_.contains(copy)) continue;
    for (const char* extension : {kBuilt, kFileList, kLog, ""})
      fs::remove_all(beside(copy, extension), ignored);
  }
}

}  // namespace warpwatch
