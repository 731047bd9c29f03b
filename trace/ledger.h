// The device time of one process, by row. Its size depends on the shapes and kernels that occur,
// and not on how often they run.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "schema/kernel_launch.h"
#include "schema/machine_code.h"
#include "schema/names.h"
#include "schema/roster.h"
#include "support/json.h"

namespace warpwatch::trace {

// The row of a library call. Zero is none.
using RowId = uint32_t;

// What is known of a piece of work when it is enqueued.
struct Origin {
  RowId row = 0;
  Part part = kOutsideRegions;
  bool starts_call = false;  // A graph's node that stands for one more call each time it runs.
};

// A kernel, or with no grid a copy or a memset.
struct Work {
  std::string_view symbol;
  uint64_t nanoseconds = 0;
  std::array<unsigned, 3> grid = {}, block = {};
  int registers = 0;
  int shared_bytes = -1;
};

class Ledger {
 public:
  // `traced` names the row, and `replay` the benchmark that runs the call.
  RowId row_of(const ParsedName& traced, const ParsedName& replay);
  // For a call that no benchmark can run.
  RowId row_of_function(const char* function);

  void count_call(RowId row, Part part);
  void add(const Origin& origin, const Work& work);
  // The image of a module that the program has loaded.
  void add_module(std::string_view cubin);

  // As rows of results. A row lists each of its kernels once, with the first launch's sizes.
  [[nodiscard]] Json rows(Part part) const;
  // Grows with every change.
  [[nodiscard]] uint64_t version() const;

 private:
  struct Sums {
    uint64_t calls = 0;
    uint64_t nanoseconds = 0;
  };
  struct Kernel {
    Work first;
    KernelCode code;
    Sums sums;
  };
  using Kernels = std::map<std::string, Kernel, std::less<>>;
  struct Row {
    std::string name, replay;
    ByPart<uint64_t> calls = {};
    ByPart<Kernels> kernels = {};
  };

  RowId find_or_add(const std::string& name, const std::string& replay);

  mutable std::mutex mutex_;
  std::vector<Row> rows_{1};  // The first has the work of no library call.
  std::map<std::string, RowId> by_name_;
  // By the hash of the symbol, as a framework loads megabytes of symbols that it never launches.
  std::unordered_map<size_t, KernelCode> code_;
  uint64_t version_ = 0;
};

}  // namespace warpwatch::trace
