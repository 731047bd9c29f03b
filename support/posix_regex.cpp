#include "support/posix_regex.h"

#include <fmt/format.h>

#include <array>

#include "support/input_error.h"

namespace warpwatch {

void refuse_expression(std::string_view expression, std::string_view problem) {
  constexpr size_t kShown = 60;
  throw InputError(fmt::format("'{}{}' {}", expression.substr(0, kShown),
                               expression.size() > kShown ? "..." : "", problem));
}

PosixRegex::PosixRegex(const std::string& expression) {
  auto compiled = std::make_unique<regex_t>();
  if (const int error = regcomp(compiled.get(), expression.c_str(), REG_EXTENDED); error != 0) {
    std::array<char, 200> reason{};
    regerror(error, compiled.get(), reason.data(), reason.size());
    refuse_expression(expression, fmt::format("is not a regular expression: {}", reason.data()));
  }
  compiled_.reset(compiled.release(), [](regex_t* unused) {
    regfree(unused);
    delete unused;
  });
}

bool PosixRegex::matches(const std::string& text) const {
  return regexec(compiled_.get(), text.c_str(), 0, nullptr, 0) == 0;
}

std::optional<std::string_view> PosixRegex::find(const std::string& text) const {
  regmatch_t place{};
  if (regexec(compiled_.get(), text.c_str(), 1, &place, 0) != 0) return std::nullopt;
  return std::string_view(text).substr(place.rm_so, place.rm_eo - place.rm_so);
}

}  // namespace warpwatch
