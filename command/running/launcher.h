#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "command/formats/input_format.h"
#include "support/child.h"
#include "support/json.h"

namespace warpwatch {

using Names = std::vector<std::string>;

struct Interrupted : std::runtime_error {
  Interrupted() : runtime_error("interrupted") {}
};

// From here on Ctrl-C, SIGTERM and SIGHUP make a running launch throw Interrupted.
void catch_interrupts();
void throw_if_interrupted();

struct Ending {
  std::optional<Exit> exit;   // Empty if it hung.
  std::string words;          // With the last that it said.
  Child::Seconds silence{0};  // Its longest time without progress.

  [[nodiscard]] bool is_good() const { return exit && exit->succeeded(); }
};

struct Watching {
  std::function<uint64_t()> progress;
  std::function<Child::Seconds()> extend;
  std::function<std::string()> how_far;  // Is printed every ten seconds.
};

// The child has hung once `progress` has not changed for `limit`, or for as long as `extend` then
// allows. Throws Interrupted.
Ending await(Child& child, Child::Seconds limit, const Watching& watching = {});

// Its last line on standard error, or else on standard output, where a terminal puts errors too.
std::string last_words(const Child& child);

// The sides of a gate share one.
struct Patience {
  Child::Seconds timeout{300};       // A process that writes no result for so long has hung.
  Child::Seconds for_idle_cards{0};  // Before each process.
  // The longest that a sound process has been silent. Empty before the first.
  std::optional<Child::Seconds> healthy_silence;
};

// What to run, how long to wait for it, and what to read of its results.
struct Task {
  Command command;
  Patience& patience;
  ReadOptions reading;

  [[nodiscard]] Command with(const Names& flags) const;
  // Throws InputError and Interrupted.
  void await_idle_cards() const;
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

  // Fills in those three from Google Benchmark's JSON. Throws InputError.
  void take(const Json& results, const Task& of);
};

// Starts the processes of a benchmark program. Tests and the replay of recordings have fakes.
class Launcher {
 public:
  Names listed;
  std::string trouble;  // How it crashed or hung when it was asked for those, if it did.
  int repetitions = 1;  // Of each benchmark, where the program and its command leave that to us.

  virtual ~Launcher() = default;
  // Whether it can run some of its benchmarks without the others.
  [[nodiscard]] virtual bool can_select() const { return true; }
  // The arguments with which the program runs only these; none if there are no such.
  [[nodiscard]] virtual std::vector<std::string> flags_for(const Names& /*names*/) const {
    return {};
  }
  // Runs these names, or all. Throws InputError if the program refuses, and Interrupted.
  virtual Launched launch(const std::optional<Names>& names) = 0;
};

// Any Google Benchmark or nvbench program. Throws InputError if it cannot start or refuses its
// flags, and for a flag that warpwatch has to set itself.
std::unique_ptr<Launcher> make_launcher(const Task& task);

// Groups of `names` whose filters are short enough for an argument and for std::regex.
std::vector<Names> split_for_filters(const Names& names);

}  // namespace warpwatch
