#include "command/fleet/outliers.h"

#include <ranges>
#include <unordered_map>

#include "command/statistics/t_test.h"

namespace warpwatch {
namespace {

// Of any alarm in a healthy fleet, if its noise were normal. It is not quite.
constexpr double kAlpha = 0.004;
// Fewer cards than this do not show how cards differ.
constexpr size_t kCardsToShowNoise = 6;
constexpr double kMostNoiseOnCard = 0.12;
constexpr size_t kLeastInFamily = 5;
constexpr size_t kEnoughInGroup = 12;
constexpr size_t kMostTimes = 20;

bool is_on_card(Aspect aspect) { return aspect != Aspect::kLink && aspect != Aspect::kHost; }

// So that a card is never its own yardstick. `own` is among `sorted`.
double median_without(const std::vector<double>& sorted, double own) {
  const size_t count = sorted.size() - 1;
  if (count == 0) return NAN;
  const size_t gap = std::ranges::lower_bound(sorted, own) - sorted.begin();
  const auto at = [&](size_t index) { return sorted[index < gap ? index : index + 1]; };
  return (at((count - 1) / 2) + at(count / 2)) / 2;
}

// The finite ones.
std::vector<double> sorted(std::vector<double> values) {
  std::erase_if(values, [](double each) { return !std::isfinite(each); });
  std::ranges::sort(values);
  return values;
}

// What half of them reach, and at least two if there are two.
double reached_by_half(const std::vector<double>& sorted) {
  if (sorted.empty()) return NAN;
  return sorted[sorted.size() < 2 ? 0 : std::min(sorted.size() / 2, sorted.size() - 2)];
}

// How far from the others a healthy card can be, by the sorted `levels` of all.
double reach_of_noise(const std::vector<double>& levels, Aspect aspect, double deviations) {
  const bool is_shown = levels.size() >= kCardsToShowNoise;
  if (is_on_card(aspect))
    return is_shown ? median(levels) + deviations * robust_deviation(levels) : 0;
  // Hosts come in kinds, and the median deviation sees only the commonest. No kind differs by more
  // than this, while a link with half its lanes does.
  const double most = std::log(1.45);
  if (!is_shown) return most;
  const size_t tenth = std::max<size_t>(levels.size() / 10, 1);
  constexpr double kDeviationsBetweenTenths = 2.56;
  const double deviation =
      (levels[levels.size() - 1 - tenth] - levels[tenth]) / kDeviationsBetweenTenths;
  return std::min(median(levels) + deviations * deviation, most);
}

// One benchmark over the cards.
struct Column {
  std::string name;
  std::vector<const CardRow*> now, before;  // By card; null where it lacks it.
  std::vector<double> logs;                 // Of the cards' values now, sorted.
  std::vector<double> excess;               // By card: by how much it is worse, as a logarithm.
  const CardRow* example = nullptr;
  Aspect aspect = Aspect::kAnything;
  double threshold = 0;
};

class Table {
 public:
  Table(const std::vector<Peer>& peers, const JudgeOptions& options, bool excuse_shared)
      : peers_(peers),
        metric_(options.metric),
        excuse_shared_(excuse_shared),
        standings_(peers.size()) {
    std::unordered_map<std::string_view, Column> by_name;
    for (size_t card = 0; card < peers.size(); ++card) {
      for (const auto& [record, side] :
           {std::pair{peers[card].now, &Column::now}, {peers[card].before, &Column::before}}) {
        if (record == nullptr) continue;
        for (const CardRow& row : record->rows) {
          Column& column = by_name[*row.name];
          (column.*side).resize(peers.size());
          if (row.value > 0) (column.*side)[card] = &row;
          if (row.value > 0 && side == &Column::now) column.example = &row;
        }
      }
    }
    for (auto& [name, column] : by_name) {
      column.name = name;
      if (column.example != nullptr && options.filter.matches(column.name) &&
          !options.policy.limits_for(column.name).warn_only)
        columns_.push_back(std::move(column));
    }
    const auto role = [](const Column& each) { return each.example->role; };
    if (std::ranges::count(columns_, Role::kTraceTotal, role) > 0)
      std::erase_if(columns_, [&](const Column& each) { return role(each) == Role::kTracePart; });
    std::ranges::sort(columns_, {}, &Column::name);
    for (Column& column : columns_) fill(column, options.policy.limits_for(column.name));
  }

