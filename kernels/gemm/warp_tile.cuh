// The sums of one warp, from operands in shared memory. Hopper's fp64 tensor cores are as quick as
// its fp32 units, and need far fewer instructions, so there both precisions are summed on them, in
// double. Other cards use plain arithmetic on the same layout: of each 8 x 8 outputs, lane 4g + t
// has row g of the columns 2t and 2t + 1.
#pragma once

#include <type_traits>

#include "kernels/common/memory.cuh"

namespace warpwatch {

#if __CUDA_ARCH__ == 900
constexpr bool kUsesTensorCores = true;
#else
constexpr bool kUsesTensorCores = false;
#endif

template <class T, int Rows, int Columns>
class WarpTile {
 public:
  // The addresses are in the first stage, and pitches are in bytes. Columns past the given number
  // repeat the last one, and rows past the last read whatever follows. Their sums are dropped.
  __device__ WarpTile(SharedAddress a, unsigned a_pitch, SharedAddress b, unsigned b_pitch,
                      int columns)
      : first_(kept(kStep * static_cast<int>(threadIdx.y) + (kUsesTensorCores ? member() : 0))),
        a_(kept(a + first_ * a_pitch + group() * kSize)) {
#pragma unroll
    for (int j = 0; j < kColumnsRead; ++j) {
      const int read = min(kUsesTensorCores ? 8 * j + group() : column(j), columns - 1);
      b_[j] = kept(b + read * b_pitch + first_ * kSize);
    }
  }

  // Adds this slice's share of the `depth` columns of A and rows of B in a stage.
  __device__ void add(unsigned stage, unsigned a_pitch, int depth) {
    constexpr int kUnrolled = Rows * Columns <= 256 ? 4 : 2;
    const int step = kStep * static_cast<int>(blockDim.y);
    int done = 0;
#pragma unroll 1
    for (; done + kUnrolled * step <= depth; done += kUnrolled * step) {
#pragma unroll
      for (int i = 0; i < kUnrolled; ++i)
        add_step(stage + (done + i * step) * a_pitch, stage + (done + i * step) * kSize, true);
    }
#pragma unroll 1
    for (; done < depth && __any_sync(~0U, first_ + done < depth ? 1 : 0) != 0; done += step)
      add_step(stage + done * a_pitch, stage + done * kSize, first_ + done < depth);
  }

  __device__ void round_into(T (&sums)[Rows * Columns / kWarpSize]) const {
#pragma unroll
    for (int i = 0; i < kRowsHeld * kColumnsHeld; ++i)
      sums[i] = static_cast<T>(sums_[i / kColumnsHeld][i % kColumnsHeld]);
  }

  static __device__ void store(const T (&sums)[Rows * Columns / kWarpSize], T* c, int pitch) {
#pragma unroll
    for (int i = 0; i < kRowsHeld * kColumnsHeld; ++i)
      c[column(i % kColumnsHeld) * pitch + i / kColumnsHeld * 8 + group()] = sums[i];
  }

 private:
  using Sum = std::conditional_t<kUsesTensorCores, double, T>;
  static constexpr int kSize = sizeof(T);
  static constexpr int kStep = kUsesTensorCores ? 4 : 1;
  static constexpr int kRowsHeld = Rows / 8;
  static constexpr int kColumnsHeld = Columns / 4;
  static constexpr int kColumnsRead = kUsesTensorCores ? Columns / 8 : kColumnsHeld;
  static constexpr int kRowsSummed = kUsesTensorCores ? (kRowsHeld + 1) / 2 * 2 : kRowsHeld;

  static __device__ int group() { return static_cast<int>(threadIdx.x % kWarpSize / 4); }
  static __device__ int member() { return static_cast<int>(threadIdx.x % 4); }
  static __device__ int column(int held) { return held / 2 * 8 + 2 * member() + held % 2; }

  __device__ void add_step(unsigned a_offset, unsigned b_offset, bool inside) {
    Sum a_values[kRowsSummed] = {};
    Sum b_values[kColumnsRead];
#pragma unroll
    for (int r = 0; r < kRowsHeld; ++r)
      a_values[r] = inside ? *at_shared<T>(a_ + a_offset + 8 * r * kSize) : T{0};
#pragma unroll
    for (int j = 0; j < kColumnsRead; ++j)
      b_values[j] = inside ? *at_shared<T>(b_[j] + b_offset) : T{0};
#pragma unroll
    for (int r = 0; r < kRowsHeld; r += kUsesTensorCores ? 2 : 1) {
#pragma unroll
      for (int j = 0; j < kColumnsRead; ++j) {
#if __CUDA_ARCH__ == 900
        asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64"
            " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
            : "+d"(sums_[r][2 * j]), "+d"(sums_[r][2 * j + 1]), "+d"(sums_[r + 1][2 * j]),
              "+d"(sums_[r + 1][2 * j + 1])
            : "d"(a_values[r]), "d"(a_values[r + 1]), "d"(b_values[j]));
#else
        sums_[r][j] += a_values[r] * b_values[j];
#endif
      }
    }
  }

  Sum sums_[kRowsSummed][kColumnsHeld] = {};
  int first_;  // This lane's first column of A in a stage.
  SharedAddress a_;
  SharedAddress b_[kColumnsRead];
};

}  // namespace warpwatch
