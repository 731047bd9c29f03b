// The table in which the processes of a traced run count their work as they enqueue it. It is a
// mapped file, so it outlasts them, however they end.
#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <span>

namespace warpwatch {

// Where in a run a piece of work was enqueued.
enum Part : uint8_t { kOutsideRegions, kInOthersRegion, kInOwnRegion };

template <class T>
using ByPart = std::array<T, 3>;

struct Tally {
  std::atomic<uint64_t> calls;     // That may have given the card work.
  std::atomic<uint64_t> launches;  // Of kernels and graphs, each of which has to leave a record.
  std::atomic<uint64_t> saved_launches;
  // When it was last asked to save.
  std::atomic<uint64_t> calls_when_asked, launches_when_asked;
};

// A process that has started CUDA. Its file is named after its place in the roster.
struct alignas(64) Member {
  std::atomic<pid_t> process;
  std::array<char, 32> program;
  std::atomic<bool> has_region;
  ByPart<Tally> tallies;
  // A request to save is open while these differ.
  std::atomic<uint32_t> requests, answers;
  std::atomic<bool> is_exiting;
  std::atomic<uint8_t> exit_status;
  // Which of the two kinds of request it has answered.
  std::atomic<bool> has_exited, was_stopped;
  std::atomic<bool> cannot_write;

  [[nodiscard]] uint64_t calls() const;
  // Async-signal-safe, as is the next. It gives up on a process that has died.
  void await_answer(std::chrono::steady_clock::time_point deadline) const;
  [[nodiscard]] bool is_running() const;
};

// All zeros is an empty one.
class Roster {
 public:
  static constexpr size_t kMostMembers = size_t{1} << 13;
  static constexpr std::chrono::seconds kTimeToSave{5};

  // Of a file of this class's size. Null if it cannot be mapped.
  static Roster* map(const char* path);
  static void unmap(Roster* roster);

  // Null if it is full.
  Member* join();
  [[nodiscard]] std::span<Member> members();
  [[nodiscard]] std::span<const Member> members() const;
  [[nodiscard]] bool has_overflowed() const { return joined_ > kMostMembers; }

  // The work of it that counts.
  [[nodiscard]] Part part_of(const Member& member) const;

  // Has those save their records that are about to be killed. Async-signal-safe if `is_chosen` is.
  template <class Choice>
  void prepare_to_stop(const Choice& is_chosen) {
    const auto is_asked = [&](const Member& each) {
      return each.process > 0 && !each.has_exited && is_chosen(each.process);
    };
    for (Member& each : members()) each.requests += is_asked(each) ? 1 : 0;
    const auto deadline = std::chrono::steady_clock::now() + kTimeToSave;
    for (const Member& each : members()) {
      if (is_asked(each)) each.await_answer(deadline);
    }
  }

  std::atomic<int> open_regions;   // At most one for each process.
  std::atomic<uint64_t> openings;  // How often one of them was the first.
  std::atomic<bool> has_region;
  std::atomic<uint32_t> ranges_opened;  // A bit for each chosen one.

 private:
  std::atomic<size_t> joined_;
  std::array<Member, kMostMembers> members_;
};

}  // namespace warpwatch
