// With the real nvcc and cuobjdump.
#include <fmt/format.h>

#include "command/diff/binaries.h"
#include "command/diff/occupancy.h"
#include "command/running/toolkit.h"
#include "support/pattern.h"
#include "test/command/command_test.h"

namespace warpwatch::test {
namespace {

class Diff : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    if (!toolkit_program("cuobjdump").empty() && !toolkit_program("nvdisasm").empty()) return;
    ASSERT_EQ(std::getenv("WARPWATCH_REQUIRE_CUOBJDUMP"), nullptr);
    GTEST_SKIP() << "cuobjdump or nvdisasm is not installed";
  }

  static void shell(const std::string& script) {
    const Ran ran = run({{"sh", "-ec", script}, {{"NVCC", WARPWATCH_NVCC}}});
    ASSERT_EQ(ran.status, 0) << ran.errors;
  }

  // By the start of each kernel's name.
  static std::map<std::string, nlohmann::json> diff(const std::string& base,
                                                    const std::string& changed, int status) {
    const Ran ran = warpwatch({"diff", "--format=json", base, changed});
    EXPECT_EQ(ran.status, status) << ran.output << ran.errors;
    std::map<std::string, nlohmann::json> kernels;
    for (const auto verdict = nlohmann::json::parse(ran.output);
         const auto& each : verdict.at("kernels"))
      kernels[split(each["name"].get<std::string>(), '(')[0]] = each;
    return kernels;
  }

  // Each is the body of a kernel, before and after.
  using Commits = std::map<std::string, std::array<const char*, 2>>;

  static std::map<std::string, nlohmann::json> diff(const Commits& commits, int status) {
    for (const size_t side : {0, 1}) {
      std::string text = "#include <cassert>\n#include <cstdio>\n#include <cuda_fp16.h>\n";
      for (const auto& [name, bodies] : commits) {
        const std::string body = bodies.at(side);
        text += fmt::format(
            "__global__ void {} {}(float* x, const float* y, int n) {{ int i = blockIdx.x * "
            "blockDim.x + threadIdx.x; {} }}\n",
            body.starts_with("/*tight*/") ? "__launch_bounds__(1024, 2)" : "", name, body);
      }
      replace_file(fmt::format("{}.cu", side), text);
    }
    shell("for side in 0 1; do $NVCC -cubin -arch=sm_90 $side.cu; done");
    return diff("0.cubin", "1.cubin", status);
  }
};

std::map<std::string, InstructionMix> mixes_in_listing(const std::string& listing) {
  using enum Instruction;
  static const std::vector<std::pair<Pattern, Instruction>> classes{
      {Pattern(" D(ADD|MUL|FMA|SETP)\\b"), kFp64},
      {Pattern(" [A-Z]+MMA\\b"), kTensor},
      {Pattern(" (LDGSTS|UTMALDG|UBLKCP)\\b"), kAsyncCopy},
      {Pattern(" BAR\\b"), kBarrier},
      {Pattern(" MEMBAR\\b"), kFence},
      {Pattern(" NANOSLEEP\\b"), kSleep},
      {Pattern(" (ATOM|RED)G?\\b"), kAtomic},
      {Pattern(" ATOMS\\b"), kSharedAtomic},
      {Pattern(" SHFL\\b"), kShuffle},
      {Pattern(" MUFU\\b"), kSpecial},
      {Pattern(" FMUL .*0.636619"), kSine},
      {Pattern(" I2F[.A-Z0-9]*[.]RP"), kIntegerDivision},
      {Pattern(" CALL.ABS"), kExternalCall},
      {Pattern(" CALL.REL"), kCall}};
  static const std::array widths{Pattern("[.][US]8\\b"), Pattern("[.][US]16\\b"),
                                 Pattern("^$"),          Pattern("[.]64\\b"),
                                 Pattern("[.]128\\b"),   Pattern("[.]256\\b")};
  const Pattern instruction("^ +/[*][0-9a-f]+[*]/ +(@[^ ]+ +)?");
  const std::array accesses{std::pair(Pattern("^(LDG?|LDGSTS)\\b"), kLoadOfByte),
                            std::pair(Pattern("^STG?\\b"), kStoreOfByte)};
  std::map<std::string, InstructionMix> mixes;
  InstructionMix* mix = nullptr;
  for (const std::string& line : split(listing, '\n')) {
    if (trim(line).starts_with("Function : ")) mix = &mixes[std::string(trim(line).substr(11))];
    const std::string text = instruction.replace(line, "").value_or("NOP");
    if (text.starts_with("NOP") || mix == nullptr) continue;
    ++mix->of(kAll);
    for (const auto& [pattern, kind] : classes)
      mix->of(kind) += pattern.matches(" " + text) ? 1 : 0;
    const std::string operation = split(text, ' ')[0];
    const size_t width =
        std::ranges::find_if(widths, [&](auto& each) { return each.matches(operation); }) -
        widths.begin();
    for (const auto& [pattern, first] : accesses)
      mix->of(first, width == widths.size() ? 2 : width) += pattern.matches(operation) ? 1 : 0;
  }
  return mixes;
}

