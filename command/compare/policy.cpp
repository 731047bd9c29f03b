#include "command/compare/policy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>

#include "support/input_error.h"

namespace warpwatch {
namespace {

class TableReader {
 public:
  TableReader(const toml::table& table, const std::string& source,
              const std::vector<std::string_view>& keys)
      : table_(table), source_(source) {
    for (const auto& [key, value] : table) {
      if (std::ranges::count(keys, key.str()) == 0) {
        refuse(value, fmt::format("unknown key '{}'; valid: {}", key.str(), fmt::join(keys, ", ")));
      }
    }
  }

  [[noreturn]] void refuse(const toml::node& where, std::string_view problem) const {
    throw InputError(fmt::format("{}:{}: {}", source_, where.source().begin.line, problem));
  }

  [[nodiscard]] std::optional<double> amount(std::string_view key, double scale) const {
    const toml::node* node = table_.get(key);
    if (node == nullptr) return std::nullopt;
    const double value = node->is_number() ? node->value_or(-1.0) : -1;
    if (!std::isfinite(value) || value < 0)
      refuse(*node, fmt::format("{} must be a number, 0 or more, without quotes", key));
    return value * scale;
  }

  [[nodiscard]] std::optional<bool> flag(std::string_view key) const {
    const toml::node* node = table_.get(key);
    if (node == nullptr) return std::nullopt;
    if (!node->is_boolean()) refuse(*node, fmt::format("{} must be true or false", key));
    return node->value<bool>();
  }

  [[nodiscard]] Pattern pattern(std::string_view key) const {
    const auto text = table_[key].value_exact<std::string>();
    if (!text) refuse(table_, fmt::format("a rule needs {} = \"REGEX\"", key));
    try {
      return Pattern(*text);
    } catch (const InputError& error) {
      refuse(*table_.get(key), error.what());
    }
  }

 private:
  const toml::table& table_;
  const std::string& source_;
};

toml::table parse_toml(const std::string& text, const std::string& source) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}:{}: not valid TOML: {}", source, error.source().begin.line,
                                 error.description()));
  }
}

}  // namespace

Limits Policy::limits_for(const std::string& name) const {
  Limits found = limits;
  for (const PolicyRule& rule : rules) {
    if (!rule.pattern.matches(name)) continue;
    found = {rule.threshold.value_or(found.threshold),
             rule.floor_ns.value_or(found.floor_ns),
             rule.warn_only.value_or(found.warn_only),
             rule.inconclusive_from.value_or(found.inconclusive_from),
             found.fail_on_unsure,
             found.fail_on_removed};
  }
  return found;
}

Policy parse_policy(const std::string& text, const std::string& source) {
  const toml::table table = parse_toml(text, source);
  const TableReader top(
      table, source,
      {"threshold", "floor_ns", "fail_on_unsure", "fail_on_removed", "inconclusive_from", "rule"});
  Policy policy;
  policy.limits.threshold = top.amount("threshold", 0.01).value_or(policy.limits.threshold);
  policy.limits.floor_ns = top.amount("floor_ns", 1).value_or(0);
  policy.limits.inconclusive_from =
      top.amount("inconclusive_from", 0.01).value_or(policy.limits.inconclusive_from);
  policy.limits.fail_on_unsure = top.flag("fail_on_unsure").value_or(false);
  policy.limits.fail_on_removed = top.flag("fail_on_removed").value_or(false);
  const toml::node* rules = table.get("rule");
  if (rules == nullptr) return policy;
  if (!rules->is_array_of_tables()) top.refuse(*rules, "start each rule with [[rule]]");
  for (const toml::node& node : *rules->as_array()) {
    const TableReader rule(
        *node.as_table(), source,
        {"match", "threshold", "floor_ns", "warn_only", "inconclusive_from", "optional"});
    policy.rules.push_back({rule.pattern("match"), rule.amount("threshold", 0.01),
                            rule.amount("floor_ns", 1), rule.flag("warn_only"),
                            rule.amount("inconclusive_from", 0.01),
                            rule.flag("optional").value_or(false)});
  }
  return policy;
}

}  // namespace warpwatch
