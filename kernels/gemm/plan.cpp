#include "kernels/gemm/plan.h"

#include "kernels/gemm/layout.h"

namespace warpwatch {
namespace {

// Whether tiles of `extent` are at most a quarter more than the smallest tiles would be.
bool pads_little(int extent, int tile, int smallest) {
  return 4 * round_up(extent, tile) <= 5 * round_up(extent, smallest);
}

// Collects the plans that fit the card.
struct Candidates {
  GemmShape shape;
  int size;
  CardLimits card;
  std::vector<GemmPlan> plans;

  // Adds the plan as it is, and split along k into as many parts as give each multiprocessor one
  // block, two blocks and so on. A part has at least `least_depth` of k.
  void add_with_splits(GemmPlan plan, int least_depth) {
    const Launch whole = launch_of(shape, plan, size);
    if (!whole.fits(card, plan.form.registers(size))) return;
    plans.push_back(plan);
    for (const int blocks_each : {1, 2, 3, 4, 6, 8, 16}) {
      const int parts =
          std::min(static_cast<int>(blocks_each * card.multiprocessors / whole.blocks()),
                   shape.k / least_depth);
      if (parts <= plan.parts) continue;
      plan.parts = parts;
      Launch split = whole;
      split.grid.y = parts;
      if (split.grid.x <= kMostSplitTiles &&
          workspace_bytes(plan, split, size) <= kTunedGemmWorkspaceBytes)
        plans.push_back(plan);
    }
  }

  // With many problems a block takes whole columns. With few, the rows are spread over the card and
  // k over the block, so that each thread waits for memory only once or twice.
  void add_streaming(const GemmForm& form) {
    constexpr int kMostBytesOfB = 32 << 10;
    constexpr int kNarrowestTile = 8;
    if (form.columns != shape.n || form.rows != 2 - shape.m % 2 || shape.m <= kWarpSize ||
        size * shape.b_size() > kMostBytesOfB)
      return;
    const int packs = shape.m / form.rows;
    const int tiles_to_fill_card = ceil_div(2 * card.multiprocessors, shape.batch);
    const int tiles = std::max(ceil_div(packs, kStreamingThreads),
                               std::min(tiles_to_fill_card, ceil_div(packs, kNarrowestTile)));
    const int lanes = ceil_div(packs, tiles);
    // Once the card is full, more slices only add to the final sum.
    const bool card_is_full = int64_t{shape.batch} * packs >= int64_t{4096} * card.multiprocessors;
    const int slices = std::clamp(shape.k / (card_is_full ? 64 : 8), 1, kStreamingThreads / lanes);
    const GemmPlan plan{form, lanes, 1, slices};
    if (launch_of(shape, plan, size).fits(card, form.registers(size))) plans.push_back(plan);
  }

  // With fewer rows or columns its stores would scatter, and in doubles the others are quicker.
  void add_small(const GemmForm& form) {
    if (size == sizeof(float) && std::max({shape.m, shape.n, shape.k}) <= kSmallLimit &&
        std::min(shape.m, shape.n) >= 2 * kSmallTile)
      plans.push_back({form});
  }

  void add_direct(const GemmForm& form) {
    constexpr int kMostBlockDepth = 64;  // Of blockDim.z.
    const auto largest = std::max({shape.a_size(), shape.b_size(), shape.c_size()});
    // Its indices have 32 bits, and those of the last block go a little past the end.
    if (largest > (INT32_MAX - 1024) / shape.batch) return;
    if (form.rows / 2 >= shape.m || form.columns / 2 >= shape.n) return;
    const int row_step = ceil_div(shape.m, form.rows);
    for (const int threads : {128, 256, 512}) {
      for (int slices = 1; slices <= threads && slices / 2 < shape.k; slices *= 2) {
        // Where columns are short, a warp goes on along k, and so along A.
        const int most = threads / slices;
        const int down = slices > 1 && row_step < kWarpSize ? std::min(row_step, most) : most;
        if (most / down <= kMostBlockDepth)
          add_with_splits({form, down, most / down, slices}, 4 * slices);
      }
    }
  }

  void add_tiled(const GemmForm& form) {
    // Tensor cores take 16 rows at a time, so forms with 8 only save loads, for the fewest rows.
    if (form.rows == 8 ? shape.m > 24 : shape.m <= 8) return;
    if (!pads_little(shape.m, form.rows, 16) || !pads_little(shape.n, form.columns, 8)) return;
    for (const int down : even_shares(ceil_div(shape.m, form.rows), {1, 2, 3, 4, 5, 6, 8})) {
      for (const int across : even_shares(ceil_div(shape.n, form.columns), {1, 2, 3, 4})) {
        for (int slices = 1; slices <= 8 && (slices == 1 || 4 * slices < shape.k); slices *= 2)
          add_rings({form, down, across, slices});
      }
    }
  }

  void add_rings(GemmPlan plan) {
    for (plan.depth = std::max(16, 8 * plan.slices); plan.depth <= 256; plan.depth *= 2) {
      plan.stages = 2;
      const TiledLayout layout = lay_out_tiled(shape, plan, size, false).layout;
      if (layout.a.copiers == 0 || layout.b.copiers == 0) return;
      add_with_splits(plan, plan.depth);
      if (plan.depth >= shape.k) return;
      plan.stages = 3;
      add_with_splits(plan, 2 * plan.depth);
    }
  }
};

}  // namespace

Launch launch_of(const GemmShape& shape, const GemmPlan& plan, int size) {
  if (plan.form.kernel == GemmKernel::kSmall) return lay_out_small(shape, size).launch;
  if (plan.form.kernel == GemmKernel::kStreaming)
    return lay_out_streaming(shape, plan, size).launch;
  if (plan.form.kernel == GemmKernel::kDirect) return lay_out_direct(shape, plan, size).launch;
  return lay_out_tiled(shape, plan, size, false).launch;
}

std::vector<GemmPlan> gemm_plans(const GemmShape& shape, int size, const CardLimits& card) {
  Candidates candidates{shape, size, card, {}};
  for (const GemmForm& form : kGemmForms) {
    if (form.kernel == GemmKernel::kDirect) candidates.add_direct(form);
    if (form.kernel == GemmKernel::kTiled) candidates.add_tiled(form);
    if (form.kernel == GemmKernel::kStreaming) candidates.add_streaming(form);
    if (form.kernel == GemmKernel::kSmall) candidates.add_small(form);
  }
  return candidates.plans;
}

}  // namespace warpwatch
