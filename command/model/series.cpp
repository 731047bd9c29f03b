#include "command/model/series.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <unordered_set>

namespace warpwatch {
namespace {

// For each process of a run.
struct Labels {
  std::vector<std::string> coarse, fine;
};

// Its name, and its path without the folder that they share, which is another on each side.
Labels programs_of(const Run& run) {
  Labels labels;
  std::optional<std::string> shared;
  for (const Process& process : run.processes) {
    labels.coarse.push_back(program_in(process.context).filename());
    const std::string& path = labels.fine.emplace_back(program_in(process.context));
    if (path.empty()) continue;
    if (!shared) shared = path;
    shared->erase(std::ranges::mismatch(*shared, path).in1, shared->end());
  }
  for (std::string& path : labels.fine) path.erase(0, shared.value_or("").rfind('/') + 1);
  return labels;
}

Labels cards_of(const Run& run) {
  Labels labels;
  for (const Process& process : run.processes) {
    const std::string& model = labels.coarse.emplace_back(process.setting(keys::kGpuName));
    labels.fine.push_back(model.empty() ? "" : model + " " + card_in(process.context));
  }
  return labels;
}

std::set<std::string> distinct(const std::vector<std::string>& labels) {
  std::set<std::string> found(labels.begin(), labels.end());
  found.erase("");
  return found;
}

// The programs, or the cards, that the measurements came from.
class Sources {
 public:
  Sources(const std::vector<const Run*>& runs, Labels (*labels_of)(const Run&)) {
    const Labels first = labels_of(*runs.at(0));
    const std::set<std::string> fine = distinct(first.fine);
    // Unless every run has the same fine labels, nothing would match by them.
    const bool agree = fine.size() > distinct(first.coarse).size() &&
                       std::ranges::all_of(runs, [&](const Run* run) {
                         return distinct(labels_of(*run).fine) == fine;
                       });
    for (const Run* run : runs) {
      labels_.push_back(agree ? labels_of(*run).fine : labels_of(*run).coarse);
      if (distinct(labels_.back()).size() < 2) continue;
      std::unordered_map<std::string_view, std::string_view> first_source;
      for (size_t process = 0; const std::string& label : labels_.back()) {
        for (const Measurement& each : run->processes[process++].measurements) {
          if (!label.empty() && first_source.try_emplace(each.name, label).first->second != label)
            ambiguous_.insert(each.name);
        }
      }
    }
  }

  // Empty where the name alone is enough.
  [[nodiscard]] std::string suffix(size_t run, size_t process, const std::string& name) const {
    const std::string& label = labels_[run][process];
    return ambiguous_.contains(name) && !label.empty() ? " [" + label + "]" : "";
  }

 private:
  std::vector<std::vector<std::string>> labels_;
  std::unordered_set<std::string_view> ambiguous_;
};

bool is_absent(const Series& series) { return series.measurements.empty(); }

// Only where no run has two of them, which would then be meant as different benchmarks.
void join_other_spellings(std::vector<Aligned>& aligned) {
  std::unordered_map<std::string, std::vector<Aligned*>> alike;
  for (Aligned& each : aligned) {
    if (std::ranges::none_of(each.runs, is_absent)) continue;
    const int device = each.example().device;
    alike[without_run_length(each.name) + (device < 0 ? "" : fmt::format("/device:{}", device))]
        .push_back(&each);
  }
  for (const auto& [name, group] : alike) {
    Aligned joined{group.back()->name, std::vector<Series>(group[0]->runs.size())};
    bool clash = group.size() == 1;
    for (const Aligned* each : group) {
      for (size_t run = 0; run < joined.runs.size() && !clash; ++run) {
        if (is_absent(each->runs[run])) continue;
        clash = !is_absent(std::exchange(joined.runs[run], each->runs[run]));
      }
    }
    if (clash) continue;
    for (Aligned* each : group) each->runs.clear();
    *group[0] = std::move(joined);
  }
}

}  // namespace

void Series::add(const Measurement& measurement) {
  measurements.push_back(&measurement);
  if (representative == nullptr || measurement.status > representative->status)
    representative = &measurement;
}

const Measurement* Series::middle() const {
  std::vector<const Measurement*> finite;
  std::ranges::copy_if(measurements, std::back_inserter(finite),
                       [](const Measurement* each) { return std::isfinite(each->value); });
  std::ranges::sort(finite, {}, &Measurement::value);
  return finite.empty() ? nullptr : finite[finite.size() / 2];
}

std::vector<double> Series::values(double Measurement::* field) const {
  std::vector<double> found;
  for (const Measurement* each : measurements) {
    if (std::isfinite(each->value)) found.push_back(each->*field);
  }
  return found;
}

std::vector<Aligned> align(const std::vector<const Run*>& runs) {
  const Sources programs(runs, programs_of);
  const Sources by_card(runs, cards_of);
  std::vector<Aligned> aligned;
  std::unordered_map<std::string, size_t> places;
  for (size_t run = 0; run < runs.size(); ++run) {
    for (size_t process = 0; process < runs[run]->processes.size(); ++process) {
      for (const Measurement& each : runs[run]->processes[process].measurements) {
        std::string name = each.name + programs.suffix(run, process, each.name) +
                           by_card.suffix(run, process, each.name);
        const auto [place, is_new] = places.try_emplace(name, aligned.size());
        if (is_new) aligned.push_back({std::move(name), std::vector<Series>(runs.size())});
        aligned[place->second].runs[run].add(each);
      }
    }
  }
  join_other_spellings(aligned);
  std::erase_if(aligned, [](const Aligned& each) { return each.runs.empty(); });
  return aligned;
}

}  // namespace warpwatch
