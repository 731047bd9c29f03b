// BFGS with a backtracking (Armijo) line search on the extended Rosenbrock function, whose minimum
// is at all ones. Every variant runs these operations; they differ in who runs them, and where.
//
// A Team shares one problem: first() and stride() deal out the elements, sum() adds over the
// members, and multiply() and update() do the two matrix operations.
#pragma once

#include <cstddef>

#include "kernels/common/portable.h"

namespace warpwatch {

struct BfgsScalars {
  double value, trial_value, trial_gradient_squared;
  double step, slope;
  double curvature, weighted_change;
  int iterations, evaluations;
  bool accepted, done;
};

// `x` holds the start before a solve, and `trial` the solution after it.
struct BfgsView {
  static constexpr int kVectors = 8;

  int dim;
  double *x, *gradient, *direction, *trial, *trial_gradient, *move, *change, *product;
  double* inverse_hessian;

  WARPWATCH_PORTABLE static size_t doubles(size_t size) { return (kVectors + size) * size; }

  // Lays the arrays out in one block of doubles(size).
  WARPWATCH_PORTABLE static BfgsView in(double* block, int size) {
    const auto at = [&](ptrdiff_t index) { return block + index * size; };
    return {size, at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7), at(kVectors)};
  }
};

enum class BfgsOp {
  kStart,
  // The line search.
  kTrial,
  kEvaluate,
  kJudge,
  // After a step is accepted.
  kDifferences,
  kProduct,
  kUpdate,
  kAdvance,
  kDirection,
};

template <class Team>
class BfgsOps {
 public:
  WARPWATCH_PORTABLE BfgsOps(const BfgsView& view, BfgsScalars& scalars) : v_(view), s_(scalars) {}

  // An operation whose turn it is not does nothing, so a fixed sequence of them is a whole solve.
  WARPWATCH_PORTABLE void apply(BfgsOp op) {
    if (op == BfgsOp::kStart) return start();
    if (s_.done || (op > BfgsOp::kJudge && !s_.accepted)) return;
    switch (op) {
      case BfgsOp::kTrial:
        return each([&](int i) { v_.trial[i] = v_.x[i] + s_.step * v_.direction[i]; });
      case BfgsOp::kEvaluate:
        s_.trial_value = evaluate(v_.trial, v_.trial_gradient);
        return;
      case BfgsOp::kJudge:
        return judge();
      case BfgsOp::kDifferences:
        return differences();
      case BfgsOp::kProduct:
        Team::multiply(v_.inverse_hessian, v_.change, 1, v_.product, v_.dim);
        s_.weighted_change = dot(v_.change, v_.product);
        return;
      case BfgsOp::kUpdate:
        return update();
      case BfgsOp::kAdvance:
        return advance();
      default:
        return choose_direction();
    }
  }

 private:
  static constexpr double kSufficientDecrease = 1e-4;
  static constexpr double kGradientSquaredAtMinimum = 1e-14;
  static constexpr int kEvaluationsPerDimension = 2000;

  template <class Action>
  WARPWATCH_PORTABLE void each(const Action& action) const {
    for (int i = Team::first(); i < v_.dim; i += Team::stride()) action(i);
  }

  WARPWATCH_PORTABLE double dot(const double* a, const double* b) const {
    double sum = 0;
    each([&](int i) { sum += a[i] * b[i]; });
    return Team::sum(sum);
  }

  WARPWATCH_PORTABLE double evaluate(const double* x, double* gradient) {
    double value = 0;
    each([&](int i) {
      const double even = x[i & ~1];
      const double valley = x[i | 1] - even * even;
      const bool odd = (i & 1) != 0;
      value += odd ? 100 * valley * valley : (1 - even) * (1 - even);
      gradient[i] = odd ? 200 * valley : -400 * even * valley - 2 * (1 - even);
    });
    ++s_.evaluations;
    return Team::sum(value);
  }

  WARPWATCH_PORTABLE void restart_downhill() {
    each([&](int i) {
      for (int j = 0; j < v_.dim; ++j) v_.inverse_hessian[j * v_.dim + i] = i == j ? 1 : 0;
      v_.direction[i] = -v_.gradient[i];
    });
    s_.slope = dot(v_.gradient, v_.direction);
  }

  WARPWATCH_PORTABLE void start() {
    s_ = {};
    s_.value = evaluate(v_.x, v_.gradient);
    s_.step = 1;
    restart_downhill();
  }

  WARPWATCH_PORTABLE void judge() {
    s_.accepted = s_.trial_value <= s_.value + kSufficientDecrease * s_.step * s_.slope;
    if (!s_.accepted) s_.step /= 2;
    s_.trial_gradient_squared = dot(v_.trial_gradient, v_.trial_gradient);
    s_.done = s_.trial_gradient_squared < kGradientSquaredAtMinimum ||
              s_.evaluations >= kEvaluationsPerDimension * v_.dim;
  }

  WARPWATCH_PORTABLE void differences() {
    each([&](int i) {
      v_.move[i] = v_.trial[i] - v_.x[i];
      v_.change[i] = v_.trial_gradient[i] - v_.gradient[i];
    });
    s_.curvature = dot(v_.move, v_.change);
  }

  // H += move u' + u move', the BFGS formula as one symmetric rank-2 update; u replaces `product`.
  WARPWATCH_PORTABLE void update() {
    if (s_.curvature <= 0) return;  // It would cost H its positive definiteness.
    const double inverse = 1 / s_.curvature;
    const double weight = (1 + s_.weighted_change * inverse) / 2;
    each([&](int i) { v_.product[i] = inverse * (weight * v_.move[i] - v_.product[i]); });
    Team::update(v_.inverse_hessian, v_.move, v_.product, v_.dim);
  }

  WARPWATCH_PORTABLE void advance() {
    each([&](int i) {
      v_.x[i] = v_.trial[i];
      v_.gradient[i] = v_.trial_gradient[i];
    });
    s_.value = s_.trial_value;
    ++s_.iterations;
  }

  WARPWATCH_PORTABLE void choose_direction() {
    Team::multiply(v_.inverse_hessian, v_.gradient, -1, v_.direction, v_.dim);
    s_.slope = dot(v_.gradient, v_.direction);
    s_.step = 1;
    const bool downhill = s_.slope < 0;  // Not so for NaN either.
    if (!downhill) restart_downhill();
  }

  const BfgsView& v_;
  BfgsScalars& s_;
};

template <class Run>
WARPWATCH_PORTABLE void bfgs_try_step(const Run& run) {
  run(BfgsOp::kTrial);
  run(BfgsOp::kEvaluate);
  run(BfgsOp::kJudge);
}

template <class Run>
WARPWATCH_PORTABLE void bfgs_take_step(const Run& run) {
  run(BfgsOp::kDifferences);
  run(BfgsOp::kProduct);
  run(BfgsOp::kUpdate);
  run(BfgsOp::kAdvance);
  run(BfgsOp::kDirection);
}

// run(op) applies an operation, and read() gives the scalars as they then are.
template <class Run, class Read>
WARPWATCH_PORTABLE BfgsScalars bfgs_solve(const Run& run, const Read& read) {
  run(BfgsOp::kStart);
  while (true) {
    bfgs_try_step(run);
    const BfgsScalars scalars = read();
    if (scalars.done) return scalars;
    if (scalars.accepted) bfgs_take_step(run);
  }
}

}  // namespace warpwatch
