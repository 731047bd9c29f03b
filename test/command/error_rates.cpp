// How often verdicts are wrong on recorded processes of unchanged code: error_rates RECORDING
// [TRIALS [RECORDING_OF_ANOTHER_MACHINE]]
#include <fmt/format.h>

#include <numeric>
#include <random>

#include "command/formats/reader.h"
#include "command/model/series.h"
#include "test/command/fake_program.h"

namespace warpwatch::test {
namespace {

constexpr size_t kSide = 5;

class Replay {
 public:
  explicit Replay(const char* path)
      : run_(read_run(path)), benchmarks_(align({&run_})), order_(run_.processes.size()) {
    if (order_.size() < 2 * kSide) throw std::runtime_error("that takes ten processes or more");
    std::erase_if(benchmarks_, [&](const Aligned& each) {
      return each.runs[0].values().size() < order_.size();
    });
    std::iota(order_.begin(), order_.end(), 0);
    fmt::print("{} benchmarks in {} processes\n", benchmarks_.size(), order_.size());
  }

  void compare_consecutive() const {
    size_t failed = 0;
    size_t trials = 0;
    for (size_t base = 0; base + kSide <= order_.size(); ++base) {
      for (size_t changed = 0; changed + kSide <= order_.size(); ++changed) {
        if (base < changed + kSide && changed < base + kSide) continue;
        failed += judge(side_from(base), side_from(changed), {}).fails() ? 1 : 0;
        ++trials;
      }
    }
    fmt::print("compare, five consecutive processes a side: {} of {} fail\n", failed, trials);
  }

  void compare_at_random(int trials) {
    int failed = 0;
    std::map<bool, double> unsure;
    for (int trial = 0; trial < trials; ++trial) {
      std::ranges::shuffle(order_, engine_);
      const Comparison comparison = judge(side_from(0), side_from(kSide), {});
      failed += comparison.fails() ? 1 : 0;
      for (const Judged& each : comparison.benchmarks)
        unsure[is_on_host(each.name)] += each.verdict == Verdict::kUnsure ? 1 : 0;
    }
    fmt::print(
        "compare, five at random a side: {} of {} fail; on average {:.1f} of {} host-timed and "
        "{:.1f} of {} others are unsure\n",
        failed, trials, unsure[true] / trials, of_kind(true).size(), unsure[false] / trials,
        of_kind(false).size());
  }

  void compare_one_slowed(int trials, double factor, double threshold) {
    for (const bool on_host : {false, true}) {
      const Names names = of_kind(on_host);
      int found = 0;
      for (int trial = 0; trial < trials && !names.empty(); ++trial) {
        std::ranges::shuffle(order_, engine_);
        const std::string& name = names[engine_() % names.size()];
        found += is_found(name, factor, side_from(kSide), {{{.threshold = threshold}}}) ? 1 : 0;
      }
      if (names.empty()) continue;
      fmt::print("compare, one {} benchmark {} at a threshold of {:g}%: {} of {} found\n",
                 on_host ? "host-timed" : "other", format_change(factor), threshold * 100, found,
                 trials);
    }
  }

  void compare_with_machine(int trials, Run other) {
    Names calls = of_kind(true);
    std::erase_if(calls,
                  [](const std::string& name) { return parse_name(name).variant == "host"; });
    int failed = 0;
    int found = 0;
    for (int trial = 0; trial < trials; ++trial) {
      std::ranges::shuffle(order_, engine_);
      std::ranges::shuffle(other.processes, engine_);
      Run changed = other;
      changed.processes.resize(std::min(kSide, other.processes.size()));
      failed += judge(side_from(0), changed, {}).fails() ? 1 : 0;
      found += is_found(calls.at(engine_() % calls.size()), 1.5, changed, {}) ? 1 : 0;
    }
    fmt::print(
        "compare with the other machine: {0} of {2} fail; one host-timed CUDA call +50%: {1} of "
        "{2} found\n",
        failed, found, trials);
  }

  // Each value is drawn afresh from the recorded ones, as a gate can take more than there are.
  void gate_at_random(int trials, double factor) {
    std::array<int, 3> conclusions{};
    for (int trial = 0; trial < trials; ++trial) {
      const std::string slowed = benchmarks_[engine_() % benchmarks_.size()].name;
      const Comparison comparison = fake_gate(script("", 1), script(slowed, factor));
      ++conclusions.at(static_cast<size_t>(comparison.conclusion()));
    }
    fmt::print("gate, one benchmark {}: {} pass, {} fail, {} inconclusive\n", format_change(factor),
               conclusions[0], conclusions[1], conclusions[2]);
  }

 private:
  static void slow_down(Measurement& measurement, double factor) {
    measurement.value *= factor;
    measurement.kernel_ns *= factor;
  }

  [[nodiscard]] bool is_found(const std::string& name, double factor, Run changed,
                              const JudgeOptions& options) const {
    for (Process& process : changed.processes) {
      for (Measurement& each : process.measurements) {
        if (each.name == name) slow_down(each, factor);
      }
    }
    const Comparison comparison = judge(side_from(0), changed, options);
    return std::ranges::find(comparison.benchmarks, name, &Judged::name)->verdict ==
           Verdict::kSlower;
  }

  [[nodiscard]] Run side_from(size_t first) const {
    Run side;
    for (size_t i = first; i < first + kSide; ++i)
      side.processes.push_back(run_.processes[order_[i]]);
    return side;
  }

  [[nodiscard]] bool is_on_host(const std::string& name) const { return on_host_.contains(name); }

  [[nodiscard]] Names of_kind(bool on_host) const {
    Names names;
    for (const Aligned& each : benchmarks_) {
      if (is_on_host(each.name) == on_host) names.push_back(each.name);
    }
    return names;
  }

  FakeScript script(const std::string& slowed, double factor) {
    FakeScript made;
    std::map<std::string, const Series*> recorded;
    for (const Aligned& each : benchmarks_) {
      made.names.push_back(each.name);
      recorded[each.name] = each.runs.data();
    }
    made.measure = [=, this](const std::string& name, size_t /*position*/) {
      Measurement measured = *recorded.at(name)->measurements[engine_() % order_.size()];
      if (name == slowed) slow_down(measured, factor);
      return measured;
    };
    return made;
  }

  [[nodiscard]] std::set<std::string> find_host_timed() const {
    std::set<std::string> names;
    for (const Aligned& each : benchmarks_) {
      if (each.runs[0].representative->on_host_clock) names.insert(each.name);
    }
    return names;
  }

  Run run_;
  std::vector<Aligned> benchmarks_;
  std::set<std::string> on_host_ = find_host_timed();
  std::vector<size_t> order_;
  std::mt19937 engine_{1};
};

}  // namespace
}  // namespace warpwatch::test

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw std::runtime_error("usage: error_rates RECORDING [TRIALS [OTHER]]");
    const int trials = argc > 2 ? std::stoi(argv[2]) : 1000;
    warpwatch::test::Replay replay(argv[1]);
    if (argc > 3) {
      replay.compare_with_machine(trials, warpwatch::read_run(argv[3]));
      return 0;
    }
    replay.compare_consecutive();
    replay.compare_at_random(trials);
    replay.compare_one_slowed(trials / 2, 1.1, 0.05);
    replay.compare_one_slowed(trials / 2, 1.03, 0.02);
    replay.gate_at_random(trials / 2, 1);
    replay.gate_at_random(trials / 5, 2);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
