#pragma once

#include <nlohmann/json.hpp>

#include "support/files.h"
#include "test/program.h"

namespace warpwatch::test {

// A benchmark program's run, with the JSON that it wrote.
struct BenchRun : Ran {
  nlohmann::json json;

  explicit BenchRun(Command command) {
    const TemporaryFolder folder;
    const auto file = folder.path() / "out.json";
    command.arguments[0] = built(command.arguments[0]);
    command.arguments.push_back("--benchmark_out=" + file.string());
    static_cast<Ran&>(*this) = run(command);
    if (std::filesystem::exists(file)) json = nlohmann::json::parse(read(file));
  }

  // The first whose name starts so.
  [[nodiscard]] const nlohmann::json& row(const std::string& prefix) const {
    for (const auto& each : json.at("benchmarks")) {
      if (each["name"].get<std::string>().starts_with(prefix)) return each;
    }
    throw std::runtime_error("no row starts with " + prefix + "\n" + errors);
  }

  [[nodiscard]] std::string error_of(const std::string& prefix) const {
    return row(prefix).value("error_message", "");
  }
};

}  // namespace warpwatch::test
