#include "command/running/nvbench_launcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "command/formats/nvbench_json.h"
#include "support/files.h"
#include "support/input_error.h"

namespace warpwatch {
namespace {

class NvbenchLauncher final : public Launcher {
 public:
  NvbenchLauncher(Command command, const Patience& patience, ReadOptions reading)
      : command_(std::move(command)), patience_(patience), reading_(std::move(reading)) {}

  // Its selections add up, so ours cannot narrow the user's.
  [[nodiscard]] bool can_select() const override {
    return std::ranges::none_of(command_.arguments, [](const std::string& word) {
      return word == "-b" || word == "--benchmark";
    });
  }

  [[nodiscard]] Names flags_for(const Names& names) const override {
    Names flags;
    std::set<Names> seen;
    for (const std::string& name : can_select() ? names : Names()) {
      const auto selection = whole_.selections.find(name);
      if (selection != whole_.selections.end() && seen.insert(selection->second).second)
        flags.insert(flags.end(), selection->second.begin(), selection->second.end());
    }
    return flags;
  }

  // Its own listing has the axes but not their combinations, so the first round is run here.
  Listing list() override {
    Launched first = run({});
    if (!first.sound && refused_)
      throw InputError(
          fmt::format("{} ran no benchmarks: {}", command_.arguments[0], first.ending));
    if (!first.sound) return {.trouble = first.ending};
    Listing listing;
    for (const auto& [name, selection] : whole_.selections) listing.names.push_back(name);
    first_ = std::move(first);
    return listing;
  }

  Launched launch(const std::optional<Names>& names) override {
    if (auto first = std::exchange(first_, std::nullopt)) return *first;
    return run(flags_for(names.value_or(Names())));
  }

 private:
  Launched run(const Names& flags) {
    const TemporaryFolder folder;
    const std::string output = folder.path() / "results.json";
    Command command = command_;
    command.arguments.insert(command.arguments.end(), flags.begin(), flags.end());
    command.arguments.insert(command.arguments.end(), {"--json", output, "--markdown", "stdout"});
    Child child(command);
    // It writes its results only at the end, but logs each state as it starts it.
    const Ending ending =
        await(child, patience_.timeout, [&] { return child.output().rfind("Run:"); });
    Launched launched{.ending = ending.words};
    if (!ending.is_good()) {
      refused_ = ending.exit && ending.exit->signal == 0 && is_nvbench(child);
      launched.sound = launched.began = launched.complete = false;
      return launched;
    }
    const std::string source = "the results of " + command_.arguments[0];
    const NvbenchResults results =
        read_nvbench({read_text(output, kMostFileBytes)}, source, whole_.names_devices);
    if (flags.empty()) whole_ = results;
    launched.take(results.document, command_, reading_);
    return launched;
  }

  Command command_;
  const Patience& patience_;
  ReadOptions reading_;
  NvbenchResults whole_;
  std::optional<Launched> first_;
  bool refused_ = false;
};

}  // namespace

bool is_nvbench(const Child& refused) {
  // Its Python bindings pass on only the exception, which names the file that threw it.
  const std::string said = refused.errors() + refused.output();
  return said.find("NVBench encountered") != std::string::npos ||
         said.find("option_parser.cu:") != std::string::npos;
}

std::unique_ptr<Launcher> make_nvbench_launcher(Command command, const Patience& patience,
                                                const ReadOptions& reading) {
  return std::make_unique<NvbenchLauncher>(std::move(command), patience, reading);
}

}  // namespace warpwatch
