// How often fleets and histories are judged wrongly.
#include <fmt/format.h>

#include "command/fleet/fleet.h"
#include "command/history/history.h"
#include "test/rates/recordings.h"

namespace warpwatch::test {
namespace {

// Made-up cards with recorded noise, as two folders would hold them.
class Cards {
 public:
  // Each card copies one machine. A side takes each benchmark from one of half of its processes, so
  // that there are more cards than processes; or, with `whole`, takes all from one.
  Cards(size_t size, bool whole, std::mt19937& engine) {
    for (size_t card = 0; card < size; ++card) {
      const size_t machine = engine() % recordings().size();
      const size_t count = recordings()[machine].processes.size();
      const size_t first = engine() % count;
      for (const size_t side : {0, 1}) {
        Source source{machine, {}};
        const auto draw = [&] { return (first + side + 2 * (engine() % (count / 2))) % count; };
        const size_t one = draw();
        CardRecord made = reduced()[machine][one];
        for (size_t row = 0; row < made.rows.size(); ++row)
          made.rows[row] =
              reduced()[machine][source.processes.emplace_back(whole ? one : draw())].rows.at(row);
        made.file = fmt::to_string(sources_.size());
        made.context[keys::kGpuUuid] = fmt::to_string(card);
        sides_.at(side).cards.push_back(std::move(made));
        sources_.push_back(std::move(source));
      }
    }
  }

  void slow(size_t card, double factor) {
    for (CardRow& row : sides_[1].cards[card].rows) row.value *= static_cast<float>(factor);
    sources_[2 * card + 1].factor *= factor;
  }

  [[nodiscard]] Fleet judged(bool paired) const {
    return judge_fleet(paired ? sides_[0] : FleetRecords(), sides_[1], {},
                       [&](const CardRecord& card) { return read(card); });
  }

 private:
  struct Source {
    size_t machine;
    std::vector<size_t> processes;  // By row.
    double factor = 1;
  };

  static const std::vector<std::vector<CardRecord>>& reduced() {
    static const auto machines = [] {
      std::vector<std::vector<CardRecord>> made;
      for (const warpwatch::Run& recording : recordings()) {
        made.emplace_back();
        for (const Process& process : recording.processes)
          made.back().push_back(reduce_to_card({process}));
      }
      return made;
    }();
    return machines;
  }

  [[nodiscard]] warpwatch::Run read(const CardRecord& card) const {
    const auto& [machine, from, factor] = sources_[std::stoul(card.file)];
    const std::vector<Process>& processes = recordings()[machine].processes;
    std::map<std::string, size_t> by_name;
    for (size_t row = 0; row < card.rows.size(); ++row) by_name[*card.rows[row].name] = from[row];
    Process made = processes[from[0]];
    for (size_t row = 0; Measurement & each : made.measurements) {
      each = processes[by_name.at(each.name)].measurements.at(row++);
      slow_down(each, factor);
    }
    return {"", {made}};
  }

  std::array<FleetRecords, 2> sides_;
  std::vector<Source> sources_;
};

void try_fleets(size_t size, int count) {
  std::mt19937 engine(1);
  for (const bool paired : {false, true}) {
    const std::string kind = fmt::format("{} cards in {}", size, paired ? "two folders" : "one");
    Rate alarms(kind + ", all healthy, are no PASS");
    Rate named(kind + ", a card that is 10% slow is named");
    for (int trial = 0; trial < count; ++trial) {
      Cards cards(size, false, engine);
      alarms.add(cards.judged(paired).conclusion() != Conclusion::kPass);
      const size_t slowed = size / 20;
      for (size_t card = 0; card < slowed; ++card) cards.slow(card, 1.1);
      for (const JudgedCard& card : cards.judged(paired).cards) {
        if (std::stoul(card.uuid) < slowed) named.add(card.verdict == Verdict::kSlower);
      }
    }
    EXPECT_LE(alarms.percent(), 2);
    EXPECT_GE(named.percent(), 99);
  }
}

TEST(Rates, ASmallFleetNamesItsSlowCardsAndNoOthers) { try_fleets(40, trials(25)); }
TEST(Rates, ALargeFleetNamesItsSlowCardsAndNoOthers) { try_fleets(1000, trials(2)); }

TEST(Rates, AFleetsRolloutPassesUnchangedAndNeverWithSlowCards) {
  std::mt19937 engine(1);
  for (const size_t size : {1, 2, 4, 8, 40}) {
    Rate alarms(fmt::format("a rollout of {}, unchanged, is no PASS", size));
    Rate failed(fmt::format("a rollout of {}, with any number 30% slower, fails", size));
    for (int trial = 0; trial < trials(size < 40 ? 50 : 10); ++trial) {
      Cards cards(size, true, engine);
      alarms.add(cards.judged(true).conclusion() != Conclusion::kPass);
      if (trial % 5 != 0) continue;
      for (size_t card = 1 + engine() % size; card-- > 0;) cards.slow(card, 1.3);
      failed.add(cards.judged(true).conclusion() == Conclusion::kFail);
    }
    EXPECT_LE(alarms.percent(), 2);
    EXPECT_EQ(failed.percent(), 100);
  }
}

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

bool has_shift(const Track& track) {
  return std::ranges::any_of(judge_history(track, {}),
                             [](const auto& each) { return !each.shifts.empty(); });
}

void try_histories(size_t runs, size_t processes, double least_found) {
  std::mt19937 engine(1);
  const std::string kind = fmt::format("{} runs of {}", runs, processes);
  Rate marked(kind + ", unchanged, have a shift");
  Rate found(kind + ", a step of 10% on the device is marked");
  for (int trial = 0; trial < trials(10); ++trial) {
    Track track = draw_history(recordings().back(), runs, processes, engine);
    marked.add(has_shift(track));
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
  try_histories(4, 5, 93);
  try_histories(6, 5, 93);
  try_histories(10, 5, 95);
  try_histories(24, 5, 95);
  try_histories(6, 1, 80);
  try_histories(10, 1, 82);
  try_histories(24, 1, 92);
}

// They are too short to show a step of 10%.
TEST(Rates, AShortHistoryOfSingleProcessesMarksNothingByChance) {
  std::mt19937 engine(1);
  for (const size_t runs : {3, 4}) {
    Rate marked(fmt::format("{} runs of 1, unchanged, have a shift", runs));
    for (int trial = 0; trial < trials(10); ++trial) {
      for (const warpwatch::Run& recording : recordings())
        marked.add(has_shift(draw_history(recording, runs, 1, engine)));
    }
    EXPECT_LE(marked.percent(), 2);
  }
}

TEST(Rates, AHistoryOfSingleProcessesMarksThriceTheTimeOnTheHost) {
  std::mt19937 engine(1);
  Rate found("6 runs of 1, three times the time on the host is marked");
  for (int trial = 0; trial < trials(10); ++trial) {
    Track track = draw_history(recordings().back(), 6, 1, engine);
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
