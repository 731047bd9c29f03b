#include "command/statistics/shifts.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

namespace warpwatch {
namespace {

// Wide, because every split of every benchmark is tried.
constexpr double kStandardErrors = 4;

struct Point {
  size_t run;
  double log_value;
};

using Points = std::span<const Point>;

// `explained` is by how much the model lowers the sum of squares about the mean.
struct Fit {
  double change = 0;
  double explained = 0;
  size_t split = 0;
};

double total(Points points) {
  return std::accumulate(points.begin(), points.end(), 0.0,
                         [](double sum, const Point& point) { return sum + point.log_value; });
}

Fit fit_step(Points points) {
  const auto count = static_cast<double>(points.size());
  const double all = total(points);
  Fit best;
  double before = 0;
  for (size_t split = 1; split < points.size(); ++split) {
    before += points[split - 1].log_value;
    const auto left = static_cast<double>(split);
    const double change = (all - before) / (count - left) - before / left;
    const double explained = change * change * left * (count - left) / count;
    if (explained > best.explained) best = {change, explained, split};
  }
  return best;
}

Fit fit_line(Points points) {
  const double last = static_cast<double>(points.size()) - 1;
  double covariance = 0;
  double spread = 0;
  for (size_t i = 0; i < points.size(); ++i) {
    const double offset = static_cast<double>(i) - last / 2;
    covariance += offset * points[i].log_value;
    spread += offset * offset;
  }
  return {covariance / spread * last, covariance * covariance / spread};
}

// From neighbours' differences, which a few steps barely move. In a long series it is their upper
// quartile, which also shows a time that keeps jumping between two levels.
double estimate_noise(Points points) {
  std::vector<double> jumps;
  for (size_t i = 1; i < points.size(); ++i)
    jumps.push_back(std::abs(points[i].log_value - points[i - 1].log_value));
  std::ranges::sort(jumps);
  constexpr size_t kMostSteps = 3;
  const size_t middle = (jumps.size() - 1) / 2;
  const size_t upper = std::min(jumps.size() * 3 / 4, jumps.size() - 1 - kMostSteps);
  return 1.4826 * jumps[std::max(middle, upper)] / std::numbers::sqrt2;
}

// A lone run between two that agree is a blip, not a new level.
std::vector<Point> without_blips(Points points, double limit) {
  std::vector<Point> kept;
  for (size_t i = 0; i < points.size(); ++i) {
    const auto apart = [&](size_t one, size_t other) {
      return std::abs(points[one].log_value - points[other].log_value) > limit;
    };
    const bool inner = i > 0 && i + 1 < points.size();
    if (!inner || !apart(i - 1, i) || !apart(i, i + 1) || apart(i - 1, i + 1))
      kept.push_back(points[i]);
  }
  return kept;
}

class Segmenter {
 public:
  Segmenter(double limit, double noise)
      : limit_(limit), least_explained_(std::pow(kStandardErrors * noise, 2)) {}

  // Splits at the best step for as long as one stands out of the noise.
  void divide(Points points) {
    if (points.size() < 2) return levels_.push_back({points});
    const Fit step = fit_step(points);
    const Fit line = fit_line(points);
    if (points.size() > 2 && line.explained > std::max(step.explained, least_explained_) &&
        std::abs(line.change) > limit_ && !has_jump(points)) {
      return levels_.push_back({points, line.change});
    }
    if (step.explained <= least_explained_) return levels_.push_back({points});
    divide(points.first(step.split));
    divide(points.subspan(step.split));
  }

  // Small steps add up: each level is measured against the last one that was reported.
  [[nodiscard]] std::vector<Shift> shifts() const {
    std::vector<Shift> found;
    double reference = levels_.front().start();
    double previous = reference;
    RunRange of_reference = levels_.front().opening();
    for (const Level& level : levels_) {
      if (std::abs(level.start() - reference) > limit_) {
        const bool gradual = std::abs(level.start() - previous) <= limit_;
        found.push_back({level.points[0].run, std::exp(level.start() - reference), gradual,
                         of_reference, level.opening()});
        reference = level.start();
        of_reference = level.opening();
      }
      previous = level.start() + level.creep;
      if (level.creep == 0) continue;
      const double steps =
          limit_ / std::abs(level.creep) * static_cast<double>(level.points.size() - 1);
      found.push_back({level.points[static_cast<size_t>(std::ceil(steps))].run,
                       std::exp(level.creep), true, level.opening(), level.closing()});
      reference = previous;
      of_reference = level.closing();
    }
    return found;
  }

 private:
  struct Level {
    Points points;
    double creep = 0;

    // All of it, or the first and the last third of a creep.
    [[nodiscard]] size_t part() const {
      return creep == 0 ? points.size() : (points.size() + 2) / 3;
    }
    [[nodiscard]] RunRange opening() const {
      return {points.front().run, points[part() - 1].run + 1};
    }
    [[nodiscard]] RunRange closing() const {
      return {points[points.size() - part()].run, points.back().run + 1};
    }

    [[nodiscard]] double start() const {
      return total(points) / static_cast<double>(points.size()) - creep / 2;
    }
  };

  // A line also fits a staircase, whose stairs are better named one by one.
  [[nodiscard]] bool has_jump(Points points) const {
    return std::ranges::adjacent_find(points, [&](const Point& one, const Point& next) {
             const double jump = next.log_value - one.log_value;
             return std::abs(jump) > limit_ && jump * jump / 2 > least_explained_;
           }) != points.end();
  }

  double limit_;
  double least_explained_;
  std::vector<Level> levels_;
};

}  // namespace

std::vector<Shift> find_shifts(const std::vector<double>& values, double threshold,
                               double least_noise) {
  std::vector<Point> points;
  for (size_t run = 0; run < values.size(); ++run) {
    if (values[run] > 0) points.push_back({run, std::log(values[run])});
  }
  if (points.size() < 2) return {};
  // With very few runs, the differences are the changes rather than the noise.
  constexpr size_t kRunsToShowNoise = 6;
  const double limit = std::log1p(threshold);
  double noise = least_noise;
  if (points.size() >= kRunsToShowNoise) {
    noise = std::max(noise, estimate_noise(points));
    points = without_blips(points, limit);
  }
  Segmenter segmenter(limit, noise);
  segmenter.divide(points);
  return segmenter.shifts();
}

}  // namespace warpwatch
