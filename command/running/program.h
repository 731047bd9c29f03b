#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "command/compare/policy.h"
#include "command/formats/recording.h"
#include "command/running/launcher.h"

namespace warpwatch {

// Runs a benchmark program round after round, and turns its crashes and hangs into failures of the
// benchmarks that caused them.
class Program {
 public:
  struct Round {
    Names names;      // Empty for all.
    Context context;  // For each process that does not say these itself.
    int repetitions = 1;
  };

  // A benchmark that only warns may crash without using up the attempts to go on after one.
  Program(std::string label, std::unique_ptr<Launcher> launcher, Policy policy = {});

  [[nodiscard]] const Launcher& launcher() const { return *launcher_; }
  [[nodiscard]] const Recording& recording() const { return recording_; }
  // It crashed alone, or more than once, and is not run again.
  [[nodiscard]] bool is_left_out(const std::string& name) const { return left_out_.contains(name); }

  // False after a crash or a hang; the other benchmarks have still run. Throws InputError if the
  // program does not run what it is asked to.
  bool run(const Round& round);

 private:
  struct Attempt {
    std::string trouble;  // Empty if the process ended well.
    std::string ending;
    bool began = true;
    bool had_rows = false;
    Names not_reached;
  };

  Attempt attempt(const Names& names, bool filtered);
  bool run_filtered(const Names& names);
  bool recover(Attempt failed);
  std::optional<std::pair<std::string, Attempt>> try_first_alone(Names& names);
  void account_for_passed_over();
  void require_results(const Names& asked, const Attempt& made, bool filtered) const;
  void add_process(Launched launched);
  void add_failures(const Names& names, const std::string& message);

  std::unique_ptr<Launcher> launcher_;
  Policy policy_;
  Recording recording_;
  std::set<std::string> reported_, blamed_, left_out_, passed_over_;
  Context round_context_;
  // In this round.
  bool recovering_ = false;
  size_t counted_recoveries_ = 0;
};

}  // namespace warpwatch
