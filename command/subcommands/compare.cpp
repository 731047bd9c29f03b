#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "command/explain/explain.h"
#include "command/formats/reader.h"
#include "command/model/variants.h"
#include "command/subcommands/flags.h"
#include "support/input_error.h"

namespace warpwatch {
namespace {

struct CompareFlags {
  std::vector<std::string> sides;
  std::string base_variant, changed_variant;
  JudgingFlags judging;

  void add_to(CLI::App& command) {
    command
        .add_option("RUN", sides,
                    "BASE and NEW are each a file, a folder of files, or - for standard input")
        ->required()
        ->expected(1, 2)
        ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
    CLI::Option* first = command
                             .add_option("--base-variant", base_variant,
                                         "Compare the names that match this regular expression...")
                             ->type_name("REGEX");
    command
        .add_option("--new-variant", changed_variant,
                    "...with those that match this in its place; one file is then enough")
        ->type_name("REGEX")
        ->needs(first);
    first->needs("--new-variant");
    add_judging_flags(command, judging);
  }

  [[nodiscard]] Comparison compare_sides(const JudgeOptions& options) const {
    const ReadOptions reading{options.metric};
    // Under the default policy, a side is still read if no thread can be started.
    auto reading_base = std::async([&] { return read_run(sides[0], reading); });
    const Run second = sides.size() == 2 ? read_run(sides[1], reading) : Run();
    const Run base = reading_base.get();
    if (base_variant.empty()) return compare(base, second, options);
    const std::string label = fmt::format("[{} vs. {}]", base_variant, changed_variant);
    return compare(
        select_variant(base, Pattern(base_variant), label),
        select_variant(sides.size() == 2 ? second : base, Pattern(changed_variant), label),
        options);
  }

  [[nodiscard]] int run(const std::vector<std::string>& /*rest*/) const {
    if (sides.size() == 1 && base_variant.empty())
      throw InputError(
          "compare needs BASE and NEW, or one run with --base-variant and --new-variant");
    if (std::ranges::count(sides, "-") > 1) throw InputError("only one side can be standard input");
    const JudgeOptions options = judge_options(judging);
    check_outputs(judging.outs, {sides.front(), sides.back(), judging.policy});
    return deliver(compare_sides(options), judging);
  }
};

const Registered<Subcommand> kCompare(
    {"compare",
     "Say what changed between two results, and why",
     define<CompareFlags>,
     {.usage = {"[OPTIONS] BASE NEW", "[OPTIONS] --base-variant=REGEX --new-variant=REGEX RUN"},
      .examples = {"warpwatch compare before.json after.json",
                   "warpwatch compare before.json after.json --threshold=2 --out=verdict.html"},
      .statuses = {"0  PASS", "1  FAIL: something got slower, or fails",
                   "2  INCONCLUSIVE, or bad usage or input"}}});

}  // namespace
}  // namespace warpwatch
