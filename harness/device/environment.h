#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/run/session.h"
#include "warpwatch/suite.h"

namespace warpwatch {

// The entries that the harness adds to the JSON's context.
using Environment = std::map<std::string, std::string>;

// `gpu` is null if there is none, or no selected benchmark needs it.
Environment describe_environment(const Suite& suite, const Session& session, Gpu* gpu);

struct Finding {
  enum class Level { kFine, kNote, kWarning };
  Level level;
  std::string text;
  std::string remedy = {};
};

// What the environment means for the timings, and what to do about it.
std::vector<Finding> diagnose(const Environment& environment);

// Native code for a minor version also runs on the later ones of its generation.
bool has_native_code(const std::vector<int>& architectures, int capability);

}  // namespace warpwatch
