#pragma once

#include <memory>
#include <string>
#include <utility>

#include "warpwatch/gpu.h"
#include "warpwatch/internals/fixture_life.h"
#include "warpwatch/job.h"
#include "warpwatch/suite.h"

namespace warpwatch {

// A family's set-up. The harness warms the job up, verifies it and times it, so a benchmark only
// has to write prepare().
class Fixture : public internals::FixtureLife {
 protected:
  // For the variants that have no function of their own. Throw Skip if the case does not apply.
  virtual Job prepare(const Case& benchmark_case);

  // Keeps a resource until TearDown, so that the job can refer to it.
  template <class T>
  T& keep(T resource) {
    return make<T>(std::move(resource));
  }

  template <class T, class... Arguments>
  T& make(Arguments&&... arguments) {
    auto resource = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    kept_.push_back(resource);
    return *resource;
  }

  // Sets a counter whose value is not known in prepare().
  void set_counter(const std::string& name, double value) { job_.counters[name] = value; }

  // What prepare() did up to here is no part of a first call's time.
  void operands_are_ready();

  [[nodiscard]] Gpu& gpu() const;
  [[nodiscard]] cudaStream_t stream() const { return gpu().stream(); }
  // The value of --device. Unlike gpu(), this creates no context.
  [[nodiscard]] int device_index() const;
  [[nodiscard]] size_t repetition() const { return repetition_; }

 private:
  Job prepare_job() final;
};

}  // namespace warpwatch
