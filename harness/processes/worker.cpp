#include "harness/processes/worker.h"

#include <filesystem>
#include <iostream>

#include "support/input_error.h"

namespace warpwatch {
namespace {

// Tells a result from whatever else a benchmark prints.
constexpr std::string_view kMarker = "warpwatch-result ";
constexpr std::chrono::minutes kPatience(10);

}  // namespace

Result Worker::measure(const std::vector<std::string>& command_line, const std::string& name) {
  if (!child_) {
    Command command{command_line};
    command.arguments[0] = std::filesystem::read_symlink("/proc/self/exe");
    command.arguments.emplace_back("--internal_worker");
    try {
      child_ = std::make_unique<Child>(command);
    } catch (const InputError& error) {
      return {.outcome = Outcome::kFailed, .message = error.what()};
    }
  }
  child_->write_line(name);
  while (const auto line = child_->read_line(kPatience)) {
    if (!line->starts_with(kMarker)) continue;
    Result result = deserialise(line->substr(kMarker.size()));
    if (result.lost_device) child_.reset();
    return result;
  }
  const auto exit = child_->wait(std::chrono::seconds(0));
  child_.reset();
  return {.outcome = Outcome::kFailed,
          .message = "the process that ran it " + (exit ? exit->describe() : "hung")};
}

void serve_as_worker(const std::function<Result(const std::string& name)>& measure) {
  for (std::string name; std::getline(std::cin, name);) {
    const std::string line = serialise(measure(name));
    std::cout << '\n' << kMarker << line << '\n' << std::flush;
  }
}

}  // namespace warpwatch
