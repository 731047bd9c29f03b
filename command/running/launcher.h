#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "command/formats/input_format.h"
#include "support/child.h"
#include "support/json.h"

namespace warpwatch {

struct Interrupted : std::runtime_error {
  Interrupted() : runtime_error("interrupted") {}
};

// From here on Ctrl-C, SIGTERM and SIGHUP make a running launch throw Interrupted.
void catch_interrupts();
void throw_if_interrupted();

// In words, with the last that it said. No `exit` means that it hung for `limit`.
std::string describe_ending(const Child& child, const std::optional<Exit>& exit,
                            Child::Seconds limit);

class Launcher;

struct Listing {
  std::vector<std::string> names;
  std::string trouble;  // How it crashed or hung, if it did.
  // Set in place of both if the program has turned out to need another launcher.
  std::shared_ptr<Launcher> successor;
};

// What one process did.
struct Launched {
  std::string ending;    // In words, with the last that it said.
  bool sound = true;     // It ended well, or with a status that one of its rows explains.
  bool began = true;     // It wrote something, if only its context.
  bool complete = true;  // It wrote all of its results.
  // As written, and as read.
  Json context = Json::object();
  Json rows = Json::array();
  Process process;
};

// Starts the processes of a benchmark program. Tests and the replay of recordings have fakes.
class Launcher {
 public:
  virtual ~Launcher() = default;
  // Whether it can run some of its benchmarks without the others.
  [[nodiscard]] virtual bool can_select() const { return true; }
  // The arguments with which the program runs only these; none if there are no such.
  [[nodiscard]] virtual std::vector<std::string> flags_for(
      const std::vector<std::string>& /*names*/) const {
    return {};
  }
  virtual Listing list() = 0;
  // Runs these names, or all. Throws InputError if the program refuses, and Interrupted.
  virtual Launched launch(const std::optional<std::vector<std::string>>& names) = 0;
};

// How long a process may write no result before it counts as hung. The sides of a gate share one.
struct Patience {
  Child::Seconds timeout{300};
  // The longest that a sound process has been silent. Empty before the first.
  std::optional<Child::Seconds> healthy_silence;
};

// Any Google Benchmark or nvbench program. Throws InputError for a flag that warpwatch has to set
// itself.
std::unique_ptr<Launcher> make_launcher(Command command, Patience& patience,
                                        const ReadOptions& reading);

// Groups of `names` whose filters are short enough for an argument and for std::regex.
std::vector<std::vector<std::string>> split_for_filters(const std::vector<std::string>& names);
std::string filter_flag(const std::vector<std::string>& names);

}  // namespace warpwatch
