// What the releases of the warpwatch command promised. The files in data/ and 0.2/data/ are as
// 0.1.0 and 0.2.0 wrote or read them, and are never updated.
#include "test/command/command_test.h"

namespace warpwatch::test {
namespace {

using nlohmann::json;

class ReleasedCommand : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    std::filesystem::copy(source("test/release/data"), ".");
    std::filesystem::copy(source("test/release/0.2/data"), "0.2",
                          std::filesystem::copy_options::recursive);
  }

  static void write_times(const std::string& file, const std::map<std::string, double>& times) {
    json rows = json::array();
    for (const auto& [name, time] : times) rows.push_back({{"name", name}, {"real_time", time}});
    replace_file(file, json{{"benchmarks", rows}}.dump());
  }

  static json against_itself(const std::string& file, const std::string& metric = "real_time") {
    return json::parse(
        warpwatch({"compare", file, file, "--format=json", "--metric=" + metric}).output);
  }

  static void expect_fields_of(const json& released, const json& now) {
    const json fields = released.flatten();
    for (const auto& [path, value] : fields.items()) {
      const json::json_pointer pointer(path);
      ASSERT_TRUE(now.contains(pointer)) << path;
      // An empty array is flattened to null.
      EXPECT_STREQ(now[pointer].type_name(), released[pointer].type_name()) << path;
    }
    EXPECT_EQ(now["format"], 1);
  }

  static void expect_statuses(const std::vector<std::pair<std::vector<std::string>, int>>& cases) {
    for (const auto& [arguments, status] : cases) {
      const Ran ran = warpwatch(arguments);
      EXPECT_EQ(ran.status, status) << ::testing::PrintToString(arguments) << ran.errors;
    }
  }

  static json row_named(const json& document, const json& name) {
    for (const json& row : document.at("benchmarks")) {
      if (row.at("name") == name) return row;
    }
    throw std::runtime_error("no row is called " + name.dump());
  }
};

TEST_F(ReleasedCommand, ReadsEveryRowOfItsResultsAndRecordings) {
  for (const char* file : {"results.json", "recording.json"}) {
    const json stored = json::parse(read(file));
    const json verdicts = against_itself(file);
    ASSERT_EQ(warpwatch({"report", file, "--out=page.html"}).status, 0);
    const std::string page = read("page.html");
    EXPECT_THAT(page, HasSubstr(stored["context"]["driver_version"].get<std::string>()));
    for (const json& row : stored["benchmarks"]) {
      const json verdict = row_named(verdicts, row["name"]);
      if (row.contains("skipped")) {
        EXPECT_EQ(verdict["verdict"], "skipped");
        EXPECT_THAT(verdict["note"].get<std::string>(),
                    HasSubstr(row["skip_message"].get<std::string>()));
        continue;
      }
      EXPECT_DOUBLE_EQ(verdict["base_samples"].at(row.value("process_index", 0)),
                       row["real_time"].get<double>() * 1000);
      for (const json& kernel : row.value("kernels", json::array())) {
        const std::string name = kernel["name"];
        EXPECT_THAT(page, HasSubstr(name.substr(0, name.find('<'))));
      }
    }
  }
}

TEST_F(ReleasedCommand, ReadsTheCountersOfItsRecordings) {
  const json row = json::parse(read("recording.json"))["benchmarks"][0];
  const json verdict = row_named(against_itself("recording.json", "flops_per_second"), row["name"]);
  EXPECT_EQ(verdict["base_samples"][0], row["flops_per_second"]);
}

TEST_F(ReleasedCommand, VerdictsKeepTheirFields) {
  expect_fields_of(json::parse(read("verdicts.json")), against_itself("recording.json"));
  EXPECT_THAT(warpwatch({"compare", "results.json", "results.json", "--format=csv"}).output,
              ::testing::StartsWith("name,verdict,base_ns,new_ns,ratio,ratio_low,ratio_high,"
                                    "base_processes,new_processes,fails,note"));
}

TEST_F(ReleasedCommand, EveryKeyOfItsPolicyTakesEffect) {
  const std::map<std::string, double> base{{"long", 1e5},
                                           {"short", 100},
                                           {"lenient/long", 1e5},
                                           {"lenient/short", 1e3},
                                           {"warned/", 1e5}};
  write_times("base.json", base);
  const auto status = [&](const std::string& name, double time) {
    auto changed = base;
    changed[name] = time;
    if (time == 0) changed.erase(name);
    write_times("new.json", changed);
    return warpwatch({"compare", "base.json", "new.json", "--policy=policy.toml"}).status;
  };
  EXPECT_EQ(status("long", 1.2e5), 1);
  EXPECT_EQ(status("long", 1.04e5), 0);
  EXPECT_EQ(status("long", 0), 1);
  EXPECT_EQ(status("short", 250), 0);
  EXPECT_EQ(status("lenient/long", 1.2e5), 0);
  EXPECT_EQ(status("lenient/short", 4e3), 0);
  EXPECT_EQ(status("warned/", 9e5), 0);
}

