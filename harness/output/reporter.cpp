#include "harness/output/reporter.h"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "schema/keys.h"
#include "schema/names.h"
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

Json stock_json(Run run) {
  run.counters.clear();  // They may be NaN, which it writes as no parser reads.
  std::ostringstream text;
  benchmark::JSONReporter stock;
  stock.SetOutputStream(&text);
  stock.ReportRuns({run});
  const Json row = Json::parse(to_utf8(text.str()), nullptr, false);
  return row.is_object() ? row : Json::object();
}

}  // namespace

Reporter::Reporter(const Session& session, const Environment& environment, Destination destination)
    : session_(session),
      environment_(environment),
      writer_(make_row_writer(session.options(), destination)) {}

Row Reporter::plain_row(const Run& run) const {
  Row row = row_for(run);
  const Json& stock = row.stock.emplace(stock_json(run));
  Result& result = row.result;
  if (stock.contains(keys::kSkipped)) {
    result = {Outcome::kSkipped, stock.value(keys::kSkipMessage, "")};
    return row;
  }
  if (stock.contains(keys::kErrorOccurred)) {
    result = {Outcome::kFailed, stock.value(keys::kErrorMessage, "")};
    if (!result.message.empty() && result.message == session_.no_gpu_reason())
      result.outcome = Outcome::kNoGpu;
    return row;
  }
  const double count = row.relative ? 1 : static_cast<double>(std::max<int64_t>(run.iterations, 1));
  result.seconds = run.real_accumulated_time / count;
  result.host_seconds = run.cpu_accumulated_time / count;
  for (const auto& [name, counter] : run.counters) result.counters[name] = counter.value;
  if (!session_.restore(result, !row.statistic.empty())) return row;

  if (run.run_name.time_type.find(kManualTime) == std::string::npos) {
    result = {Outcome::kFailed, "a benchmark that uses warpwatch::timed needs ->UseManualTime()"};
  } else if (row.statistic.empty() || row.statistic == "median") {
    if (row.statistic.empty()) row.iterations = std::llround(result.counters[keys::kSamples]);
    add_roofline(result);
  } else {
    result = {.seconds = result.seconds,
              .host_seconds = result.host_seconds,
              .counters = result.counters};
  }
  return row;
}

// A timed loop's bytes are known only after it.
void Reporter::add_roofline(Result& result) const {
  const bool crosses_link = std::ranges::any_of(
      result.transfers, [](const KernelLaunch& each) { return each.name.starts_with("[copy to"); });
  if (crosses_link || !result.counters.contains(keys::kBytesPerSecond) ||
      !environment_.contains(keys::kReadBandwidth))
    return;
  result.counters[keys::kRooflineShare] =
      result.counters[keys::kBytesPerSecond] /
      parse_number(environment_.at(keys::kReadBandwidth)).value_or(NAN);
}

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
    for (const Result& each : results) names_[each.outcome].insert(row.run_name);
    if (results.empty()) {
      row = plain_row(run);
      names_[row.result.outcome].insert(row.run_name);
      writer_->write(GetOutputStream(), row);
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
