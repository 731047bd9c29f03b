// What a program registers. All of it is data, so listing it touches no GPU.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace warpwatch {

class Fixture;
struct Case;
struct Job;

enum class Clock {
  kDevice,       // Events on a held stream, less the calibrated constant.
  kPlainEvents,  // An event pair as it reads, to show what that gets wrong.
  kHost,         // The steady clock around the call.
  kProcess,      // Phases reported by fresh processes.
};

// A whole number, one of an axis's choices, or extents such as "480x640".
using AxisValue = std::variant<int64_t, std::string>;

struct Axis {
  std::string name;
  int64_t min = 1;
  int64_t max = INT32_MAX;
  std::vector<std::string> choices = {};  // If there are any, the axis takes these and no number.
  // For a sweep or a case that leaves the axis out. At this value names leave it out too, so a
  // family can gain an axis and keep its names.
  std::optional<AxisValue> fallback = {};
  int most_extents = 1;  // Above 1, it also takes a number for each of up to so many dimensions.
};

// At 1, a case's time is that of its set-up and first call in a fresh process that has a context.
Axis first_call_axis();

struct Variant {
  std::string name;  // Names leave out an empty one.
  Clock clock = Clock::kDevice;
  bool needs_gpu = true;
  bool autotuned = false;  // Slow to set up, so it runs only on request.
  // Called with the family's fixture, in place of its prepare().
  std::function<Job(Fixture&, const Case&)> prepare = {};
  // Its time depends on what the driver has allocated and loaded, so its family measures it in a
  // fresh copy of the program.
  bool isolated = false;
  // Preparing it again could choose another kernel, so it has one placement, as `autotuned` has.
  bool prepared_once = false;
  // If the host times it, half of its samples are taken earlier, by a fresh copy of the program.
  bool revisited = false;
};

// Every combination of the axes' values.
struct Sweep {
  std::map<std::string, std::vector<AxisValue>> values = {};
  std::vector<std::string> variants = {};  // Empty for all.
  bool quick = false;                      // Part of --quick.
};

struct Family {
  std::string name;
  std::function<std::unique_ptr<Fixture>()> fixture;
  std::vector<Variant> variants;
  std::vector<Axis> axes = {};
  std::vector<Sweep> sweeps = {};
  // A short call's time depends on where its operands lie. A device-timed job of up to 128 MiB is
  // prepared so many times, each on a fixture of its own, and its time is their mean.
  int placements = 1;
  // Why a case cannot exist on any card; empty if it can.
  std::function<std::string(const Case&)> why_impossible = {};

  // These three fill in the fields above. The cases are every combination of what they are given.
  Family& sweep(const std::string& axis, const std::vector<AxisValue>& values);
  // For axes whose values go together: sweep_tuples({"m", "n"}, {{1, 4096}, {64, 64}}).
  Family& sweep_tuples(std::initializer_list<std::string> names,
                       const std::vector<std::vector<AxisValue>>& tuples);
  Family& variant(std::string variant_name, Clock clock = Clock::kDevice);
};

template <class ConcreteFixture>
std::unique_ptr<Fixture> make_fixture() {
  return std::make_unique<ConcreteFixture>();
}

// One benchmark: a variant at one value of each axis.
struct Case {
  const Family* family = nullptr;
  const Variant* variant = nullptr;
  std::vector<AxisValue> values = {};  // In the order of the family's axes.
  double calls = 0;                    // How often the trace that it replays made this call.

  [[nodiscard]] int64_t number(const std::string& axis) const;
  [[nodiscard]] const std::string& choice(const std::string& axis) const;
  // One number, or one for each dimension.
  [[nodiscard]] std::vector<int64_t> extents(const std::string& axis) const;
  // Whether the axis has its fallback.
  [[nodiscard]] bool leaves_out(const std::string& axis) const;
  [[nodiscard]] bool is_first_call() const;
  [[nodiscard]] Clock clock() const;
  [[nodiscard]] std::string why_impossible() const;
  // Without the "/manual_time" that Google Benchmark appends.
  [[nodiscard]] std::string base_name() const;
  [[nodiscard]] std::string name() const;
};

class Gpu;

struct Suite {
  std::vector<Family> families;
  // More entries for the context, such as the versions of the libraries in use.
  std::function<std::map<std::string, std::string>()> context = {};
  // A verified computation for --doctor; returns a line that says how it went.
  std::function<std::string(Gpu&)> health_check = {};

  // A family with one nameless variant, until it is given some. The reference lasts until the next.
  template <class ConcreteFixture>
  Family& add(std::string name) {
    return families.emplace_back(
        Family{std::move(name), make_fixture<ConcreteFixture>, {Variant()}});
  }
};

// The whole of a benchmark program's main. It also runs what BENCHMARK has registered. Returns the
// exit status.
int run(int argc, char** argv, const Suite& suite);

}  // namespace warpwatch
