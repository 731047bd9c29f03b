#include "command/explain/account.h"

#include <fmt/format.h>

#include <algorithm>

#include "command/explain/sentence.h"
#include "command/explain/wording.h"
#include "schema/trace.h"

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

// What replaces a kernel is called as often, and so the longest of each such count are paired.
std::vector<AccountEntry> entries_of(std::vector<const Judged*> rows,
                                     const std::vector<Aligned>& benchmarks) {
  const auto calls = [&](const Judged& row, size_t side) {
    return benchmarks[row.index].runs[side].calls();
  };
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
  for (auto next = rows.begin(); next != rows.end(); ++next) {
    if (*next == nullptr) continue;
    const Judged& row = **next;
    if (row.has_both_sides()) {
      entries.push_back({row.time_added(),
                         fmt::format("{} ({})", short_name(row), format_change(row.ratio)),
                         row.name});
      continue;
    }
    const auto partner = std::find_if(next + 1, rows.end(), [&](const Judged* other) {
      return other != nullptr && calls(*other, 0) == calls(row, 1) &&
             calls(*other, 1) == calls(row, 0);
    });
    const bool went = row.changed_values.empty();
    if (partner == rows.end()) {
      entries.push_back({row.time_added(), short_name(row) + (went ? " went" : " came"), row.name});
      continue;
    }
    const Judged& other = *std::exchange(*partner, nullptr);
    const Judged& gone = went ? row : other;
    const Judged& come = went ? other : row;
    entries.push_back(
        {row.time_added() + other.time_added(),
         fmt::format("{} ({}) came in place of {} ({})", short_name(come),
                     in_milliseconds(come.changed), short_name(gone), in_milliseconds(gone.base)),
         come.name, gone.name});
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
  if (!listed.empty()) listed.push_back({rest, "all the other rows"});
  for (const AccountEntry& entry : listed) {
    const double milliseconds = entry.nanoseconds * 1e-6;
    lines.push_back(fmt::format("{:+.3f} ms: {}",
                                std::abs(milliseconds) < 0.0005 ? 0 : milliseconds, entry.text));
  }
}

}  // namespace warpwatch
