#include "command/running/library_paths.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "schema/trace.h"
#include "support/input_error.h"
#include "support/symbols.h"
#include "support/text.h"

namespace warpwatch {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<std::string>;

const std::string kPreload = "LD_PRELOAD";
const std::string kSearchPath = "LD_LIBRARY_PATH";

Paths entries_in(std::string list, const std::string& variable) {
  std::ranges::replace(list, variable == kPreload ? ' ' : ';', ':');
  return split(list, ':');
}

// Not those that it inherits, nor those in which the loader fills in a $ORIGIN or a $LIB.
Paths own_entries(const Command& command, const std::string& variable) {
  Paths entries = entries_in(command.setting(variable), variable);
  const Paths inherited = entries_in(Command().setting(variable), variable);
  std::erase_if(entries, [&](const std::string& each) {
    return each.empty() || each.find('$') != std::string::npos ||
           std::ranges::count(inherited, each) > 0;
  });
  return entries;
}

// The loader searches for a preloaded library whose name has no slash.
bool is_bare(const std::string& library) { return library.find('/') == std::string::npos; }

fs::path seen_from(const Command& command, const std::string& path) {
  return fs::absolute(fs::path(command.folder) / path);
}

bool is_there(const Command& command, const std::string& path) {
  std::error_code ignored;
  return fs::exists(seen_from(command, path), ignored);
}

bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code ignored;
  return fs::equivalent(one, other, ignored);
}

// The loader splits its lists at these. A link to the folder keeps a library beside its neighbours.
fs::path without_separators(const fs::path& folder, const fs::path& links) {
  if (folder.string().find_first_of(" :;") == std::string::npos) return folder;
  const fs::path link = links / fmt::to_string(fs::hash_value(folder));
  if (!fs::is_symlink(link)) fs::create_directory_symlink(folder, link);
  return link;
}

std::set<fs::path> listed_under(const char* key, const std::vector<Json>& files) {
  std::set<fs::path> all;
  for (const Json& file : files) {
    if (!file.is_null()) all.merge(file.at(key).get<std::set<fs::path>>());
  }
  return all;
}

std::string before_version(const fs::path& library) {
  const std::string name = library.filename();
  return name.substr(0, name.find(".so"));
}

void require_preloaded(const Command& command, const std::string& asked,
                       const std::vector<Json>& files) {
  const auto is_asked = [&](const fs::path& each) {
    return is_bare(asked) ? each.filename() == asked
                          : is_same_file(each, seen_from(command, asked));
  };
  const std::set<fs::path> loaded = listed_under(keys::kTraceLoaded, files);
  const auto found = std::ranges::find_if(loaded, is_asked);
  if (found == loaded.end()) {
    throw InputError(fmt::format(
        "LD_PRELOAD names '{}', which no process that used the GPU has loaded: it is no library "
        "for this machine, or a wrapper has dropped the variable",
        asked));
  }
  const std::string major = major_version_of(fs::weakly_canonical(*found));
  if (major.empty() || std::ranges::any_of(listed_under(keys::kTraceServing, files), is_asked))
    return;
  for (const fs::path& other : loaded) {
    const std::string other_major = major_version_of(other);
    if (before_version(other) == before_version(asked) && !other_major.empty() &&
        other_major != major)
      throw InputError(
          fmt::format("LD_PRELOAD names '{}', but the program uses another major version: {}",
                      asked, other.string()));
  }
}

}  // namespace

void require_libraries_exist(const Command& command) {
  const auto fail = [](const std::string& variable, const std::string& path) {
    throw InputError(fmt::format("{} names '{}', which does not exist", variable, path));
  };
  for (const std::string& library : own_entries(command, kPreload)) {
    if (!is_bare(library) && !is_there(command, library)) fail(kPreload, library);
  }
  // A search path may list alternatives, such as lib and lib64.
  const Paths folders = own_entries(command, kSearchPath);
  if (!folders.empty() && command.setting(kSearchPath).find('$') == std::string::npos &&
      std::ranges::none_of(folders, std::bind_front(is_there, command)))
    fail(kSearchPath, folders.front());
}

void require_libraries_loaded(const Command& command, const std::vector<Json>& files) {
  const Paths preloads = own_entries(command, kPreload);
  for (const std::string& library : preloads) require_preloaded(command, library, files);
  const Paths folders = own_entries(command, kSearchPath);
  const auto is_from_them = [&](const fs::path& library) {
    return std::ranges::any_of(folders, [&](const std::string& folder) {
      return is_same_file(library, seen_from(command, folder) / library.filename());
    });
  };
  if (!folders.empty() &&
      std::ranges::none_of(listed_under(keys::kTraceLoaded, files), is_from_them)) {
    throw InputError(fmt::format(
        "LD_LIBRARY_PATH names '{}', from which the program loaded nothing; if it brings its own "
        "libraries, as PyTorch does, use LD_PRELOAD",
        fmt::join(folders, ":")));
  }
  // Otherwise the program always runs so, and it is a warning.
  const bool was_asked_for = !preloads.empty() || !folders.empty() ||
                             command.setting(kPreload).find("libcublas") != std::string::npos;
  for (const Json& file : files) {
    if (was_asked_for && file.contains(keys::kTraceMixture))
      throw InputError(file[keys::kTraceMixture].get<std::string>());
  }
}

std::map<std::string, std::string> preloading(const fs::path& first, const Command& command,
                                              const fs::path& links) {
  std::map<std::string, std::string> variables = command.environment;
  const auto loadable = [&](const fs::path& file) {
    return without_separators(file.parent_path(), links) / file.filename();
  };
  Paths preloads{loadable(first)};
  for (const std::string& each : entries_in(command.setting(kPreload), kPreload)) {
    if (!each.empty())
      preloads.push_back(!is_bare(each) && is_there(command, each)
                             ? loadable(seen_from(command, each)).string()
                             : each);
  }
  variables[kPreload] = fmt::to_string(fmt::join(preloads, ":"));
  const Paths own = own_entries(command, kSearchPath);
  Paths folders = entries_in(command.setting(kSearchPath), kSearchPath);
  for (std::string& each : folders) {
    if (std::ranges::count(own, each) > 0)
      each = without_separators(seen_from(command, each), links);
  }
  if (!own.empty()) variables[kSearchPath] = fmt::to_string(fmt::join(folders, ":"));
  return variables;
}

}  // namespace warpwatch
