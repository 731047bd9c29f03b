// How often fleets and histories are judged wrongly, when they are drawn from recordings of
// unchanged code:
//   rollout_rates fleet CARDS TRIALS RECORDING_OF_EACH_MACHINE...
//   rollout_rates history PROCESSES_A_RUN TRIALS RECORDING
#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <random>

#include "command/analysis/fleet.h"
#include "command/analysis/history.h"
#include "command/formats/reader.h"
#include "command/model/series.h"

namespace warpwatch::test {
namespace {

std::mt19937 engine(1);

class Machine {
 public:
  Machine(const char* path, Catalogue& catalogue)
      : run_(read_run(path)), benchmarks_(align({&run_})) {
    for (const Process& process : run_.processes)
      cards_.push_back(reduce_to_card({process}, catalogue));
  }

  // Each benchmark from a process of its own, so that there are more cards than processes.
  [[nodiscard]] CardRecord draw_card() const {
    CardRecord card = cards_[engine() % cards_.size()];
    for (size_t i = 0; i < card.rows.size(); ++i)
      card.rows[i] = cards_[engine() % cards_.size()].rows.at(i);
    return card;
  }

  [[nodiscard]] Process draw_process() const {
    Process process{any_process().context};
    for (const Aligned& each : benchmarks_) {
      const auto& all = each.runs[0].measurements;
      process.measurements.push_back(*all[engine() % all.size()]);
    }
    return process;
  }

  [[nodiscard]] const Process& any_process() const {
    return run_.processes[engine() % run_.processes.size()];
  }
  [[nodiscard]] const Run& run() const { return run_; }

 private:
  Run run_;
  std::vector<Aligned> benchmarks_;
  std::vector<CardRecord> cards_;
};

void try_fleets(size_t size, int trials, const std::vector<const char*>& paths) {
  Catalogue catalogue;
  std::deque<Machine> machines;
  for (const char* path : paths) machines.emplace_back(path, catalogue);
  const auto read_card = [&](const CardRecord& card) {
    return Run{"", {machines[std::stoul(card.file)].any_process()}};
  };
  const size_t slowed = size / 20;
  std::array<size_t, 2> alarms{};
  std::array<size_t, 2> named{};
  for (int trial = 0; trial < trials; ++trial) {
    std::array<FleetRecords, 2> sides;
    for (size_t card = 0; card < size; ++card) {
      const size_t machine = engine() % machines.size();
      for (FleetRecords& side : sides) {
        CardRecord& drawn = side.cards.emplace_back(machines[machine].draw_card());
        drawn.file = fmt::to_string(machine);
        drawn.context[keys::kGpuUuid] = fmt::to_string(card);
      }
    }
    const auto judge_both = [&] {
      return std::array{judge_fleet(sides[1], catalogue, {}),
                        judge_rollout(sides[0], sides[1], catalogue, {}, read_card)};
    };
    for (size_t i = 0; const Fleet& fleet : judge_both())
      alarms.at(i++) += fleet.conclusion() == Conclusion::kPass ? 0 : 1;
    for (size_t card = 0; card < slowed; ++card) {
      for (CardRow& row : sides[1].cards[card].rows) row.value *= 1.1F;
    }
    for (size_t i = 0; const Fleet& fleet : judge_both()) {
      named.at(i++) += std::ranges::count_if(fleet.cards, [&](const JudgedCard& card) {
        return card.verdict == CardVerdict::kSlow && std::stoul(card.uuid) < slowed;
      });
    }
  }
  for (size_t i = 0; const char* folders : {"one folder", "two folders"}) {
    fmt::print(
        "{} cards, {}: {} of {} healthy fleets do not pass; {} of {} cards that are 10% slow are "
        "named\n",
        size, folders, alarms.at(i), trials, named.at(i), slowed * trials);
    ++i;
  }
}

// The processes are recorded ones, in another order, for as long as there are enough of them.
Track draw_history(const Machine& machine, size_t runs, size_t processes) {
  std::vector<Process> pool = machine.run().processes;
  std::ranges::shuffle(pool, engine);
  Track track{.runs = std::vector<Run>(runs)};
  for (size_t i = 0; i < runs * processes; ++i)
    track.runs[i / processes].processes.push_back(
        runs * processes <= pool.size() ? pool[i] : machine.draw_process());
  return track;
}

void try_histories(size_t processes, int trials, const char* path) {
  Catalogue catalogue;
  const Machine machine(path, catalogue);
  for (const size_t runs : {3, 4, 5, 6, 10, 24}) {
    int marked = 0;
    int found = 0;
    for (int trial = 0; trial < trials; ++trial) {
      Track track = draw_history(machine, runs, processes);
      marked += std::ranges::all_of(judge_history(track, {}),
                                    [](const auto& each) { return each.shifts.empty(); })
                    ? 0
                    : 1;
      const auto& rows = track.runs[0].processes[0].measurements;
      size_t chosen = engine() % rows.size();
      while (rows[chosen].on_host_clock || std::isnan(rows[chosen].value))
        chosen = engine() % rows.size();
      for (size_t run = (runs + 1) / 2; run < runs; ++run) {
        for (Process& process : track.runs[run].processes) {
          process.measurements.at(chosen).value *= 1.1;
          process.measurements.at(chosen).kernel_ns *= 1.1;
        }
      }
      found += judge_history(track, {}).at(chosen).shifts.empty() ? 0 : 1;
    }
    fmt::print(
        "{} runs: {} of {} unchanged histories are marked; a step of 10% on the device clock is, "
        "in {}\n",
        runs, marked, trials, found);
  }
}

}  // namespace
}  // namespace warpwatch::test

int main(int argc, char** argv) try {
  if (argc < 5) throw std::runtime_error("the head of rollout_rates.cpp has the usage");
  if (argv[1] == std::string_view("fleet")) {
    warpwatch::test::try_fleets(std::stoul(argv[2]), std::stoi(argv[3]), {argv + 4, argv + argc});
  } else {
    warpwatch::test::try_histories(std::stoul(argv[2]), std::stoi(argv[3]), argv[4]);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
