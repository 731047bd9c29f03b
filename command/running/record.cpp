#include "command/running/record.h"

#include <fmt/format.h>

#include "command/model/series.h"
#include "command/running/program.h"
#include "support/files.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

namespace fs = std::filesystem;

// Returns how many failed.
size_t report_trouble(const Run& run) {
  size_t failures = 0;
  size_t without_gpu = 0;
  for (const auto& [name, series] : align({&run})) {
    if (series[0].is(Status::kNoGpu)) ++without_gpu;
    if (!series[0].is(Status::kFailed)) continue;
    fmt::print(stderr, "failed: {}: {}\n", printable(name),
               printable(series[0].representative->message));
    ++failures;
  }
  if (without_gpu > 0)
    fmt::print(stderr, "warning: {} found no GPU, and did not run\n",
               counted(without_gpu, "benchmark"));
  return failures;
}

}  // namespace

fs::path checkpoint_for(const fs::path& out) {
  fs::path path = out;
  for (int attempt = 1; fs::exists(path) && !fs::is_other(out); ++attempt) {
    path = out.string() + ".partial" + (attempt == 1 ? "" : std::to_string(attempt));
  }
  return path;
}

int record(const RecordOptions& options) {
  require_writable(options.out);
  // A pipe or a device holds nothing to protect, and can be written only once.
  const bool is_stream = fs::is_other(options.out);
  WatchedFile out(options.out);
  WatchedFile checkpoint(checkpoint_for(options.out));
  Patience patience = options.patience;
  Program program(options.command.arguments.at(0),
                  make_launcher({options.command, patience}, options.tracing));
  fmt::print(
      stderr, "Recording {} of {}\n", counted(options.rounds, "round"),
      options.tracing.on ? "a trace" : counted(program.launcher().listed.size(), "benchmark"));

  const Recording& recording = program.recording();
  const auto start = std::chrono::steady_clock::now();
  int finished = 0;
  const auto say_what_is_kept = [&] {
    if (finished > 0 && !is_stream)
      fmt::print(stderr, "Stopped after {} of {} rounds, which are in {}\n", finished,
                 options.rounds, checkpoint.path().string());
  };
  try {
    while (finished < options.rounds) {
      const bool sound = program.run({.context = options.context});
      ++finished;
      while (!is_stream && !checkpoint.replace(recording.text()))
        checkpoint = WatchedFile(checkpoint_for(options.out));
      if (!sound) {
        report_trouble(recording.run);
        say_what_is_kept();
        return 1;
      }
      const double elapsed = Child::Seconds(std::chrono::steady_clock::now() - start).count();
      const double left = elapsed / finished * (options.rounds - finished);
      fmt::print(stderr, "Round {} of {} done{}\n", finished, options.rounds,
                 finished == options.rounds ? "" : fmt::format("; about {:.0f} s left", left));
    }
  } catch (...) {
    say_what_is_kept();
    throw;
  }
  if (is_stream || checkpoint.path() != options.out) {
    const fs::path place = options.place ? options.place(recording.run) : options.out;
    if (place != options.out) out = WatchedFile(place);
    if (!out.replace(recording.text()))
      throw InputError(fmt::format("another run has written {}, so this one is in {}",
                                   place.string(), checkpoint.path().string()));
    if (!is_stream) fs::remove(checkpoint.path());
  }
  return report_trouble(recording.run) > 0 ? 1 : 0;
}

}  // namespace warpwatch
