#include "tuning/fit.h"

#include <Eigen/Dense>
#include <algorithm>
#include <future>
#include <ranges>

#include "tuning/table.h"

namespace warpwatch::tuning {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

// A plan that costs so much more, or is so much slower, counts 1/e as much as the best.
constexpr double kSoftness = 0.04;
constexpr double kSoftnessOfTimes = 0.025;
// Of the squared errors of the times themselves, which keep the costs meaning what they say.
constexpr double kWeightOfTimes = 1;
constexpr double kCyclesPerSecond = 1.8e9;
constexpr double kWeightOfStart = 0.1;
// A form's factor is near 1, and few shapes have a say in that of a rare one.
constexpr double kWeightOfFormsStart = 30;
constexpr int kMostSteps = 60;
constexpr double kLeastGain = 0.02;  // Of the loss, to which each shape adds about 3.
constexpr double kNudge = 1e-5;

// The fit moves their logarithms, so they stay positive.
Costs costs_at(const VectorXd& logs) {
  CostValues values;
  std::ranges::transform(logs, values.begin(), [](double each) { return std::exp(each); });
  return std::bit_cast<Costs>(values);
}

VectorXd logs_of(const Costs& costs) {
  return VectorXd::Map(std::bit_cast<CostValues>(costs).data(), kCostCount).array().log();
}

// The chance of each plan, if the cheapest is taken after some noise.
VectorXd chances(const VectorXd& logs, double softness) {
  const VectorXd weights = ((logs.minCoeff() - logs.array()) / softness).exp();
  return weights / weights.sum();
}

struct Loss {
  double value = 0;
  VectorXd gradient = VectorXd::Zero(kCostCount);
  MatrixXd curvature = MatrixXd::Zero(kCostCount, kCostCount);
};

// The cross-entropy between the chances by time and by cost. `nudged` has the costs with each
// raised in turn, if slopes are wanted.
void add_loss(const TimedShape& timed, const Costs& costs, const std::vector<Costs>& nudged,
              Loss& loss) {
  const auto count = std::ssize(timed.times);
  std::vector<size_t> plans;
  VectorXd times(count);
  VectorXd expected(count);
  for (const auto& [plan, seconds] : timed.times) {
    times[std::ssize(plans)] = std::log(seconds * kCyclesPerSecond);
    expected[std::ssize(plans)] = std::log(timed.plans->cost(plan, costs));
    plans.push_back(plan);
  }
  const VectorXd wanted = chances(times, kSoftnessOfTimes);
  const VectorXd given = chances(expected, kSoftness);
  const VectorXd errors = expected - times;
  loss.value +=
      timed.weight * ((wanted.dot(expected) - expected.minCoeff()) / kSoftness -
                      std::log(given.maxCoeff()) + kWeightOfTimes * wanted.dot(errors.cwiseAbs2()));
  if (nudged.empty()) return;

  VectorXd usual = VectorXd::Zero(kCostCount);
  for (int i = 0; i < count; ++i) {
    // Most plans are far behind on both counts, and their slopes would take nearly all the time.
    if (wanted[i] + given[i] < 1e-2 / static_cast<double>(count)) continue;
    VectorXd slopes(kCostCount);
    std::ranges::transform(nudged, slopes.begin(), [&](const Costs& each) {
      return (std::log(timed.plans->cost(plans[i], each)) - expected[i]) / kNudge;
    });
    loss.gradient +=
        timed.weight *
        ((wanted[i] - given[i]) / kSoftness + 2 * kWeightOfTimes * wanted[i] * errors[i]) * slopes;
    loss.curvature.noalias() +=
        timed.weight * (given[i] / (kSoftness * kSoftness) + 2 * kWeightOfTimes * wanted[i]) *
        slopes * slopes.transpose();
    usual += given[i] / kSoftness * slopes;
  }
  loss.curvature -= timed.weight * usual * usual.transpose();
}

Loss loss_at(const Shapes& shapes, const VectorXd& logs, bool with_slopes = false) {
  std::vector<Costs> nudged;
  for (int i = 0; with_slopes && i < kCostCount; ++i)
    nudged.push_back(costs_at(logs + kNudge * VectorXd::Unit(kCostCount, i)));
  const Costs costs = costs_at(logs);
  constexpr size_t kThreads = 16;
  std::array<std::future<Loss>, kThreads> parts;
  for (size_t first = 0; first < kThreads; ++first) {
    parts.at(first) = std::async(std::launch::async, [&, first] {
      Loss part;
      for (size_t i = first; i < shapes.size(); i += kThreads)
        add_loss(*shapes[i], costs, nudged, part);
      return part;
    });
  }
  Loss loss;
  for (auto& each : parts) {
    const Loss part = each.get();
    loss.value += part.value;
    loss.gradient += part.gradient;
    loss.curvature += part.curvature;
  }
  return loss;
}

}  // namespace

// By Levenberg and Marquardt's steps.
Costs fit_costs(const Shapes& shapes, const Costs& start) {
  const VectorXd origin = logs_of(start);
  VectorXd weights = VectorXd::Constant(kCostCount, kWeightOfStart);
  weights.tail(kFormFactors).fill(kWeightOfFormsStart);
  const auto straying = [&](const VectorXd& at) { return weights.dot((at - origin).cwiseAbs2()); };
  VectorXd logs = origin;
  double damping = 100;
  Loss loss = loss_at(shapes, logs, true);
  for (int step = 0; step < kMostSteps; ++step) {
    MatrixXd damped = loss.curvature;
    damped.diagonal().array() += 2 * weights.array() + damping;
    const VectorXd next =
        logs - damped.ldlt().solve(loss.gradient + 2 * weights.cwiseProduct(logs - origin));
    const double gain = loss.value + straying(logs) - loss_at(shapes, next).value - straying(next);
    if (std::abs(gain) < kLeastGain) break;
    const bool is_better = gain > 0;
    damping *= is_better ? 0.25 : 4;
    if (!is_better) continue;
    logs = next;
    loss = loss_at(shapes, logs, true);
  }
  return costs_at(logs);
}

double regret(const TimedShape& timed, const Costs& costs) {
  size_t choice = timed.plans->choice(costs);
  if (!timed.times.contains(choice)) {
    choice = std::ranges::min(std::views::keys(timed.times), {},
                              [&](size_t plan) { return timed.plans->cost(plan, costs); });
  }
  return timed.times.at(choice) / std::ranges::min(std::views::values(timed.times)) - 1;
}

std::vector<size_t> idle_costs(const Shapes& shapes, const Costs& costs) {
  const VectorXd logs = logs_of(costs);
  const double loss = loss_at(shapes, logs).value;
  std::vector<size_t> idle;
  for (int i = 0; i < kCostCount - kFormFactors; ++i) {
    const auto ranks_as_well = [&](double factor) {
      return loss_at(shapes, logs + std::log(factor) * VectorXd::Unit(kCostCount, i)).value <
             loss + 1;
    };
    // A rate's term goes when the rate is large.
    if (ranks_as_well(1e-3) || ranks_as_well(1e3)) idle.push_back(i);
  }
  return idle;
}

}  // namespace warpwatch::tuning
