#pragma once

#include <string>
#include <vector>

#include "support/posix_regex.h"
#include "support/regex_syntax.h"

namespace warpwatch {

// --benchmark_filter. The C library matches it, so that those who link the harness need no RE2.
class NameFilter {
 public:
  // Throws InputError if the expression is not valid, or too deep or too large.
  explicit NameFilter(const std::string& text);

  [[nodiscard]] bool matches(const std::string& name) const {
    return compiled_.matches(name) != text_.negated;
  }
  // False only if it matches no name whose parts, between slashes, are all among these.
  [[nodiscard]] bool may_match(const std::vector<std::string>& parts) const;

 private:
  FilterText text_;
  PosixRegex compiled_;
};

}  // namespace warpwatch
