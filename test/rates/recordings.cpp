#include "test/rates/recordings.h"

#include <fmt/format.h>

#include "command/formats/reader.h"
#include "support/text.h"

namespace warpwatch::test {
namespace {

warpwatch::Run read_recording(const std::filesystem::path& path) {
  warpwatch::Run made =
      path.extension() == ".xz"
          ? warpwatch::Run{path, parse_results(run({{"xz", "-dc", path}}).output, path)}
          : read_run(path);
  made.label = path.stem().stem();
  for (Process& process : made.processes) {
    // Before its state was settled, it took 0.4 ms in one process and 14 ms in the next.
    std::erase_if(process.measurements, [](const Measurement& each) {
      return each.name.starts_with("Alloc/malloc/bytes:4294967296/") && std::isnan(each.steady_ns);
    });
    // Copying what only explains a verdict would take most of the tests' time.
    for (Measurement& each : process.measurements) {
      if (!each.kernels.empty()) each.kernels = {{.launches = each.launch_count()}};
      each.transfers = {};
      each.parts.axes = {};
      each.output_hash = {};
    }
  }
  return made;
}

std::vector<warpwatch::Run> read_chosen_or(std::vector<std::string> paths) {
  for (std::string& name : paths)
    name = source(fmt::format("examples/recordings/{}.json.xz", name));
  if (const char* chosen = std::getenv("WARPWATCH_RECORDINGS")) paths = split(chosen, ':');
  std::vector<warpwatch::Run> runs(paths.size());
  std::ranges::transform(paths, runs.begin(), read_recording);
  return runs;
}

}  // namespace

const std::vector<warpwatch::Run>& recordings() {
  static const std::vector<warpwatch::Run> all =
      read_chosen_or({"h100-d", "h100-e", "h100-f", "h100-g"});
  return all;
}

std::vector<const warpwatch::Run*> long_recordings() {
  std::vector<const warpwatch::Run*> found;
  for (const warpwatch::Run& each : recordings()) {
    if (each.processes.size() >= 2 * kSide) found.push_back(&each);
  }
  return found;
}

std::vector<warpwatch::Run> steady_recordings() {
  std::vector<warpwatch::Run> found = read_chosen_or({"h200-h", "h200-k", "h200-l"});
  std::erase_if(found, [](const warpwatch::Run& each) {
    return std::ranges::none_of(each.processes[0].measurements,
                                [](const Measurement& row) { return row.steady_ns > 0; });
  });
  return found;
}

int trials(int usual) {
  const char* factor = std::getenv("WARPWATCH_TRIALS");
  return factor == nullptr ? usual : static_cast<int>(std::ceil(usual * std::stod(factor)));
}

Sides draw_sides(const warpwatch::Run& base, const warpwatch::Run& changed, std::mt19937& engine) {
  std::set<const Process*> drawn;
  const auto draw = [&](const warpwatch::Run& from, size_t count) {
    warpwatch::Run side{from.label};
    while (side.processes.size() < count) {
      const Process& process = from.processes[engine() % from.processes.size()];
      if (drawn.insert(&process).second) side.processes.push_back(process);
    }
    return side;
  };
  const size_t left = base.processes.size() - (&base == &changed ? kSide : 0);
  return {draw(base, std::min(left, kSide)), draw(changed, kSide)};
}

void slow_down(Measurement& measurement, double factor) {
  measurement.value *= factor;
  measurement.kernel_ns *= factor;
  measurement.steady_ns *= factor;
  measurement.mean_ns *= factor;
}

bool is_on_device(const Measurement& measurement) { return measurement.timing != Timing::kHost; }

Rate::~Rate() { fmt::print("{}: {} of {} ({:.1f}%)\n", what_, times_, trials_, percent()); }

}  // namespace warpwatch::test
