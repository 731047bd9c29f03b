#include "command/formats/file_row.h"

#include <map>

#include "schema/keys.h"

namespace warpwatch {

std::optional<double> FileRow::number(std::string_view key) const {
  for (const auto& [each, value] : numbers) {
    if (each == key) return value;
  }
  return std::nullopt;
}

bool FileRow::set_text(std::string_view key, const std::string& value) {
  static const std::map<std::string, std::string FileRow::*, std::less<>> fields{
      {keys::kName, &FileRow::name},           {keys::kRunName, &FileRow::run_name},
      {keys::kRunType, &FileRow::run_type},    {keys::kAggregateName, &FileRow::aggregate_name},
      {keys::kTimeUnit, &FileRow::time_unit},  {keys::kErrorMessage, &FileRow::message},
      {keys::kSkipMessage, &FileRow::message}, {keys::kClock, &FileRow::clock},
      {keys::kLabel, &FileRow::label},         {keys::kOutputHash, &FileRow::output_hash}};
  const auto field = fields.find(key);
  if (field != fields.end()) this->*(field->second) = value;
  return field != fields.end();
}

bool FileRow::set_flag(std::string_view key, bool value) {
  static const std::map<std::string, bool FileRow::*, std::less<>> fields{
      {keys::kErrorOccurred, &FileRow::error},
      {keys::kSkipped, &FileRow::skipped},
      {keys::kNoGpu, &FileRow::no_gpu}};
  const auto field = fields.find(key);
  if (field != fields.end()) this->*(field->second) = value;
  return field != fields.end();
}

}  // namespace warpwatch
