#pragma once

#include <regex.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace warpwatch {

// Throws InputError, which quotes the start of the expression and then gives `problem`.
[[noreturn]] void refuse_expression(std::string_view expression, std::string_view problem);

// The C library's extended regular expression. It overflows the stack on some expressions and takes
// hours for others, so give it only those that translate_regex() has taken.
class PosixRegex {
 public:
  // Throws InputError if it is not valid.
  explicit PosixRegex(const std::string& expression);

  [[nodiscard]] bool matches(const std::string& text) const;
  // The first match, as a part of `text`.
  [[nodiscard]] std::optional<std::string_view> find(const std::string& text) const;

 private:
  std::shared_ptr<regex_t> compiled_;
};

}  // namespace warpwatch
