#include "harness/output/reporter.h"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "schema/keys.h"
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
  return document.is_discarded() ? Json::object() : document[keys::kContext];
}

Row row_for(const Run& run) {
  const bool aggregate = run.run_type == Run::RT_Aggregate;
  return {.run_name = run.run_name.str(),
          .family_index = run.family_index,
          .instance_index = run.per_family_instance_index,
          .repetitions = run.repetitions,
          .repetition_index = run.repetition_index,
          .threads = run.threads,
          .iterations = run.iterations,
          .time_unit = benchmark::GetTimeUnitString(run.time_unit),
          .statistic = aggregate ? run.aggregate_name : "",
          .relative = aggregate && run.aggregate_unit == benchmark::kPercentage};
}

// A benchmark that was registered with the library itself has only the library's figures.
Row plain_row(const Run& run) {
  Row row = row_for(run);
  const double count = row.relative ? 1 : static_cast<double>(std::max<int64_t>(run.iterations, 1));
  row.result.seconds = run.real_accumulated_time / count;
  row.result.host_seconds = run.cpu_accumulated_time / count;
  for (const auto& [name, counter] : run.counters) row.result.counters[name] = counter.value;
  return row;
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
    Row row = row_for(run);
    const std::vector<Result>& results = session_.results(row.run_name);
    const auto measured = std::ranges::count(results, Outcome::kMeasured, &Result::outcome);
    if (results.empty()) {
      writer_->write(GetOutputStream(), plain_row(run));
    } else if (!row.statistic.empty() && measured > 1) {
      row.iterations = measured;
      row.result = statistic_of(results, row.statistic);
      writer_->write(GetOutputStream(), row);
    } else if (std::exchange(last_written_, row.run_name) != row.run_name) {
      // Also in place of the statistics, where there are too few times for any.
      write_repetitions(row, results);
    }
  }
}

void Reporter::write_repetitions(Row row, const std::vector<Result>& results) {
  row.statistic.clear();
  row.relative = false;
  for (row.repetition_index = 0; const Result& result : results) {
    row.result = result;
    const auto samples = result.counters.find(keys::kSamples);
    row.iterations = samples == result.counters.end() ? 0 : std::llround(samples->second);
    writer_->write(GetOutputStream(), row);
    ++row.repetition_index;
  }
}

void Reporter::Finalize() {
  writer_->end(GetOutputStream());
  write_failed_ = !GetOutputStream().flush();
}

}  // namespace warpwatch
