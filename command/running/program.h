#pragma once

#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "command/formats/input_format.h"
#include "command/formats/recording.h"
#include "support/child.h"
#include "support/files.h"

namespace warpwatch {

struct Interrupted : std::runtime_error {
  Interrupted() : runtime_error("interrupted") {}
};

// From here on Ctrl-C, SIGTERM and SIGHUP make the running round throw Interrupted.
void catch_interrupts();

// Filters that together match exactly `names`, each short enough for an argument and std::regex.
std::vector<std::vector<std::string>> split_for_filters(const std::vector<std::string>& names);
std::string filter_flag(const std::vector<std::string>& names);

// Any Google Benchmark program, run in fresh processes.
class Program {
 public:
  // Lists its benchmarks. Throws InputError if it cannot start or refuses its flags. A process that
  // reports nothing for `patience` has hung.
  Program(Command command, Child::Seconds patience, ReadOptions reading = {});

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  [[nodiscard]] bool has_crashed(const std::string& name) const { return crashed_.contains(name); }

  // Both add what the processes measured to `recording`. A crash or hang becomes the failure of the
  // benchmark that caused it, the others still run, and the answer is false.
  bool run_all(Recording& recording);
  bool run(const std::vector<std::string>& names, Recording& recording);

 private:
  struct Attempt {
    std::string trouble;  // Empty if the process ended well.
    std::vector<std::string> not_reached;
    bool selected_nothing = false;
  };

  struct Suspect {
    std::string name;
    std::string trouble;  // When it ran alone.
  };

  std::optional<Exit> await(Child& child) const;
  [[nodiscard]] std::string describe_end(const Child& child, const std::optional<Exit>& exit) const;
  Attempt attempt(const std::vector<std::string>& names, bool filtered, Recording& recording);
  std::optional<Suspect> try_first_alone(std::vector<std::string>& names, Recording& recording);
  bool recover(Attempt failed, Recording& recording);
  [[nodiscard]] std::filesystem::path output() const { return folder_.path() / "results.json"; }

  Command command_;
  Child::Seconds patience_;
  ReadOptions reading_;
  TemporaryFolder folder_;
  std::vector<std::string> names_;
  std::string trouble_listing_;
  std::set<std::string> crashed_;
};

}  // namespace warpwatch
