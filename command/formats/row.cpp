#include "command/formats/row.h"

#include <map>

#include "schema/keys.h"

namespace warpwatch {

std::optional<double> Row::number(std::string_view key) const {
  for (const auto& [each, value] : numbers) {
    if (each == key) return value;
  }
  return std::nullopt;
}

bool Row::set_text(std::string_view key, const std::string& value) {
  static const std::map<std::string, std::string Row::*, std::less<>> fields{
      {keys::kName, &Row::name},           {keys::kRunName, &Row::run_name},
      {keys::kRunType, &Row::run_type},    {keys::kAggregateName, &Row::aggregate_name},
      {keys::kTimeUnit, &Row::time_unit},  {keys::kErrorMessage, &Row::message},
      {keys::kSkipMessage, &Row::message}, {keys::kClock, &Row::clock},
      {keys::kLabel, &Row::label},         {keys::kOutputHash, &Row::output_hash}};
  const auto field = fields.find(key);
  if (field != fields.end()) this->*(field->second) = value;
  return field != fields.end();
}

bool Row::set_flag(std::string_view key, bool value) {
  static const std::map<std::string, bool Row::*, std::less<>> fields{
      {keys::kErrorOccurred, &Row::error},
      {keys::kSkipped, &Row::skipped},
      {keys::kNoGpu, &Row::no_gpu}};
  const auto field = fields.find(key);
  if (field != fields.end()) this->*(field->second) = value;
  return field != fields.end();
}

}  // namespace warpwatch
