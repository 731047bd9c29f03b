#include "command/model/series.h"

#include <fmt/format.h>

#include "test/program.h"

namespace warpwatch::test {
namespace {

using Source = std::pair<std::map<std::string, std::string>, std::vector<std::string>>;

warpwatch::Run from(const std::vector<Source>& sources) {
  warpwatch::Run made;
  for (const auto& [context, names] : sources) {
    Process& process = made.processes.emplace_back(Process{context});
    for (const std::string& name : names) process.measurements.push_back({.name = name});
  }
  return made;
}

// Each name, and how many measurements either run has of it.
std::vector<std::string> aligned(const std::vector<Source>& base,
                                 const std::vector<Source>& changed) {
  const auto one = from(base);
  const auto other = from(changed);
  std::vector<std::string> found;
  for (const auto& [name, runs] : align({&one, &other})) {
    found.push_back(
        fmt::format("{} {}:{}", name, runs[0].measurements.size(), runs[1].measurements.size()));
  }
  return found;
}

Source program(const char* path, const std::vector<std::string>& names = {"a"}) {
  return {{{"executable", path}}, names};
}
Source card(const char* model, const char* uuid) {
  return {{{"gpu_name", model}, {"gpu_uuid", uuid}}, {"a"}};
}

TEST(Align, KeepsApartOneNameInSeveralPrograms) {
  EXPECT_THAT(aligned({program("old/x", {"a", "b"}), program("old/y")},
                      {program("new/y"), program("new/x", {"a", "b"})}),
              ElementsAre("a [x] 1:1", "b 1:1", "a [y] 1:1"));
  EXPECT_THAT(
      aligned({program("old/p/x"), program("old/q/x")}, {program("new/p/x"), program("new/q/x")}),
      ElementsAre("a [p/x] 1:1", "a [q/x] 1:1"));
  EXPECT_THAT(aligned({program("x"), program("./x")}, {program("renamed")}), ElementsAre("a 2:1"));
}

TEST(Align, KeepsApartTwoCardsOfASide) {
  EXPECT_THAT(aligned({card("H100", "1"), card("L4", "2")}, {card("H100", "3")}),
              ElementsAre("a [H100] 1:1", "a [L4] 1:0"));
  EXPECT_THAT(
      aligned({card("H100", "1"), card("H100", "2")}, {card("H100", "2"), card("H100", "1")}),
      ElementsAre("a [H100 1] 1:1", "a [H100 2] 1:1"));
}

TEST(Align, MatchesAcrossRunLengthsUnlessARunHasBoth) {
  EXPECT_THAT(aligned({program("x", {"a/repeats:3/real_time", "b"})},
                      {program("x", {"a/repeats:9/real_time", "b/min_time:2.000"})}),
              ElementsAre("a/repeats:9/real_time 1:1", "b/min_time:2.000 1:1"));
  EXPECT_THAT(aligned({program("x", {"a/iterations:1", "a/iterations:2"})},
                      {program("x", {"a/iterations:3"})}),
              ElementsAre("a/iterations:1 1:0", "a/iterations:2 1:0", "a/iterations:3 0:1"));
}

}  // namespace
}  // namespace warpwatch::test