TEST_F(ReleasedCommand, FlagsAndExitCodesHold) {
  write_times("fast.json", {{"a", 100}});
  write_times("slow.json", {{"a", 200}});
  const std::string base = "--base=" + subject_;
  const std::string head = "--head=" + subject_;
  expect_statuses(
      {{{"--version"}, 0},
       {{"compare", "fast.json", "slow.json"}, 1},
       {{"compare", "slow.json", "fast.json", "--all", "--filter=a", "--format=table"}, 0},
       {{"compare", "slow.json", "fast.json", "--better=higher", "--format=markdown"}, 1},
       {{"compare", "fast.json", "slow.json", "--threshold=200", "--format=html"}, 0},
       {{"compare", "fast.json", "missing.json"}, 2},
       {{"compare", "fast.json", "results.json"}, 2},
       {{"record", "--out=r.json", "--rounds=2", "--timeout=60", "--", subject_}, 0},
       {{"record", "--out=f.json", "--", "env", "SUBJECT=a=error", subject_}, 1},
       {{"gate", base, head, "--rounds=3", "--budget=1", "--timeout=60", "--results=raw",
         "--threshold=9", "--filter=a", "--metric=real_time", "--better=lower", "--all",
         "--policy=policy.toml", "--format=csv", "--out=v.csv", "--", "--benchmark_filter=a"},
        0},
       {{"gate", base, head, "--base-env=SUBJECT=a=10", "--head-env=SUBJECT=a=20"}, 1},
       {{"gate", "--base=r.json", head}, 0},
       {{"gate", base}, 2},
       {{"compare", "raw/base.json", "raw/head.json"}, 0},
       {{"report", "fast.json", "slow.json", "fast.json", "--threshold=3", "--out=h.html"}, 0},
       {{"nonsense"}, 2}});
}

TEST_F(ReleasedCommand, TheSecondsFlagsAndExitCodesHold) {
  write_times("variants.json", {{"f/old/1", 100}, {"f/new/1", 200}});
  std::filesystem::copy("0.2/fleet", "whole");
  std::filesystem::remove("whole/fifth-gpu0.pending");
  expect_statuses(
      {{{"compare", "variants.json", "--base-variant=old", "--new-variant=new"}, 1},
       {{"compare", "0.2/trace.json", "0.2/trace.json", "--out=a.md", "--out=b.json"}, 0},
       {{"gate", "--base=" + subject_, "--head=" + subject_, "--base-dir=.", "--head-dir=0.2"}, 0},
       {{"fleet", "0.2/fleet"}, 1},
       {{"fleet", "whole", "--threshold=9", "--filter=Matmul", "--metric=real_time",
         "--better=lower", "--policy=policy.toml", "--format=csv", "--out=f.csv", "--all"},
        0},
       {{"fleet", "whole", "whole", "--out=f.html", "--out=f.md"}, 0},
       {{"fleet", "missing"}, 2},
       {{"report", "0.2/trace.json", "--policy=policy.toml", "--out=t.html"}, 0},
       {{"draw", "Sgemm", "Dgemm", "Conv", "--count=2", "--seed=1"}, 0},
       {{"draw", "Nothing"}, 2}});
  EXPECT_THAT(warpwatch({"record", "--help"}).output, HasSubstr("--each-gpu"));
}

#ifdef WARPWATCH_HAS_TRACER
TEST_F(ReleasedCommand, TheTracersFlagsAndExitCodesHold) {
  const std::string program = built("test/traced_program");
  expect_statuses(
      {{{"trace", "--out=t.json", "--range=step", "--", program, "init", "push", "kernel", "pop"},
        0},
       {{"trace", "--out=t.json", "--", program, "init", "kernel", "fail"}, 7},
       {{"trace", "--out=t.json", "--", program, "say"}, 2},
       {{"record", "--trace", "--out=r.json", "--", program, "init", "kernel"}, 0},
       {{"gate", "--trace", "--base=r.json", "--", program, "init", "kernel"}, 0},
       {{"gate", "--trace", "--range=step", "--", program, "init", "push", "kernel", "pop"}, 0}});
}
#endif

TEST_F(ReleasedCommand, ReadsEveryRowOfItsTraces) {
  const json stored = json::parse(read("0.2/trace.json"));
  const json verdicts = against_itself("0.2/trace.json");
  ASSERT_GT(stored["benchmarks"].size(), 3);
  for (const json& row : stored["benchmarks"]) {
    const json verdict = row_named(verdicts, row["name"]);
    EXPECT_EQ(verdict["base_samples"].at(0), row["real_time"]);
    EXPECT_EQ(
        verdict.value("launches", json::array()).size(),
        row.value("kernels", json::array()).size() + row.value("transfers", json::array()).size());
  }
  expect_fields_of(json::parse(read("0.2/trace-verdict.json")), verdicts);
}

TEST_F(ReleasedCommand, AFleetKeepsItsCardsAndItsFields) {
  json released = json::parse(read("0.2/fleet-verdict.json"));
  json now = json::parse(warpwatch({"fleet", "0.2/fleet", "0.2/fleet", "--format=json"}).output);
  // Rows come worst first, which a corrected verdict may change.
  for (json* each : {&released, &now}) {
    auto& rows = (*each)["everywhere"][0]["comparison"]["benchmarks"].get_ref<json::array_t&>();
    std::ranges::sort(rows, {}, [](const json& row) { return row["name"].get<std::string>(); });
    for (json& row : rows) row.erase("note");
  }
  expect_fields_of(released, now);
  for (size_t card = 0; card < released["cards"].size(); ++card) {
    for (const char* key : {"host", "gpu_uuid", "verdict"})
      EXPECT_EQ(now["cards"].at(card)[key], released["cards"][card][key]);
  }
}

TEST_F(ReleasedCommand, TheActionKeepsItsInputs) {
  const std::string action = read(source(".github/actions/gate/action.yml"));
  for (const std::string input : {"build", "program", "flags", "policy", "name", "token"})
    EXPECT_THAT(action, HasSubstr("\n  " + input + ":\n"));
}

}  // namespace
}  // namespace warpwatch::test
