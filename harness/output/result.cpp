#include "harness/output/result.h"

#include <fmt/format.h>

#include <charconv>

#include "support/json.h"

namespace warpwatch {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Result, outcome, message, seconds, host_seconds, clock, load,
                                   stop, flags, counters, kernels, output_hash, lost_device)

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