  std::vector<Standing> judge(size_t fleet_size) {
    const auto groups = form_groups();
    const double tests = static_cast<double>(std::max<size_t>(fleet_size * groups.size(), 1));
    const double deviations = normal_deviations(kAlpha / tests);
    for (const auto& [key, columns] : groups) judge_group(key, columns, deviations);
    for (const Column& column : columns_) {
      if (is_paired() && is_on_card(column.aspect) && !column.example->is_short)
        judge_group({column.name, column.aspect}, {&column}, deviations);
    }
    for (size_t card = 0; card < peers_.size(); ++card) list_times(card);
    return std::move(standings_);
  }

 private:
  // The family first, so that whole aspects come before their families.
  using GroupKey = std::pair<std::string, Aspect>;
  using Group = std::vector<const Column*>;

  [[nodiscard]] bool is_paired() const { return peers_.at(0).before != nullptr; }

  static double value_of(const CardRow* row) { return row == nullptr ? NAN : row->value; }

  void fill(Column& column, const Limits& limits) {
    column.before.resize(peers_.size());
    std::map<Aspect, size_t> votes;
    for (const CardRow* row : column.now) {
      if (row == nullptr) continue;
      column.logs.push_back(std::log(value_of(row)));
      ++votes[row->aspect];
    }
    std::ranges::sort(column.logs);
    column.aspect =
        std::ranges::max_element(votes, {}, [](auto& each) { return each.second; })->first;
    column.threshold = limits.threshold;
    for (size_t card = 0; card < peers_.size(); ++card) {
      const double own = value_of(column.now[card]);
      const double base = is_paired() ? value_of(column.before[card]) : others(column, card);
      const bool is_below_floor = metric_.is_time() && std::abs(own - base) < limits.floor_ns;
      column.excess.push_back(is_below_floor ? 0 : metric_.worsening(std::log(own / base)));
      if (!std::isnan(own / base)) ++standings_[card].compared;
    }
    const auto compared =
        std::ranges::count_if(column.excess, [](double each) { return std::isfinite(each); });
    const bool is_usual = 2 * compared > std::ssize(peers_);
    for (size_t card = 0; card < peers_.size(); ++card) {
      if (is_usual && std::isnan(column.excess[card])) ++standings_[card].lacking;
      if (column.before[card] != nullptr && column.now[card] == nullptr) ++standings_[card].lost;
    }
  }

  static double others(const Column& column, size_t card) {
    if (column.now[card] == nullptr) return NAN;
    return std::exp(median_without(column.logs, std::log(value_of(column.now[card]))));
  }

  [[nodiscard]] std::map<GroupKey, Group> form_groups() const {
    const auto long_ones = std::ranges::count_if(columns_, [](const Column& each) {
      return is_on_card(each.aspect) && !each.example->is_short;
    });
    std::map<GroupKey, Group> groups;
    for (const Column& column : columns_) {
      if (column.example->is_short && long_ones > 1) continue;
      if (column.aspect != Aspect::kAnything) groups[{"", column.aspect}].push_back(&column);
      if (!is_on_card(column.aspect)) continue;
      groups[{"", Aspect::kAnything}].push_back(&column);
      groups[{column.name.substr(0, column.name.find('/')), column.aspect}].push_back(&column);
    }
    std::erase_if(groups, [](const auto& group) {
      return !group.first.first.empty() && group.second.size() < kLeastInFamily;
    });
    return groups;
  }

  // A little more than healthy machines have been seen to differ by. Cards differ too much in one
  // benchmark, but a card does not differ so from itself.
  [[nodiscard]] double least_change(const GroupKey& key, const Group& columns) const {
    const auto& [family, aspect] = key;
    if (columns.size() == 1 && columns[0]->example->role != Role::kTraceTotal) {
      if (!is_paired()) return INFINITY;
      // Among many results that name no clock, some are on the host's.
      const bool may_jump =
          !is_on_card(aspect) || (aspect == Aspect::kAnything && columns_.size() > 1);
      return may_jump ? 1 : 0.25;
    }
    if (!is_on_card(aspect)) return 0.25;
    if (!family.empty()) return 0.12;
    // A few benchmarks can all be of one kind, and move together from one process to the next.
    const bool are_few = is_paired() && columns.size() > 1 && columns.size() < kEnoughInGroup;
    return aspect == Aspect::kPower || are_few ? 0.08 : 0.04;
  }