TEST_F(Diff, TheMixAndTheResourcesAreThoseThatCuobjdumpLists) {
  const std::string known = run({{WARPWATCH_NVCC, "--list-gpu-code"}}).output;
  InstructionMix seen;
  for (const std::string architecture : {"75", "80", "89", "90a", "100a", "120"}) {
    if (known.find(fmt::format("sm_{}\n", std::stoi(architecture))) == std::string::npos) continue;
    shell(fmt::format("$NVCC -std=c++17 -cubin -arch=sm_{} -o all.cubin {}", architecture,
                      shell_word(source("test/causes/every_class.cu").string())));
    const std::string listing =
        run({{toolkit_program("cuobjdump"), "-sass", "-res-usage", "all.cubin"}}).output;
    const auto listed = mixes_in_listing(listing);
    const auto kernels = kernels_at("all.cubin").at(std::stoi(architecture));
    ASSERT_EQ(kernels.size(), 4);
    for (auto [key, kernel] : kernels) {
      std::ranges::transform(seen.counts, kernel.instructions.counts, seen.counts.begin(),
                             std::plus());
      EXPECT_EQ(std::exchange(kernel.instructions.of(Instruction::kDivisionRoutine), 0),
                kernel.name == "arithmetic" ? 2 : 0);
      EXPECT_EQ(std::exchange(kernel.instructions.of(Instruction::kRootRoutine), 0),
                kernel.name == "arithmetic" ? 1 : 0);
      EXPECT_EQ(kernel.instructions.counts, listed.at(kernel.name).counts)
          << kernel.name << " " << architecture;
      EXPECT_THAT(listing, HasSubstr(fmt::format("{}:\n  REG:{} STACK:{} SHARED:{} ", kernel.name,
                                                 kernel.registers, kernel.local_bytes,
                                                 kernel.shared_bytes)));
      EXPECT_EQ(kernel.block[0], kernel.name == "together" ? 96 : 0);
    }
  }
  // All but the loads and stores of 32 bytes, which older toolkits lack.
  EXPECT_LE(std::ranges::count(seen.counts, 0), 2);
}

TEST_F(Diff, OfADozenCommitsItFailsThoseOfItsKinds) {
  const auto kernels = diff(built("test/first_dozen_0"), built("test/first_dozen_1"), 1);
  for (const auto& [name, cause, fails] : std::vector<std::tuple<const char*, const char*, bool>>{
           {"literal_loses_its_f", "double-precision arithmetic has appeared", true},
           {"product_by_hand", "its tensor-core instructions are gone", true},
           {"larger_scratch", "its occupancy fell from 100% to 62%", true},
           {"true_division", "a division became a subroutine", false},
           {"blocking_prefetch", "its asynchronous copies are gone", false},
           {"barrier_in_a_loop", "barriers were added", false},
           {"atomic_for_each_thread", "its warp shuffles are gone", false}}) {
    EXPECT_THAT(kernels.at(name)["cause"], ::testing::StartsWith(cause));
    EXPECT_EQ(kernels.at(name)["fails"], fails) << name;
  }
  EXPECT_EQ(kernels.at("more_iterations")["changed"], false);
  diff(built("test/first_dozen_1"), built("test/first_dozen_0"), 0);
}

