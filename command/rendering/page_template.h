#pragma once

#include <string_view>

namespace warpwatch {

// The files of page/ as one, made at build time.
std::string_view page_template();

}  // namespace warpwatch
