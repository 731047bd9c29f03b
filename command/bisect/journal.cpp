#include "command/bisect/journal.h"

#include "support/files.h"

namespace warpwatch {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reading, name, names, verdict, rise, margin, ratio, low, high,
                                   threshold, cause)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrialResult, conclusion, summary, readings, warnings, folder)

Journal::Journal(std::filesystem::path file) : file_(std::move(file)) {
  if (!std::filesystem::exists(file_)) return;
  const Json saved = Json::parse(read_text(file_, SIZE_MAX / 2), nullptr, false);
  if (saved.contains("builds") && saved.contains("gates")) entries_ = saved;
}

std::optional<std::string> Journal::build(size_t version) const {
  const auto found = entries_["builds"].find(std::to_string(version));
  return found == entries_["builds"].end() ? std::nullopt
                                           : std::optional(found->get<std::string>());
}

std::optional<TrialResult> Journal::gate(const std::string& name) const {
  if (!entries_["gates"].contains(name)) return std::nullopt;
  return nlohmann::json(entries_["gates"][name]).get<TrialResult>();
}

void Journal::add_build(size_t version, const std::string& why_failed) {
  entries_["builds"][std::to_string(version)] = why_failed;
  replace_file(file_, dump(entries_));
}

void Journal::add_gate(const std::string& name, const TrialResult& result) {
  entries_["gates"][name] = nlohmann::json(result);
  replace_file(file_, dump(entries_));
}

}  // namespace warpwatch
