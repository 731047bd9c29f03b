#include "kernels/reference/check.cuh"

namespace warpwatch {
namespace {

using namespace reference;

// An index counts real numbers: the two parts of a bin are two elements.
struct FftDefinition : FftOperands {
  Strided stored_signal, stored_spectrum;

  [[nodiscard]] __device__ int64_t offset(int64_t index) const {
    return stored_spectrum.offset(index / 2) * 2 + index % 2;
  }

  [[nodiscard]] __device__ Sum sum(int64_t index, Share share) const {
    const uint64_t depth = spec.lengths[0];
    const uint64_t height = spec.lengths[1];
    const uint64_t width = spec.lengths[2];
    const uint64_t bin = index / 2 % stored_spectrum.lines;
    const uint64_t row = bin / spec.row_bins();
    const uint64_t frequency[3] = {row / height, row % height, bin % spec.row_bins()};
    const int64_t first = index / 2 / stored_spectrum.lines * stored_signal.batch_step;
    const int parts = spec.is_real() ? 1 : 2;
    const auto points = static_cast<uint64_t>(spec.points());
    Sum sum;
    for (int64_t point = share.first; point < spec.points(); point += share.step) {
      const uint64_t line = point / width;
      // Reduced as a whole number, so that the angle is exact however long the transform.
      const uint64_t turns = (frequency[0] * (line / height) % depth * height * width +
                              frequency[1] * (line % height) % height * depth * width +
                              frequency[2] * (point % width) % width * depth * height) %
                             points;
      double sine = 0;
      double cosine = 0;
      sincospi(-2.0 * static_cast<double>(turns) / static_cast<double>(points), &sine, &cosine);
      const int64_t at = (first + point * stored_signal.line_step) * parts;
      const double real = load(signal, at);
      const double imaginary = spec.is_real() ? 0 : load(signal, at + 1);
      sum.add(index % 2 == 0 ? real * cosine - imaginary * sine : real * sine + imaginary * cosine);
    }
    return sum;
  }

  [[nodiscard]] __device__ Sum finish(int64_t /*index*/, Sum sum) const {
    if (spec.is_inverse()) sum.value /= static_cast<double>(spec.points());
    return sum;
  }
};

struct SignalPlaces {
  Strided stored;

  [[nodiscard]] __device__ int64_t offset(int64_t index) const { return stored.offset(index); }
};

}  // namespace

cudaError_t launch_check(const FftOperands& fft, const Check& check) {
  const FftDefinition definition{fft, fft.spec.signal(), fft.spec.spectrum()};
  if (fft.spec.is_inverse()) {
    // Its output is the signal, which the check reads only as an input.
    const cudaError_t status = run_survey(SignalPlaces{definition.stored_signal}, fft.signal,
                                          definition.stored_signal.count(), check.findings);
    if (status != cudaSuccess) return status;
  }
  return run_check<true>(definition, fft.spectrum, 2 * definition.stored_spectrum.count(), check);
}

}  // namespace warpwatch
