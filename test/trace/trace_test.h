#pragma once

#include "test/command/command_test.h"

namespace warpwatch::test {

using Rows = std::map<std::string, std::pair<int64_t, int64_t>>;  // Nanoseconds and calls.

constexpr const char* kProduct = "Trace/Matmul/type:fp32/trans:tn/m:5000/n:2/k:3/lda:8/beta:1";
constexpr const char* kKernel = "Trace/kernel/scale(float*)";

class Trace : public CommandTest {
 protected:
  static Ran with_program(std::vector<std::string> words, const std::string& steps,
                          const std::map<std::string, std::string>& environment = {}) {
    words.insert(words.end(), {"--", built("test/traced_program")});
    std::ranges::copy(split(steps, ' '), std::back_inserter(words));
    Command traced = command(words);
    traced.environment = environment;
    return run(traced);
  }

  static Ran trace(const std::string& steps) {
    std::filesystem::remove("t.json");
    return with_program({"trace", "--out=t.json"}, steps);
  }
  static nlohmann::json results() { return nlohmann::json::parse(read("t.json")); }

  static std::string warnings() { return results()["context"].value("warnings", ""); }
  static bool is_whole() {
    return results()["finished"] == true && !results()["context"].contains("trace_lost_records");
  }

  static Rows rows() {
    Rows found;
    const auto all = results();
    for (const auto& row : all["benchmarks"]) {
      if (row["clock"] == "device") found[row["name"]] = {row["real_time"], row["calls"]};
    }
    return found;
  }
};

}  // namespace warpwatch::test
