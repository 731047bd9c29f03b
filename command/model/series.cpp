#include "command/model/series.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <optional>
#include <unordered_map>
#include <unordered_set>

namespace warpwatch {
namespace {

// A label for each process of a run.
using Labels = std::vector<std::string>;
using Labeller = Labels (*)(const Run&);

template <class LabelOf>
Labels label_each(const Run& run, const LabelOf& label_of) {
  Labels labels(run.processes.size());
  std::ranges::transform(run.processes, labels.begin(), label_of);
  return labels;
}

Labels program_names(const Run& run) {
  return label_each(
      run, [](const Process& process) { return program_in(process.context).filename().string(); });
}

// Without the folder that they share, which is another on each side.
Labels program_paths(const Run& run) {
  std::optional<std::string> shared;
  for (const Process& process : run.processes) {
    const std::string path = program_in(process.context);
    if (path.empty()) continue;
    if (!shared) shared = path;
    shared->erase(std::ranges::mismatch(*shared, path).in1, shared->end());
  }
  const size_t folder = shared.value_or("").rfind('/') + 1;
  return label_each(run, [&](const Process& process) {
    return program_in(process.context).string().erase(0, folder);
  });
}

Labels card_models(const Run& run) {
  return label_each(run, [](const Process& process) { return process.setting(keys::kGpuName); });
}

Labels cards(const Run& run) {
  return label_each(run, [](const Process& process) {
    const std::string model = process.setting(keys::kGpuName);
    return model.empty() ? "" : model + " " + card_in(process.context);
  });
}

std::set<std::string> distinct(const Labels& labels) {
  std::set<std::string> found(labels.begin(), labels.end());
  found.erase("");
  return found;
}

// The fine labels if every run has the same ones, since otherwise nothing would match. None if they
// tell no two processes of a run apart.
std::vector<Labels> tell_apart(const std::vector<const Run*>& runs, Labeller fine,
                               Labeller coarse) {
  const auto first = distinct(fine(*runs.at(0)));
  const bool agree =
      first.size() > distinct(coarse(*runs[0])).size() &&
      std::ranges::all_of(runs, [&](const Run* run) { return distinct(fine(*run)) == first; });
  std::vector<Labels> labels(runs.size());
  std::ranges::transform(runs, labels.begin(),
                         [&](const Run* run) { return (agree ? fine : coarse)(*run); });
  if (std::ranges::all_of(labels, [](const Labels& each) { return distinct(each).size() < 2; }))
    labels.clear();
  return labels;
}

// The programs, or the cards, that the measurements came from.
class Sources {
 public:
  Sources(const std::vector<const Run*>& runs, Labeller fine, Labeller coarse)
      : labels_(tell_apart(runs, fine, coarse)) {
    for (size_t run = 0; run < labels_.size(); ++run) {
      std::unordered_map<std::string_view, std::string_view> first_source;
      for (size_t process = 0; const std::string& label : labels_[run]) {
        for (const Measurement& each : runs[run]->processes[process++].measurements) {
          if (!label.empty() && first_source.try_emplace(each.name, label).first->second != label)
            ambiguous_.insert(each.name);
        }
      }
    }
  }

  // Empty where the name alone is enough.
  [[nodiscard]] std::string suffix(size_t run, size_t process, const std::string& name) const {
    return ambiguous_.contains(name) && !labels_[run][process].empty()
               ? fmt::format(" [{}]", labels_[run][process])
               : "";
  }

 private:
  std::vector<Labels> labels_;
  std::unordered_set<std::string_view> ambiguous_;
};

bool is_absent(const Series& series) { return series.measurements.empty(); }

// Only where no run has two of them, which would then be meant as different benchmarks.
void join_other_spellings(std::deque<Aligned>& aligned) {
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
  const Sources programs(runs, program_paths, program_names);
  const Sources by_card(runs, cards, card_models);
  std::deque<Aligned> aligned;  // A deque, because the index points into it.
  std::unordered_map<std::string_view, Aligned*> index;
  for (size_t run = 0; run < runs.size(); ++run) {
    for (size_t process = 0; process < runs[run]->processes.size(); ++process) {
      for (const Measurement& each : runs[run]->processes[process].measurements) {
        std::string name = each.name + programs.suffix(run, process, each.name) +
                           by_card.suffix(run, process, each.name);
        auto place = index.find(name);
        if (place == index.end()) {
          Aligned& added =
              aligned.emplace_back(Aligned{std::move(name), std::vector<Series>(runs.size())});
          place = index.emplace(added.name, &added).first;
        }
        place->second->runs[run].add(each);
      }
    }
  }
  index.clear();
  join_other_spellings(aligned);
  std::vector<Aligned> result;
  result.reserve(aligned.size());
  for (Aligned& each : aligned) {
    if (!each.runs.empty()) result.push_back(std::move(each));
  }
  return result;
}

}  // namespace warpwatch
