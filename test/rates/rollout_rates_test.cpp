// How often fleets and histories are judged wrongly.
#include <fmt/format.h>

#include "command/fleet/fleet.h"
#include "command/history/history.h"
#include "test/rates/recordings.h"

namespace warpwatch::test {
namespace {

// Each benchmark from a process of its own, so that there are more cards than processes.
CardRecord draw_card(const std::vector<CardRecord>& recorded, std::mt19937& engine) {
  CardRecord card = recorded[engine() % recorded.size()];
  for (size_t i = 0; i < card.rows.size(); ++i)
    card.rows[i] = recorded[engine() % recorded.size()].rows.at(i);
  return card;
}

void try_fleets(size_t size, int count) {
  std::mt19937 engine(1);
  Catalogue catalogue;
  std::vector<std::vector<CardRecord>> machines;
  for (const warpwatch::Run& recording : recordings()) {
    machines.emplace_back();
    for (const Process& process : recording.processes)
      machines.back().push_back(reduce_to_card({process}, catalogue));
  }
  const auto read_card = [&](const CardRecord& card) {
    const auto& processes = recordings()[std::stoul(card.file)].processes;
    return warpwatch::Run{"", {processes[engine() % processes.size()]}};
  };
  for (const bool paired : {false, true}) {
    const std::string kind = fmt::format("{} cards in {}", size, paired ? "two folders" : "one");
    Rate alarms(kind + ", all healthy, are no PASS");
    Rate named(kind + ", a card that is 10% slow is named");
    for (int trial = 0; trial < count; ++trial) {
      std::array<FleetRecords, 2> sides;
      for (size_t card = 0; card < size; ++card) {
        const size_t machine = engine() % machines.size();
        for (FleetRecords& side : sides) {
          CardRecord& drawn = side.cards.emplace_back(draw_card(machines[machine], engine));
          drawn.file = fmt::to_string(machine);
          drawn.context[keys::kGpuUuid] = fmt::to_string(card);
        }
      }
      const auto judged = [&] {
        return paired ? judge_rollout(sides[0], sides[1], catalogue, {}, read_card)
                      : judge_fleet(sides[1], catalogue, {});
      };
      alarms.add(judged().conclusion() != Conclusion::kPass);
      const size_t slowed = size / 20;
      for (size_t card = 0; card < slowed; ++card) {
        for (CardRow& row : sides[1].cards[card].rows) row.value *= 1.1F;
      }
      for (const JudgedCard& card : judged().cards) {
        if (std::stoul(card.uuid) < slowed) named.add(card.verdict == CardVerdict::kSlow);
      }
    }
    EXPECT_LE(alarms.percent(), 2);
    EXPECT_GE(named.percent(), 99);
  }
}

TEST(Rates, ASmallFleetNamesItsSlowCardsAndNoOthers) { try_fleets(40, trials(25)); }
TEST(Rates, ALargeFleetNamesItsSlowCardsAndNoOthers) { try_fleets(1000, trials(2)); }

// The processes are recorded ones, in another order, for as long as there are enough of them.
Track draw_history(const warpwatch::Run& recording, size_t runs, size_t processes,
                   std::mt19937& engine) {
  std::vector<Process> pool = recording.processes;
  std::ranges::shuffle(pool, engine);
  Track track{.runs = std::vector<warpwatch::Run>(runs)};
  for (size_t i = 0; i < runs * processes; ++i) {
    Process& process = track.runs[i / processes].processes.emplace_back(pool[i % pool.size()]);
    for (size_t row = 0; row < process.measurements.size() && runs * processes > pool.size(); ++row)
      process.measurements[row] = pool[engine() % pool.size()].measurements.at(row);
  }
  return track;
}

void try_histories(size_t runs, size_t processes, double least_found) {
  std::mt19937 engine(1);
  const std::string kind = fmt::format("{} runs of {}", runs, processes);
  Rate marked(kind + ", unchanged, have a shift");
  Rate found(kind + ", a step of 10% on the device is marked");
  for (int trial = 0; trial < trials(10); ++trial) {
    Track track = draw_history(*long_recordings().back(), runs, processes, engine);
    marked.add(!std::ranges::all_of(judge_history(track, {}),
                                    [](const auto& each) { return each.shifts.empty(); }));
    const auto& rows = track.runs[0].processes[0].measurements;
    std::vector<size_t> slowed;
    for (size_t row = 0; row < rows.size(); ++row) {
      if (is_on_device(rows[row]) && rows[row].value > 0 && engine() % 10 == 0)
        slowed.push_back(row);
    }
    for (size_t run = (runs + 1) / 2; run < runs; ++run) {
      for (Process& process : track.runs[run].processes) {
        for (const size_t row : slowed) slow_down(process.measurements.at(row), 1.1);
      }
    }
    const auto histories = judge_history(track, {});
    for (const size_t row : slowed) found.add(!histories.at(row).shifts.empty());
  }
  EXPECT_LE(marked.percent(), 2);
  EXPECT_GE(found.percent(), least_found);
}

TEST(Rates, AHistoryMarksAStepAndNothingElse) {
  try_histories(3, 5, 85);
  try_histories(6, 5, 93);
  try_histories(24, 5, 95);
  try_histories(6, 1, 80);
  try_histories(24, 1, 92);
}

TEST(Rates, AHistoryOfSingleProcessesMarksThriceTheTimeOnTheHost) {
  std::mt19937 engine(1);
  Rate found("6 runs of 1, three times the time on the host is marked");
  for (int trial = 0; trial < trials(10); ++trial) {
    Track track = draw_history(*long_recordings().back(), 6, 1, engine);
    const auto& rows = track.runs[0].processes[0].measurements;
    std::vector<size_t> slowed;
    for (size_t row = 0; row < rows.size(); ++row) {
      if (!is_on_device(rows[row]) && rows[row].value > 0 && engine() % 10 == 0)
        slowed.push_back(row);
    }
    for (size_t run = 2 + trial % 3; run < 6; ++run) {
      for (const size_t row : slowed)
        slow_down(track.runs[run].processes[0].measurements.at(row), 3);
    }
    const auto histories = judge_history(track, {});
    for (const size_t row : slowed) found.add(!histories.at(row).shifts.empty());
  }
  EXPECT_GE(found.percent(), 85);
}

}  // namespace
}  // namespace warpwatch::test
