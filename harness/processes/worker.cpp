#include "harness/processes/worker.h"

#include <filesystem>
#include <iostream>

#include "harness/selection/sweep.h"
#include "support/input_error.h"
#include "support/json.h"

namespace warpwatch {
namespace {

// Tells a result from whatever else a benchmark prints.
constexpr std::string_view kMarker = "warpwatch-result ";
constexpr std::chrono::minutes kPatience(10);

// Whole, because the copy cannot select it again: the cases may have come from standard input.
std::string describe(const Case& benchmark_case) {
  Json parts{benchmark_case.family->name, benchmark_case.variant->name};
  for (const AxisValue& value : benchmark_case.values)
    std::visit([&](const auto& content) { parts.push_back(content); }, value);
  return dump(parts);
}

Case case_from(const Suite& suite, const std::string& line) {
  const Json parts = Json::parse(line);
  Case found{find_named(suite.families, parts.at(0).get<std::string>(), "family")};
  found.variant = find_named(found.family->variants, parts.at(1).get<std::string>(), "variant");
  for (size_t i = 2; i < parts.size(); ++i) {
    found.values.push_back(parts[i].is_string() ? AxisValue(parts[i].get<std::string>())
                                                : AxisValue(parts[i].get<int64_t>()));
  }
  return found;
}

}  // namespace

Result Worker::measure(const std::vector<std::string>& command_line, const Case& benchmark_case) {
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
  child_->write_line(describe(benchmark_case));
  while (const auto line = child_->read_line(kPatience)) {
    if (!line->starts_with(kMarker)) continue;
    Result result = deserialise(line->substr(kMarker.size()));
    if (result.lost_device) child_.reset();
    return result;
  }
  const auto exit = child_->wait(std::chrono::seconds(0));
  const std::string words = child_->last_error_line();
  child_.reset();
  return {.outcome = Outcome::kFailed,
          .message = "the process that ran it " + (exit ? exit->describe() : "hung") +
                     (words.empty() ? "" : ": " + words)};
}

void serve_as_worker(const Suite& suite, const std::function<Result(const Case&)>& measure) {
  for (std::string request; std::getline(std::cin, request);) {
    const std::string line = serialise(measure(case_from(suite, request)));
    std::cout << '\n' << kMarker << line << '\n' << std::flush;
  }
}

}  // namespace warpwatch
