#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace warpwatch {

// A POSIX extended regular expression that may match anywhere in a name.
class Pattern {
 public:
  // Matches everything.
  Pattern() = default;
  // Both throw InputError if the expression is not valid, or too deep or too large.
  explicit Pattern(const std::string& expression);
  // As Google Benchmark reads one.
  static Pattern filter(const std::string& text);

  [[nodiscard]] bool matches(const std::string& name) const {
    return find_(name).has_value() != negated_;
  }
  // `name` with `replacement` in place of the first match; empty if there is none.
  [[nodiscard]] std::optional<std::string> replace(const std::string& name,
                                                   std::string_view replacement) const;
  [[nodiscard]] const std::string& expression() const { return expression_; }

 private:
  std::string expression_;
  // The first match, as a part of the name.
  std::function<std::optional<std::string_view>(const std::string&)> find_ =
      [](std::string_view name) { return name.substr(0, 0); };
  bool negated_ = false;
};

}  // namespace warpwatch
