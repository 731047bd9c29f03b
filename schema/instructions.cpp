// NVIDIA does not document the encoding. It is read here so that a program can describe its kernels
// as they load, in microseconds and without a toolkit. A test holds it to cuobjdump's listing.
#include "schema/instructions.h"

#include <optional>

namespace warpwatch {
namespace {

// The three bits above these say what kind the operands are.
constexpr uint64_t kOperationBits = 0x1FF;

std::optional<Instruction> class_of(uint64_t low, uint64_t high) {
  using enum Instruction;
  constexpr uint64_t kTwoOverPi = 0x3F22F983;
  constexpr uint64_t kRoundsUp = 2;
  switch (low & kOperationBits) {
    case 0x020:  // FMUL
      return (low & 0xFFF) == 0x820 && low >> 32 == kTwoOverPi ? std::optional(kSine)
                                                               : std::nullopt;
    case 0x028:  // DMUL
    case 0x029:  // DADD
    case 0x02A:  // DSETP
    case 0x02B:  // DFMA
      return kFp64;
    case 0x037:  // IMMA
    case 0x03C:  // HMMA
    case 0x03D:  // BMMA
    case 0x03F:  // DMMA
    case 0x07A:  // QMMA
    case 0x07F:  // OMMA
    case 0x1EA:  // UTCHMMA and its kin
    case 0x1F0:  // HGMMA
    case 0x1F1:  // IGMMA
    case 0x1F2:  // BGMMA
    case 0x1F3:  // QGMMA
      return kTensor;
    case 0x106:  // I2F
    case 0x112:
      return (high >> 14 & 3) == kRoundsUp ? std::optional(kIntegerDivision) : std::nullopt;
    case 0x108:  // MUFU
      return kSpecial;
    case 0x11D:  // BAR
      return kBarrier;
    case 0x143:  // CALL.ABS
      return kExternalCall;
    case 0x144:  // CALL.REL
      return kCall;
    case 0x15D:  // NANOSLEEP
      return kSleep;
    case 0x189:  // SHFL
      return kShuffle;
    case 0x18A:  // ATOM
    case 0x18B:
    case 0x1A2:
    case 0x1A3:  // ATOMG
    case 0x1A8:
    case 0x1A9:
    case 0x18E:  // RED
    case 0x1A6:
      return kAtomic;
    case 0x18C:  // ATOMS
    case 0x18D:
      return kSharedAtomic;
    case 0x192:  // MEMBAR
      return kFence;
    case 0x1AE:  // LDGSTS
    case 0x1B4:  // UTMALDG
    case 0x1BA:  // UBLKCP
      return kAsyncCopy;
    default:
      return std::nullopt;
  }
}

void count_access(uint64_t operation, uint64_t high, int architecture, InstructionMix& mix) {
  using enum Instruction;
  // Unsigned and signed bytes, and shorts; 32, 64 and 128 bits.
  constexpr std::array<size_t, 8> kWidths{0, 0, 1, 1, 2, 3, 4, 4};
  const size_t size = high >> 9 & 7;
  if (operation == 0x180 || operation == 0x181) ++mix.of(kLoadOfByte, kWidths.at(size));
  if (operation == 0x185 || operation == 0x186) ++mix.of(kStoreOfByte, kWidths.at(size));
  if (operation == 0x1AE)
    ++mix.of(kLoadOfByte, architecture < 100 ? kWidths.at(size) : 2 + size / 2);
  if (operation == 0x17E && architecture >= 100) ++mix.of(kLoadOf32);
  if (operation == 0x17F && architecture >= 100) ++mix.of(kStoreOf32);
}

}  // namespace

InstructionMix mix_of_code(std::span<const uint64_t> words, int architecture) {
  constexpr uint64_t kPadding = 0x118;
  InstructionMix mix;
  if (architecture < 75 || architecture > 121) return mix;
  for (size_t at = 0; at + 1 < words.size(); at += 2) {
    const uint64_t operation = words[at] & kOperationBits;
    if (operation != kPadding) ++mix.of(Instruction::kAll);
    if (const auto kind = class_of(words[at], words[at + 1])) ++mix.of(*kind);
    count_access(operation, words[at + 1], architecture, mix);
  }
  return mix;
}

}  // namespace warpwatch
