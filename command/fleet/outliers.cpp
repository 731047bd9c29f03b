#include "command/fleet/outliers.h"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>

#include "command/statistics/summary.h"

namespace warpwatch {
namespace {

// Of any alarm in a healthy fleet, if its noise were normal. It is not quite.
constexpr double kAlpha = 0.002;
// Fewer cards than this do not show how cards differ.
constexpr size_t kCardsToShowNoise = 6;
constexpr double kMostNoiseOnCard = 0.12;
constexpr size_t kLeastInFamily = 5;
// The gaps around a shorter call differ between healthy cards by a tenth of its time.
constexpr double kJumpyNanoseconds = 10e3;

// A little more than healthy machines have been seen to differ by. A change has the noise of two
// recordings.
double least_change(Aspect aspect, bool is_one_family, bool is_paired) {
  if (aspect == Aspect::kLink || aspect == Aspect::kHost) return is_paired ? 0.35 : 0.25;
  if (is_one_family) return 0.12;
  return aspect == Aspect::kPower ? 0.08 : 0.04;
}

bool is_on_card(Aspect aspect) { return aspect != Aspect::kLink && aspect != Aspect::kHost; }

// So that a card is never its own yardstick. `own` is among `sorted`.
double median_without(const std::vector<double>& sorted, double own) {
  const size_t count = sorted.size() - 1;
  if (count == 0) return NAN;
  const size_t gap = std::ranges::lower_bound(sorted, own) - sorted.begin();
  const auto at = [&](size_t index) { return sorted[index < gap ? index : index + 1]; };
  return (at((count - 1) / 2) + at(count / 2)) / 2;
}

// What half of them reach, and at least two: one benchmark makes no bad card.
double reached_by_half(std::vector<double> values) {
  if (values.empty()) return NAN;
  std::ranges::sort(values);
  return values[values.size() < 2 ? 0 : std::min(values.size() / 2, values.size() - 2)];
}

std::vector<double> known(std::vector<double> values) {
  std::erase_if(values, [](double each) { return !std::isfinite(each); });
  return values;
}

// How far from the others a healthy card can be, by the `levels` of all.
double reach_of_noise(std::vector<double> levels, Aspect aspect, double deviations) {
  if (is_on_card(aspect))
    return levels.size() < kCardsToShowNoise
               ? 0
               : median(levels) + deviations * robust_deviation(levels);
  // Hosts come in kinds, and the median deviation sees only the commonest. No kind differs by more
  // than this, while a link with half its lanes does.
  const double most = std::log(1.45);
  if (levels.size() < kCardsToShowNoise) return most;
  std::ranges::sort(levels);
  const size_t tenth = std::max<size_t>(levels.size() / 10, 1);
  constexpr double kDeviationsBetweenTenths = 2.56;
  const double deviation =
      (levels[levels.size() - 1 - tenth] - levels[tenth]) / kDeviationsBetweenTenths;
  return std::min(median(levels) + deviations * deviation, most);
}

// One benchmark over the cards.
struct Column {
  std::vector<const CardRow*> now, before;  // By card; null where it lacks it.
  std::vector<double> excess;  // By card: by how much it is worse than the others, as a logarithm.
  Aspect aspect = Aspect::kAnything;
  double threshold = 0;
  bool is_short = false;
};

class Table {
 public:
  Table(const std::vector<Peer>& peers, const Catalogue& catalogue, const JudgeOptions& options)
      : peers_(peers), options_(options), standings_(peers.size()) {
    std::map<int, Column> by_number;
    for (size_t card = 0; card < peers.size(); ++card) {
      for (const auto& [record, side] :
           {std::pair{peers[card].now, &Column::now}, {peers[card].before, &Column::before}}) {
        if (record == nullptr) continue;
        for (const CardRow& row : record->rows) {
          auto& cells = by_number[row.benchmark].*side;
          cells.resize(peers.size());
          if (row.value > 0) cells[card] = &row;
        }
      }
    }
    for (auto& [number, column] : by_number) {
      const std::string& name = catalogue.names()[number];
      const Limits limits = options.policy.limits_for(name);
      if (limits.warn_only || !options.filter.matches(name)) continue;
      column.now.resize(peers.size());
      column.before.resize(peers.size());
      if (fill(column, limits)) columns_.emplace(name, std::move(column));
    }
  }