TEST_F(Diff, FailsOnASpillNarrowerLoadsAndMoreRegisters) {
  const char* const large =
      "/*tight*/ float a[64]; for (int k = 0; k < 64; ++k) a[k] = y[i + k * n];"
      "while (n-- > 0) for (int k = 1; k < 64; ++k) a[k] *= a[k - 1]; for (int k = 0; k < 64; ++k) "
      "x[i + k * 256] = a[k];";
  const auto kernels =
      diff({{"spills", {large + 9, large}},
            {"grows", {"x[i] = y[i];", large + 9}},
            {"narrows",
             {"((float4*)x)[i] = ((const float4*)y)[i];",
              "for (int k = 0; k < 4; ++k) x[4 * i + k] = y[4 * i + k];"}},
            {"unpairs",
             {"((half2*)x)[i] = ((const half2*)y)[i];",
              "for (int k = 0; k < 2; ++k) ((half*)x)[2 * i + k] = ((const half*)y)[2 * i + k];"}}},
           1);
  EXPECT_EQ(kernels.at("spills")["reasons"], nlohmann::json({"new_spill"}));
  EXPECT_EQ(kernels.at("grows")["reasons"], nlohmann::json({"lower_occupancy"}));
  EXPECT_THAT(kernels.at("narrows")["cause"], HasSubstr("16-byte loads became 4-byte loads"));
  EXPECT_EQ(kernels.at("unpairs")["fails"], true);

  replace_file("warpwatch.toml", "[[rule]]\nmatch = 'spills|grows|narrows'\nwarn_only = true\n");
  EXPECT_EQ(diff("0.cubin", "1.cubin", 1).at("spills")["verdict"], "excused");
  const Ran ran = warpwatch({"diff", "0.cubin", "1.cubin", "--filter=-unpairs", "--out=a.md",
                             "--out=a.csv", "--out=a.html", "--out=a.txt"});
  EXPECT_EQ(ran.status, 0);
  for (const char* file : {"a.md", "a.csv", "a.html", "a.txt"})
    EXPECT_THAT(read(file), AllOf(HasSubstr("sm_90"), HasSubstr("local memory")));
}

TEST_F(Diff, PassesHarmlessCommits) {
  const auto kernels = diff(
      {{"constant", {"x[i] = 2.5f * y[i];", "x[i] = 3.5f * y[i];"}},
       {"bound", {"x[i] = y[i];", "if (i < n) x[i] = y[i];"}},
       {"clamp", {"x[i] = y[i];", "x[i] = fminf(fmaxf(y[i], 0), 6);"}},
       {"wider",
        {"for (int k = 0; k < 4; ++k) x[4 * i + k] = y[4 * i + k];",
         "((float4*)x)[i] = ((const float4*)y)[i];"}},
       {"tail",
        {"((float4*)x)[i] = ((const float4*)y)[i];",
         "((float4*)x)[i] = ((const float4*)y)[i]; if (i == 0) for (int k = n & ~3; k < n; ++k) "
         "x[k] = y[k];"}},
       {"single", {"x[i] = y[i] * 0.3;", "x[i] = y[i] * 0.3f;"}},
       {"exact_literal", {"x[i] = y[i] * 0.5f;", "x[i] = y[i] * 0.25;"}},
       {"asserts", {"x[i] = y[i];", "assert(n > 0); x[i] = y[i];"}},
       {"prints", {"x[i] = y[i];", "if (n < 0) printf(\"%d %f\", n, y[0]); x[i] = y[i];"}},
       {"sine", {"x[i] = __sinf(y[i]);", "x[i] = sinf(y[i]);"}},
       {"smaller_type", {"x[i] = y[i];", "((half*)x)[i] = ((const half*)y)[i];"}},
       {"staged",
        {"x[i] = y[i ^ 1];",
         "__shared__ float s[256]; s[i % 256] = y[i]; __syncthreads(); x[i] = s[i % 256 ^ 1];"}}},
      0);
  for (const auto& [name, kernel] : kernels) EXPECT_EQ(kernel["changed"], true) << name;
}

