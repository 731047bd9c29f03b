#include "command/fleet/fleet.h"

#include "command/subcommands/flags.h"
#include "support/input_error.h"

namespace warpwatch {
namespace {

struct FleetFlags {
  std::vector<std::string> folders;
  JudgingFlags judging;

  void add_to(CLI::App& command) {
    command
        .add_option("FOLDER", folders,
                    "A folder with a recording of each card; or two, before and after")
        ->required()
        ->expected(1, 2)
        ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
    add_judging_flags(command, judging);
  }

  [[nodiscard]] int run(const std::vector<std::string>& /*rest*/) const {
    const JudgeOptions options = judge_options(judging);
    check_outputs(judging.outs, {folders.front(), folders.back(), judging.policy});
    const FleetRecords before =
        folders.size() == 2 ? read_fleet(folders[0], options.metric) : FleetRecords();
    const FleetRecords after = read_fleet(folders.back(), options.metric);
    const auto read_card = [&](const CardRecord& card) { return read_again(card, options.metric); };
    const Fleet fleet = judge_fleet(before, after, options, read_card);
    if (fleet.compares_any() || fleet.conclusion() != Conclusion::kPass)
      return deliver(fleet, judging);
    const std::string why = folders.size() == 1 && fleet.cards.size() == 1
                                ? "it has one card; record others into it, or give a second folder "
                                  "from after an upgrade"
                                : "no two recordings of one model of card have " +
                                      options.metric.key +
                                      " for a benchmark that passes the filter";
    throw InputError("nothing to compare in " + after.label + ": " + why);
  }
};

const Registered<Subcommand> kFleet(
    {"fleet",
     "Find the cards that are slower than the others, or got slower",
     define<FleetFlags>,
     {.usage = {"[OPTIONS] FOLDER", "[OPTIONS] BEFORE AFTER"},
      .examples = {"warpwatch fleet cards/", "warpwatch fleet before/ after/ --out=rollout.html"},
      .statuses = {"0  PASS", "1  FAIL: a GPU is slow, or fails",
                   "2  INCONCLUSIVE, or bad usage or input"}}});

}  // namespace
}  // namespace warpwatch
