#include "command/subcommands/flags.h"

namespace warpwatch {
namespace {

struct DiffFlags {
  std::string base, changed;
  JudgingFlags judging;

  void add_to(CLI::App& command) {
    command
        .add_option("OLD", base,
                    "An executable, a library, an object, a cubin, or a folder of them")
        ->required();
    command.add_option("NEW", changed, "The same after the change")->required();
    add_verdict_flags(command, judging);
  }

  [[nodiscard]] int run(const std::vector<std::string>& /*rest*/) const {
    const JudgeOptions options = judge_options(judging);
    check_outputs(judging.outs, {judging.policy});
    for (const std::string& side : {base, changed}) {
      if (!std::filesystem::is_directory(side)) check_outputs(judging.outs, {side});
    }
    // Its temporary files are then removed.
    catch_interrupts();
    std::vector<std::string> warnings;
    const BuiltKernels before = kernels_at(base, &warnings);
    CodeDiff diff = diff_kernels(before, kernels_at(changed, &warnings), options);
    diff.warnings.insert(diff.warnings.end(), warnings.begin(), warnings.end());
    diff.base_label = base;
    diff.changed_label = changed;
    return deliver(diff, judging);
  }
};

const Registered<Subcommand> kDiff(
    {"diff",
     "Say how the kernels of two builds differ, without a GPU",
     define<DiffFlags>,
     {.usage = {"[OPTIONS] OLD NEW"},
      .examples = {"warpwatch diff old/libkernels.so new/libkernels.so",
                   "warpwatch diff ../old/build build --out=kernels.md"},
      .statuses = {"0  no kernel is worse",
                   "1  a kernel has what is nearly always a loss, such as a new spill",
                   "2  bad usage or input"}}});

}  // namespace
}  // namespace warpwatch
