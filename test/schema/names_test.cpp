#include "schema/names.h"

#include "test/program.h"

namespace warpwatch::test {
namespace {

using ::testing::Pair;

TEST(Names, AreTakenApart) {
  const ParsedName parsed =
      parse_name("BM_x<std::string>/a::b/8/n:16/min_time:0.5/real_time/threads:2");
  EXPECT_EQ(parsed.family, "BM_x<std::string>");
  EXPECT_EQ(parsed.variant, "a::b");
  EXPECT_THAT(parsed.axes, ElementsAre(Pair("arg1", "8"), Pair("n", "16"), Pair("threads", "2")));
}

TEST(Names, ArePutTogetherAsTheyAreTakenApart) {
  EXPECT_EQ(format_name(parse_name("Sgemm/tuned/m:150/type:fp16/manual_time")),
            "Sgemm/tuned/m:150/type:fp16");
}

}  // namespace
}  // namespace warpwatch::test