  std::vector<Standing> judge(size_t fleet_size) {
    const auto groups = form_groups();
    const double tests = static_cast<double>(std::max<size_t>(fleet_size * groups.size(), 1));
    const double deviations = quantile(complement(boost::math::normal(), kAlpha / tests));
    for (const auto& [key, columns] : groups) judge_group(key, columns, deviations);
    for (size_t card = 0; card < peers_.size(); ++card) compare_clocks(card);
    return std::move(standings_);
  }

 private:
  // The family first, so that whole aspects come before their families.
  using GroupKey = std::pair<std::string, Aspect>;
  using Group = std::vector<const Column*>;

  [[nodiscard]] bool is_paired() const { return peers_.at(0).before != nullptr; }

  // False if no card has it.
  bool fill(Column& column, const Limits& limits) {
    std::vector<double> logs(peers_.size(), NAN);
    std::vector<double> yardstick;
    std::vector<double> times;
    std::map<Aspect, size_t> votes;
    for (size_t card = 0; card < peers_.size(); ++card) {
      const CardRow* now = column.now[card];
      const CardRow* before = column.before[card];
      if (now == nullptr) continue;
      times.push_back(now->value);
      ++votes[now->throttled && now->aspect == Aspect::kArithmetic ? Aspect::kPower : now->aspect];
      if (is_paired() && before == nullptr) continue;
      logs[card] = std::log(now->value / (is_paired() ? before->value : 1.0));
      if (!peers_[card].stands_apart) yardstick.push_back(logs[card]);
    }
    if (times.empty()) return false;
    std::ranges::sort(yardstick);
    column.aspect =
        std::ranges::max_element(votes, {}, [](auto& each) { return each.second; })->first;
    column.threshold = limits.threshold;
    const bool is_time = options_.metric.is_time();
    const double typical = median(times);
    column.is_short = is_time && column.aspect != Aspect::kHost && typical < kJumpyNanoseconds;
    for (size_t card = 0; card < peers_.size(); ++card) {
      if (column.now[card] == nullptr && 2 * times.size() > peers_.size())
        ++standings_[card].lacking;
      const bool is_alone = is_paired() && (peers_[card].stands_apart || yardstick.size() == 1);
      const double excess = is_alone || std::isnan(logs[card])
                                ? logs[card]
                                : logs[card] - median_without(yardstick, logs[card]);
      const bool is_below_floor =
          is_time && std::abs(std::expm1(excess)) * typical < limits.floor_ns;
      column.excess.push_back(is_below_floor ? 0 : options_.metric.worsening(excess));
      if (!std::isnan(excess)) ++standings_[card].compared;
    }
    return true;
  }

  [[nodiscard]] std::map<GroupKey, Group> form_groups() const {
    const auto long_ones = std::ranges::count_if(columns_, [](const auto& each) {
      return is_on_card(each.second.aspect) && !each.second.is_short;
    });
    std::map<GroupKey, Group> groups;
    for (const auto& [name, column] : columns_) {
      if (column.is_short && long_ones > 1) continue;
      if (column.aspect != Aspect::kAnything) groups[{"", column.aspect}].push_back(&column);
      if (!is_on_card(column.aspect)) continue;
      groups[{"", Aspect::kAnything}].push_back(&column);
      groups[{name.substr(0, name.find('/')), column.aspect}].push_back(&column);
    }
    std::erase_if(groups, [](const auto& group) {
      return !group.first.first.empty() && group.second.size() < kLeastInFamily;
    });
    return groups;
  }

