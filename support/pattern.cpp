#include "support/pattern.h"

#include <re2/re2.h>

#include "support/posix_regex.h"
#include "support/regex_syntax.h"

namespace warpwatch {

Pattern::Pattern(const std::string& expression) : expression_(expression) {
  if (expression.empty()) return;
  const std::optional<std::string> translated = translate_regex(expression);
  if (!translated) {
    find_ = std::bind_front(&PosixRegex::find, PosixRegex(expression));
    return;
  }
  RE2::Options options(RE2::Latin1);
  options.set_longest_match(true);
  options.set_log_errors(false);
  options.set_max_mem(int64_t{64} << 20);
  const auto compiled = std::make_shared<const RE2>(*translated, options);
  if (!compiled->ok()) refuse_expression(expression, "is too large as a regular expression");
  find_ = [compiled](const std::string& name) -> std::optional<std::string_view> {
    re2::StringPiece match;
    if (!compiled->Match(name, 0, name.size(), RE2::UNANCHORED, &match, 1)) return std::nullopt;
    return std::string_view(match.data(), match.size());
  };
}

Pattern Pattern::filter(const std::string& text) {
  const FilterText filter(text);
  Pattern pattern(filter.expression);
  pattern.negated_ = filter.negated;
  return pattern;
}

std::optional<std::string> Pattern::replace(const std::string& name,
                                            std::string_view replacement) const {
  const auto match = find_(name);
  if (!match) return std::nullopt;
  return std::string(name).replace(match->data() - name.data(), match->size(), replacement);
}

}  // namespace warpwatch
