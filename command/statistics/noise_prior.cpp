#include "command/statistics/noise_prior.h"

#include <algorithm>
#include <array>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/tools/toms748_solve.hpp>
#include <limits>
#include <numbers>

namespace warpwatch {
namespace {

// The grid of deviations, from 0.2% to a factor of twenty, evenly spaced in their logarithm.
constexpr size_t kGridSize = 74;
constexpr double kGridStart = 0.002;
constexpr double kGridStep = 0.1;
constexpr double kFlatDensity = 1 / (kGridSize * kGridStep);

// With this many benchmarks, what they show weighs as much as the prior that says nothing.
constexpr double kEvenAt = 32;
constexpr double kFewestLearned = 10;
constexpr double kLeastShareUnlike = 0.02;
constexpr int kIterations = 50;
// Each iteration passes this much of a share to either neighbour, so that the fit does not claim
// that only a few exact deviations occur.
constexpr double kSmoothing = 0.02;
// More benchmarks than this add nothing but time.
constexpr size_t kMostLearned = 2000;
constexpr double kNegligibleShare = 1e-14;

using Grid = std::array<double, kGridSize>;

const Grid kDeviations = [] {
  Grid deviations{};
  for (size_t i = 0; i < kGridSize; ++i)
    deviations[i] = kGridStart * std::exp(kGridStep * static_cast<double>(i));
  return deviations;
}();

// The density of the observed deviation's logarithm, at each true deviation: chi-squared.
Grid likelihoods_of(const Difference& difference) {
  const double half = difference.degrees_of_freedom / 2;
  const double first_log = std::log(half * std::pow(difference.deviation / kGridStart, 2));
  const double log_gamma = std::lgamma(half);
  Grid likelihoods{};
  for (size_t i = 0; i < kGridSize; ++i) {
    const double scaled = half * std::pow(difference.deviation / kDeviations[i], 2);
    likelihoods[i] = 2 * std::exp(half * (first_log - 2 * kGridStep * static_cast<double>(i)) -
                                  scaled - log_gamma);
  }
  return likelihoods;
}

// Turns likelihoods into the posterior's shares, and returns the rest: that of the flat prior.
double weigh(Grid& likelihoods, const std::vector<double>& shares, double share_unlike) {
  double total = share_unlike * kFlatDensity;
  for (size_t i = 0; i < kGridSize; ++i) total += likelihoods[i] *= shares[i] * (1 - share_unlike);
  for (double& each : likelihoods) each /= total;
  return share_unlike * kFlatDensity / total;
}

}  // namespace

double Uncertainty::chance_beyond(double error) const {
  double chance = share_of_t_ * student_tail(error / difference_.standard_error(),
                                             difference_.degrees_of_freedom);
  for (const auto& [share, standard_error] : normals_)
    chance += share * std::erfc(error / standard_error / std::numbers::sqrt2);
  return chance;
}

double Uncertainty::half_width(double alpha) const {
  if (difference_.assumed())
    return std::numbers::sqrt2 * boost::math::erfc_inv(alpha) * difference_.standard_error();
  const auto excess = [&](double error) {
    return std::log(std::max(chance_beyond(error), 1e-300) / alpha);
  };
  uintmax_t most_steps = 200;
  return boost::math::tools::bracket_and_solve_root(
             excess, 3 * difference_.standard_error(), 2.0, false,
             boost::math::tools::eps_tolerance<double>(36), most_steps)
      .second;
}

// Expectation-maximisation, from an even start.
NoisePrior::NoisePrior(const std::vector<const Difference*>& differences)
    : shares_(kGridSize, 1.0 / kGridSize) {
  std::vector<Grid> observed;
  for (size_t i = 0; i < differences.size(); i += differences.size() / kMostLearned + 1) {
    if (!differences[i]->assumed()) observed.push_back(likelihoods_of(*differences[i]));
  }
  const auto count = static_cast<double>(observed.size());
  if (count < kFewestLearned) return;
  share_unlike_ = std::max(1 / (1 + std::pow(count / kEvenAt, 2)), kLeastShareUnlike);
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    Grid sums{};
    double total = std::numeric_limits<double>::min();
    for (Grid each : observed) {
      total += 1 - weigh(each, shares_, share_unlike_);
      for (size_t i = 0; i < kGridSize; ++i) sums[i] += each[i];
    }
    for (size_t i = 0; i < kGridSize; ++i) {
      const double neighbours =
          sums[std::max<size_t>(i, 1) - 1] + sums[std::min(i + 1, kGridSize - 1)];
      shares_[i] = ((1 - 2 * kSmoothing) * sums[i] + kSmoothing * neighbours) / total;
    }
  }
}

Uncertainty NoisePrior::uncertainty_of(const Difference& difference) const {
  Uncertainty uncertainty(difference);
  if (share_unlike_ == 1 || difference.assumed()) return uncertainty;
  Grid posterior = likelihoods_of(difference);
  uncertainty.share_of_t_ = weigh(posterior, shares_, share_unlike_);
  for (size_t i = 0; i < kGridSize; ++i) {
    if (posterior[i] > kNegligibleShare)
      uncertainty.normals_.push_back({posterior[i], difference.standard_error(kDeviations[i])});
  }
  return uncertainty;
}

double level_for_each(std::vector<double> most, double alpha) {
  std::ranges::sort(most);
  double left = alpha;
  for (size_t i = 0; i < most.size(); ++i) {
    const double even_share = left / static_cast<double>(most.size() - i);
    if (most[i] >= even_share) return even_share;
    left -= most[i];
  }
  return alpha;
}

}  // namespace warpwatch
