#include <future>

#include "command/formats/reader.h"
#include "command/subcommands/flags.h"
#include "support/input_error.h"

namespace warpwatch {
namespace {

struct CompareFlags {
  std::vector<std::string> sides;
  JudgingFlags judging;

  void add_to(CLI::App& command) {
    command
        .add_option("BASE_AND_NEW", sides,
                    "Each a file, a folder of files, or - for standard input")
        ->required()
        ->expected(2)
        ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
    add_judging_flags(command, judging);
  }

  [[nodiscard]] int run(const std::vector<std::string>& /*rest*/) const {
    const std::string& base = sides[0];
    const std::string& changed = sides[1];
    if (base == "-" && changed == "-") throw InputError("only one side can be standard input");
    const JudgeOptions options = judge_options(judging);
    check_output(judging.out, {base, changed, judging.policy});
    const auto compare = [&] {
      const ReadOptions reading{options.metric};
      auto base_run = std::async(std::launch::async, [&] { return read_run(base, reading); });
      const Run changed_run = read_run(changed, reading);
      return judge(base_run.get(), changed_run, options);
    };
    return deliver(compare(), judging);
  }
};

const Registered<Subcommand> kCompare({"compare", "Say what changed between two results, and why",
                                       define<CompareFlags>});

}  // namespace
}  // namespace warpwatch
