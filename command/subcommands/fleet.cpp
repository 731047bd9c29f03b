#include "command/fleet/fleet.h"

#include "command/subcommands/flags.h"

namespace warpwatch {
namespace {

struct FleetFlags {
  std::vector<std::string> folders;
  JudgingFlags judging;

  void add_to(CLI::App& command) {
    command
        .add_option("FOLDERS", folders,
                    "A folder with a recording of each card; or two, before and after")
        ->required()
        ->expected(1, 2)
        ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
    add_judging_flags(command, judging);
  }

  [[nodiscard]] int run(const std::vector<std::string>& /*rest*/) const {
    const JudgeOptions options = judge_options(judging);
    Catalogue catalogue;
    const FleetRecords first = read_fleet(folders[0], options.metric, catalogue);
    const FleetRecords second =
        folders.size() == 2 ? read_fleet(folders[1], options.metric, catalogue) : FleetRecords();
    std::vector<std::string> inputs{judging.policy};
    for (const FleetRecords* side : {&first, &second}) {
      for (const CardRecord& card : side->cards) inputs.push_back(card.file);
    }
    check_outputs(judging, inputs);
    if (folders.size() == 1) return deliver(judge_fleet(first, catalogue, options), judging);
    const auto read_card = [&](const CardRecord& card) { return read_again(card, options.metric); };
    return deliver(judge_rollout(first, second, catalogue, options, read_card), judging);
  }
};

const Registered<Subcommand> kFleet(
    {"fleet", "Find the cards that are slower than the others, or got slower", define<FleetFlags>});

}  // namespace
}  // namespace warpwatch
