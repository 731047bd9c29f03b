#include "schema/roster.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>

namespace warpwatch {

uint64_t Member::calls() const {
  uint64_t sum = 0;
  for (const Tally& tally : tallies) sum += tally.calls;
  return sum;
}

void Member::await_answer(std::chrono::steady_clock::time_point deadline) const {
  while (answers != requests && !has_exited && is_running() &&
         std::chrono::steady_clock::now() < deadline)
    poll(nullptr, 0, 1);
}

// Unlike a signal of zero, this also tells a process that has ended and was not waited for.
bool Member::is_running() const {
  std::array<char, 32> link{"/proc/"};
  std::strcpy(std::to_chars(&link[6], &link[24], process.load()).ptr, "/exe");
  char first = 0;
  return process == getpid() || readlink(link.data(), &first, 1) >= 0 || errno != ENOENT;
}

Roster* Roster::map(const char* path) {
  const int file = open(path, O_RDWR | O_CLOEXEC);
  if (file < 0) return nullptr;
  void* memory = mmap(nullptr, sizeof(Roster), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  return memory == MAP_FAILED ? nullptr : static_cast<Roster*>(memory);
}

void Roster::unmap(Roster* roster) { munmap(roster, sizeof(Roster)); }

Member* Roster::join() {
  const size_t place = joined_++;
  if (place >= kMostMembers) return nullptr;
  Member& member = members_[place];
  std::strncpy(member.program.data(), program_invocation_short_name, member.program.size() - 1);
  member.process = getpid();
  return &member;
}

std::span<Member> Roster::members() {
  return {members_.data(), std::min(joined_.load(), kMostMembers)};
}

std::span<const Member> Roster::members() const {
  return {members_.data(), std::min(joined_.load(), kMostMembers)};
}

Part Roster::part_of(const Member& member) const {
  if (member.has_region) return kInOwnRegion;
  return has_region ? kInOthersRegion : kOutsideRegions;
}

}  // namespace warpwatch
