#include "command/bisect/versions.h"

#include <fmt/format.h>
#include <wordexp.h>

#include "command/revisions/gate_copies.h"
#include "command/running/library_paths.h"
#include "support/files.h"
#include "support/text.h"

namespace warpwatch {
namespace {

class Commits final : public Versions {
 public:
  Commits(const std::string& good, const std::string& bad, const BuildOptions& building)
      : builds_(Repository::here(), building) {
    const Repository& repository = builds_.repository();
    const Commit first = repository.commit(good);
    const Commit last = repository.commit(bad);
    if (repository.merge_base(good, bad).id == last.id)
      throw InputError(
          fmt::format("{} has no commit that {} lacks; give the older one first", bad, good));
    all = repository.first_parents(first, last);
    starts_aside = all[0].id != first.id;
    if (starts_aside) all.insert(all.begin(), first);
    folder = builds_.folder();
  }

  void build(size_t version) override { builds_.of(all[version]); }

  Comparison gate(size_t base, size_t head, GateOptions options) override {
    return gate_copies(builds_.repository(), builds_.of(all[base]), builds_.of(all[head]),
                       std::move(options));
  }

  void clean_up() override { builds_.remove_old(); }

 private:
  Builds builds_;
};

// As a shell reads what stands before a command, but that it runs nothing.
Command environment_on(const std::string& line) {
  wordexp_t expanded{};
  if (wordexp(line.c_str(), &expanded, WRDE_NOCMD) != 0)
    throw InputError("it leaves a quote open, or has a command or one of |&;<>(){} outside quotes");
  const Names words(expanded.we_wordv, expanded.we_wordv + expanded.we_wordc);
  wordfree(&expanded);
  static const Pattern setting("^[A-Za-z_][A-Za-z0-9_]*=");
  Command command;
  for (const std::string& word : words) {
    if (command.arguments.empty() && setting.matches(word)) {
      command.environment[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
    } else {
      command.arguments.push_back(word);
    }
  }
  return command;
}

class Environments final : public Versions {
 public:
  Environments(const std::filesystem::path& file, const BuildOptions& building)
      : build_command_(building.command) {
    constexpr size_t kMostBytes = size_t{16} << 20;
    for (int number = 0; const std::string& whole : split(read_text(file, kMostBytes), '\n')) {
      const std::string line(trim(whole));
      ++number;
      if (line.empty() || line.starts_with('#')) continue;
      try {
        commands_.push_back(environment_on(line));
      } catch (const InputError& error) {
        throw InputError(fmt::format("{}:{}: {}", file.string(), number, error.what()));
      }
      all.push_back({line, ""});
    }
    if (all.size() < 2)
      throw InputError(file.string() +
                       " needs at least two environments, one to a line, such as "
                       "LD_LIBRARY_PATH=cudnn-9.14/lib");
    are_commits = false;
    folder = building.folder.empty() ? cache_folder_of(std::filesystem::current_path())
                                     : building.folder;
    create_folder(folder);
  }

  void build(size_t version) override {
    run_build(build_command_, commands_[version], label(version),
              folder / (short_hash(label(version)) + ".log"));
    try {
      require_libraries_exist(commands_[version]);
    } catch (const InputError& error) {
      throw BuildFailed(error.what());
    }
  }

  Comparison gate(size_t base, size_t head, GateOptions options) override {
    for (const auto& [side, version] : {std::pair(&options.base, base), {&options.head, head}}) {
      side->label = label(version);
      side->environment = commands_[version].environment;
      side->program = shell_line(commands_[version].arguments);
      side->folder = ".";
    }
    return warpwatch::gate(options);
  }

 private:
  std::string build_command_;
  std::vector<Command> commands_;
};

}  // namespace

std::unique_ptr<Versions> commits_between(const std::string& good, const std::string& bad,
                                          const BuildOptions& building) {
  return std::make_unique<Commits>(good, bad, building);
}

std::unique_ptr<Versions> environments_in(const std::filesystem::path& file,
                                          const BuildOptions& building) {
  return std::make_unique<Environments>(file, building);
}

}  // namespace warpwatch
