#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpwatch {

// What a file is that no InputFormat reads, and what to do about it. Empty if that is unknown too.
std::optional<std::string> foreign_format(std::string_view text);

}  // namespace warpwatch
