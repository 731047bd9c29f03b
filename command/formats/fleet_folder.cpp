#include "command/formats/fleet_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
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

FleetRecords read_file(const fs::path& file, const Metric& metric) {
  FleetRecords read;
  try {
    for (const auto& [identity, processes] : split_by_card(read_run(file, {metric}).processes))
      read.cards.push_back(reduce_to_card(processes));
  } catch (const InputError& error) {
    if (typeid(error) == typeid(NotResults))
      return {.warnings = {fmt::format("left out {}", error.what())}};
    read.cards.push_back({.failures = {{kWholeProgram, error.what()}}});
  }
  for (CardRecord& card : read.cards) name_after(file, card);
  return read;
}

void read_files(const std::vector<fs::path>& files, const Metric& metric, FleetRecords& fleet) {
  std::vector<FleetRecords> read(files.size());
  std::atomic<size_t> next = 0;
  const auto read_some = [&] {
    for (size_t i = next++; i < files.size(); i = next++) read[i] = read_file(files[i], metric);
  };
  std::vector<std::future<void>> readers(
      std::clamp(std::thread::hardware_concurrency(), 1U, kMostReaders));
  for (auto& reader : readers) reader = std::async(read_some);
  for (auto& reader : readers) reader.get();
  for (FleetRecords& each : read) {
    std::ranges::move(each.cards, std::back_inserter(fleet.cards));
    std::ranges::move(each.warnings, std::back_inserter(fleet.warnings));
  }
}

}  // namespace

FleetRecords read_fleet(const fs::path& folder, const Metric& metric) {
  std::error_code ignored;
  if (!fs::is_directory(folder, ignored))
    throw InputError(folder.string() + ": not a folder; give one with a recording of each card");
  std::set<fs::path> awaited;
  for (fs::path file : fs::directory_iterator(folder)) {
    if (file.extension() == kPendingExtension) awaited.insert(file.replace_extension(".json"));
  }
  FleetRecords fleet{folder};
  read_files(result_files(folder), metric, fleet);
  for (CardRecord& card : fleet.cards) card.is_awaited = awaited.erase(card.file) > 0;
  for (const fs::path& file : awaited)
    name_after(file, fleet.cards.emplace_back(CardRecord{.is_awaited = true}));
  if (fleet.cards.empty()) refuse_folder(fleet.label, fleet.warnings);
  return fleet;
}

Run read_again(const CardRecord& card, const Metric& metric) {
  auto cards = split_by_card(read_run(card.file, {metric}).processes);
  const auto own = cards.find(card_in(card.context));
  return {card.file, std::move((own != cards.end() ? own : cards.begin())->second)};
}

}  // namespace warpwatch
