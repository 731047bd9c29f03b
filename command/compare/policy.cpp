#include "command/compare/policy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>

#include "schema/wall.h"
#include "support/input_error.h"

namespace warpwatch {
namespace {

[[noreturn]] void refuse_at(const toml::source_region& where, std::string_view problem) {
  throw InputError(fmt::format("{}:{}: {}", *where.path, where.begin.line, problem));
}

void check_keys(const toml::table& table, const std::vector<std::string_view>& keys) {
  for (const auto& [key, value] : table) {
    if (std::ranges::count(keys, key.str()) == 0)
      refuse_at(value.source(),
                fmt::format("unknown key '{}'; valid: {}", key.str(), fmt::join(keys, ", ")));
  }
}

// Both leave the setting alone if the table lacks the key.

void read_amount(const toml::table& table, const std::string& key, double scale, auto& setting) {
  if (!table.contains(key)) return;
  const double value = table[key].is_number() ? table[key].value_or(-1.0) : -1;
  if (!std::isfinite(value) || value < 0)
    refuse_at(table.at(key).source(), key + " must be a number, 0 or more, without quotes");
  setting = value * scale;
}

void read_flag(const toml::table& table, const std::string& key, auto& setting) {
  if (!table.contains(key)) return;
  if (!table[key].is_boolean()) refuse_at(table.at(key).source(), key + " must be true or false");
  setting = table[key].value_or(false);
}

void read_amounts(const toml::table& table, auto& limits) {
  read_amount(table, "threshold", 0.01, limits.threshold);
  read_amount(table, "floor_ns", 1, limits.floor_ns);
  read_amount(table, "inconclusive_from", 0.01, limits.inconclusive_from);
}

std::vector<std::string> read_rises(const toml::node& list) {
  std::vector<std::string> valid(kCountNames.begin(), kCountNames.end());
  valid.insert(valid.end(), {keys::kPeakDeviceBytes, kStartUpName});
  const auto refuse = [&] {
    refuse_at(list.source(), fmt::format("fail_on_rise must be a list of any of \"{}\"",
                                         fmt::join(valid, "\", \"")));
  };
  if (!list.is_array()) refuse();
  std::vector<std::string> names;
  for (const toml::node& each : *list.as_array()) {
    names.push_back(each.value_or(std::string()));
    if (std::ranges::count(valid, names.back()) == 0) refuse();
  }
  return names;
}

PolicyRule read_rule(const toml::table& table) {
  check_keys(table,
             {"match", "threshold", "floor_ns", "warn_only", "inconclusive_from", "optional"});
  const auto expression = table["match"].value_exact<std::string>();
  if (!expression) refuse_at(table.source(), "a rule needs match = \"REGEX\"");
  PolicyRule rule;
  try {
    rule.pattern = Pattern(*expression);
  } catch (const InputError& error) {
    refuse_at(table.at("match").source(), error.what());
  }
  read_amounts(table, rule);
  read_flag(table, "warn_only", rule.warn_only);
  read_flag(table, "optional", rule.optional);
  return rule;
}

}  // namespace

bool Limits::fails_on_rise_of(std::string_view name) const {
  return std::ranges::count(fail_on_rise, name) > 0;
}

Limits Policy::limits_for(const std::string& name) const {
  Limits found = limits;
  for (const PolicyRule& rule : rules) {
    if (!rule.pattern.matches(name)) continue;
    found.threshold = rule.threshold.value_or(found.threshold);
    found.floor_ns = rule.floor_ns.value_or(found.floor_ns);
    found.warn_only = rule.warn_only.value_or(found.warn_only);
    found.inconclusive_from = rule.inconclusive_from.value_or(found.inconclusive_from);
  }
  return found;
}

Policy parse_policy(const std::string& text, const std::string& source) {
  toml::table table;
  try {
    table = toml::parse(text, source);
  } catch (const toml::parse_error& error) {
    refuse_at(error.source(), fmt::format("not valid TOML: {}", error.description()));
  }
  check_keys(table, {"threshold", "floor_ns", "fail_on_unsure", "fail_on_removed", "fail_on_rise",
                     "inconclusive_from", "rule"});
  Policy policy;
  read_amounts(table, policy.limits);
  read_flag(table, "fail_on_unsure", policy.limits.fail_on_unsure);
  read_flag(table, "fail_on_removed", policy.limits.fail_on_removed);
  if (const toml::node* rises = table.get("fail_on_rise"))
    policy.limits.fail_on_rise = read_rises(*rises);
  const toml::node* rules = table.get("rule");
  if (rules == nullptr) return policy;
  if (!rules->is_array_of_tables()) refuse_at(rules->source(), "start each rule with [[rule]]");
  for (const toml::node& node : *rules->as_array())
    policy.rules.push_back(read_rule(*node.as_table()));
  return policy;
}

}  // namespace warpwatch
