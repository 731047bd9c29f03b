#pragma once

#include <benchmark/benchmark.h>
#include <cuda_runtime_api.h>

#include <functional>
#include <memory>

namespace warpwatch::internals {

class TimedLoop {
 public:
  // With a destructor, so that no compiler calls the loop's variable unused.
  struct Turn {
    ~Turn() {}  // NOLINT(modernize-use-equals-default)
  };

  struct Iterator {
    TimedLoop* loop;

    Turn operator*() const { return {}; }
    void operator++() {}
    bool operator!=(const Iterator& /*end*/) const { return loop->wants_a_call(); }
  };

  TimedLoop(benchmark::State& state, cudaStream_t stream, std::function<void()> before);
  ~TimedLoop();

  Iterator begin() { return {this}; }
  Iterator end() { return {this}; }

 private:
  class Sampler;

  bool wants_a_call();

  std::unique_ptr<Sampler> sampler_;
};

}  // namespace warpwatch::internals
