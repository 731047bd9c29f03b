#include "harness/output/result.h"

#include <fmt/format.h>

#include <charconv>

#include "schema/keys.h"
#include "support/json.h"

namespace warpwatch {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Result, outcome, message, seconds, host_seconds, clock, load,
                                   stop, flags, counters, kernels, transfers, visits, output_hash,
                                   lost_device)

Result result_of_one_call(double seconds) {
  return {.seconds = seconds,
          .host_seconds = seconds,
          .clock = "profile",
          .stop = "count",
          .flags = {"first call, on the host clock"},
          .counters = {{keys::kSamples, 1}}};
}

// JSON has no NaN or infinity, so the counters travel as text.
std::string serialise(const Result& result) {
  nlohmann::json json(result);
  for (const auto& [name, value] : result.counters) json["counters"][name] = fmt::to_string(value);
  return dump(json);
}

Result deserialise(const std::string& line) {
  nlohmann::json json = nlohmann::json::parse(line);
  for (auto& value : json["counters"]) {
    const std::string text = value;
    double number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    value = number;
  }
  return json.get<Result>();
}

}  // namespace warpwatch
