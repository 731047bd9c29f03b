#include "support/pattern.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

// Ordinary patterns take a microsecond a name. Only what a match takes beyond this counts as slow.
constexpr std::chrono::microseconds kTimeToMatch(200);
constexpr std::chrono::seconds kMostOvertime(2);

[[noreturn]] void refuse(const std::string& expression, std::string_view problem) {
  constexpr size_t kShown = 60;
  throw InputError(fmt::format("'{}{}' {}", expression.substr(0, kShown),
                               expression.size() > kShown ? "..." : "", problem));
}

// The C library overflows the stack on some expressions and takes hours or gigabytes for others,
// and cannot be interrupted. So a copy of this process tries first.
bool compiles_within_a_second(const std::string& expression) {
  const pid_t copy = fork();
  if (copy < 0) return true;
  if (copy == 0) {
    const rlimit one_second{1, 1};
    const rlimit nothing{0, 0};
    setrlimit(RLIMIT_CPU, &one_second);
    setrlimit(RLIMIT_CORE, &nothing);
    close(STDERR_FILENO);
    regex_t compiled;
    _exit(regcomp(&compiled, expression.c_str(), REG_EXTENDED) == REG_ESPACE ? 1 : 0);
  }
  int status = 0;
  while (waitpid(copy, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

// No part of the extended syntax, and the one thing that makes a single match take without end.
bool has_back_reference(std::string_view expression) {
  for (size_t at = expression.find('\\'); at < expression.size() - 1;
       at = expression.find('\\', at + 2)) {
    if (expression[at + 1] >= '1' && expression[at + 1] <= '9') return true;
  }
  return false;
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

Pattern::Pattern(const std::string& expression) : expression_(expression) {
  if (expression.empty()) return;
  if (has_back_reference(expression))
    refuse(expression, "has a back-reference, which is too slow to match");
  if (!compiles_within_a_second(expression)) {
    refuse(expression, "is too deep or too slow as a regular expression; nest and repeat less");
  }
  auto compiled = std::make_unique<regex_t>();
  if (const int error = regcomp(compiled.get(), expression.c_str(), REG_EXTENDED); error != 0) {
    std::array<char, 200> reason{};
    regerror(error, compiled.get(), reason.data(), reason.size());
    refuse(expression, fmt::format("is not a regular expression: {}", reason.data()));
  }
  compiled_ = std::shared_ptr<regex_t>(compiled.release(), [](regex_t* unused) {
    regfree(unused);
    delete unused;
  });
}

Pattern Pattern::filter(const std::string& text) {
  if (text == "all") return {};
  const bool negated = text.starts_with('-');
  Pattern pattern(text.substr(negated ? 1 : 0));
  pattern.negated_ = negated;
  return pattern;
}

// Splitting at every '|' also cuts those within brackets. That only adds alternatives, and so is
// safe.
bool Pattern::may_match(const std::vector<std::string>& parts) const {
  const auto is_possible = [&](const std::string& piece) {
    return std::ranges::any_of(
        parts, [&](const std::string& part) { return part.find(piece) != std::string::npos; });
  };
  return negated_ ||
         std::ranges::any_of(split(expression_, '|'), [&](const std::string& alternative) {
           return std::ranges::all_of(split(literal_start(alternative), '/'), is_possible);
         });
}

bool Pattern::find(const std::string& name, regmatch_t* place) const {
  if (!compiled_) return true;
  const auto start = std::chrono::steady_clock::now();
  const bool found =
      regexec(compiled_.get(), name.c_str(), place == nullptr ? 0 : 1, place, 0) == 0;
  // One long reading may be the process losing its time slice, and later quick ones make up for it.
  overtime_ = std::max(overtime_ + (std::chrono::steady_clock::now() - start) - kTimeToMatch, {});
  if (overtime_ > kMostOvertime) refuse(expression_, "is too slow to match; repeat less");
  return found;
}

std::optional<std::string> Pattern::replace(const std::string& name,
                                            std::string_view replacement) const {
  regmatch_t place{};
  if (!find(name, &place)) return std::nullopt;
  return std::string(name).replace(place.rm_so, place.rm_eo - place.rm_so, replacement);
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
