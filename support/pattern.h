#pragma once

#include <regex.h>

#include <memory>
#include <string>
#include <string_view>

namespace warpwatch {

// A name filter as Google Benchmark reads it: a POSIX extended regular expression that may match
// anywhere, negated by a leading '-'. Empty and "all" match everything.
class Pattern {
 public:
  Pattern() = default;
  // Throws InputError if the expression is not valid.
  explicit Pattern(const std::string& text);

  [[nodiscard]] bool matches(const std::string& name) const;

 private:
  // The C library's, because std::regex overflows the stack on long input.
  std::shared_ptr<regex_t> compiled_;
  bool negated_ = false;
};

// The expression that matches `text` literally.
std::string escape_pattern(std::string_view text);

}  // namespace warpwatch
