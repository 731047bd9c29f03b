#include "support/files.h"

#include "test/program.h"

namespace warpwatch::test {
namespace {

namespace fs = std::filesystem;

TEST(Files, ReplacingKeepsLinksAndPermissionsAndLeavesNoDraft) {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "file";
  const fs::path link = folder.path() / "link";
  replace_file(file, "old");
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(file, link);
  replace_file(link, "new");
  EXPECT_EQ(read(file), "new");
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 2);
}

TEST(Files, NameWhatCannotBeWritten) {
  const TemporaryFolder folder;
  EXPECT_THAT([&] { require_writable(folder.path()); }, fails_with("Is a directory"));
  EXPECT_THAT([&] { require_writable(folder.path() / "no/file"); }, fails_with("no/file"));
  EXPECT_THAT([] { replace_file("/dev/full", "text"); }, fails_with("No space left"));
}

TEST(Files, ReadingStopsAtTheLimit) {
  EXPECT_THAT([] { read_text("/dev/zero", 1 << 20); }, fails_with("limit of 1.00 MiB"));
}

}  // namespace
}  // namespace warpwatch::test
