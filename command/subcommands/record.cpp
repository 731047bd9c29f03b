#include "command/revisions/repository.h"
#include "command/running/each_gpu.h"
#include "command/subcommands/flags.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

struct RecordFlags {
  RecordOptions options;
  bool each_gpu = false;

  void add_to(CLI::App& command) {
    command.add_option("--out", options.out, "The file to write")->type_name("FILE")->required();
    command.add_option("--rounds", options.rounds, "How many processes (default 5)")
        ->type_name("N")
        ->check(CLI::Range(1, 100'000));
    command.add_flag("--each-gpu", each_gpu, "Record every card in turn; --out is then a folder");
    add_run_flags(command, options.patience, options.tracing);
  }

  int run(const std::vector<std::string>& rest) {
    if (rest.empty())
      throw InputError("record needs a program: warpwatch record --out=FILE -- PROGRAM [FLAGS]");
    options.command = {rest};
    // With these, a history can say how to bisect a shift.
    if (const std::string commit = current_commit(); !commit.empty()) {
      Names words = options.tracing.on ? Names{"--trace"} : Names();
      for (const std::string& range : options.tracing.ranges) words.push_back("--range=" + range);
      words.emplace_back("--");
      words.insert(words.end(), rest.begin(), rest.end());
      options.context = {{keys::kCommit, commit}, {keys::kCommand, shell_line(words)}};
    }
    options.tracing.device_only = each_gpu;  // As a fleet is judged.
    return each_gpu ? record_each_gpu(options) : record(options);
  }
};

const Registered<Subcommand> kRecord(
    {"record",
     "Run the program after -- in several fresh processes",
     define<RecordFlags>,
     {.usage = {"[OPTIONS] --out=FILE -- COMMAND..."},
      .examples = {"warpwatch record --out=before.json -- build/bench --benchmark_filter=Sgemm",
                   "warpwatch record --trace --out=before.json -- python3 train.py"},
      .statuses = {"0  it was recorded", "1  a benchmark failed", "2  bad usage",
                   "130  it was interrupted"}},
     true});

}  // namespace
}  // namespace warpwatch
