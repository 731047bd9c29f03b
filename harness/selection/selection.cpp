#include "harness/selection/selection.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "harness/selection/name_filter.h"
#include "harness/selection/replay.h"
#include "harness/selection/sweep.h"
#include "schema/names.h"
#include "support/files.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

constexpr size_t kCasesFileLimit = size_t{256} << 20;
constexpr size_t kMostSelected = 100'000;
// Whether the filter selects a name shows only by trying it, which takes a second or two a million.
constexpr double kMostTried = 5e6;

void require_known_names(const Family& family, const Sweep& sweep) {
  try {
    for (const std::string& name : sweep.variants) find_named(family.variants, name, "variant");
    for (const auto& [name, values] : sweep.values) find_named(family.axes, name, "axis");
  } catch (const InputError& error) {
    throw InputError(fmt::format("a sweep of {} has an {}", family.name, error.what()));
  }
}

std::vector<FamilySweep> default_sweeps(const Suite& suite, bool quick) {
  std::vector<FamilySweep> sweeps;
  for (const Family& family : suite.families) {
    if (family.sweeps.empty()) sweeps.push_back({&family, {}});
    // A family that marks nothing as quick is still touched, by its first sweep.
    const bool marks_quick = std::ranges::any_of(family.sweeps, &Sweep::quick);
    for (const Sweep& sweep : family.sweeps) {
      require_known_names(family, sweep);
      const bool is_quick = marks_quick ? sweep.quick : &sweep == family.sweeps.data();
      if (!quick || is_quick) sweeps.push_back({&family, sweep});
    }
  }
  return sweeps;
}

bool wants(const Sweep& sweep, const Variant& variant, const Options& options) {
  const bool named = std::ranges::find(sweep.variants, variant.name) != sweep.variants.end();
  if (!sweep.variants.empty() && !named) return false;
  return !variant.autotuned || options.autotune || (named && !options.cases_file.empty()) ||
         options.filter.find("autotuned") != std::string::npos;
}

// A variant, and the values that a sweep gives each axis.
using Grid = std::tuple<const Family*, const Variant*, std::vector<std::vector<AxisValue>>>;

bool may_select(const NameFilter& filter, const Grid& grid) {
  const auto& [family, variant, values] = grid;
  std::vector<std::string> parts{family->name, variant->name, std::string(kManualTime)};
  for (size_t i = 0; i < values.size(); ++i) {
    for (const AxisValue& value : values[i])
      parts.push_back(family->axes[i].name + ":" + to_text(value));
  }
  // A name of the user's may have a slash in it.
  return filter.may_match(split(fmt::to_string(fmt::join(parts, "/")), '/'));
}

// Families share the names of axes but not their words. Each takes the words that it knows, and
// keeps its own if it knows none.
void replace_swept_values(const Family& family, const Options& options, Sweep& sweep) {
  for (auto [name, values] : options.sweeps) {
    const auto axis = std::ranges::find(family.axes, name, &Axis::name);
    if (axis == family.axes.end()) continue;
    std::erase_if(values, [&](const AxisValue& value) {
      return !axis->choices.empty() && !accepts(*axis, value);
    });
    if (!values.empty()) sweep.values[name] = values;
  }
}

// In order, and each once: --sweep makes many of a family's sweeps the same.
std::vector<Grid> grids_of(std::vector<FamilySweep> sweeps, const NameFilter& filter,
                           const Options& options) {
  std::vector<Grid> grids;
  std::set<Grid> seen;
  double combinations = 0;
  for (auto& [family, sweep] : sweeps) {
    replace_swept_values(*family, options, sweep);
    for (const Variant& variant : family->variants) {
      if (!wants(sweep, variant, options)) continue;
      const auto [grid, is_new] = seen.emplace(family, &variant, values_by_axis(*family, sweep));
      if (!is_new || !may_select(filter, *grid)) continue;
      grids.push_back(*grid);
      combinations += count_combinations(std::get<2>(*grid));
      if (combinations <= kMostTried) continue;
      throw InputError(
          fmt::format("the sweeps have over {:.0f} combinations, which is too many to filter; give "
                      "fewer values, or list one family in --cases",
                      kMostTried));
    }
  }
  return grids;
}

void require_swept_values(const std::vector<Case>& cases, const Options& options) {
  std::map<std::string, std::map<const Family*, const Axis*>> axes;
  for (const Case& each : cases) {
    for (const Axis& axis : each.family->axes) axes[axis.name][each.family] = &axis;
  }
  for (const auto& [name, values] : options.sweeps) {
    if (!axes.contains(name)) {
      throw InputError(fmt::format(
          "--sweep: no selected benchmark has an axis '{}'; valid: {}", name,
          axes.empty() ? "none" : fmt::to_string(fmt::join(std::views::keys(axes), ", "))));
    }
    const auto& [family, axis] = *axes[name].begin();
    for (const AxisValue& value : values) {
      const auto takes_it = [&](const auto& each) { return accepts(*each.second, value); };
      if (std::ranges::none_of(axes[name], takes_it)) validate(*family, *axis, value);
    }
  }
}

}  // namespace

std::vector<Case> select_cases(const Suite& suite, const Options& options, bool has_others) {
  const NameFilter filter(options.filter);
  Replay replay;
  std::vector<FamilySweep> sweeps;
  if (options.cases_file.empty()) {
    sweeps = default_sweeps(suite, options.quick);
  } else if (const std::string text = read_text(options.cases_file, kCasesFileLimit);
             trim(text).starts_with('{')) {
    replay = replay_of(suite, text, options.cases_file, options.autotune);
    sweeps = replay.sweeps;
    fmt::print(stderr, "{}\n", replay.summary);
  } else {
    sweeps = parse_cases(suite, text, options.cases_file);
  }

  std::vector<Case> cases;
  std::set<std::string> names;
  for (const auto& [family, variant, values] : grids_of(std::move(sweeps), filter, options)) {
    visit_combinations({family, variant}, values, [&](const Case& each) {
      const std::string name = each.name();
      if (!filter.matches(name) || !names.insert(name).second) return;
      cases.push_back(each);
      if (const auto calls = replay.calls.find({each.family, each.values});
          calls != replay.calls.end())
        cases.back().calls = calls->second;
      if (cases.size() <= kMostSelected) return;
      throw InputError(
          fmt::format("over {} benchmarks are selected, which is the limit; give fewer values, or "
                      "a narrower --benchmark_filter",
                      kMostSelected));
    });
  }
  if (cases.empty() && !has_others) {
    throw InputError(fmt::format(
        "--benchmark_filter={} matches no benchmark{} (--benchmark_list_tests prints every name)",
        options.filter,
        suite.families.empty() ? "" : "; the families are " + names_of(suite.families)));
  }
  require_swept_values(cases, options);
  for (const Case& each : cases) {
    for (size_t i = 0; i < each.values.size(); ++i)
      validate(*each.family, each.family->axes[i], each.values[i]);
  }
  if (!cases.empty() && std::ranges::none_of(cases, &std::string::empty, &Case::why_impossible))
    throw InputError(fmt::format("{}: {}", cases[0].base_name(), cases[0].why_impossible()));
  // The variants of one shape run, and are read, side by side.
  std::ranges::stable_sort(cases, [](const Case& left, const Case& right) {
    return std::tie(left.family, left.values) < std::tie(right.family, right.values);
  });
  return cases;
}

}  // namespace warpwatch
