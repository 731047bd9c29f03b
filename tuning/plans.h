// The plans of one shape, whichever its family, by their places in the kernels' own list.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "kernels/common/launch.h"
#include "kernels/costs/costs.h"
#include "warpwatch/gpu.h"

namespace warpwatch::tuning {

// The members of a shape or a plan, in order.
using Fields = std::vector<int>;

struct Shape {
  std::string family;
  Fields fields;

  bool operator==(const Shape&) const = default;
};

class Plans {
 public:
  virtual ~Plans() = default;

  [[nodiscard]] virtual size_t count() const = 0;
  [[nodiscard]] virtual Fields fields(size_t plan) const = 0;
  [[nodiscard]] virtual double cost(size_t plan, const Costs& costs) const = 0;
  // What the launcher would take.
  [[nodiscard]] virtual size_t choice(const Costs& costs) const = 0;
  // Makes the operands, and returns what enqueues a plan on them. Throws OutOfMemory.
  [[nodiscard]] virtual std::function<void(size_t)> prepare(Gpu& gpu) const = 0;
};

// Throws InputError for a shape that the tuned kernels do not take.
std::unique_ptr<Plans> plans_of(const Shape& shape, const CardLimits& card);

// Those of the tuned variants in a file for bench --cases. Throws InputError.
std::vector<Shape> read_shapes(const std::string& path);
// Those that the suite runs without such a file.
inline std::vector<Shape> default_shapes() { return read_shapes(""); }

}  // namespace warpwatch::tuning
