#pragma once

#include <map>
#include <string>

#include "command/explain/cause.h"

namespace warpwatch {

// From the output of `cuobjdump -sass`, by the hash of each kernel's code.
std::map<std::string, AccessWidths> widths_in_listing(std::string_view listing);

// Reads the programs that runs name, each once, with cuobjdump where that is installed. A program
// that has been rebuilt since has other hashes, and so says nothing.
class Disassembler {
 public:
  std::optional<AccessWidths> operator()(const Run& run, const std::string& code_hash);

 private:
  std::map<std::string, std::map<std::string, AccessWidths>> by_program_;
};

}  // namespace warpwatch
