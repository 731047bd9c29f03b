#pragma once

#include <memory>
#include <ostream>
#include <string>

#include "harness/output/row.h"
#include "harness/selection/options.h"

namespace warpwatch {

// One output format.
class RowWriter {
 public:
  virtual ~RowWriter() = default;
  virtual void begin(std::ostream& out, const Json& context, size_t name_width) = 0;
  virtual void write(std::ostream& out, const Row& row) = 0;
  virtual void end(std::ostream& /*out*/) {}
};

enum class Destination { kStandardOutput, kFile };

std::unique_ptr<RowWriter> make_row_writer(const Options& options, Destination destination);

}  // namespace warpwatch
