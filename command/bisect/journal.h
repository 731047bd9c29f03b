// What a bisection has built and measured so far, by which it resumes after an interruption.
#pragma once

#include <filesystem>

#include "command/bisect/search.h"
#include "support/json.h"

namespace warpwatch {

class Journal {
 public:
  // Starts empty if the file is missing or damaged.
  explicit Journal(std::filesystem::path file);

  [[nodiscard]] size_t gates() const { return entries_["gates"].size(); }
  // Empty if it was not tried, and otherwise why it failed, if it did.
  [[nodiscard]] std::optional<std::string> build(size_t version) const;
  [[nodiscard]] std::optional<TrialResult> gate(const std::string& name) const;

  void add_build(size_t version, const std::string& why_failed);
  void add_gate(const std::string& name, const TrialResult& result);
  // The same command then measures afresh.
  void finish() const { std::filesystem::remove(file_); }

 private:
  std::filesystem::path file_;
  Json entries_ = {{"builds", Json::object()}, {"gates", Json::object()}};
};

}  // namespace warpwatch