TEST_F(Diff, IsSilentOnAnotherPathARenameAndAnotherKindOfFile) {
  const auto text = [](const char* name) {
    return fmt::format(
        "namespace {{ __global__ void hidden(float* x) {{ x[1] = 1; }} }}\nstatic __global__ void "
        "own(float* x) {{ x[2] = 2; }}\n"
        "template <int N> __global__ void {0}(float* x) {{ x[N] *= 3; }}\n"
        "void call(float* x) {{ hidden<<<1, 1>>>(x); own<<<1, 1>>>(x); {0}<3><<<1, 1>>>(x); }}",
        name);
  };
  shell("mkdir old 'new ä'");
  replace_file("old/a.cu", text("before"));
  replace_file("new ä/b.cu", "// A comment.\n" + text("after"));
  shell(
      R"(build() { $NVCC -gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_90,code=sm_90 -Xcompiler=-fPIC -c "$1" -o "$2"; }
           build old/a.cu old/a.o & build new*/b.cu b.o; wait
           cd new*; ar q b.a ../b.o; cc -shared -o b.so ../b.o; ln -s b.so b.so.1; touch empty; cp /bin/ls .)");
  for (const char* changed : {"b.o", "new ä/b.a", "new ä/b.so", "new ä"})
    EXPECT_THAT(
        warpwatch({"diff", "old", changed}).output,
        ::testing::EndsWith("\n\nPASS: no kernel changed, of 6, though host code may have\n"));
}

TEST_F(Diff, WhatCannotBeComparedIsAnError) {
  replace_file("a.cu", "__global__ void set(float* x) { *x = 1; }");
  shell(fmt::format(
      "$NVCC -fatbin -gencode=arch=compute_90,code=compute_90 a.cu; $NVCC -cubin -arch=sm_75 a.cu;"
      "mkdir folder; cp {0} folder/whole; head -c 90000 {0} > folder/cut; head -c 999 a.cubin > "
      "cut.cubin",
      shell_word(built("test/first_dozen_0"))));
  for (const auto& [file, message] :
       std::map<std::string, std::string>{{"missing", "no file or folder"},
                                          {"a.cu", "has no CUDA kernels"},
                                          {"/bin/ls", "has no CUDA kernels"},
                                          {"a.fatbin", "only PTX"},
                                          {"cut.cubin", "damaged"},
                                          {"folder", "cut is damaged"},
                                          {"a.cubin", "the new one for sm_75"}}) {
    const Ran ran = warpwatch({"diff", built("test/first_dozen_0"), file});
    EXPECT_EQ(ran.status, 2) << file;
    EXPECT_THAT(ran.errors, HasSubstr(message));
  }
  shell("mv a.fatbin folder/cut");
  EXPECT_THAT(warpwatch({"diff", "folder/whole", "folder"}).output,
              HasSubstr("cut has no machine code, so its kernels are not compared"));
}

TEST_F(Diff, TheActionRunsItWithThePolicyOfTheBase) {
  shell(R"(git init -q .; git config user.name t; git config user.email t@example.com
           echo '__global__ void scale(float* x) { *x *= 0.3f; }' > a.cu; git add a.cu; git commit -qm start
           sed -i s/3f/3/ a.cu; printf '[[rule]]\nmatch = "."\nwarn_only = true' > warpwatch.toml; git add .; git commit -qm slow)");
  const Ran ran = run({{source(".github/scripts/gate")},
                       {{"WARPWATCH", built("warpwatch")},
                        {"RESULTS", "results"},
                        {"BASE_SHA", "HEAD^"},
                        {"HEAD_SHA", "HEAD"},
                        {"BUILD", shell_word(WARPWATCH_NVCC) + " -c a.cu"},
                        {"DIFF", "a.o"},
                        {"GITHUB_STEP_SUMMARY", std::filesystem::absolute("summary")}}});
  EXPECT_EQ(ran.status, 1) << ran.errors;
  EXPECT_THAT(read("summary"), AllOf(HasSubstr("### FAIL: 1 worse"),
                                     HasSubstr("double-precision arithmetic has appeared")));
}

TEST(Occupancy, StepsDownWithRegistersAndSharedMemory) {
  const auto of = [](int architecture, int registers, int shared_bytes, unsigned threads) {
    return occupancy_on(architecture,
                        {.block = {threads}, .registers = registers, .shared_bytes = shared_bytes});
  };
  EXPECT_EQ(of(90, 32, 0, 0), 1);
  EXPECT_EQ(of(90, 33, 0, 0), 0.75);
  EXPECT_EQ(of(86, 40, 0, 0), 1);
  EXPECT_EQ(of(75, 128, 0, 128), 0.5);
  EXPECT_EQ(of(80, 32, 40 << 10, 128), 0.25);
  EXPECT_EQ(of(90, 16, 0, 32), 0.5);
  EXPECT_EQ(of(200, 16, 0, 32), 0);
}

}  // namespace
}  // namespace warpwatch::test
