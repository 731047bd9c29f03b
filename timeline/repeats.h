// Finds a program's steps in the order of its launches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace warpwatch::timeline {

// A kernel, a copy or a graph. Equal ones have equal tokens.
using Token = uint32_t;
constexpr Token kWaitToken = 0;

// Where each step starts, and then where the last ends. Empty without three steps. `continues` says
// that a step starts at the first token.
std::vector<size_t> find_steps(std::span<const Token> tokens, bool continues = false);

// Whether steps of so many tokens can be of one loop.
bool are_like_lengths(size_t length, size_t usual);

}  // namespace warpwatch::timeline
