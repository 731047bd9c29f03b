// Copies the aligned 16-byte pieces in which an operand's columns lie, so that copies are wide at
// any alignment. A piece may bring a few neighbouring values too, but none past the last column.
#pragma once

#include "kernels/common/memory.cuh"
#include "kernels/gemm/layout.h"

namespace warpwatch {

template <class T>
class ColumnCopier {
 public:
  // `global` is the corner of the block's first stage.
  __device__ ColumnCopier(SharedAddress shared, const T* global, const StagedColumns& staged)
      : lead_(reinterpret_cast<uintptr_t>(global) % kWidestAccess),
        global_(kept(reinterpret_cast<const char*>(global) - lead_)) {
    const int thread = thread_in_block();
    const auto [column, piece] = staged.pieces.divide(thread);
    source_ = kept(column * staged.stride + lead_ + piece * kWidestAccess);
    target_ = kept(shared + column * staged.pitch + lead_ + piece * kWidestAccess);
    const int reaches_piece = staged.packed ? 0 : (piece - 1) * (kWidestAccess / kSize) + 2;
    least_length_ = kept(thread < staged.copiers ? reaches_piece : INT32_MAX);
  }

  // How many bytes into its part of a stage the first column starts.
  [[nodiscard]] __device__ unsigned lead() const { return lead_; }

  // `count` columns of `length` values, from `offset` bytes past the corner.
  __device__ void copy(const StagedColumns& staged, unsigned stage, int64_t offset, int length,
                       int count) const {
    constexpr unsigned kPieceStart = ~(kWidestAccess - 1U);
    constexpr unsigned kLineBytes = 128;
    if (length < least_length_) return;
    const char* global = kept(global_ + offset);
    const unsigned end = (count - 1) * staged.stride + length * kSize + lead_;
    unsigned source = source_;
    SharedAddress target = target_ + stage;
    if (staged.packed) {
      // Warps then take whole lines, which halves the requests to L2.
      const unsigned into_line = reinterpret_cast<uintptr_t>(global) % kLineBytes;
      const unsigned shift = (source < into_line ? staged.global_step : 0) - into_line;
      source += shift;
      target += shift;
    }
    const auto copy_next = [&] {
      copy_piece(target & kPieceStart, global + (source & kPieceStart));
      source += staged.global_step;
      target += staged.shared_step;
    };
#pragma unroll 1
    while (source + 3 * staged.global_step < (end & kPieceStart)) {
#pragma unroll
      for (int i = 0; i < 4; ++i) copy_next();
    }
#pragma unroll 1
    while (source < (end & kPieceStart))  // NOLINT(bugprone-infinite-loop): copy_next moves on.
      copy_next();
    // The last piece may be the operand's last too, so it goes a value at a time.
#pragma unroll 1
    for (source &= kPieceStart, target &= kPieceStart; source < end;
         source += kSize, target += kSize)
      copy_async(at_shared<T>(target), reinterpret_cast<const T*>(global + source));
  }

 private:
  static constexpr int kSize = sizeof(T);

  unsigned lead_;
  const char* global_;
  unsigned source_;
  SharedAddress target_;
  int least_length_;
};

}  // namespace warpwatch
