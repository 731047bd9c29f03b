#include "kernels/reference/check.cuh"

namespace warpwatch {
namespace {

using namespace reference;

// A position of one head of one of the batch.
struct Token {
  int batch, head, position;
};

// An index counts by batch, head, position and feature, however those lie in memory.
struct AttentionDefinition : AttentionOperands {
  AttentionOutput output;

  [[nodiscard]] WARPWATCH_PORTABLE bool is_of_keys() const {
    return output == AttentionOutput::kKGradient || output == AttentionOutput::kVGradient;
  }
  [[nodiscard]] WARPWATCH_PORTABLE int features() const {
    return output == AttentionOutput::kStats ? 1 : spec.head_size;
  }
  [[nodiscard]] WARPWATCH_PORTABLE int heads() const {
    return is_of_keys() ? spec.kv_heads : spec.heads;
  }
  [[nodiscard]] WARPWATCH_PORTABLE int length() const {
    return is_of_keys() ? spec.kv_length : spec.length;
  }
  [[nodiscard]] __device__ int group() const { return spec.heads / spec.kv_heads; }
  [[nodiscard]] __device__ double scale() const {
    return 1 / sqrt(static_cast<double>(spec.head_size));
  }

  [[nodiscard]] __device__ Token token_at(int64_t index) const {
    const int64_t line = index / features();
    return {static_cast<int>(line / length() / heads()),
            static_cast<int>(line / length() % heads()), static_cast<int>(line % length())};
  }

  [[nodiscard]] __device__ int64_t start_of(const Token& token, bool of_keys) const {
    const auto strides = spec.strides(of_keys);
    return token.batch * strides[0] + token.head * strides[1] + token.position * strides[2];
  }

  [[nodiscard]] __device__ int64_t offset(int64_t index) const {
    if (output == AttentionOutput::kStats) return index;
    return start_of(token_at(index), is_of_keys()) + index % features();
  }

  [[nodiscard]] __device__ double dot(const TensorView& one, int64_t at, const TensorView& other,
                                      int64_t other_at) const {
    double sum = 0;
    for (int i = 0; i < spec.head_size; ++i) sum += load(one, at + i) * load(other, other_at + i);
    return sum;
  }

  // What one query and one key give to a feature of the output.
  __device__ void add_pair(const Token& query, int key_position, int feature, Sum& sum) const {
    if (spec.causal && key_position > query.position) return;
    const int64_t row = start_of(query, false);
    const int64_t key = start_of({query.batch, query.head / group(), key_position}, true);
    const double score = scale() * dot(q, row, k, key);
    const auto add = [&](double factor, double size, double value) {
      sum.value += factor * value;
      sum.magnitude += size * size * value * value;
    };
    if (output == AttentionOutput::kO || output == AttentionOutput::kStats) {
      // Operands in [-1, 1] keep the score far from where a double overflows.
      const double weight = exp(score);
      sum.weight += weight;
      return add(weight, weight, load(v, key + feature));
    }
    const int64_t line = (int64_t{query.batch} * spec.heads + query.head) * spec.length;
    const double chance = exp(score - load(stats, line + query.position));
    if (output == AttentionOutput::kVGradient)
      return add(chance, chance, load(o_gradient, row + feature));
    const double of_key = dot(o_gradient, row, v, key);
    const double of_all = dot(o_gradient, row, o, row);
    add(scale() * chance * (of_key - of_all), scale() * chance * (fabs(of_key) + fabs(of_all)),
        is_of_keys() ? load(q, row + feature) : load(k, key + feature));
  }

  [[nodiscard]] __device__ Sum sum(int64_t index, Share share) const {
    const Token token = token_at(index);
    const auto feature = static_cast<int>(index % features());
    const int64_t pairs = is_of_keys() ? int64_t{group()} * spec.length : spec.kv_length;
    Sum sum;
    for (int64_t i = share.first; i < pairs; i += share.step) {
      if (is_of_keys()) {
        add_pair({token.batch, token.head * group() + static_cast<int>(i / spec.length),
                  static_cast<int>(i % spec.length)},
                 token.position, feature, sum);
      } else {
        add_pair(token, static_cast<int>(i), feature, sum);
      }
    }
    return sum;
  }

  [[nodiscard]] __device__ Sum finish(int64_t /*index*/, Sum sum) const {
    if (output == AttentionOutput::kStats) return {log(sum.weight), 1};
    const double divisor = output == AttentionOutput::kO ? sum.weight : 1;
    return {sum.value / divisor, sqrt(sum.magnitude) / divisor};
  }
};

}  // namespace

cudaError_t launch_check(const AttentionResult& attention, const Check& check) {
  const AttentionDefinition definition{attention.operands, attention.output};
  const std::array outputs{definition.o, definition.stats, definition.q_gradient,
                           definition.k_gradient, definition.v_gradient};
  const int64_t size = int64_t{definition.spec.batch} * definition.heads() * definition.length() *
                       definition.features();
  return run_check<true>(definition, outputs.at(static_cast<size_t>(attention.output)), size,
                         check);
}

}  // namespace warpwatch
