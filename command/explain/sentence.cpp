#include "command/explain/sentence.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "support/text.h"

namespace warpwatch {
namespace {

// No printable text has it.
constexpr char kQuote = '\x1f';

// Runs of letters and digits, and single characters between them.
std::vector<std::string> tokens_of(const std::string& name) {
  const auto in_word = [](unsigned char each) { return std::isalnum(each) != 0 || each >= 0x80; };
  std::vector<std::string> tokens;
  for (const char character : name) {
    if (tokens.empty() || !in_word(character) || !in_word(tokens.back().back()))
      tokens.emplace_back();
    tokens.back() += character;
  }
  return tokens;
}

}  // namespace

std::string quote(const std::string& text) { return kQuote + printable(text) + kQuote; }

std::vector<std::string> parts_of(const std::string& sentence) { return split(sentence, kQuote); }

std::string without_quotes(std::string sentence) {
  std::erase(sentence, kQuote);
  return sentence;
}

std::string shortened(const std::string& name, size_t most) {
  if (name.size() <= most) return name;
  std::array cuts{most / 2, name.size() - most / 2};
  for (size_t& cut : cuts) {
    while (cut > 0 && (name[cut] & 0xC0) == 0x80) --cut;  // Not within a character.
  }
  return name.substr(0, cuts[0]) + "..." + name.substr(cuts[1]);
}

std::vector<std::string> split_at_differences(const std::string& name, const std::string& other) {
  const auto ours = tokens_of(name);
  const auto theirs = tokens_of(other);
  const size_t head = std::ranges::mismatch(ours, theirs).in1 - ours.begin();
  const size_t tail =
      std::ranges::mismatch(ours.rbegin(), ours.rend(), theirs.rbegin(), theirs.rend()).in1 -
      ours.rbegin();
  std::vector<std::string> pieces(1);
  for (size_t i = 0; i < ours.size(); ++i) {
    const bool differs =
        ours.size() == theirs.size() ? ours[i] != theirs[i] : i >= head && i + tail < ours.size();
    if (differs != (pieces.size() % 2 == 0)) pieces.emplace_back();
    pieces.back() += ours[i];
  }
  return pieces;
}

}  // namespace warpwatch
