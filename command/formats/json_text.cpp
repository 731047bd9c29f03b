#include "command/formats/json_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cctype>

#include "support/input_error.h"
#include "support/pattern.h"

namespace warpwatch {
namespace {

// An object starts a document if it starts a line, or if its first key is one of the two that
// Google Benchmark writes. Other braces belong to the log.
bool starts_document(std::string_view text, size_t brace) {
  const std::string_view rest =
      text.substr(std::min(text.find_first_not_of(" \t\r\n", brace + 1), text.size()));
  if (rest.starts_with("\"context\"") || rest.starts_with("\"benchmarks\"")) return true;
  return (brace == 0 || text[brace - 1] == '\n') && (rest.empty() || rest.starts_with('"'));
}

// Of what follows a backslash.
bool is_escape(std::string_view rest) {
  if (!rest.starts_with('u')) return rest.substr(0, 1).find_first_of(R"("\/bfnrt)") == 0;
  return std::ranges::all_of(rest.substr(1, 4),
                             [](unsigned char digit) { return std::isxdigit(digit) != 0; });
}

// The parentheses are those of "-nan(ind)".
bool is_of_word(unsigned char each) {
  return std::isalnum(each) != 0 || each == '-' || each == '+' || each == '.' || each == '(' ||
         each == ')';
}

// Copies the document that starts its text, and mends it on the way.
struct Scanner {
  std::string_view text;
  std::string mended;
  size_t at = 0;
  size_t copied = 0;
  size_t last_row_end = 0;  // In `mended`.
  int depth = 0;

  // Until the document or the text ends, or the nesting is too deep.
  void scan() {
    do {
      const char character = text[at++];
      if (character == '{' || character == '[') ++depth;
      if (character == '}' || character == ']') --depth;
      if (character == '}' && depth == 2) last_row_end = mended.size() + at - copied;
      if (character == '"') scan_string();
      if (is_of_word(character)) scan_word(at - 1);
    } while (at < text.size() && depth > 0 && depth <= kMostNesting);
    replace(at, "");
  }

  void scan_string() {
    while (at < text.size()) {
      const char character = text[at++];
      if (character == '"' || character == '\n') return;
      if (character == '\\' && is_escape(text.substr(at)))
        ++at;
      else if (character == '\\')
        replace(at, "\\");
    }
  }

  void scan_word(size_t start) {
    while (at < text.size() && is_of_word(text[at])) ++at;
    std::string_view word = text.substr(start, at - start);
    if (word.starts_with('-') || word.starts_with('+')) word.remove_prefix(1);
    // Digits sort before letters, so the slow comparisons are rare.
    if (word >= "A" && (boost::istarts_with(word, "nan") || boost::iequals(word, "inf") ||
                        boost::iequals(word, "infinity")))
      replace(start, "null");
    // simdjson refuses a whole number beyond 64 bits, unless it has a fraction.
    if (word.size() > 18 && word.find_first_not_of("0123456789") == std::string_view::npos)
      replace(at, ".0");
  }

  // Puts `replacement` in place of the text from `start` to the current position.
  void replace(size_t start, std::string_view replacement) {
    mended.append(text.substr(copied, start - copied)).append(replacement);
    copied = at;
  }
};

}  // namespace

bool has_key(const std::string& text, const char* key) {
  return Pattern(fmt::format(R"("{}"\s*:)", key)).matches(text);
}

std::vector<JsonDocument> find_json_documents(std::string_view text, const std::string& source) {
  std::vector<JsonDocument> documents;
  size_t line = 1;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\n') ++line;
    if (text[at] != '{' || !starts_document(text, at)) continue;
    Scanner scanner{text.substr(at)};
    scanner.scan();
    documents.push_back({std::move(scanner.mended), line, scanner.depth != 0});
    line += std::ranges::count(text.substr(at, scanner.at), '\n');
    at += scanner.at - 1;
    if (scanner.depth > kMostNesting)
      throw InputError(fmt::format("{}:{}: nested deeper than the limit of {} levels", source, line,
                                   kMostNesting));
    if (scanner.depth != 0)
      documents.back().text.replace(scanner.last_row_end, std::string::npos,
                                    scanner.last_row_end == 0 ? "" : "]}");
  }
  return documents;
}

}  // namespace warpwatch
