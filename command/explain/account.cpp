#include "command/explain/account.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "command/explain/sentence.h"
#include "command/explain/wording.h"
#include "schema/trace.h"
#include "support/pattern.h"

namespace warpwatch {
namespace {

constexpr size_t kMostLines = 8;
// Of the total.
constexpr double kLeastShare = 0.001;
constexpr size_t kMostNameBytes = 150;

std::string before_templates(const Judged& row) { return row.name.substr(0, row.name.find('<')); }

std::string in_milliseconds(double nanoseconds) {
  return fmt::format("{:.3f} ms", nanoseconds * 1e-6);
}

// Empty where nothing is known.
using Likeness = std::string (*)(const Judged& row);

std::string code_of(const Judged& row) {
  std::string hashes;
  for (const KernelLaunch& each : row.launches) hashes += each.code_hash;
  return hashes;
}

// Another instance of one template, or another shape of one library call.
std::string family_of(const Judged& row) {
  if (row.name.starts_with(kTraceKernelPrefix)) return before_templates(row);
  return row.name.substr(0, row.name.find('/', std::string_view(kTracePrefix).size()));
}

// As the libraries name their kernels. A convolution's often has "gemm" in its name too.
std::string operation_of(const Judged& row) {
  static const std::array<std::pair<const char*, Pattern>, 4> operations{
      {{"attention", Pattern("attention|flash|fmha|sdpa")},
       {"convolution", Pattern("conv([^e]|$)|fprop|dgrad|wgrad|winograd")},
       {"FFT", Pattern("fft")},
       {"GEMM", Pattern("matmul|gem[mv]|nvjet")}}};
  const std::string name =
      boost::to_lower_copy(row.name + (row.launches.empty() ? "" : row.launches[0].name));
  for (const auto& [operation, pattern] : operations) {
    if (pattern.matches(name)) return operation;
  }
  return "";
}

// A new row replaces a removed one if they are called as often and are alike. Among equals, they
// pair in the order of `rows`. Both ways round.
std::map<const Judged*, const Judged*> replacements(const std::vector<const Judged*>& rows,
                                                    const std::vector<Aligned>& benchmarks) {
  std::map<const Judged*, const Judged*> partners;
  for (const Likeness likeness : {code_of, family_of, operation_of}) {
    std::map<std::pair<double, std::string>, std::array<std::vector<const Judged*>, 2>> alike;
    for (const Judged* row : rows) {
      if (row->has_both_sides() || partners.contains(row)) continue;
      const size_t side = row->changed_values.empty() ? 0 : 1;
      if (std::string key = likeness(*row); !key.empty())
        alike[{benchmarks[row->index].runs[side].calls(), std::move(key)}].at(side).push_back(row);
    }
    for (const auto& [key, sides] : alike) {
      for (size_t i = 0; i < std::min(sides[0].size(), sides[1].size()); ++i)
        partners.insert({{sides[0][i], sides[1][i]}, {sides[1][i], sides[0][i]}});
    }
  }
  return partners;
}

std::vector<AccountEntry> entries_of(std::vector<const Judged*> rows,
                                     const std::vector<Aligned>& benchmarks) {
  std::ranges::stable_sort(rows, std::greater(),
                           [](const Judged* row) { return std::abs(row->time_added()); });
  std::map<std::string, int> namesakes;
  for (const Judged* row : rows) ++namesakes[before_templates(*row)];
  // A kernel's template arguments are given only if they tell it from another.
  const auto short_name = [&](const Judged& row) {
    const std::string stem = before_templates(row);
    const std::string name = stem == row.name || namesakes[stem] > 1 ? row.name : stem + "<...>";
    return shortened(name.substr(std::string_view(kTracePrefix).size()), kMostNameBytes);
  };
  std::vector<AccountEntry> entries;
  const auto partners = replacements(rows, benchmarks);
  for (const Judged* each : rows) {
    const Judged& row = *each;
    if (row.has_both_sides()) {
      entries.push_back({row.time_added(),
                         fmt::format("{} ({})", short_name(row), format_change(row.ratio)),
                         row.name});
      continue;
    }
    const bool went = row.changed_values.empty();
    if (!partners.contains(each)) {
      entries.push_back({row.time_added(), short_name(row) + (went ? " went" : " came"), row.name});
      continue;
    }
    if (went) continue;
    const Judged& gone = *partners.at(each);
    entries.push_back(
        {row.time_added() + gone.time_added(),
         fmt::format("{} ({}) came in place of {} ({})", short_name(row),
                     in_milliseconds(row.changed), short_name(gone), in_milliseconds(gone.base)),
         row.name, gone.name});
  }
  std::ranges::stable_sort(entries, std::greater(),
                           [](const AccountEntry& each) { return std::abs(each.nanoseconds); });
  return entries;
}

}  // namespace

void account_for_total(const std::vector<Aligned>& benchmarks, Comparison& comparison) {
  const auto total = std::ranges::find(comparison.benchmarks, Role::kTraceTotal, &Judged::role);
  if (total == comparison.benchmarks.end() || !total->has_both_sides() ||
      comparison.metric.key != keys::kRealTime)
    return;
  std::vector<std::string>& lines = comparison.account;
  lines = {fmt::format("Total: {}, from {} to {} ({}). That is time on the device, not wall time.",
                       name_of(total->verdict), in_milliseconds(total->base),
                       in_milliseconds(total->changed), format_change(total->ratio))};
  if (const Reason* calls = total->reasons.find(why::kOtherCalls)) {
    lines.push_back(fmt::format("The sides made different numbers of calls: {:.0f} and {:.0f}.",
                                calls->first, calls->second));
  }
  std::vector<const Judged*> rows;
  for (const Judged& each : comparison.benchmarks) {
    if (each.role == Role::kTracePart) rows.push_back(&each);
  }
  double rest = total->time_added();
  std::vector<AccountEntry>& listed = comparison.account_entries;
  for (const AccountEntry& entry : entries_of(rows, benchmarks)) {
    if (listed.size() == kMostLines || std::abs(entry.nanoseconds) < kLeastShare * total->base)
      break;
    listed.push_back(entry);
    rest -= entry.nanoseconds;
  }
  if (!listed.empty()) listed.push_back({std::round(rest), "all the other rows"});
  for (const AccountEntry& entry : listed) {
    const double milliseconds = entry.nanoseconds * 1e-6;
    lines.push_back(fmt::format("{:+.3f} ms: {}",
                                std::abs(milliseconds) < 0.0005 ? 0 : milliseconds, entry.text));
  }
}

}  // namespace warpwatch
