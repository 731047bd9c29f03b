#include "command/running/each_gpu.h"

#include <fmt/format.h>

#include "command/formats/fleet_folder.h"
#include "command/formats/reader.h"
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

using IsOwn = std::function<bool(const std::string& uuid)>;

// A file that names no card is nobody's.
bool is_of_another_card(const fs::path& file, const IsOwn& is_own) {
  try {
    return !std::ranges::all_of(read_run(file).settings(keys::kGpuUuid), is_own);
  } catch (const InputError&) {
    return false;
  }
}

fs::path marker_of(fs::path file) { return file.replace_extension(kPendingExtension); }

// The first of STEM.json, STEM-2.json and so on that no other card has, or is about to have.
fs::path free_file(const std::string& stem, const std::string& choice, const IsOwn& is_own) {
  for (int attempt = 1;; ++attempt) {
    fs::path file = stem + (attempt == 1 ? "" : fmt::format("-{}", attempt)) + ".json";
    const std::string owner = fs::exists(marker_of(file)) ? read_text(marker_of(file), 1024) : "";
    if ((owner.empty() || owner == choice) && !is_of_another_card(file, is_own)) return file;
  }
}

RecordOptions plan(RecordOptions options, const std::string& choice, size_t index) {
  // A card that was chosen by its number keeps it, so that two choices do not share a file.
  const bool is_number = parse_number(choice).has_value();
  const std::string stem = options.out / fmt::format("{}-gpu{}", host_name(),
                                                     is_number ? choice : fmt::to_string(index));
  options.command.environment[kVisible] = choice;
  if (!is_number) options.context[keys::kGpuUuid] = choice;
  // A UUID may be cut short here, and a number names a card only once it has run.
  options.out =
      free_file(stem, choice, [&](auto& uuid) { return is_number || uuid.starts_with(choice); });
  options.place = [=](const Run& run) {
    return free_file(stem, choice,
                     [&](auto& uuid) { return run.settings(keys::kGpuUuid).contains(uuid); });
  };
  replace_file(marker_of(options.out), choice);
  return options;
}

}  // namespace

int record_each_gpu(const RecordOptions& options) {
  const std::vector<std::string> cards = visible_cards(options.patience.timeout);
  create_folder(options.out);
  std::vector<RecordOptions> plans(cards.size());
  for (size_t i = 0; i < cards.size(); ++i) plans[i] = plan(options, cards[i], i);
  int worst = 0;
  for (size_t i = 0; i < cards.size(); ++i) {
    fmt::print(stderr, "Card {} of {}: {}\n", i + 1, cards.size(), printable(cards[i]));
    // After a crash, an earlier recording is still in the file, and must not pass for this one.
    bool is_current = !fs::exists(plans[i].out);
    RecordOptions one = plans[i];
    one.place = [&](const Run& run) {
      is_current = true;
      return plans[i].place(run);
    };
    try {
      worst = std::max(worst, record(one));
      if (is_current) fs::remove(marker_of(one.out));
    } catch (const InputError& trouble) {
      fmt::print(stderr, "warpwatch: {}\n", printable(trouble.what()));
      worst = 2;
    }
  }
  return worst;
}

}  // namespace warpwatch
