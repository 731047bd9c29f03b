// An ordinary Google Benchmark suite. All that it has of warpwatch is timed(state).
#include <cuda_fp16.h>
#include <warpwatch/timed.h>

#include <memory>

template <class T>
std::shared_ptr<T> zeroed(size_t count) {
  T* data = nullptr;
  cudaMalloc(&data, count * sizeof(T));
  cudaMemset(data, 0, count * sizeof(T));
  return {data, cudaFree};
}

constexpr int kCells = 96;

__global__ void __launch_bounds__(256) diffuse(float* cells, int steps) {
  float* rod = cells + blockIdx.x * 256 * kCells + threadIdx.x;
  float heat[kCells];
#pragma unroll
  for (int i = 0; i < kCells; ++i) heat[i] = rod[i * 256];
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int i = 1; i + 1 < kCells; ++i) heat[i] = 0.5F * (heat[i - 1] + heat[i + 1]);
  }
#pragma unroll
  for (int i = 0; i < kCells; ++i) rod[i * 256] = heat[i];
}

void diffusion(benchmark::State& state) {
  const auto rods = static_cast<int>(state.range(0));
  const auto cells = zeroed<float>(size_t{kCells} * rods);
  for (auto _ : warpwatch::timed(state)) diffuse<<<rods / 256, 256>>>(cells.get(), 20);
}
BENCHMARK(diffusion)->Arg(1 << 17)->UseManualTime();

template <class T>
struct alignas(16) Pack {
  T values[16 / sizeof(T)];
};

template <class T>
__global__ void square(const Pack<T>* in, Pack<T>* out) {
  const auto i = blockIdx.x * blockDim.x + threadIdx.x;
  Pack<T> pack = in[i];
  for (T& value : pack.values) value *= value;
  out[i] = pack;
}

template <class T>
void squares(benchmark::State& state) {
  const auto packs = state.range(0);
  const auto in = zeroed<Pack<T>>(packs);
  const auto out = zeroed<Pack<T>>(packs);
  for (auto _ : warpwatch::timed(state)) square<<<packs / 256, 256>>>(in.get(), out.get());
  state.SetBytesProcessed(state.iterations() * packs * 32);
}
BENCHMARK_TEMPLATE(squares, __half)->Arg(1 << 22)->UseManualTime();

__global__ void transpose(const float* in, float* out, unsigned side) {
  __shared__ float tile[32][33];
  for (unsigned row = threadIdx.y; row < 32; row += blockDim.y)
    tile[row][threadIdx.x] = in[(blockIdx.y * 32 + row) * side + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
  for (unsigned row = threadIdx.y; row < 32; row += blockDim.y)
    out[(blockIdx.x * 32 + row) * side + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][row];
}

__global__ void outer_product(const float* vector, float* out, unsigned side) {
  const auto i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = vector[i / side] * vector[i % side];
}

// A fixture with a stream of its own.
struct Matrix : benchmark::Fixture {
  static constexpr size_t kSide = 4096;
  std::shared_ptr<float> in, out;
  cudaStream_t stream = nullptr;

  using Fixture::SetUp;
  using Fixture::TearDown;

  void SetUp(benchmark::State& /*state*/) override {
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    in = zeroed<float>(kSide * kSide);
    out = zeroed<float>(kSide * kSide);
  }

  void TearDown(benchmark::State& /*state*/) override {
    in = out = nullptr;
    cudaStreamDestroy(stream);
  }
};

BENCHMARK_DEFINE_F(Matrix, transposition)(benchmark::State& state) {
  const dim3 tiles(kSide / 32, kSide / 32);
  for (auto _ : warpwatch::timed(state, stream))
    transpose<<<tiles, dim3(32, 8), 0, stream>>>(in.get(), out.get(), kSide);
}
BENCHMARK_REGISTER_F(Matrix, transposition)->UseManualTime();

BENCHMARK_DEFINE_F(Matrix, outer)(benchmark::State& state) {
  for (auto _ : warpwatch::timed(state, stream)) {
    outer_product<<<kSide * kSide / 256, 256, 0, stream>>>(in.get(), out.get(), kSide);
  }
}
BENCHMARK_REGISTER_F(Matrix, outer)->UseManualTime();

BENCHMARK_MAIN();
