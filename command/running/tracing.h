// Running an unmodified program with the tracer loaded into it.
#pragma once

#include "command/formats/light_times.h"
#include "command/running/launcher.h"
#include "command/running/neighbours.h"
#include "schema/roster.h"
#include "support/files.h"

namespace warpwatch {

struct Tracing {
  bool on = false;
  std::vector<std::string> ranges;  // Of NVTX; none for the profiler's region or the whole run.
  bool device_only = false;
  // Of the latest process of each launcher that was made with this, as a gate's two are.
  std::shared_ptr<std::map<const Launcher*, CallCounts>> calls =
      std::make_shared<std::map<const Launcher*, CallCounts>>();
};

// For a light run, which cannot tell which cards it uses: their UUIDs.
using LightOn = std::optional<std::string>;

class TracedRun {
 public:
  // Throws InputError if there is no tracer, or a profiler is in its place.
  TracedRun(Command command, std::vector<std::string> ranges, LightOn light = {});

  [[nodiscard]] const Command& command() const { return command_; }
  // Call it often while the program runs.
  void watch_cards();
  // It changes while the program does work on the card.
  [[nodiscard]] uint64_t progress() const;
  // Once the program has ended, has the processes that outlive it save their records.
  void stop_the_rest() const;
  // A light run has only the rows of wall time. Throws InputError if nothing was traced.
  [[nodiscard]] Json results(bool ended_well);

 private:
  void look_at_cards();

  Command asked_, command_;
  std::vector<std::string> ranges_;
  LightOn light_;
  TemporaryFolder folder_;
  std::unique_ptr<Roster, void (*)(Roster*)> roster_{nullptr, Roster::unmap};
  CardWatch cards_{asked_};
  uint64_t calls_seen_ = 0;
};

// For a Google Benchmark program, or with tracing on for any.
std::unique_ptr<Launcher> make_launcher(const Task& task, const Tracing& tracing);

// Throws InputError.
std::filesystem::path find_tracer();

}  // namespace warpwatch
