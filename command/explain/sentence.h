// Sentences that quote the user's text, which a format has to keep from being read as markup.
#pragma once

#include <string>
#include <vector>

namespace warpwatch {

// For a sentence.
std::string quote(const std::string& text);
// Our words and the quoted ones in turn, starting with ours.
std::vector<std::string> parts_of(const std::string& sentence);
std::string without_quotes(std::string sentence);

// Without its middle, if it has more than `most` bytes.
std::string shortened(const std::string& name, size_t most);
// `name` in pieces that are like `other` and unlike it in turn, starting with one that is like it.
std::vector<std::string> split_at_differences(const std::string& name, const std::string& other);

}  // namespace warpwatch
