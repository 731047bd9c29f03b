// What a module's image says of its kernels.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "schema/instructions.h"

namespace warpwatch {

// The "code_hash" of a kernel whose instructions are these 64-bit words.
std::string hash_of_code(std::span<const uint64_t> words);

struct KernelCode {
  std::string hash;
  int local_bytes = -1;  // For each thread; negative if unknown.
  int registers = 0;
  int shared_bytes = 0;  // Those that are declared with a size.
  int threads = 0;       // Of a block, if its launch bounds give them.
  InstructionMix instructions = {};
};

// By symbol. Empty for what is no cubin, or a damaged one.
std::map<std::string, KernelCode> kernels_in_cubin(std::string_view image);
// As 90 for sm_90. Zero for what is no cubin, or a damaged one.
int architecture_of_cubin(std::string_view image);

}  // namespace warpwatch
