#include "support/pattern.h"

#include <fmt/format.h>

#include <array>

#include "support/input_error.h"

namespace warpwatch {

Pattern::Pattern(const std::string& text) : negated_(text.starts_with('-')) {
  if (text.empty() || text == "all") return;
  auto compiled = std::make_unique<regex_t>();
  const int error =
      regcomp(compiled.get(), text.c_str() + (negated_ ? 1 : 0), REG_EXTENDED | REG_NOSUB);
  if (error != 0) {
    std::array<char, 200> reason{};
    regerror(error, compiled.get(), reason.data(), reason.size());
    throw InputError(fmt::format("'{}' is not a regular expression: {}", text, reason.data()));
  }
  compiled_ = std::shared_ptr<regex_t>(compiled.release(), [](regex_t* expression) {
    regfree(expression);
    delete expression;
  });
}

bool Pattern::matches(const std::string& name) const {
  return !compiled_ || (regexec(compiled_.get(), name.c_str(), 0, nullptr, 0) == 0) != negated_;
}

std::string escape_pattern(std::string_view text) {
  // No ']' or '}': they are ordinary here, and libstdc++ refuses a backslash before them.
  constexpr std::string_view kSpecial = R"(.[\()*+?{|^$)";
  std::string escaped;
  for (const char character : text) {
    if (kSpecial.find(character) != std::string_view::npos) escaped += '\\';
    escaped += character;
  }
  return escaped;
}

}  // namespace warpwatch
