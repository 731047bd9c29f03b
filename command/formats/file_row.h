#pragma once

#include <simdjson.h>

#include <optional>
#include <string>

#include "command/model/results.h"

namespace warpwatch {

// One repetition or aggregate of a benchmark. It points into the parsed file.
struct FileRow {
  simdjson::dom::object fields;

  [[nodiscard]] std::optional<double> number(std::string_view key) const;
  // These are zero, empty or false if the row has no such field.
  [[nodiscard]] int index(std::string_view key) const;
  [[nodiscard]] std::string text(std::string_view key) const;
  [[nodiscard]] bool flag(std::string_view key) const;
  // Throws InputError if one of them has a field of the wrong type.
  [[nodiscard]] std::vector<KernelLaunch> launches(std::string_view key) const;
  // None unless each is a pair of positive numbers.
  [[nodiscard]] Visits visits() const;
};

// NaN for null. A number in quotes counts too.
std::optional<double> number_in(simdjson::dom::element value);
// A field that is text even if it reads as a number.
bool is_text_field(std::string_view key);

}  // namespace warpwatch
