#include "tuning/timings_file.h"

#include <fmt/format.h>

#include <cmath>

#include "support/input_error.h"
#include "support/json.h"
#include "support/text.h"

namespace warpwatch::tuning {
namespace {

void read_card(const Json& line, Timings& timings) {
  timings.card_name = line.at("card");
  CardLimits& card = timings.card;
  card = {line.at("multiprocessors"), line.at("shared_bytes"), line.at("architecture")};
  if (std::min({card.multiprocessors, card.shared_bytes, card.architecture}) < 1)
    throw InputError("the card's figures must be positive");
}

void read_shape(const Json& line, Timings& timings) {
  TimedShape timed{{line.at("family"), line.at("shape")}};
  timed.plans = plans_of(timed.shape, timings.card);
  const std::map<Fields, double> nanoseconds = line.at("ns");
  for (size_t plan = 0; plan < timed.plans->count(); ++plan) {
    const auto found = nanoseconds.find(timed.plans->fields(plan));
    if (found == nanoseconds.end()) continue;
    if (found->second <= 0) throw InputError("a time must be positive");
    timed.times[plan] = found->second / 1e9;
  }
  if (!timed.times.empty()) timings.shapes.push_back(std::move(timed));
}

}  // namespace

std::string card_line(const Timings& timings) {
  return dump({{"card", timings.card_name},
               {"multiprocessors", timings.card.multiprocessors},
               {"shared_bytes", timings.card.shared_bytes},
               {"architecture", timings.card.architecture}}) +
         '\n';
}

std::string shape_line(const TimedShape& timed) {
  std::map<Fields, int64_t> nanoseconds;
  for (const auto& [plan, seconds] : timed.times)
    nanoseconds[timed.plans->fields(plan)] = std::llround(seconds * 1e9);
  return dump(
             {{"family", timed.shape.family}, {"shape", timed.shape.fields}, {"ns", nanoseconds}}) +
         '\n';
}

Timings parse_timings(const std::string& text, const std::string& source) {
  Timings timings{};
  int number = 0;
  for (const std::string& line : split(text, '\n')) {
    ++number;
    if (trim(line).empty()) continue;
    try {
      (timings.card.multiprocessors == 0 ? read_card : read_shape)(Json::parse(line), timings);
    } catch (const std::exception& error) {
      throw InputError(fmt::format("{}, line {}: {}", source, number, error.what()));
    }
  }
  if (timings.shapes.empty()) throw InputError(source + " has no timings of today's plans");
  return timings;
}

}  // namespace warpwatch::tuning
