// Who else is on a card, and how fast it runs.
#pragma once

#include <set>

#include "command/model/context.h"
#include "support/child.h"
#include "support/nvml.h"

namespace warpwatch {

// Looks at every card, as it is not known until the end which of them a program uses.
class CardWatch {
 public:
  explicit CardWatch(const Command& command);

  // `ours` are the program's processes that may have a context. The clocks count only if it has
  // been `busy` since the last look.
  void look(unsigned ours, bool busy);
  [[nodiscard]] bool is_due() const;
  // Of the cards whose UUIDs are in the text. It lacks what NVML did not say.
  [[nodiscard]] Context describe(const std::string& uuids) const;

 private:
  struct Watched {
    std::unique_ptr<Nvml> nvml;
    std::vector<double> others, clocks;
    std::set<std::string> throttling;
  };

  bool under_mps_;
  std::vector<Watched> cards_;
  std::chrono::steady_clock::time_point last_look_;
};

// Returns once no process computes on a card that the command can see, and at once for a limit of
// zero. Throws InputError if that takes longer or cannot be known, and Interrupted.
void wait_for_idle_cards(const Command& command, Child::Seconds limit);

}  // namespace warpwatch
