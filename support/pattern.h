#pragma once

#include <regex.h>

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpwatch {

// A POSIX extended regular expression that may match anywhere in a name.
class Pattern {
 public:
  // Matches everything.
  Pattern() = default;
  // Both throw InputError if the expression is not valid, or too deep or too slow.
  explicit Pattern(const std::string& expression);
  // As Google Benchmark reads one: a leading '-' negates it, and "all" matches everything.
  static Pattern filter(const std::string& text);

  [[nodiscard]] bool matches(const std::string& name) const {
    return find(name, nullptr) != negated_;
  }
  // `name` with `replacement` in place of the first match; empty if there is none.
  [[nodiscard]] std::optional<std::string> replace(const std::string& name,
                                                   std::string_view replacement) const;
  // False only if it matches no name whose parts, between slashes, are all among these.
  [[nodiscard]] bool may_match(const std::vector<std::string>& parts) const;
  [[nodiscard]] const std::string& expression() const { return expression_; }

 private:
  bool find(const std::string& name, regmatch_t* place) const;

  std::string expression_;
  // The C library's, because std::regex overflows the stack on long input.
  std::shared_ptr<regex_t> compiled_;
  bool negated_ = false;
  mutable std::chrono::steady_clock::duration overtime_{};
};

// The expression that matches `text` literally.
std::string escape_pattern(std::string_view text);

}  // namespace warpwatch
