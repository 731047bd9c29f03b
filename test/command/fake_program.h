// A benchmark program that exists only in memory, so that thousands of gates run in seconds.
#pragma once

#include <algorithm>
#include <functional>

#include "command/running/rounds.h"

namespace warpwatch::test {

struct FakeScript {
  Names names;
  // Of a benchmark, after so many others in its process. Empty for a crash.
  std::function<std::optional<Measurement>(const std::string& name, size_t position)> measure;
  std::function<bool()> crashes_at_start = [] { return false; };
  std::function<bool()> crashes_at_exit = [] { return false; };
  Child::Seconds to_start{0.6};
  Child::Seconds to_measure{0.04};
};

class FakeProgram final : public Launcher {
 public:
  FakeProgram(FakeScript script, Child::Seconds& now) : script_(std::move(script)), now_(now) {
    listed = script_.names;
  }

  Launched launch(const std::optional<Names>& names) override {
    now_ += script_.to_start;
    Launched launched{.ending = "the program crashed",
                      .sound = false,
                      .began = !script_.crashes_at_start(),
                      .complete = false};
    if (!launched.began) return launched;
    for (const std::string& name : script_.names) {
      if (names && std::ranges::count(*names, name) == 0) continue;
      now_ += script_.to_measure;
      auto measured = script_.measure(name, launched.process.measurements.size());
      if (!measured) return launched;
      measured->name = name;
      launched.process.measurements.push_back(std::move(*measured));
    }
    launched.complete = true;
    launched.sound = !script_.crashes_at_exit();
    return launched;
  }

 private:
  FakeScript script_;
  Child::Seconds& now_;
};

inline Comparison fake_gate(FakeScript base, FakeScript head, const JudgeOptions& judging = {},
                            Schedule schedule = {}) {
  Child::Seconds now{0};
  schedule.now = [&] { return now; };
  Side base_side("base", std::make_unique<FakeProgram>(std::move(base), now), judging);
  Side head_side("head", std::make_unique<FakeProgram>(std::move(head), now), judging);
  return run_rounds(base_side, head_side, judging, schedule);
}

}  // namespace warpwatch::test
