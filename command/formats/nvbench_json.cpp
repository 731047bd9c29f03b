#include "command/formats/nvbench_json.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "command/formats/benchmark_json.h"
#include "support/input_error.h"
#include "support/pattern.h"
#include "support/text.h"

namespace warpwatch {
namespace {

using Summaries = std::map<std::string, double>;

// nvbench writes an empty list as null, or not at all.
const Json& list_in(const Json& object, const char* key) {
  static const Json none = Json::array();
  return object.contains(key) && !object[key].is_null() ? object[key] : none;
}

// Its numbers are mostly written as text.
std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : dump(value);
}

Summaries summaries_of(const Json& state) {
  Summaries found;
  for (const Json& summary : list_in(state, "summaries")) {
    for (const Json& datum : list_in(summary, "data")) {
      const auto number = parse_number(text_of(datum.at("value")));
      if (datum.at("name") == "value" && number) found[summary.at("tag")] = *number;
    }
  }
  return found;
}

double first_of(const Summaries& summaries, const std::vector<std::string>& tags) {
  const auto tag = std::ranges::find_if(tags, [&](auto& each) { return summaries.contains(each); });
  return tag == tags.end() ? NAN : summaries.at(*tag);
}

void add_measurement(const Summaries& summaries, Json& row) {
  const bool on_host = summaries.contains("nv/cpu_only/sample_size");
  const std::string kind = on_host ? "nv/cpu_only/" : "nv/cold/";
  const std::string time = kind + (on_host ? "time/cpu/" : "time/gpu/");
  const double samples = first_of(summaries, {kind + "sample_size", "nv/batch/sample_size"});
  // Older versions have no median.
  const double seconds =
      first_of(summaries, {time + "median", time + "mean", "nv/batch/time/gpu/mean"});
  row[keys::kClock] = on_host ? "host" : kDeviceClock;
  for (const auto& [key, value] : std::map<std::string, double>{
           {keys::kRealTime, seconds * 1e9},
           {keys::kCpuTime,
            first_of(summaries, {kind + "time/cpu/median", kind + "time/cpu/mean"}) * 1e9},
           {keys::kMeanPrefix + std::string(keys::kRealTime),
            first_of(summaries, {time + "mean"}) * 1e9},
           {keys::kMeanPrefix + std::string(keys::kCpuTime),
            first_of(summaries, {kind + "time/cpu/mean"}) * 1e9},
           {keys::kIterations, samples},
           // Of a median of normal samples.
           {keys::kPrecision,
            1.96 * 1.25 * first_of(summaries, {time + "stdev/relative"}) / std::sqrt(samples)},
           {"batch_ns", first_of(summaries, {"nv/batch/time/gpu/mean"}) * 1e9},
           {keys::kItemsPerSecond, first_of(summaries, {kind + "bw/item_rate"})},
           {keys::kBytesPerSecond, first_of(summaries, {kind + "bw/global/bytes_per_second"})},
           {keys::kRooflineShare, first_of(summaries, {kind + "bw/global/utilization"})}}) {
    if (std::isfinite(value)) row[key] = value;
  }
  for (const auto& [tag, value] : summaries) {
    if (!tag.starts_with("nv/")) row.emplace(tag, value);
  }
}

Json row_of(const std::string& name, const Json& state) {
  Json row{{keys::kName, name}, {keys::kRunType, kIterationRow}, {keys::kTimeUnit, "ns"}};
  if (!state.value("is_skipped", false)) {
    add_measurement(summaries_of(state), row);
    return row;
  }
  const std::string reason = state.value("skip_reason", "");
  row[keys::kErrorOccurred] = true;
  row[keys::kErrorMessage] = reason;
  // An exception in a benchmark is written as a skip too.
  row[keys::kSkipped] = !reason.starts_with("Unexpected error");
  return row;
}

// Its command line has no quoting, so a comma or a colon in a value would read as a list.
bool can_be_typed(const Json& benchmark) {
  static const Pattern plain("^[A-Za-z0-9_.+-]+$");
  return std::ranges::all_of(list_in(benchmark, "states"), [](const Json& state) {
    return std::ranges::all_of(list_in(state, "axis_values"), [](const Json& axis) {
      return text_of(axis.at("name")).find_first_of("[]=") == std::string::npos &&
             plain.matches(text_of(axis.at("value")));
    });
  });
}

Json context_of(const Json& file, const std::set<int>& used) {
  const Json& meta = file.at("meta");
  Json context{{"nvbench_version", meta.at("version").at("nvbench").at("string")}};
  if (!list_in(meta, "argv").empty()) context[keys::kExecutable] = meta["argv"].at(0);
  std::set<std::string> cards;
  for (const Json& device : list_in(file, "devices")) {
    if (used.contains(device.at("id"))) cards.insert(device.at("name").get<std::string>());
  }
  if (!cards.empty()) context[keys::kGpuName] = fmt::to_string(fmt::join(cards, ", "));
  return context;
}

NvbenchResults convert(const Json& file, bool names_devices) {
  std::set<int> used;
  for (const Json& benchmark : list_in(file, "benchmarks")) {
    for (const Json& device : list_in(benchmark, "devices")) used.insert(device.get<int>());
  }
  NvbenchResults results{{{keys::kContext, context_of(file, used)}, {keys::kRows, Json::array()}},
                         {},
                         names_devices || used.size() > 1};
  Json& rows = results.document[keys::kRows];
  for (const Json& benchmark : list_in(file, "benchmarks")) {
    const bool typed = can_be_typed(benchmark);
    for (const Json& state : list_in(benchmark, "states")) {
      std::string name = benchmark.at("name");
      // By index, as names can repeat.
      std::vector<std::string> selection{"--benchmark", text_of(benchmark.at("index"))};
      for (const Json& axis : list_in(state, "axis_values")) {
        const std::string axis_name = axis.at("name");
        name += fmt::format("/{}:{}", axis_name, text_of(axis.at("value")));
        if (typed)
          selection.insert(selection.end(), {"--axis", axis_name + "=" + text_of(axis["value"])});
      }
      if (results.names_devices && !list_in(benchmark, "devices").empty()) {
        name += "/device:" + text_of(state.at("device"));
        selection.insert(selection.end(), {"--devices", text_of(state["device"])});
      }
      rows.push_back(row_of(name, state));
      rows.back()[keys::kFamilyIndex] = rows.size() - 1;  // Keeps namesakes apart.
      if (!results.names_devices && !used.empty()) rows.back()[keys::kDeviceIndex] = *used.begin();
      results.selections.emplace(name, selection);
    }
  }
  return results;
}

bool is_nvbench(const std::string& text) {
  const std::string start = text.substr(0, size_t{1} << 20);
  return has_key(start, "meta") && has_key(start, "nvbench") && !has_key(start, keys::kRealTime);
}

std::vector<Process> parse_nvbench(std::string text, const std::string& source,
                                   const ReadOptions& options) {
  std::vector<Process> processes;
  for (const JsonDocument& document : find_json_documents(std::exchange(text, ""), source)) {
    std::ranges::move(
        processes_in({dump(read_nvbench(document, source).document)}, source, options),
        std::back_inserter(processes));
  }
  return processes;
}

const Registered<InputFormat> kNvbench({"nvbench's JSON", ".json", is_nvbench, parse_nvbench});

}  // namespace

NvbenchResults read_nvbench(const JsonDocument& document, const std::string& source,
                            bool names_devices) {
  if (document.truncated)
    throw InputError(source + ": truncated: the file ends inside nvbench's JSON");
  try {
    const Json file = Json::parse(document.text);
    if (const int major = file.at("meta").at("version").at("json").at("major"); major != 1)
      throw InputError(
          fmt::format("{}: nvbench's format {} is not the 1 that warpwatch reads", source, major));
    return convert(file, names_devices);
  } catch (const Json::exception& error) {
    throw InputError(
        fmt::format("{}: not as nvbench writes its results: {}", source, error.what()));
  }
}

}  // namespace warpwatch
