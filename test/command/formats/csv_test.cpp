#include "command/explain/explain.h"
#include "command/formats/reader.h"
#include "support/files.h"
#include "test/program.h"

namespace warpwatch::test {
namespace {

using ::testing::Pair;

std::map<std::string, double> values(const Process& process) {
  std::map<std::string, double> found;
  for (const Measurement& each : process.measurements) found[each.name] = each.value;
  return found;
}

TEST(Csv, ReadsAsTheJsonOfTheSameRunDoes) {
  const TemporaryFolder folder;
  const Ran ran =
      run({{built("test/subject"), "--benchmark_repetitions=3", "--benchmark_format=json",
            "--benchmark_out_format=csv", "--benchmark_out=" + (folder.path() / "r.csv").string()},
           {{"SUBJECT", "a<\"x\", y>=125;b=error"}}});
  const auto from_csv = read_run(folder.path()).processes.at(0).measurements;
  const auto from_json = parse_results(ran.output, "f").at(0).measurements;
  ASSERT_EQ(from_csv.size(), 2);
  EXPECT_EQ(from_csv[0].name, from_json[0].name);
  EXPECT_DOUBLE_EQ(from_csv[0].value, 125'000);
  EXPECT_EQ(from_csv[1].status, Status::kFailed);
  EXPECT_EQ(from_csv[1].message, "wrong result");
}

TEST(Csv, ReadsWhatASpreadsheetSavesAndJoinedRuns) {
  const std::string text =
      "a "
      "title\r\n\"name\";iterations;real_time;cpu_time;time_unit\r\na;5;1,5;1,5;us\r\n;;;;\r\na_"
      "BigO;;2;2;N\r\n";
  const auto processes = parse_results(text + text, "f.csv");
  ASSERT_EQ(processes.size(), 2);
  EXPECT_THAT(values(processes[1]), ElementsAre(Pair("a", 1500)));
}

TEST(Csv, DoesNotGuessWhetherAMarkGroupsThousands) {
  const auto read = [](const std::string& separator, const std::string& time) {
    return parse_results("name" + separator + "real_time\na" + separator + time + "\n", "f.csv")
        .at(0)
        .measurements.at(0)
        .value;
  };
  EXPECT_THAT([&] { read(";", "1.800"); },
              fails_with("f.csv:2: '1.800' for real_time may have a thousands"));
  EXPECT_THAT([&] { read("\t", "1,800"); }, fails_with("thousands"));
  EXPECT_EQ(read(";", "1,800"), 1.8);
  EXPECT_EQ(read(";", "1.8"), 1.8);
  EXPECT_EQ(read(";", "0.125"), 0.125);
  EXPECT_EQ(read(",", "1.800"), 1.8);
}

TEST(Csv, ANameThatReadsAsANumberOrAFlagStaysAName) {
  EXPECT_THAT(values(parse_results("name;real_time\n1,5;2\ntrue;3\n", "f.csv").at(0)),
              ElementsAre(Pair("1,5", 2), Pair("true", 3)));
}

TEST(Csv, KeepsTheLoadOfBench) {
  EXPECT_EQ(parse_results("name,real_time,load\na,1,sustained\n", "f.csv").at(0).setting("load"),
            "sustained");
}

TEST(Csv, HavingNoContextIsNoChangeOfEnvironment) {
  const warpwatch::Run csv{.processes = parse_results("name,real_time\na,1\n", "f.csv")};
  const warpwatch::Run with_context{
      .processes = parse_results(
          R"({"context": {"library_build_type": "debug"}, "benchmarks": [{"name": "a", "real_time": 1}]})",
          "f.json")};
  const Comparison comparison = compare(csv, with_context, {});
  EXPECT_THAT(comparison.environment, ElementsAre());
  EXPECT_THAT(comparison.warnings, ElementsAre());
}

TEST(Csv, NamesTheLineOfADamagedRow) {
  const std::string start = "name,iterations,real_time,cpu_time,time_unit\n\"a\",1,1,1,ns\n";
  EXPECT_THAT([&] { parse_results(start + "\"b\",1,2", "f.csv"); },
              fails_with("f.csv:3: truncated"));
  EXPECT_THAT([&] { parse_results(start + "b,1,fast,1,ns\n", "f.csv"); },
              fails_with("f.csv:3: 'fast' for real_time"));
}

}  // namespace
}  // namespace warpwatch::test
