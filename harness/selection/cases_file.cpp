#include "harness/selection/cases_file.h"

#include <algorithm>
#include <sstream>

#include "harness/selection/sweep.h"
#include "schema/names.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
}

// Spaces around '=' and ',' join, and the punctuation of a benchmark's name separates.
std::vector<std::string> words_of(std::string line) {
  line.erase(std::min(line.find('#'), line.size()));
  replace_all(line, "\u00A0", " ");
  std::ranges::replace(line, '/', ' ');
  std::ranges::replace(line, ':', '=');
  std::vector<std::string> words;
  std::istringstream input(line);
  for (std::string word; input >> word;) {
    const auto joins = [](char character) { return character == '=' || character == ','; };
    if (!words.empty() && (joins(word.front()) || joins(words.back().back()))) {
      words.back() += word;
    } else if (word != kManualTime) {
      words.push_back(word);
    }
  }
  return words;
}

// Where only some of a line's combinations cannot exist, those are skipped and the others run.
void require_a_possible_case(const Family& family, const Sweep& sweep,
                             const std::vector<std::vector<AxisValue>>& values) {
  constexpr double kMostTried = 1e5;
  if (count_combinations(values) > kMostTried) return;
  std::optional<std::string> reason;
  for (const Variant& variant : family.variants) {
    if (!sweep.variants.empty() && std::ranges::count(sweep.variants, variant.name) == 0) continue;
    visit_combinations({&family, &variant}, values, [&](const Case& each) {
      if (reason != "") reason = each.why_impossible();
    });
  }
  if (reason && !reason->empty()) throw InputError(*reason);
}

FamilySweep parse_line(const Suite& suite, std::vector<std::string> words) {
  const Family& family = *find_named(suite.families, words[0], "family");
  const bool is_nameless = family.variants.size() == 1 && family.variants[0].name.empty();
  if (is_nameless && (words.size() < 2 || words[1] != "*")) words.insert(words.begin() + 1, "*");
  if (words.size() < 2) {
    throw InputError(fmt::format("expected a variant, or *; valid: {}", names_of(family.variants)));
  }
  Sweep sweep;
  for (size_t i = 2; i < words.size(); ++i) {
    const size_t equals = words[i].find('=');
    if (equals == std::string::npos) {
      throw InputError(fmt::format("expected AXIS=VALUE, not '{}'", words[i]));
    }
    const Axis& axis = *find_named(family.axes, words[i].substr(0, equals), "axis");
    if (!sweep.values.emplace(axis.name, parse_values(words[i].substr(equals + 1))).second) {
      throw InputError(fmt::format("{} is given twice", axis.name));
    }
  }
  if (words[1] != "*") {
    for (const std::string& name : split(words[1], ',')) {
      sweep.variants.push_back(find_named(family.variants, name, "variant")->name);
    }
  }
  const auto values = values_by_axis(family, sweep);
  for (size_t i = 0; i < values.size(); ++i) {
    for (const AxisValue& value : values[i]) validate(family, family.axes[i], value);
  }
  require_a_possible_case(family, sweep, values);
  return {&family, sweep};
}

}  // namespace

std::vector<FamilySweep> parse_cases(const Suite& suite, std::string text,
                                     const std::string& source) {
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  std::vector<FamilySweep> sweeps;
  size_t line_number = 0;
  for (const std::string& line : split(text, '\n')) {
    ++line_number;
    try {
      const auto words = words_of(line);
      if (!words.empty()) sweeps.push_back(parse_line(suite, words));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", source, line_number, error.what()));
    }
  }
  if (sweeps.empty()) throw InputError(fmt::format("{}: lists no case", source));
  return sweeps;
}

}  // namespace warpwatch
