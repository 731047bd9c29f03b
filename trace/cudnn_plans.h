// What a cuDNN plan computes, from the JSON that cuDNN gives of it. That has no documented schema,
// so whatever is not recognised is no call at all.
#pragma once

#include <string_view>
#include <variant>

#include "schema/calls.h"

namespace warpwatch::trace {

// `version` is as cudnnGetVersion gives it.
std::variant<std::monostate, ConvSpec, AttentionSpec> call_of_plan(std::string_view text,
                                                                   size_t version);

}  // namespace warpwatch::trace
