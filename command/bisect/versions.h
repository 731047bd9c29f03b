// What is bisected: commits, or the environments of a file.
#pragma once

#include <memory>

#include "command/revisions/builds.h"
#include "command/running/gate.h"

namespace warpwatch {

// All throw InputError and Interrupted.
class Versions {
 public:
  std::vector<Commit> all;  // An environment has its line for an id, and no subject.
  bool are_commits = true;
  // The first is no parent of the second, which is where its branch left that of the last.
  bool starts_aside = false;
  std::filesystem::path folder;  // For what is kept between runs.

  virtual ~Versions() = default;
  [[nodiscard]] std::string label(size_t version) const {
    return are_commits ? all[version].label() : all[version].id;
  }
  // Throws BuildFailed.
  virtual void build(size_t version) = 0;
  virtual Comparison gate(size_t base, size_t head, GateOptions options) = 0;
  virtual void clean_up() {}
};

std::unique_ptr<Versions> commits_between(const std::string& good, const std::string& bad,
                                          const BuildOptions& building);
std::unique_ptr<Versions> environments_in(const std::filesystem::path& file,
                                          const BuildOptions& building);

}  // namespace warpwatch
