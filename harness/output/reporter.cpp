#include "harness/output/reporter.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "support/text.h"

namespace warpwatch {
namespace {

using Run = benchmark::BenchmarkReporter::Run;

// The host's part of the context, exactly as this version of the library writes it.
Json library_context(const benchmark::BenchmarkReporter::Context& context) {
  std::ostringstream text;
  benchmark::JSONReporter stock;
  stock.SetOutputStream(&text);
  stock.ReportContext(context);
  stock.Finalize();
  const Json document = Json::parse(to_utf8(text.str()), nullptr, false);
  return document.is_discarded() ? Json::object() : document["context"];
}

Json identify(const Run& run) {
  const bool aggregate = run.run_type == Run::RT_Aggregate;
  Json row{{"name", run.benchmark_name()},
           {"family_index", run.family_index},
           {"per_family_instance_index", run.per_family_instance_index},
           {"run_name", run.run_name.str()},
           {"run_type", aggregate ? "aggregate" : "iteration"},
           {"repetitions", run.repetitions}};
  if (aggregate) {
    row["aggregate_name"] = run.aggregate_name;
    row["aggregate_unit"] = run.aggregate_unit == benchmark::kTime ? "time" : "percentage";
  } else {
    row["repetition_index"] = run.repetition_index;
  }
  row["threads"] = run.threads;
  return row;
}

void add_times(const Run& run, Json& row) {
  const bool relative =
      run.run_type == Run::RT_Aggregate && run.aggregate_unit == benchmark::kPercentage;
  const auto counter = [&](const char* name) {
    const auto found = run.counters.find(name);
    return found == run.counters.end() ? 0.0 : found->second.value;
  };
  row["iterations"] =
      run.run_type == Run::RT_Aggregate ? run.iterations : static_cast<int64_t>(counter("samples"));
  row["real_time"] = relative ? run.real_accumulated_time : run.GetAdjustedRealTime();
  row["cpu_time"] =
      counter("host_seconds") * (relative ? 1 : benchmark::GetTimeUnitMultiplier(run.time_unit));
  row["time_unit"] = benchmark::GetTimeUnitString(run.time_unit);
  for (const auto& [name, value] : run.counters) {
    if (name != "host_seconds") row.emplace(name, value.value);
  }
}

void add_details(const Result& result, Json& row) {
  if (result.outcome == Outcome::kMeasured) {
    std::vector<std::string> label{result.stop};
    label.insert(label.end(), result.flags.begin(), result.flags.end());
    row["label"] = fmt::to_string(fmt::join(label, ", "));
    row["clock"] = result.clock;
    row["stop"] = result.stop;
    if (!result.kernels.empty()) row["kernels"] = kernels_json(result.kernels);
    return;
  }
  // Set for a skip too, so that no reader takes the zero in real_time for a time.
  row["error_occurred"] = true;
  const bool skipped = result.outcome != Outcome::kFailed;
  row["error_message"] = (skipped ? "skipped: " : "") + result.message;
  if (skipped) {
    row["skipped"] = true;
    row["skip_message"] = result.message;
  }
  if (result.outcome == Outcome::kNoGpu) row["no_gpu"] = true;
}

}  // namespace

Reporter::Reporter(const Session& session, const Environment& environment, Destination destination)
    : session_(session),
      environment_(environment),
      writer_(make_row_writer(session.options(), destination)) {}

bool Reporter::ReportContext(const Context& context) {
  Json entries = library_context(context);
  for (const auto& [key, value] : environment_) entries[key] = value;
  writer_->begin(GetOutputStream(), entries, context.name_field_width);
  return true;
}

void Reporter::ReportRuns(const std::vector<Run>& runs) {
  for (const Run& run : runs) {
    Json row = identify(run);
    add_times(run, row);
    const std::vector<Result>& results = session_.results(run.run_name.str());
    if (run.run_type == Run::RT_Iteration && run.repetition_index < std::ssize(results)) {
      add_details(results[run.repetition_index], row);
    } else if (run.aggregate_name == "median") {
      // With --benchmark_report_aggregates_only, this row has to show a failed repetition.
      const auto failed = std::ranges::find(results, Outcome::kFailed, &Result::outcome);
      if (!results.empty()) add_details(failed == results.end() ? results.back() : *failed, row);
    }
    writer_->write(GetOutputStream(), row);
  }
}

void Reporter::Finalize() {
  writer_->end(GetOutputStream());
  write_failed_ = !GetOutputStream().flush();
}

}  // namespace warpwatch
