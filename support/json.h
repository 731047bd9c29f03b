#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace warpwatch {

using Json = nlohmann::ordered_json;

// NaN is written as null, and bytes that are not UTF-8 are replaced.
inline std::string dump(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

// `head` with one more key, whose array has each of `rows` on a line of its own. The rows are
// already text, so that a large file needs no tree.
inline std::string with_rows(const Json& head, const char* key, const std::string& rows) {
  std::string text = dump(head, 2);
  text.resize(text.size() - 2);
  return text.append(",\n  \"").append(key).append("\": [").append(rows).append("\n  ]\n}\n");
}

inline void append_row(std::string& rows, const Json& row) {
  rows.append(rows.empty() ? "\n    " : ",\n    ").append(dump(row));
}

}  // namespace warpwatch
