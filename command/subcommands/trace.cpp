#include <fmt/format.h>

#include "command/formats/reader.h"
#include "command/rendering/report.h"
#include "command/running/record.h"
#include "command/subcommands/flags.h"
#include "schema/trace.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

// As a shell reports it.
int status_of(const Exit& exit) { return exit.signal != 0 ? 128 + exit.signal : exit.code; }

// A file that is there already may be a profile, or a trace that is still needed.
std::string unused_name() {
  std::string name = "trace.json";
  for (int number = 2; std::filesystem::exists(name); ++number)
    name = fmt::format("trace-{}.json", number);
  return name;
}

void write_and_summarise(Json results, std::string out) {
  if (results[keys::kFinished] == false) out = checkpoint_for(out);
  std::string rows;
  double by_kernel = 0;
  for (const Json& row : results[keys::kRows]) {
    append_row(rows, row);
    if (row[keys::kName].get<std::string>().starts_with(kTraceKernelPrefix))
      by_kernel += row[keys::kRealTime].get<double>();
  }
  const double total = results[keys::kRows][0][keys::kRealTime];
  results.erase(keys::kRows);
  const std::string text = with_rows(results, keys::kRows, rows);
  replace_file(out, text);
  const Json& context = results[keys::kContext];
  if (context.contains(keys::kWarnings))
    fmt::print(stderr, "warning: {}\n", printable(context[keys::kWarnings].get<std::string>()));
  fmt::print(stderr,
             "Traced {} of device time in {}, {:.0f}% of it by kernel and not by library call, "
             "into {}{}\n",
             format_seconds(total * 1e-9),
             printable(context[keys::kTraceRegion].get<std::string>()), 100 * by_kernel / total,
             printable(out), results[keys::kFinished] == true ? "" : ", marked as cut short");
  const Run run{out, parse_results(text, out, {.keep_counters = true})};
  fmt::print(stderr, "\n");
  for (const std::string& line : trace_findings(run)) fmt::print(stderr, "{}\n", printable(line));
}

struct TraceFlags {
  std::string out;
  Tracing tracing;

  void add_to(CLI::App& command) {
    command
        .add_option("--out", out,
                    "The file to write (default trace.json, or trace-2.json if that exists)")
        ->type_name("FILE");
    add_range(command, tracing);
  }

  [[nodiscard]] int run(const std::vector<std::string>& rest) const {
    if (rest.empty())
      throw InputError("trace needs a program: warpwatch trace [--out=FILE] -- COMMAND");
    check_outputs({out.empty() ? unused_name() : out}, rest);
    TracedRun traced({rest}, tracing.ranges);
    const Exit exit = run_attached(traced.command(), [&] { traced.watch_cards(); });
    traced.stop_the_rest();
    try {
      write_and_summarise(traced.results(exit.succeeded()), out.empty() ? unused_name() : out);
    } catch (const InputError& error) {
      if (exit.succeeded()) throw;
      fmt::print(stderr, "warpwatch: the program {}; {}\n", exit.describe(),
                 printable(error.what()));
    }
    return status_of(exit);
  }
};

const Registered<Subcommand> kTrace(
    {"trace",
     "Say where the time of the program after -- goes",
     define<TraceFlags>,
     {.usage = {"[OPTIONS] -- COMMAND..."},
      .examples = {"warpwatch trace -- python3 train.py",
                   "warpwatch trace --range=decode --out=decode.json -- ./server"},
      .statuses = {"that of the program", "2  bad usage, or it could not be traced"}},
     true});

}  // namespace
}  // namespace warpwatch
