// JSON lines: one for the card, and then one for each shape.
#pragma once

#include "tuning/timing.h"

namespace warpwatch::tuning {

struct TimedShape {
  Shape shape;
  std::unique_ptr<Plans> plans;
  Times times;
  double weight = 1;  // In a fit. The file does not have it.
};

struct Timings {
  std::string card_name;
  CardLimits card;
  std::vector<TimedShape> shapes;
};

std::string card_line(const Timings& timings);
std::string shape_line(const TimedShape& timed);

// Leaves out the plans that the kernels no longer have. Throws InputError.
Timings parse_timings(const std::string& text, const std::string& source);

}  // namespace warpwatch::tuning
