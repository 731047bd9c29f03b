#include "kernels/gemm/plan.h"

#include <cmath>
#include <ranges>

#include "kernels/gemm/layout.h"

namespace warpwatch {
namespace {

// Whether tiles of `extent` are at most a quarter more than the smallest tiles would be.
bool pads_little(int extent, int tile, int smallest) {
  return 4 * round_up(extent, tile) <= 5 * round_up(extent, smallest);
}

// The shapes of a block: plans that have no ring and no parts yet, and may not fit the card.
struct Blocks {
  GemmShape shape;
  int size, multiprocessors;
  std::vector<GemmPlan> plans;

  // With many problems a block takes whole columns. With few, the rows are spread over the card and
  // k over the block, so that each thread waits for memory only once or twice.
  void add_streaming(const GemmForm& form) {
    constexpr int kMostBytesOfB = 32 << 10;
    constexpr int kNarrowestTile = 8;
    if (form.columns != shape.n || form.rows != 2 - shape.m % 2 || shape.m <= kWarpSize ||
        size * shape.b_size() > kMostBytesOfB)
      return;
    const int packs = shape.m / form.rows;
    const int tiles_to_fill_card = ceil_div(2 * multiprocessors, shape.batch);
    const int tiles = std::max(ceil_div(packs, kStreamingThreads),
                               std::min(tiles_to_fill_card, ceil_div(packs, kNarrowestTile)));
    const int lanes = ceil_div(packs, tiles);
    // Once the card is full, more slices only add to the final sum.
    const bool card_is_full = int64_t{shape.batch} * packs >= int64_t{4096} * multiprocessors;
    const int slices = std::clamp(shape.k / (card_is_full ? 64 : 8), 1, kStreamingThreads / lanes);
    plans.push_back({form, lanes, 1, slices});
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
        if (most / down <= kMostBlockDepth) plans.push_back({form, down, most / down, slices});
      }
    }
  }

  void add_tiled(const GemmForm& form) {
    // Tensor cores take 16 rows at a time, so forms with 8 only save loads, for the fewest rows.
    if (form.rows == 8 ? shape.m > 24 : shape.m <= 8) return;
    if (!pads_little(shape.m, form.rows, 16) || !pads_little(shape.n, form.columns, 8)) return;
    const int warps = most_warps(form.registers(size));
    const auto all_across = even_shares(ceil_div(shape.n, form.columns), {1, 2, 3, 4});
    for (const int down : even_shares(ceil_div(shape.m, form.rows), {1, 2, 3, 4, 5, 6, 8})) {
      for (const int across : all_across) {
        for (int slices = 1; slices <= std::min(8, warps / (down * across)) &&
                             (slices == 1 || 4 * slices < shape.k);
             slices *= 2)
          plans.push_back({form, down, across, slices});
      }
    }
  }
};

std::vector<GemmPlan> blocks_of(const GemmShape& shape, int size, const CardLimits& card) {
  Blocks blocks{shape, size, card.multiprocessors, {}};
  for (const GemmForm& form : kGemmForms) {
    if (form.kernel == GemmKernel::kDirect) blocks.add_direct(form);
    if (form.kernel == GemmKernel::kTiled) blocks.add_tiled(form);
    if (form.kernel == GemmKernel::kStreaming) blocks.add_streaming(form);
    if (form.kernel == GemmKernel::kSmall) blocks.add_small(form);
  }
  return blocks.plans;
}

// Collects the rings and parts of blocks that fit the card.
struct Candidates {
  GemmShape shape;
  int size;
  CardLimits card;
  std::vector<GemmPlan> plans;

  // Adds the plan as it is, and split along k into as many parts as give each multiprocessor one
  // block, two blocks and so on. A part has at least `least_depth` of k.
  void add_with_splits(GemmPlan plan, const Launch& whole, int least_depth) {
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

  // False if the block cannot copy such a stage.
  bool add_ring(GemmPlan plan, int depth, int stages) {
    plan.depth = depth;
    plan.stages = stages;
    const auto [layout, launch] = lay_out_tiled(shape, plan, size, false);
    if (layout.a.copiers == 0 || layout.b.copiers == 0) return false;
    add_with_splits(plan, launch, (stages - 1) * depth);
    return true;
  }

  void add_all(const GemmPlan& block) {
    if (block.form.kernel != GemmKernel::kTiled) {
      const bool can_split = block.form.kernel == GemmKernel::kDirect;
      return add_with_splits(block, launch_of(shape, block, size),
                             can_split ? 4 * block.slices : INT32_MAX);
    }
    for (int depth = std::max(16, 8 * block.slices); depth <= 256; depth *= 2) {
      if (!add_ring(block, depth, 2) || depth >= shape.k) return;
      add_ring(block, depth, 3);
    }
  }

  // With one ring: of 32 values for each slice, or the deepest that fits.
  void add_usual(const GemmPlan& block) {
    if (block.form.kernel != GemmKernel::kTiled) return add_all(block);
    for (int depth = 32 * block.slices; depth >= 16 && plans.empty(); depth /= 2)
      add_ring(block, depth, 3);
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
  for (const GemmPlan& block : blocks_of(shape, size, card)) candidates.add_all(block);
  return candidates.plans;
}

// There can be twenty thousand plans. So each block is first weighed with one ring, whole and with
// one split, and only the best blocks with all of theirs.
std::optional<GemmPlan> choose_gemm_plan(const GemmShape& shape, int size, const CardLimits& card,
                                         const Costs& costs) {
  constexpr size_t kFinalists = 32;
  constexpr size_t kUsualSplit = 2;  // Mostly into two blocks for each multiprocessor.
  const auto cost_of = [&](const GemmPlan& plan) {
    return gemm_cost(shape, plan, size, card, costs);
  };
  const std::vector<GemmPlan> blocks = blocks_of(shape, size, card);
  Candidates candidates{shape, size, card, {}};
  std::vector<GemmPlan>& plans = candidates.plans;
  std::vector<std::pair<double, size_t>> ranking;
  for (const GemmPlan& block : blocks) {
    candidates.add_usual(block);
    double least = plans.empty() ? INFINITY : cost_of(plans[0]);
    if (plans.size() > 1)
      least = std::min(least, cost_of(plans[std::min(kUsualSplit, plans.size() - 1)]));
    ranking.emplace_back(least, ranking.size());
    plans.clear();
  }
  std::ranges::sort(ranking);
  // Of two plans that cost the same, the earlier in the list wins.
  std::ranges::sort(std::views::take(ranking, kFinalists), {},
                    [](auto& each) { return each.second; });
  for (size_t i = 0; i < ranking.size() && (i < kFinalists || plans.empty()); ++i)
    candidates.add_all(blocks[ranking[i].second]);
  return cheapest(plans, cost_of);
}

}  // namespace warpwatch
