// Stands in for NVML. Card 0 has the processes that have left their id as a file's name in the
// folder FAKE_CARD, and still live. Card 1 is never free.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

namespace {

struct Card {
  char letter;
};
Card cards[]{{'0'}, {'1'}};

bool is_hot() { return std::getenv("FAKE_HEAT") != nullptr; }

}  // namespace

// The names are NVML's own.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlInit_v2() { return std::getenv("FAKE_CARD") == nullptr ? 1 : 0; }

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = 2;
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, Card** card) {
  *card = &cards[index];
  return 0;
}

int nvmlDeviceGetUUID(const Card* card, char* uuid, unsigned size) {
  std::snprintf(uuid, size, "GPU-a0a0a0a0-a0a0-a0a0-a0a0-a0a0a0a0a0a0");
  for (char* each = uuid; *each != '\0'; ++each) *each = *each == '0' ? card->letter : *each;
  return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(const Card* card, unsigned* count, void* /*list*/) {
  *count = card == &cards[1] ? 5 : 0;
  for (const auto& entry : std::filesystem::directory_iterator(std::getenv("FAKE_CARD")))
    *count += kill(std::stoi(entry.path().filename()), 0) == 0 ? 1 : 0;
  constexpr int kInsufficientSize = 7;
  return *count == 0 ? 0 : kInsufficientSize;
}

int nvmlDeviceGetClockInfo(const Card* /*card*/, int /*which*/, unsigned* megahertz) {
  *megahertz = is_hot() ? 1200 : 1980;
  return 0;
}

int nvmlDeviceGetCurrentClocksEventReasons(const Card* /*card*/, unsigned long long* reasons) {
  *reasons = is_hot() ? 0x20 : 0;
  return 0;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
