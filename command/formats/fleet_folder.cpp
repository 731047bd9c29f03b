#include "command/formats/fleet_folder.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <thread>

#include "command/formats/reader.h"

namespace warpwatch {
namespace {

namespace fs = std::filesystem;

// Each holds a whole file.
constexpr unsigned kMostReaders = 8;

// What the file's name says, for a card whose results do not.
void name_after(const fs::path& file, CardRecord& card) {
  const std::string stem = file.stem();
  const size_t mark = stem.rfind("-gpu");
  card.file = file;
  card.context.try_emplace(keys::kHostName, stem.substr(0, mark));
}

struct FileRead {
  std::vector<CardRecord> cards;
  std::string warning;
};

FileRead read_file(const fs::path& file, const Metric& metric, Catalogue& catalogue,
                   std::mutex& of_catalogue) {
  FileRead read;
  try {
    const auto cards = split_by_card(read_run(file, {metric}).processes);
    const std::scoped_lock lock(of_catalogue);
    for (const auto& [identity, processes] : cards)
      read.cards.push_back(reduce_to_card(processes, catalogue));
  } catch (const InputError& error) {
    if (typeid(error) == typeid(NotResults))
      read.warning = fmt::format("left out {}", error.what());
    else
      read.cards.push_back({.failures = {{kWholeProgram, error.what()}}});
  }
  return read;
}

std::vector<FileRead> read_files(const std::vector<fs::path>& files, const Metric& metric,
                                 Catalogue& catalogue) {
  std::vector<FileRead> read(files.size());
  std::mutex of_catalogue;
  std::atomic<size_t> next = 0;
  const auto read_some = [&] {
    for (size_t i = next++; i < files.size(); i = next++)
      read[i] = read_file(files[i], metric, catalogue, of_catalogue);
  };
  std::vector<std::future<void>> readers(
      std::clamp(std::thread::hardware_concurrency(), 1U, kMostReaders));
  for (auto& reader : readers) reader = std::async(read_some);
  for (auto& reader : readers) reader.get();
  return read;
}

std::vector<fs::path> pending_files(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == kPendingExtension) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

void mark_awaited(const fs::path& pending, std::vector<CardRecord>& cards) {
  const fs::path file = fs::path(pending).replace_extension(".json");
  auto card = std::ranges::find(cards, file.string(), &CardRecord::file);
  if (card == cards.end()) card = cards.emplace(card);
  name_after(file, *card);
  card->is_awaited = true;
}

}  // namespace

FleetRecords read_fleet(const fs::path& folder, const Metric& metric, Catalogue& catalogue) {
  std::error_code ignored;
  if (!fs::is_directory(folder, ignored))
    throw InputError(folder.string() + ": not a folder; give one with a recording of each card");
  const std::vector<fs::path> pending = pending_files(folder);
  const bool has_json = std::ranges::any_of(fs::directory_iterator(folder), [](const auto& entry) {
    return strcasecmp(entry.path().extension().c_str(), ".json") == 0;
  });
  const auto files = has_json || pending.empty() ? result_files(folder) : std::vector<fs::path>();
  FleetRecords fleet{folder};
  for (size_t i = 0; FileRead & read : read_files(files, metric, catalogue)) {
    for (CardRecord& card : read.cards) {
      name_after(files[i], card);
      fleet.cards.push_back(std::move(card));
    }
    if (!read.warning.empty()) fleet.warnings.push_back(read.warning);
    ++i;
  }
  for (const fs::path& file : pending) mark_awaited(file, fleet.cards);
  if (fleet.cards.empty())
    throw InputError(fmt::format("{} has no results: {}", fleet.label, fleet.warnings.at(0)));
  return fleet;
}

Run read_again(const CardRecord& card, const Metric& metric) {
  auto cards = split_by_card(read_run(card.file, {metric}).processes);
  const auto own = cards.find(card_in(card.context));
  return {card.file, std::move((own != cards.end() ? own : cards.begin())->second)};
}

}  // namespace warpwatch
