#include "command/running/nvbench_launcher.h"

#include <algorithm>
#include <set>

#include "command/formats/nvbench_json.h"
#include "support/files.h"
#include "support/input_error.h"

namespace warpwatch {
namespace {

class NvbenchLauncher final : public Launcher {
 public:
  // Its own listing has the axes but not their combinations, so the first round is run here.
  explicit NvbenchLauncher(Task task) : task_(std::move(task)) {
    first_ = run({});
    if (!first_->sound) trouble = first_->ending;
    for (const auto& [name, selection] : whole_.selections) listed.push_back(name);
  }

  // Its selections add up, so ours cannot narrow the user's.
  [[nodiscard]] bool can_select() const override {
    return std::ranges::none_of(task_.command.arguments, [](const std::string& word) {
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

  Launched launch(const std::optional<Names>& names) override {
    if (auto first = std::exchange(first_, std::nullopt)) return *first;
    return run(flags_for(names.value_or(Names())));
  }

 private:
  Launched run(Names flags) {
    const bool is_whole = flags.empty();
    const TemporaryFolder folder;
    const std::string output = folder.path() / "results.json";
    const std::string& program = task_.command.arguments[0];
    flags.insert(flags.end(), {"--json", output, "--markdown", "stdout"});
    task_.await_idle_cards();
    Child child(task_.with(flags));
    // It writes its results only at the end, but logs each state as it starts it.
    const Ending ending = await(child, task_.patience.timeout,
                                {.progress = [&] { return child.output().rfind("Run:"); },
                                 .how_far = [&] { return last_words(child); }});
    if (!ending.is_good()) {
      if (listed.empty() && ending.exit && ending.exit->signal == 0 && is_nvbench(child))
        throw InputError(program + " ran no benchmarks: " + ending.words);
      return {.ending = ending.words, .sound = false, .began = false, .complete = false};
    }
    const NvbenchResults results = read_nvbench({read_text(output, kMostFileBytes)},
                                                "the results of " + program, whole_.names_devices);
    if (is_whole) whole_ = results;
    Launched launched{.ending = ending.words};
    launched.take(results.document, task_);
    return launched;
  }

  Task task_;
  NvbenchResults whole_;
  std::optional<Launched> first_;
};

}  // namespace

bool is_nvbench(const Child& refused) {
  // Its Python bindings pass on only the exception, which names the file that threw it.
  const std::string said = refused.errors() + refused.output();
  return said.find("NVBench encountered") != std::string::npos ||
         said.find("option_parser.cu:") != std::string::npos;
}

std::unique_ptr<Launcher> make_nvbench_launcher(const Task& task) {
  return std::make_unique<NvbenchLauncher>(task);
}

}  // namespace warpwatch
