#include "harness/selection/sweep.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

int64_t parse_size(std::string_view text) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  const std::string_view suffix(end, text.end());
  const size_t power =
      suffix.empty()
          ? 0
          : std::string_view("KMGT").find(static_cast<char>(std::toupper(suffix[0]))) + 1;
  const bool known_suffix = suffix.empty() || (power != 0 && suffix.size() == 1);
  if (error == std::errc::invalid_argument || !known_suffix || value < 0) {
    throw InputError(fmt::format(
        "'{}' is not a value; use a whole number, a size such as 64K, or a range such as 1..64",
        text));
  }
  if (error != std::errc() || value > (INT64_MAX >> (10 * power))) {
    throw InputError(fmt::format("'{}' is too large", text));
  }
  return value << (10 * power);
}

void append_range(std::string_view text, size_t dots, std::vector<AxisValue>& values) {
  const int64_t low = parse_size(text.substr(0, dots));
  const int64_t high = parse_size(text.substr(dots + 2));
  if (low < 1 || low > high) {
    throw InputError(fmt::format("'{}' is not a range: LO..HI needs 1 <= LO <= HI", text));
  }
  for (int64_t value = low; value<high; value = value> high / 2 ? high : value * 2) {
    values.emplace_back(value);
  }
  values.emplace_back(high);
}

std::vector<int64_t> parse_extents(std::string_view text) {
  std::vector<int64_t> extents;
  for (const std::string& part : split(text, 'x')) {
    if (part.empty()) throw InputError(fmt::format("'{}' lacks a number beside an x", text));
    extents.push_back(parse_size(part));
  }
  return extents;
}

std::string valid_values(const Axis& axis) {
  if (!axis.choices.empty()) return fmt::to_string(fmt::join(axis.choices, ", "));
  std::string text = fmt::format("{} to {}", axis.min, axis.max);
  if (axis.most_extents > 1)
    text += fmt::format(", or up to {} of those as AxB", axis.most_extents);
  if (axis.fallback && std::holds_alternative<std::string>(*axis.fallback))
    text += ", or " + to_text(*axis.fallback);
  return text;
}

}  // namespace

std::vector<int64_t> extents_of(const AxisValue& value) {
  if (const auto* number = std::get_if<int64_t>(&value)) return {*number};
  const auto& text = std::get<std::string>(value);
  if (std::isdigit(static_cast<unsigned char>(text[0])) == 0) return {};
  return parse_extents(text);
}

bool accepts(const Axis& axis, const AxisValue& value) {
  if (value == axis.fallback) return true;
  if (!axis.choices.empty()) {
    const auto* word = std::get_if<std::string>(&value);
    return word != nullptr && std::ranges::count(axis.choices, *word) > 0;
  }
  const std::vector<int64_t> extents = extents_of(value);
  return !extents.empty() && std::ssize(extents) <= axis.most_extents &&
         std::ranges::min(extents) >= axis.min && std::ranges::max(extents) <= axis.max;
}

std::vector<AxisValue> parse_values(std::string_view text) {
  std::vector<AxisValue> values;
  for (const std::string& part : split(text, ',')) {
    const std::string_view item = trim(part);
    if (const size_t dots = item.find(".."); dots != std::string_view::npos) {
      append_range(item, dots, values);
    } else if (!item.empty() && std::isalpha(static_cast<unsigned char>(item[0])) != 0) {
      values.emplace_back(std::string(item));
    } else if (item.find('x') != std::string_view::npos) {
      values.emplace_back(fmt::to_string(fmt::join(parse_extents(item), "x")));
    } else if (item.size() > 1 && item[0] == '0') {
      throw InputError(
          fmt::format("'{}' has a leading zero; a comma separates values, not thousands", text));
    } else {
      values.emplace_back(parse_size(item));
    }
  }
  return values;
}

std::pair<std::string, std::vector<AxisValue>> parse_sweep(const std::string& text) {
  try {
    const size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos) throw InputError("expected AXIS=V1,V2");
    return {text.substr(0, equals), parse_values(text.substr(equals + 1))};
  } catch (const InputError& error) {
    throw InputError(fmt::format("--sweep={}: {}", text, error.what()));
  }
}

std::string to_text(const AxisValue& value) {
  return std::visit([](const auto& content) { return fmt::to_string(content); }, value);
}

std::vector<std::vector<AxisValue>> values_by_axis(const Family& family, const Sweep& sweep) {
  std::vector<std::vector<AxisValue>> values;
  for (const Axis& axis : family.axes) {
    if (const auto given = sweep.values.find(axis.name); given != sweep.values.end()) {
      values.push_back(given->second);
    } else if (axis.fallback) {
      values.push_back({*axis.fallback});
    } else {
      throw InputError(fmt::format("{} needs a value for {}; its axes are {}", family.name,
                                   axis.name, names_of(family.axes)));
    }
  }
  return values;
}

double count_combinations(const std::vector<std::vector<AxisValue>>& values) {
  double count = 1;
  for (const auto& of_axis : values) count *= static_cast<double>(of_axis.size());
  return count;
}

void visit_combinations(Case each, const std::vector<std::vector<AxisValue>>& values,
                        const std::function<void(const Case&)>& visit) {
  if (std::ranges::any_of(values, &std::vector<AxisValue>::empty)) return;
  each.values.resize(values.size());
  // Counts like an odometer.
  std::vector<size_t> places(values.size());
  for (bool more = true; more;) {
    for (size_t axis = 0; axis < values.size(); ++axis)
      each.values[axis] = values[axis][places[axis]];
    visit(each);
    more = false;
    for (size_t axis = 0; axis < values.size() && !more; ++axis) {
      places[axis] = (places[axis] + 1) % values[axis].size();
      more = places[axis] != 0;
    }
  }
}

void validate(const Family& family, const Axis& axis, const AxisValue& value) {
  if (accepts(axis, value)) return;
  throw InputError(fmt::format("{} does not take {}={}; valid: {}", family.name, axis.name,
                               to_text(value), valid_values(axis)));
}

}  // namespace warpwatch
