#include <fmt/format.h>

#include "command/running/record.h"
#include "command/subcommands/flags.h"
#include "schema/trace.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

// As a shell reports it.
int status_of(const Exit& exit) { return exit.signal != 0 ? 128 + exit.signal : exit.code; }

std::string wall_in_words(const Json& total) {
  const std::string time = format_seconds(total[keys::kRealTime].get<double>() * 1e-9);
  const std::string name = printable(total[keys::kName].get<std::string>());
  if (total[keys::kStepsKind] == kStepsNames.at(static_cast<size_t>(Steps::kNone)))
    return fmt::format("{}: {}; no steps were found\n", name, time);
  return fmt::format("{}: {} for each of {}\n", name, time,
                     counted(total[keys::kSteps].get<size_t>(), "step"));
}

void write_and_summarise(Json results, std::string out) {
  if (results[keys::kFinished] == false) out = checkpoint_for(out);
  std::string rows;
  std::string wall;
  double by_kernel = 0;
  for (const Json& row : results[keys::kRows]) {
    if (row.contains(keys::kSteps)) wall += wall_in_words(row);
    append_row(rows, row);
    if (row[keys::kName].get<std::string>().starts_with(kTraceKernelPrefix))
      by_kernel += row[keys::kRealTime].get<double>();
  }
  const double total = results[keys::kRows][0][keys::kRealTime];
  results.erase(keys::kRows);
  replace_file(out, with_rows(results, keys::kRows, rows));
  const Json& context = results[keys::kContext];
  if (context.contains(keys::kWarnings))
    fmt::print(stderr, "warning: {}\n", printable(context[keys::kWarnings].get<std::string>()));
  fmt::print(stderr,
             "Traced {} of device time in {}, {:.0f}% of it by kernel and not by library call, "
             "into {}{}\n",
             format_seconds(total * 1e-9),
             printable(context[keys::kTraceRegion].get<std::string>()), 100 * by_kernel / total,
             printable(out), results[keys::kFinished] == true ? "" : ", marked as cut short");
  fmt::print(stderr, "{}", wall);
}

struct TraceFlags {
  std::string out;
  Tracing tracing;

  void add_to(CLI::App& command) {
    command.add_option("--out", out, "The file to write")->required();
    add_range(command, tracing);
  }

  [[nodiscard]] int run(const std::vector<std::string>& rest) const {
    if (rest.empty())
      throw InputError("trace needs a program: warpwatch trace --out=FILE -- COMMAND");
    check_outputs({out}, rest);
    TracedRun traced({rest}, tracing.ranges);
    const Exit exit = run_attached(traced.command(), [&] { traced.watch_cards(); });
    traced.stop_the_rest();
    try {
      write_and_summarise(traced.results(exit.succeeded()), out);
    } catch (const InputError& error) {
      if (exit.succeeded()) throw;
      fmt::print(stderr, "warpwatch: the program {}; {}\n", exit.describe(),
                 printable(error.what()));
    }
    return status_of(exit);
  }
};

const Registered<Subcommand> kTrace({"trace", "Record what the program after -- runs on the GPU",
                                     define<TraceFlags>, true});

}  // namespace
}  // namespace warpwatch
