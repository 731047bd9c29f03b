#include "harness/selection/name_filter.h"

#include <algorithm>
#include <cstring>

#include "support/text.h"

namespace warpwatch {
namespace {

PosixRegex compile_within_limits(const std::string& expression) {
  translate_regex(expression);
  return PosixRegex(expression);
}

// What every match of an expression without alternatives starts with.
std::string_view literal_start(std::string_view expression) {
  if (expression.starts_with('^')) expression.remove_prefix(1);
  const size_t special = expression.find_first_of(R"(.[\()*+?{|^$)");
  const bool last_is_optional = special != std::string_view::npos && special > 0 &&
                                std::strchr("*+?{", expression[special]) != nullptr;
  return expression.substr(0, last_is_optional ? special - 1 : special);
}

}  // namespace

NameFilter::NameFilter(const std::string& text)
    : text_(text), compiled_(compile_within_limits(text_.expression)) {}

// Splitting at every '|' also cuts those within brackets. That only adds alternatives, and so is
// safe.
bool NameFilter::may_match(const std::vector<std::string>& parts) const {
  const auto is_possible = [&](const std::string& piece) {
    return std::ranges::any_of(
        parts, [&](const std::string& part) { return part.find(piece) != std::string::npos; });
  };
  return text_.negated ||
         std::ranges::any_of(split(text_.expression, '|'), [&](const std::string& alternative) {
           return std::ranges::all_of(split(literal_start(alternative), '/'), is_possible);
         });
}

}  // namespace warpwatch
