#include "command/statistics/change_points.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/summary.h"

namespace warpwatch {
namespace {

// In variances. An outlier costs more than one new level and less than two, so a blip in the middle
// is an outlier, and one at the end is news.
constexpr double kCostOfLevel = 12;
constexpr double kCostOfOutlier = 1.5 * kCostOfLevel;

// From neighbours' differences, which a creep and a few steps or blips barely move.
double noise_of(const std::vector<double>& logs) {
  constexpr size_t kFewestToShowNoise = 6;
  std::vector<double> jumps;
  for (size_t i = 1; i < logs.size(); ++i) jumps.push_back(logs[i] - logs[i - 1]);
  return logs.size() < kFewestToShowNoise ? 0 : robust_deviation(jumps) / std::numbers::sqrt2;
}

// The cheapest division of the values so far whose last level is at `height`.
struct Division {
  double height;
  double cost = 0;
  size_t start = 0;  // Of that level.
};

}  // namespace

std::vector<std::vector<size_t>> find_levels(const std::vector<double>& values,
                                             double least_noise) {
  std::vector<size_t> places;
  std::vector<double> logs;
  std::vector<Division> divisions;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!(values[i] > 0)) continue;
    places.push_back(i);
    divisions.push_back({logs.emplace_back(std::log(values[i]))});
  }
  const double noise = std::max(least_noise, noise_of(logs));
  const auto loss = [&](size_t i, double height) {
    return std::min(std::pow((logs[i] - height) / noise, 2), kCostOfOutlier);
  };
  std::vector<Division> best;  // Up to each value.
  for (size_t i = 0; i < logs.size(); ++i) {
    for (Division& each : divisions) {
      if (i > 0 && best.back().cost + kCostOfLevel < each.cost)
        each = {each.height, best.back().cost + kCostOfLevel, i};
      each.cost += loss(i, each.height);
    }
    best.push_back(std::ranges::min(divisions, {}, &Division::cost));
  }
  std::vector<std::vector<size_t>> levels;
  for (size_t end = logs.size(); end > 0; end = best[end - 1].start) {
    auto& level = *levels.emplace(levels.begin());
    for (size_t i = best[end - 1].start; i < end; ++i) {
      if (loss(i, best[end - 1].height) < kCostOfOutlier) level.push_back(places[i]);
    }
  }
  return levels;
}

}  // namespace warpwatch
