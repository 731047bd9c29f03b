#include "schema/calls.h"

#include <fmt/format.h>

#include <bit>

namespace warpwatch {
namespace {

constexpr const char* kOverlap =
    "the batch's outputs overlap: they must follow one another, or take turns";

double reach(int64_t count, int64_t step) {
  return static_cast<double>(count - 1) * static_cast<double>(step);
}

bool can_write(Element input, Element output) {
  using enum Element;
  if (input == kFp8) return output == kBf16 || output == kFp16 || output == kFp32;
  if (input == kInt8) return output == kInt32 || output == kFp32;
  return output == input || (output == kFp32 && size_of(input) == 2);
}

}  // namespace

double Strided::span() const {
  return static_cast<double>(width) + reach(lines, line_step) + reach(batch, batch_step);
}

bool Strided::overlaps() const {
  const auto fits_in = [&](double others, int64_t step) {
    return static_cast<double>(width) + others <= static_cast<double>(step);
  };
  return batch > 1 && !fits_in(reach(lines, line_step), batch_step) &&
         (batch_step < width || !fits_in(reach(batch, batch_step), line_step));
}

std::string why_impossible(const ConvSpec& conv) {
  const ConvGeometry& g = conv.geometry;
  if (g.depth.slack() < 0 || g.height.slack() < 0 || g.width.slack() < 0)
    return "the filter is larger than the padded image";
  if (g.channels % g.groups != 0 || g.filters % g.groups != 0)
    return "groups must divide channels and filters";
  if (conv.bias && conv.pass != ConvPass::kForward) return "only the forward pass adds a bias";
  return "";
}

std::string why_impossible(const MatmulSpec& matmul) {
  for (const auto& [name, stored] : {std::pair{"lda", matmul.stored_a()},
                                     {"ldb", matmul.stored_b()},
                                     {"ldc", matmul.stored_c()}}) {
    if (stored.line_step < stored.width)
      return fmt::format("{} is less than the {} rows that are stored", name, stored.width);
  }
  if (matmul.stored_c().overlaps()) return kOverlap;
  if (!can_write(matmul.input, matmul.output)) return "no product of this type has that output";
  const size_t value = std::max(size_of(matmul.input), size_of(matmul.output)) * matmul.parts();
  const auto alignment = static_cast<size_t>(matmul.alignment);
  if (!std::has_single_bit(alignment) || alignment < value)
    return fmt::format("alignment must be a power of two, and at least a value's {} bytes", value);
  if (matmul.scales != Scales::kNone && matmul.input != Element::kFp8) return "only fp8 has scales";
  if (matmul.complex && matmul.activation != Activation::kNone)
    return "complex numbers have no ReLU or GELU";
  return "";
}

std::string why_impossible(const FftSpec& fft) {
  constexpr double kMostSpan = 0x1p60;
  const auto stride = static_cast<double>(std::max(fft.input.stride, fft.output.stride));
  if (static_cast<double>(fft.rows()) * fft.lengths[2] * stride > kMostSpan)
    return "one transform is larger than any address space";
  // Overlapping frames are an ordinary input, but not of a transform that writes over its input.
  if (fft.spectrum().overlaps() || (fft.is_inverse() && fft.signal().overlaps())) return kOverlap;
  return "";
}

std::string why_impossible(const AttentionSpec& attention) {
  return attention.heads % attention.kv_heads == 0 ? "" : "kv_heads must divide heads";
}

}  // namespace warpwatch
