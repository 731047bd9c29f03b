#include "schema/machine_code.h"

#include <fstream>
#include <random>

#include "test/program.h"

namespace warpwatch::test {
namespace {

std::string cubin() {
  std::ifstream file(built("test/spilling.cubin"), std::ios::binary);
  return {std::istreambuf_iterator(file), {}};
}

TEST(MachineCode, ACubinGivesLocalMemoryAndAHashThatIgnoresNames) {
  const auto kernels = kernels_in_cubin(cubin());
  EXPECT_EQ(kernels.at("spills").local_bytes, 504);
  EXPECT_EQ(kernels.at("sets").local_bytes, 0);
  EXPECT_EQ(kernels.at("sets").hash, kernels.at("sets_too").hash);
  EXPECT_NE(kernels.at("sets").hash, kernels.at("spills").hash);
}

TEST(MachineCode, TheHashIsTheOneThatRecordingsHave) {
  EXPECT_EQ(hash_of_code(std::array<uint64_t, 2>{1, 2}), "9f9af8566629f683");
}

TEST(MachineCode, ADamagedImageIsNeverReadBeyondItsEnd) {
  std::mt19937 random(1);
  const std::string whole = cubin();
  ASSERT_FALSE(whole.empty());
  EXPECT_TRUE(kernels_in_cubin(whole.substr(0, whole.size() / 2)).empty());
  for (int trial = 0; trial < 300; ++trial) {
    std::string damaged = whole;
    for (int i = 0; i < 40; ++i)
      damaged[4 + random() % (whole.size() - 4)] = static_cast<char>(random());
    EXPECT_NO_THROW(kernels_in_cubin(damaged));
  }
}

}  // namespace
}  // namespace warpwatch::test
