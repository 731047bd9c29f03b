// What the gate runs, and when it stops.
#pragma once

#include <filesystem>
#include <functional>

#include "command/compare/judge.h"
#include "command/running/program.h"

namespace warpwatch {

// One side of a gate: a program and what it has measured so far, or a recorded run.
class Side {
 public:
  explicit Side(Run recorded) : recorded_(std::move(recorded)) {}
  // With a `file`, the recording is saved there after every round.
  Side(const std::string& label, std::unique_ptr<Launcher> launcher, const JudgeOptions& judging,
       std::filesystem::path file = {});

  // Of these names, or of all that pass the filter. False after a crash or a hang.
  bool run(Program::Round round);

  [[nodiscard]] const Run& results() const {
    return program_ ? program_->recording().run : recorded_;
  }
  [[nodiscard]] bool is_recorded() const { return !program_; }
  [[nodiscard]] bool can_select() const { return program_ && launcher().can_select(); }
  [[nodiscard]] const Launcher& launcher() const { return program_->launcher(); }
  // It has failed to start in two rounds in a row.
  [[nodiscard]] bool is_dead() const { return silent_rounds_ >= 2; }
  [[nodiscard]] bool can_rerun(const std::string& name) const {
    return !program_ || !program_->is_left_out(name);
  }
  // The selected lines of its listing that have no result.
  [[nodiscard]] Names unreported() const;

 private:
  std::unique_ptr<Program> program_;
  std::filesystem::path file_;
  Names selected_;
  Run recorded_;
  int silent_rounds_ = 0;
};

struct Schedule {
  int most_rounds = 26;              // Of any one benchmark.
  Child::Seconds budget{60};         // For the rounds after the first check.
  double share_of_harmless = 0.025;  // Of the budget, for benchmarks that look unchanged.
  // Where a process takes seconds to start, one budget is too few rounds to prove a small slowdown.
  double share_of_suspects = 3;
  bool checks_soon = false;  // Again after one more round, where rounds take long.
  std::function<Child::Seconds()> now = [] {
    return std::chrono::steady_clock::now().time_since_epoch();
  };
  std::function<void(const std::string&)> announce = [](const std::string& /*round*/) {};
};

// After how many rounds of a benchmark the gate judges it.
std::vector<int> gate_looks(int most_rounds);

// Runs the sides in turn until all is decided, or the schedule ends. Throws InputError and
// Interrupted.
Comparison run_rounds(Side& base, Side& head, JudgeOptions judging, const Schedule& schedule);

}  // namespace warpwatch
