#include "command/running/neighbours.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <thread>

#include "command/running/launcher.h"
#include "support/input_error.h"
#include "support/summary.h"
#include "support/text.h"

namespace warpwatch {
namespace {

constexpr std::chrono::milliseconds kBetweenLooks(200);

bool is_under_mps(const Command& command) {
  const std::string folder = command.setting("CUDA_MPS_PIPE_DIRECTORY");
  std::error_code ignored;
  return exists(std::filesystem::path(folder.empty() ? "/tmp/nvidia-mps" : folder) / "control",
                ignored);
}

// CUDA numbers cards of one model as NVML does.
bool is_visible(const Nvml& card, size_t index, const Command& command) {
  const std::string chosen = command.setting("CUDA_VISIBLE_DEVICES");
  return chosen.empty() || std::ranges::any_of(split(chosen, ','), [&](const std::string& each) {
           const std::string_view choice = trim(each);
           return choice == fmt::to_string(index) ||
                  (choice.starts_with("GPU-") && card.uuid().value_or("").starts_with(choice));
         });
}

unsigned processes_on_visible(const std::vector<std::unique_ptr<Nvml>>& cards,
                              const Command& command) {
  std::optional<unsigned> sum;
  for (size_t index = 0; index < cards.size(); ++index) {
    if (!is_visible(*cards[index], index, command)) continue;
    if (const auto count = cards[index]->other_processes(0, is_under_mps(command)))
      sum = sum.value_or(0) + *count;
  }
  if (!sum) {
    throw InputError(
        "--wait-idle: NVML lists the processes of no visible GPU; it needs the driver's "
        "libnvidia-ml.so.1, and a GPU without MIG");
  }
  return *sum;
}

}  // namespace

CardWatch::CardWatch(const Command& command) : under_mps_(is_under_mps(command)) {
  for (auto& card : Nvml::all()) cards_.push_back({std::move(card)});
}

bool CardWatch::is_due() const {
  return std::chrono::steady_clock::now() - last_look_ >= kBetweenLooks;
}

void CardWatch::look(unsigned ours, bool busy) {
  for (auto& [nvml, others, clocks, throttling] : cards_) {
    if (const auto count = nvml->other_processes(ours, under_mps_)) others.push_back(*count);
    if (!busy) continue;
    if (const auto clock = nvml->sm_clock_mhz()) clocks.push_back(*clock);
    for (const std::string& reason : split(nvml->throttling().value_or(""), ',')) {
      if (!reason.empty()) throttling.emplace(trim(reason));
    }
  }
  last_look_ = std::chrono::steady_clock::now();
}

Context CardWatch::describe(const std::string& uuids) const {
  std::vector<double> neighbours;
  std::vector<double> clocks;
  std::set<std::string> throttling;
  for (const Watched& card : cards_) {
    if (uuids.find(card.nvml->uuid().value_or("?")) == std::string::npos) continue;
    // A single look can see a process of ours that is just starting or ending.
    std::vector<double> others = card.others;
    std::ranges::sort(others, std::greater());
    if (others.size() > 1) neighbours.push_back(others[1]);
    if (!card.clocks.empty()) clocks.push_back(median(card.clocks));
    throttling.insert(card.throttling.begin(), card.throttling.end());
  }
  Context context;
  if (!neighbours.empty())
    context[keys::kOtherProcesses] = fmt::format("{:.0f}", std::ranges::max(neighbours));
  if (clocks.empty()) return context;
  context[keys::kSmClockMhz] = fmt::format("{:.0f}", std::ranges::min(clocks));
  context[keys::kThrottling] =
      throttling.empty() ? kNotInUse : fmt::to_string(fmt::join(throttling, ", "));
  return context;
}

// NVML is let go before the program starts, as it would keep the driver warm for a cold start.
void wait_for_idle_cards(const Command& command, Child::Seconds limit) {
  if (limit.count() == 0) return;
  const auto cards = Nvml::all();
  const auto start = std::chrono::steady_clock::now();
  for (int looks = 1;; ++looks) {
    const unsigned others = processes_on_visible(cards, command);
    if (others == 0) return;
    const std::string who =
        others == 1 ? "another process" : fmt::format("{} other processes", others);
    if (std::chrono::steady_clock::now() - start >= limit)
      throw InputError(
          fmt::format("the GPU still has {} after {:g} s (--wait-idle)", who, limit.count()));
    // The first look may have seen the last round's own process end.
    if (looks == 2)
      fmt::print(stderr, "Waiting up to {:g} s for {} to leave the GPU\n", limit.count(), who);
    std::this_thread::sleep_for(kBetweenLooks);
    throw_if_interrupted();
  }
}

}  // namespace warpwatch
