#include "command/formats/file_row.h"

#include <algorithm>
#include <cmath>

#include "schema/keys.h"
#include "schema/trace.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

using simdjson::dom::element;

void read_field(element value, std::string& field) { field = std::string_view(value); }

template <class Number>
void read_field(element value, Number& field) {
  const double number = value.is_null() ? NAN : value.get_double().value();
  if (number >= 0 && number <= std::numeric_limits<Number>::max())
    field = static_cast<Number>(number);
}

void read_field(element values, std::vector<unsigned>& field) {
  for (const element each : values) read_field(each, field.emplace_back());
}

void read_field(element counts, InstructionMix& field) {
  for (const auto [name, count] : simdjson::dom::object(counts)) {
    const auto* const known = std::ranges::find(kInstructionNames, name);
    if (known != kInstructionNames.end())
      read_field(count, field.counts.at(known - kInstructionNames.begin()));
  }
}

}  // namespace

std::optional<double> number_in(element value) {
  if (value.is_string()) return parse_number(trim(std::string_view(value)));
  if (value.is_null()) return NAN;
  return value.is_number() ? std::optional(value.get_double().value()) : std::nullopt;
}

std::optional<double> FileRow::number(std::string_view key) const {
  element value;
  return fields[key].get(value) == simdjson::SUCCESS ? number_in(value) : std::nullopt;
}

int FileRow::index(std::string_view key) const {
  const double value = number(key).value_or(0);
  return std::abs(value) < 1e9 ? static_cast<int>(value) : 0;
}

std::string FileRow::text(std::string_view key) const {
  const auto value = fields[key];
  return std::string(value.is_string() ? std::string_view(value) : "");
}

bool FileRow::flag(std::string_view key) const {
  return fields[key].is_bool() && fields[key].get_bool().value();
}

std::vector<KernelLaunch> FileRow::launches(std::string_view key) const try {
  std::vector<KernelLaunch> all;
  if (!fields[key].is_array()) return all;
  for (const simdjson::dom::object entry : fields[key]) {
    visit_fields(all.emplace_back(), [&](const char* name, auto& field) {
      if (element value; entry[name].get(value) == simdjson::SUCCESS) read_field(value, field);
    });
  }
  return all;
} catch (const simdjson::simdjson_error&) {
  throw InputError(text(keys::kName) + " has a kernel with a field of the wrong type");
}

Visits FileRow::visits() const {
  Visits all;
  if (!fields[keys::kVisits].is_array()) return all;
  for (const auto each : fields[keys::kVisits]) {
    double time = 0;
    double loop = 0;
    if (each.at(0).get(time) != simdjson::SUCCESS || each.at(1).get(loop) != simdjson::SUCCESS ||
        std::min(time, loop) <= 0)
      return {};
    all.times.push_back(time);
    all.loops.push_back(loop);
  }
  return all;
}

bool is_text_field(std::string_view key) {
  return key.ends_with(keys::kName) || key.ends_with("_message") || key == keys::kLabel ||
         key == keys::kOutputHash || key == keys::kOperator;
}

}  // namespace warpwatch
