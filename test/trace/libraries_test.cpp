// The program gets the libraries that were asked for, and its calls are described as they are.
#include "test/trace/trace_test.h"
#include "trace/cupti_choice.h"

namespace warpwatch::test {
namespace {

class TracedLibraries : public Trace {
 protected:
  static void copy_stand_in(const std::string& name, const std::filesystem::path& to) {
    create_folder(to.parent_path());
    std::filesystem::copy_file(built("test/stand-ins/" + name), to);
  }

  static Ran gate_with(const std::string& setting, const std::string& steps = "init product") {
    return with_program({"gate", "--trace", "--head-env=" + setting}, steps);
  }

  static std::string only_row() { return results()["benchmarks"].at(1)["name"]; }

  static std::string light_product(const std::string& settings) {
    std::vector<std::string> words{"trace", "--out=t.json", "--", built("test/light_products")};
    if (!settings.empty()) std::ranges::copy(split(settings, ' '), std::back_inserter(words));
    const Ran ran = warpwatch(words);
    return ran.status == 0 ? only_row() : ran.errors;
  }
};

TEST(CuptiChoice, IsTheProgramsOwnOrOneThatTheDriverSupports) {
  const auto candidates = [](const char* loaded, const char* driver) {
    std::vector<std::string> files;
    for (const auto& each : trace::cupti_candidates({loaded}, driver, 13, "/built"))
      files.push_back(each.lexically_normal());
    return files;
  };
  EXPECT_THAT(candidates("/own/libcupti.so.12", "580.65.06"), ElementsAre("/own/libcupti.so.12"));
  EXPECT_THAT(candidates("/nvidia/cuda_runtime/lib/libcudart.so.12", "570.86.15"),
              AllOf(::testing::Contains("/nvidia/cuda_cupti/lib/libcupti.so.12"),
                    ::testing::Each(::testing::EndsWith(".12"))));
  for (const char* driver : {"580.65.06", "1.1", "none"}) {
    EXPECT_THAT(candidates("/own/libcupti.so.11.8", driver),
                ElementsAre("libcupti.so.13", "/built/libcupti.so.13", "libcupti.so.12",
                            "/built/libcupti.so.12"));
  }
}

TEST_F(TracedLibraries, TwoVersionsInOneProcessEachGetTheirOwnCalls) {
  for (const char* steps :
       {"init product old_product product", "init old_product product product"}) {
    EXPECT_EQ(trace(steps).status, 0);
    EXPECT_EQ(rows().at(kProduct).second, 2);
    EXPECT_EQ(rows().at("Trace/Matmul/type:fp32/trans:nn/m:12/n:1/k:1/beta:1").second, 1);
  }
}

TEST_F(TracedLibraries, ARelativePathHoldsThoughAWrapperChangesFolder) {
  copy_stand_in("libcublas.so.13", "a folder/new/libcublas.so.13");
  replace_file("wrapper", "cd / && exec \"$@\"");
  for (const std::string setting : {"LD_PRELOAD=new/libcublas.so.13", "LD_LIBRARY_PATH=new"}) {
    const Ran ran = warpwatch({"gate", "--trace", "--head-dir=a folder", "--head-env=" + setting,
                               "--", "sh", std::filesystem::absolute("wrapper"),
                               built("test/traced_program"), "init", "product"});
    EXPECT_EQ(ran.status, 0) << ran.errors;
  }
}

TEST_F(TracedLibraries, OneThatWasAskedForAndNotUsedIsAnError) {
  copy_stand_in("libcublas.so.12", "old/libcublas.so.12");
  copy_stand_in("libcublas.so.13", "mixed/libcublas.so.13");
  copy_stand_in("libfake_cublas_lt.so", "mixed/libcublasLt.so.13");
  replace_file("old/libtext.so", "no library");
  for (const auto& [setting, message] : std::map<std::string, std::string>{
           {"LD_PRELOAD=old/libtext.so", "which no process that used the GPU has loaded"},
           {"LD_PRELOAD=libnowhere.so", "which no process that used the GPU has loaded"},
           {"LD_LIBRARY_PATH=old", "from which the program loaded nothing"},
           {"LD_PRELOAD=old/libcublas.so.12", "the program uses another major version"},
           {"LD_PRELOAD=mixed/libcublasLt.so.13", "a mixture of cuBLAS 13.0.0"}}) {
    const Ran ran = gate_with(setting);
    EXPECT_EQ(ran.status, 2) << setting;
    EXPECT_THAT(ran.errors, HasSubstr(message));
  }
  EXPECT_EQ(gate_with("LD_PRELOAD=old/libcublas.so.12", "init product old_product").status, 0);
}

TEST_F(TracedLibraries, AMixtureOfTwoCudnnsIsAWarningButAShadowedCopyIsNone) {
  const auto with_preloaded = [](const std::vector<std::string>& files) {
    std::string list;
    for (const std::filesystem::path file : files) {
      create_directories(file.parent_path());
      copy_file(built("test/old-driver/libcuda.so.1"), file,
                std::filesystem::copy_options::skip_existing);
      list += absolute(file).string() + ":";
    }
    Command traced =
        command({"trace", "--out=t.json", "--", built("test/traced_program"), "init", "kernel"});
    traced.environment["LD_PRELOAD"] = list;
    return run(traced).errors;
  };
  EXPECT_THAT(with_preloaded({"a/libcudnn.so.9", "b/libcudnn_ops.so.9"}),
              HasSubstr("a mixture of two"));
  EXPECT_THAT(with_preloaded({"a/libcudnn.so.9", "b/libcudnn.so.9"}),
              ::testing::StartsWith("Traced"));
}

TEST_F(TracedLibraries, AProductInAModeThatNoBenchmarkHasIsListedByFunction) {
  constexpr const char* kByFunction = "Trace/kernel/[cublasSgemm_v2]";
  for (const auto& [mode, row] : std::map<std::string, std::string>{
           {"pointers=1", kByFunction},
           {"math=1", kByFunction},
           {"math=2", kByFunction},
           {"math=4", kByFunction},
           {"math=8", kProduct},
           {"math=16", kProduct},
           {"math=3", "Trace/Matmul/type:tf32/trans:tn/m:5000/n:2/k:3/lda:8/beta:1"}}) {
    trace("init " + mode + " product");
    EXPECT_EQ(only_row(), row) << mode;
  }
}

TEST_F(TracedLibraries, AnyAttributeOfCublasLtThatNoBenchmarkSetsIsListedByFunction) {
  EXPECT_EQ(light_product(""), "Trace/Matmul/type:fp8/trans:nn/m:64/n:64/k:64/beta:1");
  EXPECT_THAT(light_product("d3=1 d7=4 d8=256 d17=256 d18=256"),
              AllOf(HasSubstr("trans:tn"), HasSubstr("bias"), HasSubstr("scales:tensor")));
  // Fast accumulation, beta on the card, another scale, a maximum, one scale of two, fewer SMs,
  // another type of bias, rows first, and a C that is unlike D.
  for (const char* setting :
       {"d25=1", "d2=1", "d20=256", "d21=256", "d17=256", "d15=8", "d7=4 d26=0", "a1=1", "c4=128"})
    EXPECT_EQ(light_product(setting), "Trace/kernel/[cublasLtMatmul]") << setting;
}

}  // namespace
}  // namespace warpwatch::test