  void judge_group(const GroupKey& key, const Group& columns, double deviations) {
    const auto& [family, aspect] = key;
    std::vector<double> thresholds;
    for (const Column* column : columns) thresholds.push_back(column->threshold);
    const double threshold = std::log1p(median(thresholds));
    std::vector<double> levels;
    std::vector<size_t> counts;
    for (size_t card = 0; card < peers_.size(); ++card) {
      std::vector<double> excesses;
      for (const Column* column : columns) excesses.push_back(column->excess[card]);
      excesses = known(std::move(excesses));
      counts.push_back(excesses.size());
      levels.push_back(reached_by_half(std::move(excesses)));
    }
    double noise = reach_of_noise(known(levels), aspect, deviations);
    // Where half the cards are slow, their distance from the rest would pass for noise.
    if (family.empty() && is_on_card(aspect) && aspect != Aspect::kAnything)
      noise = std::min(noise, kMostNoiseOnCard);
    const double least = std::log1p(least_change(aspect, !family.empty(), is_paired()));
    for (size_t card = 0; card < peers_.size(); ++card) {
      const bool is_sure = levels[card] > std::max({threshold, least, noise}) && counts[card] > 1;
      standings_[card].does_better |= -levels[card] > std::max(threshold, least);
      // Healthy hosts pass the threshold all the time.
      const bool is_doubtful =
          levels[card] >
              std::max(threshold, is_on_card(aspect) && aspect != Aspect::kPower ? 0 : least) &&
          family.empty() && (counts[card] > 1 || columns_.size() == 1);
      if (is_sure || is_doubtful)
        note(card, {aspect, family, std::exp(options_.metric.worsening(levels[card])), counts[card],
                    is_sure});
    }
  }

  // Unless a group that was noted already says as much.
  void note(size_t card, const Oddity& oddity) {
    std::vector<Oddity>& odd = standings_[card].odd;
    const bool is_covered = std::ranges::any_of(odd, [&](const Oddity& earlier) {
      const bool overlap = earlier.aspect == oddity.aspect ||
                           (oddity.aspect == Aspect::kAnything && is_on_card(earlier.aspect));
      return overlap && earlier.family.empty() && (earlier.is_sure || !oddity.is_sure);
    });
    if (!is_covered) odd.push_back(oddity);
  }

  void compare_clocks(size_t card) {
    Standing& standing = standings_[card];
    if (standing.odd.empty()) return;
    std::vector<double> ratios;
    size_t throttled_alone = 0;
    for (const auto& [name, column] : columns_) {
      const CardRow* own = column.now[card];
      if (own == nullptr || !is_on_card(column.aspect) || column.aspect == Aspect::kMemory)
        continue;
      // A few of the others are enough.
      const size_t step = peers_.size() / 16 + 1;
      std::vector<double> clocks;
      for (size_t other = 0; other < peers_.size(); other += step) {
        if (other != card && column.now[other] != nullptr)
          clocks.push_back(column.now[other]->sm_clock_mhz);
      }
      ratios.push_back(own->sm_clock_mhz / median(known(clocks)));
      if (own->throttled && column.aspect != Aspect::kPower) ++throttled_alone;
    }
    standing.clock_ratio = median(known(ratios));
    standing.throttles_more = throttled_alone > std::max<size_t>(ratios.size() / 4, 1);
  }

  const std::vector<Peer>& peers_;
  const JudgeOptions& options_;
  // By name, as the numbers depend on which file was read first.
  std::map<std::string, Column> columns_;
  std::vector<Standing> standings_;
};

}  // namespace

std::vector<Standing> find_outliers(const std::vector<Peer>& peers, const Catalogue& catalogue,
                                    const JudgeOptions& options, size_t fleet_size) {
  if (peers.empty()) return {};
  return Table(peers, catalogue, options).judge(fleet_size);
}

}  // namespace warpwatch
