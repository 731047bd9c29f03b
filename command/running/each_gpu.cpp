#include "command/running/each_gpu.h"

#include <fmt/format.h>

#include "command/formats/fleet_folder.h"
#include "support/files.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

namespace fs = std::filesystem;

constexpr const char* kVisible = "CUDA_VISIBLE_DEVICES";

// As CUDA_VISIBLE_DEVICES takes them. Asking the driver from here would keep it warm for the
// program's cold starts.
std::vector<std::string> visible_cards(Child::Seconds patience) {
  std::vector<std::string> cards;
  if (const char* chosen = std::getenv(kVisible)) {
    cards = split(chosen, ',');
  } else {
    Child child({{"nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"}});
    const Ending ending = await(child, patience);
    if (!ending.is_good()) throw InputError("nvidia-smi cannot list the cards: " + ending.words);
    cards = split(child.output(), '\n');
  }
  for (std::string& card : cards) card = std::string(trim(card));
  std::erase(cards, "");
  if (cards.empty())
    throw InputError(fmt::format("there is no card, or {} hides them all", kVisible));
  return cards;
}

}  // namespace

int record_each_gpu(const RecordOptions& options) {
  const std::vector<std::string> cards = visible_cards(options.patience);
  std::error_code error;
  fs::create_directories(options.out, error);
  if (error)
    throw InputError(
        fmt::format("cannot create the folder {}: {}", options.out.string(), error.message()));
  const auto file_of = [&](size_t index, const char* extension) {
    // A card that was chosen by its number keeps it, so that two choices do not share a file.
    const std::string number = parse_number(cards[index]) ? cards[index] : fmt::to_string(index);
    return options.out / fmt::format("{}-gpu{}{}", host_name(), number, extension);
  };
  for (size_t i = 0; i < cards.size(); ++i) replace_file(file_of(i, kPendingExtension), "");
  int worst = 0;
  for (size_t i = 0; i < cards.size(); ++i) {
    fmt::print(stderr, "Card {} of {}: {}\n", i + 1, cards.size(), printable(cards[i]));
    RecordOptions one = options;
    one.command.environment[kVisible] = cards[i];
    one.out = file_of(i, ".json");
    try {
      // After a crash, an earlier recording is still in the file, and must not pass for this one.
      const bool had_earlier = fs::exists(one.out);
      const auto earlier = had_earlier ? fs::last_write_time(one.out) : fs::file_time_type();
      worst = std::max(worst, record(one));
      if (!had_earlier || fs::last_write_time(one.out) != earlier)
        fs::remove(file_of(i, kPendingExtension));
    } catch (const InputError& trouble) {
      fmt::print(stderr, "warpwatch: {}\n", printable(trouble.what()));
      worst = 2;
    }
  }
  return worst;
}

}  // namespace warpwatch
