// How many instructions of each class a kernel's machine code has.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace warpwatch {

enum class Instruction : uint8_t {
  kAll,
  kFp64,
  kTensor,
  kAsyncCopy,
  kBarrier,
  kFence,
  kSleep,
  kAtomic,
  kSharedAtomic,
  kShuffle,
  kSpecial,          // Reciprocals, roots, exponentials and the like.
  kSine,             // The start of an accurate sine, cosine or tangent.
  kIntegerDivision,  // The start of one by a number that is not known when compiling.
  kExternalCall,     // Of printf, assert or malloc, or through a pointer.
  kCall,
  // These two count the compiler's subroutines that the kernel has.
  kDivisionRoutine,
  kRootRoutine,
  // Of global memory, by their bytes.
  kLoadOfByte,
  kLoadOf2,
  kLoadOf4,
  kLoadOf8,
  kLoadOf16,
  kLoadOf32,
  kStoreOfByte,
  kStoreOf2,
  kStoreOf4,
  kStoreOf8,
  kStoreOf16,
  kStoreOf32,
};

constexpr size_t kAccessWidths = 6;

// As the keys of a kernel's "instructions".
constexpr std::array kInstructionNames{"all",
                                       "fp64",
                                       "tensor",
                                       "async_copy",
                                       "barrier",
                                       "fence",
                                       "sleep",
                                       "atomic",
                                       "shared_atomic",
                                       "shuffle",
                                       "special",
                                       "sine",
                                       "integer_division",
                                       "external_call",
                                       "call",
                                       "division_routine",
                                       "root_routine",
                                       "load_1",
                                       "load_2",
                                       "load_4",
                                       "load_8",
                                       "load_16",
                                       "load_32",
                                       "store_1",
                                       "store_2",
                                       "store_4",
                                       "store_8",
                                       "store_16",
                                       "store_32"};

struct InstructionMix {
  std::array<int, kInstructionNames.size()> counts = {};

  // `width` is the logarithm of the bytes of a load or a store.
  int& of(Instruction kind, size_t width = 0) {
    return counts.at(static_cast<size_t>(kind) + width);
  }
  [[nodiscard]] int of(Instruction kind, size_t width = 0) const {
    return counts.at(static_cast<size_t>(kind) + width);
  }
  [[nodiscard]] bool is_known() const { return of(Instruction::kAll) > 0; }
  bool operator==(const InstructionMix&) const = default;
};

// For sm_75 to sm_121, which are 75 to 121; unknown for any other. An instruction is two words.
InstructionMix mix_of_code(std::span<const uint64_t> words, int architecture);

}  // namespace warpwatch