  void judge_group(const GroupKey& key, const Group& columns, double deviations) {
    const auto& [family, aspect] = key;
    std::vector<double> thresholds;
    for (const Column* column : columns) thresholds.push_back(column->threshold);
    const double threshold = std::log1p(median(thresholds));
    std::vector<double> levels;
    std::vector<double> of_sharers;
    for (size_t card = 0; card < peers_.size(); ++card) {
      std::vector<double> excesses;
      for (const Column* column : columns) excesses.push_back(column->excess[card]);
      levels.push_back(reached_by_half(sorted(std::move(excesses))));
      if (peers_[card].is_upgraded && excuse_shared_) of_sharers.push_back(levels.back());
    }
    of_sharers = sorted(of_sharers);
    const double shared = of_sharers.size() > 1 ? std::max(of_sharers[0], 0.0) : 0;
    double noise = is_paired() ? 0 : reach_of_noise(sorted(levels), aspect, deviations);
    // Where half the cards are slow, their distance from the rest would pass for noise.
    if (family.empty() && is_on_card(aspect) && aspect != Aspect::kAnything)
      noise = std::min(noise, kMostNoiseOnCard);
    const double least = std::log1p(least_change(key, columns));
    // Healthy hosts, and cards at their power limit, pass the threshold all the time.
    const bool is_steady = is_on_card(aspect) && aspect != Aspect::kPower;
    const bool may_doubt = family.empty() && (columns.size() > 1 || columns_.size() == 1);
    for (size_t card = 0; card < peers_.size(); ++card) {
      const double own = levels[card] - (peers_[card].is_upgraded ? shared : 0);
      const bool is_sure = own > std::max({threshold, least, noise});
      if (is_sure || (may_doubt && own > std::max(threshold, is_steady ? 0 : least)))
        note(card,
             {aspect, family, std::exp(metric_.worsening(levels[card])), columns.size(), is_sure});
    }
  }

  // Unless a group that was noted already says as much.
  void note(size_t card, const Oddity& oddity) {
    std::vector<Oddity>& odd = standings_[card].odd;
    const bool is_covered = std::ranges::any_of(odd, [&](const Oddity& earlier) {
      const bool overlap = earlier.aspect == oddity.aspect ||
                           (oddity.aspect == Aspect::kAnything && is_on_card(earlier.aspect));
      return overlap && (earlier.family.empty() || oddity.benchmarks == 1) &&
             (earlier.is_sure || !oddity.is_sure);
    });
    if (is_covered) return;
    if (oddity.is_sure) std::erase_if(odd, std::not_fn(&Oddity::is_sure));
    if (oddity.is_sure || !standings_[card].is_slow()) odd.push_back(oddity);
  }

  // Those of its odd groups come first, as any host's time can be worse by chance.
  void list_times(size_t card) {
    Group worst;
    for (const Column& column : columns_) {
      if (column.now[card] != nullptr) worst.push_back(&column);
    }
    const auto shown = worst.begin() + std::min<ptrdiff_t>(std::ssize(worst), kMostTimes);
    std::ranges::partial_sort(worst, shown, std::greater(), [&](const Column* each) {
      return std::pair(std::ranges::count(standings_[card].odd, each->aspect, &Oddity::aspect) > 0,
                       std::fmax(each->excess[card], -INFINITY));
    });
    for (const Column* each : std::ranges::subrange(worst.begin(), shown))
      standings_[card].times.push_back({each->name, value_of(each->now[card]),
                                        value_of(each->before[card]), others(*each, card)});
  }

  const std::vector<Peer>& peers_;
  const Metric& metric_;
  bool excuse_shared_;
  std::vector<Column> columns_;
  std::vector<Standing> standings_;
};

}  // namespace

std::vector<Standing> find_outliers(const std::vector<Peer>& peers, const JudgeOptions& options,
                                    size_t fleet_size, bool excuse_shared) {
  if (peers.empty()) return {};
  return Table(peers, options, excuse_shared).judge(fleet_size);
}

}  // namespace warpwatch
