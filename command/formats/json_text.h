#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpwatch {

constexpr size_t kMostFileBytes = size_t{2} << 30;
constexpr int kMostNesting = 64;

// One top-level object, as strict JSON.
struct JsonDocument {
  std::string text;
  size_t first_line = 1;
  bool truncated = false;  // Then `text` is closed after its last whole row, or is empty.
};

// Anywhere in the text, at any depth.
bool has_key(const std::string& text, const char* key);

// Finds the result objects among log lines, and mends what Google Benchmark writes but JSON
// forbids: NaN and Infinity become null, and the backslashes of old Windows paths are escaped.
// Lines keep their numbers. Throws InputError past the nesting limit.
std::vector<JsonDocument> find_json_documents(std::string_view text, const std::string& source);

}  // namespace warpwatch
