#include "support/regex_syntax.h"

#include <fmt/format.h>

#include <charconv>
#include <vector>

#include "support/posix_regex.h"

namespace warpwatch {
namespace {

// Within these limits both engines compile an expression in about a second. A part that may be left
// out costs them far more than a character does.
constexpr size_t kMostDepth = 1000;
constexpr size_t kMostCost = 100'000;
constexpr size_t kCostOfOptional = 12;
constexpr size_t kNoMost = SIZE_MAX;

std::string as_literal(char character) {
  return fmt::format("\\x{:02x}", static_cast<unsigned char>(character));
}

class Translator {
 public:
  explicit Translator(std::string_view expression) : expression_(expression), rest_(expression) {}

  std::optional<std::string> translate() {
    while (!rest_.empty()) read(take());
    if (!groups_.empty()) reject("a ( is not closed");
    return has_word_anchor_ ? std::nullopt : std::optional(text_);
  }

 private:
  struct Mark {
    size_t length, cost;
  };

  [[noreturn]] void reject(std::string_view why) const {
    refuse_expression(expression_, fmt::format("is not a regular expression: {}", why));
  }

  void require_small(bool is_small) const {
    if (is_small) return;
    refuse_expression(expression_,
                      "is too deep or too slow as a regular expression; nest and repeat less");
  }

  char take() {
    if (rest_.empty()) reject("it ends within a [ ], a { } or an escape");
    const char first = rest_.front();
    rest_.remove_prefix(1);
    return first;
  }

  bool take_if(char wanted) { return rest_.starts_with(wanted) && take() == wanted; }

  void add_atom(std::string_view atom) {
    repeatable_ = {text_.size(), cost_++};
    text_ += atom;
  }

  void add_unrepeatable(std::string_view text) {
    repeatable_.reset();
    text_ += text;
  }

  void read(char character) {
    switch (character) {
      case '(':
        groups_.push_back({text_.size(), cost_++});
        require_small(groups_.size() <= kMostDepth);
        return add_unrepeatable("(?:");
      case ')':
        if (groups_.empty()) return add_atom(as_literal(character));
        text_ += ')';
        repeatable_ = groups_.back();
        return groups_.pop_back();
      case '|':
        return add_unrepeatable("|");
      case '^':
        return add_unrepeatable("\\A");
      case '$':
        return add_unrepeatable("\\z");
      case '.':
        return add_atom("(?s:.)");
      case '*':
        return repeat(0, kNoMost);
      case '+':
        return repeat(1, kNoMost);
      case '?':
        return repeat(0, 1);
      case '{':
        return read_counts();
      case '[':
        return read_set();
      case '\\':
        return read_escape(take());
      default:
        return add_atom(as_literal(character));
    }
  }

  void read_escape(char character) {
    if (character >= '1' && character <= '9')
      refuse_expression(expression_, "has a back-reference, which is too slow to match");
    switch (character) {
      case 'w':
        return add_atom("\\w");
      case 'W':
        return add_atom("\\W");
      case 's':
        return add_atom("[[:space:]]");
      case 'S':
        return add_atom("[^[:space:]]");
      case 'b':
        return add_unrepeatable("\\b");
      case 'B':
        return add_unrepeatable("\\B");
      case '`':
        return add_unrepeatable("\\A");
      case '\'':
        return add_unrepeatable("\\z");
      case '<':
      case '>':
        has_word_anchor_ = true;
        return add_unrepeatable("");
      default:
        return add_atom(as_literal(character));
    }
  }

  // The C library says which bytes are in it.
  void read_set() {
    const std::string_view from_bracket = expression_.substr(expression_.size() - rest_.size() - 1);
    take_if('^');
    take_if(']');
    while (!take_if(']')) {
      if (take() != '[' || rest_.find_first_of(":.=") != 0) continue;
      for (const char mark = take(); take() != mark || !take_if(']');) {
      }
    }
    const PosixRegex set(std::string(from_bracket.substr(0, from_bracket.size() - rest_.size())));
    std::string members = as_literal('\0');  // So that it is never empty.
    for (int byte = 1; byte <= UINT8_MAX; ++byte) {
      if (set.matches({static_cast<char>(byte)})) members += as_literal(static_cast<char>(byte));
    }
    add_atom("[" + members + "]");
  }

  std::optional<size_t> take_count() {
    size_t count = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), count);
    if (end == rest_.begin()) return std::nullopt;
    require_small(error == std::errc() && count <= RE_DUP_MAX);
    rest_ = {end, rest_.end()};
    return count;
  }

  void read_counts() {
    const auto least = take_count();
    const auto most = take_if(',') ? take_count().value_or(kNoMost) : least;
    if (take() != '}' || !most || *most < least) reject("a { } must hold N, N, or N,M");
    repeat(least.value_or(0), *most);
  }

  // Written out, as RE2 counts only to a thousand.
  void repeat(size_t least, size_t most) {
    if (!repeatable_) reject("a *, +, ? or { has nothing to repeat");
    const size_t optional = most == kNoMost ? 1 : most - least;
    const size_t cost = cost_ - repeatable_->cost;
    cost_ = repeatable_->cost + least * cost + optional * (cost + kCostOfOptional) + 1;
    require_small(cost_ <= kMostCost + expression_.size());
    const std::string once = text_.substr(repeatable_->length);
    text_.replace(repeatable_->length, once.size(), "(?:");
    for (size_t i = 0; i < least; ++i) text_ += once;
    for (size_t i = 0; i < optional; ++i) text_ += once + (most == kNoMost ? '*' : '?');
    text_ += ')';
  }

  std::string_view expression_, rest_;
  std::string text_;
  size_t cost_ = 0;
  std::vector<Mark> groups_;        // Where each open one starts.
  std::optional<Mark> repeatable_;  // Where the part starts that a * would apply to.
  bool has_word_anchor_ = false;
};

}  // namespace

std::optional<std::string> translate_regex(std::string_view expression) {
  return Translator(expression).translate();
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
