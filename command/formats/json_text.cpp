#include "command/formats/json_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cctype>
#include <utility>

#include "support/input_error.h"

namespace warpwatch {
namespace {

constexpr std::string_view kBlank = " \t\r\n";

bool is_punctuation(char character) {
  return std::ranges::count(std::string_view(",\"{}[]"), character) > 0;
}

// An object starts a document if it starts a line, or if its first key is one of the two that
// Google Benchmark writes. Other braces belong to the log.
bool starts_document(std::string_view text, size_t brace) {
  const std::string_view rest =
      text.substr(std::min(text.find_first_not_of(kBlank, brace + 1), text.size()));
  if (rest.starts_with("\"context\"") || rest.starts_with("\"benchmarks\"")) return true;
  return (brace == 0 || text[brace - 1] == '\n') && (rest.empty() || rest.starts_with('"'));
}

class Scanner {
 public:
  Scanner(std::string_view text, const std::string& source) : text_(text), source_(source) {}

  std::vector<JsonDocument> scan() {
    std::vector<JsonDocument> documents;
    while ((at_ = text_.find('{', at_)) != std::string_view::npos) {
      if (starts_document(text_, at_)) {
        documents.push_back(scan_document());
      } else {
        ++at_;
      }
    }
    return documents;
  }

 private:
  JsonDocument scan_document() {
    JsonDocument document{.first_line = line()};
    copied_ = at_;
    int depth = 0;
    size_t last_row_end = 0;
    while (at_ < text_.size()) {
      const char character = text_[at_];
      if (character == '"') {
        scan_string();
      } else if (character == '{' || character == '[') {
        ++at_;
        if (++depth > kMostNesting) {
          throw InputError(fmt::format("{}:{}: nested deeper than the limit of {} levels", source_,
                                       line(), kMostNesting));
        }
      } else if (character == '}' || character == ']') {
        ++at_;
        if (--depth == 0) break;
        if (depth == 2 && character == '}') last_row_end = mended_.size() + at_ - copied_;
      } else if (character <= ' ' || character == ',' || character == ':') {
        ++at_;
      } else {
        scan_word();
      }
    }
    replace(at_, "");
    document.text = std::exchange(mended_, {});
    document.truncated = depth != 0;
    if (document.truncated) {
      document.text.resize(last_row_end);
      if (last_row_end != 0) document.text += "]}";
    }
    return document;
  }

  void scan_string() {
    for (++at_; at_ < text_.size() && text_[at_] != '"' && text_[at_] != '\n';) {
      const bool backslash = text_[at_++] == '\\';
      if (!backslash || at_ == text_.size()) continue;
      if (is_escape()) {
        ++at_;
      } else {
        replace(at_, "\\");
      }
    }
    at_ = std::min(at_ + 1, text_.size());
  }

  [[nodiscard]] bool is_escape() const {
    if (text_[at_] != 'u')
      return std::string_view(R"("\/bfnrt)").find(text_[at_]) != std::string_view::npos;
    return std::ranges::all_of(text_.substr(at_ + 1, 4),
                               [](unsigned char digit) { return std::isxdigit(digit) != 0; });
  }

  void scan_word() {
    const size_t start = at_;
    while (at_ < text_.size() && text_[at_] > ' ' && !is_punctuation(text_[at_])) ++at_;
    std::string_view word = text_.substr(start, at_ - start);
    if (word.starts_with('-') || word.starts_with('+')) word.remove_prefix(1);
    // Digits sort before letters, so the slow comparisons are rare.
    if (word >= "A" && (boost::istarts_with(word, "nan") || boost::iequals(word, "inf") ||
                        boost::iequals(word, "infinity")))
      replace(start, "null");
    // simdjson refuses a whole number beyond 64 bits, unless it has a fraction.
    if (word.size() > 18 && word.find_first_not_of("0123456789") == std::string_view::npos)
      replace(at_, ".0");
  }

  // Puts `replacement` in place of the text from `start` to the current position.
  void replace(size_t start, std::string_view replacement) {
    mended_.append(text_.substr(copied_, start - copied_)).append(replacement);
    copied_ = at_;
  }

  size_t line() {
    line_ += std::ranges::count(text_.substr(counted_, at_ - counted_), '\n');
    counted_ = at_;
    return line_;
  }

  std::string_view text_;
  const std::string& source_;
  std::string mended_;
  size_t at_ = 0;
  size_t copied_ = 0;
  size_t counted_ = 0;
  size_t line_ = 1;
};

}  // namespace

bool has_key(std::string_view text, const char* key) {
  const std::string quoted = fmt::format("\"{}\"", key);
  for (size_t at = text.find(quoted); at != std::string_view::npos;
       at = text.find(quoted, at + 1)) {
    if (const size_t next = text.find_first_not_of(kBlank, at + quoted.size());
        next != std::string_view::npos && text[next] == ':')
      return true;
  }
  return false;
}

std::vector<JsonDocument> find_json_documents(std::string_view text, const std::string& source) {
  return Scanner(text, source).scan();
}

}  // namespace warpwatch
