#include "command/revisions/gate_copies.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "command/revisions/files_read.h"

namespace warpwatch {
namespace {

namespace fs = std::filesystem;

Paths folders_in(const fs::path& top) {
  Paths folders{""};
  for (fs::recursive_directory_iterator each(top, fs::directory_options::skip_permission_denied);
       each != end(each); ++each) {
    if (each->path().filename() == ".git") {
      each.disable_recursion_pending();
    } else if (fs::is_directory(each->symlink_status())) {
      folders.insert(each->path().lexically_relative(top));
    }
  }
  return folders;
}

Paths folders_of(const Paths& files) {
  Paths folders;
  for (const fs::path& file : files)
    folders.insert({file.parent_path(), file.parent_path() / "__pycache__"});
  return folders;
}

bool have_same_content(const fs::path& one, const fs::path& other) {
  using Bytes = std::istreambuf_iterator<char>;
  std::ifstream first(one, std::ios::binary);
  std::ifstream second(other, std::ios::binary);
  return first.is_open() == second.is_open() &&
         std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

// Watches the first rounds, which run every benchmark.
class SameFiles {
 public:
  SameFiles(const Repository& repository, const fs::path& base, const fs::path& head)
      : base_(base),
        head_(head),
        users_files_(repository.files()),
        in_users_tree_(repository.top(), folders_of(users_files_)),
        in_base_(base, folders_in(base)),
        in_head_(head, folders_in(head)) {}

  void begin_round() {
    constexpr int kWatchedRounds = 3;
    if (rounds_++ > kWatchedRounds) return;
    // An editor reads a file once, and a program in every round.
    const Paths of_user = in_users_tree_.take().value_or(Paths());
    if (rounds_ > 1)
      std::erase_if(users_files_, [&](auto& each) { return !of_user.contains(each); });
    for (FilesRead* side : {&in_base_, &in_head_}) {
      const auto files = side->take();
      is_whole_ &= files.has_value();
      if (files) of_copies_.insert(files->begin(), files->end());
    }
  }

  // Empty if there is no reason for one.
  std::string warning() {
    begin_round();
    if (!users_files_.empty()) {
      return fmt::format(
          "both sides may run the same files: {} was read from your working tree in every "
          "round, and not from a side's own copy, as with an editable Python install",
          users_files_.begin()->string());
    }
    const auto is_same = [&](auto& each) { return have_same_content(base_ / each, head_ / each); };
    if (!is_whole_ || !std::ranges::all_of(of_copies_, is_same)) return "";
    return of_copies_.empty() ? "both sides ran the same files, as the command read none in a "
                                "side's own folder; give its paths from there"
                              : "both sides ran the same files: all that the command read in their "
                                "folders is identical";
  }

 private:
  fs::path base_, head_;
  Paths users_files_;
  FilesRead in_users_tree_, in_base_, in_head_;
  Paths of_copies_;
  int rounds_ = 0;
  bool is_whole_ = true;
};

}  // namespace

Comparison gate_copies(const Repository& repository, const BuiltCopy& base, const BuiltCopy& head,
                       GateOptions options) {
  for (const auto& [side, copy] : {std::pair(&options.base, &base), {&options.head, &head}}) {
    side->folder = copy->folder;
    side->label = copy->label;
  }
  SameFiles same_files(repository, base.top, head.top);
  options.schedule.announce = [&, announce = options.schedule.announce](const std::string& round) {
    same_files.begin_round();
    announce(round);
  };
  Comparison comparison = gate(options);
  if (const std::string warning = same_files.warning(); !warning.empty())
    comparison.warnings.push_back(warning);
  return comparison;
}

}  // namespace warpwatch
