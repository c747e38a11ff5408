// Where the kernel cache lies, whom it trusts, and what it drops.

#include "cache/disk_cache.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <string>
#include <upsweep/error.hpp>
#include <vector>

#include "native_support.hpp"

namespace upsweep::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLimit = 1 << 20;

class DiskCacheTest : public cpu::NativeTest {
 protected:
  [[nodiscard]] fs::path kernels() const { return folder() / "cache" / "kernels"; }
  [[nodiscard]] std::vector<fs::path> files() const {
    return {fs::directory_iterator(kernels()), fs::directory_iterator()};
  }

  [[nodiscard]] std::size_t bytes() const {
    std::size_t total = 0;
    for (const fs::path& file : files()) total += fs::file_size(file);
    return total;
  }

  /// A file system's clock is coarse, so time is made to pass.
  void age_all() const {
    for (const fs::path& file : files()) fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  }

  static bool remembers(std::size_t limit = kLimit) {
    DiskCache(limit).store("key", "binary");
    return DiskCache(limit).find("key") == "binary";
  }
};

TEST_F(DiskCacheTest, StaysWithinItsLimitAndKeepsWhatIsUsed) {
  const std::string binary(50'000, 'x');
  DiskCache cache(kLimit);
  for (int i = 0; i < 100; ++i) {
    cache.store(std::to_string(i), binary);
    ASSERT_LE(bytes(), kLimit);
    age_all();
    ASSERT_EQ(cache.find("0"), binary);
  }
  EXPECT_FALSE(cache.find("1"));
  for (int i = 85; i < 100; ++i) EXPECT_EQ(cache.find(std::to_string(i)), binary);
}

TEST_F(DiskCacheTest, IsBoundedThoughEachProcessAddsLittle) {
  for (int i = 0; i < 300; ++i) DiskCache(kLimit).store(std::to_string(i), "");
  EXPECT_LE(files().size(), kLimit / 4096);
}

TEST_F(DiskCacheTest, GivesUpNothingForAnEntryThatCannotFit) {
  DiskCache cache(kLimit);
  cache.store("small", "binary");
  cache.store("large", std::string(kLimit, 'x'));
  EXPECT_EQ(files().size(), 1U);
  EXPECT_EQ(cache.find("small"), "binary");
}

TEST_F(DiskCacheTest, RemovesAbandonedDraftsAndNoFileOfTheUsers) {
  ASSERT_TRUE(remembers());
  const fs::path draft = files().front().string() + ".a1B2c3";
  for (const fs::path& file : {draft, kernels() / "notes.txt"}) std::ofstream(file) << std::string(kLimit, 'x');
  age_all();
  ASSERT_TRUE(remembers());
  EXPECT_FALSE(fs::exists(draft));
  EXPECT_TRUE(fs::exists(kernels() / "notes.txt"));
}

TEST_F(DiskCacheTest, TakesItsLimitFromTheEnvironment) {
  set("UPSWEEP_CACHE_MIB", "");
  EXPECT_EQ(disk_cache_limit(), 256U << 20);
  set("UPSWEEP_CACHE_MIB", " 3 ");
  EXPECT_EQ(disk_cache_limit(), 3U << 20);
  for (const char* text : {"-1", "1G", "0.5", "18446744073709551615"}) {
    set("UPSWEEP_CACHE_MIB", text);
    EXPECT_THROW(disk_cache_limit(), Error) << text;
  }
  EXPECT_FALSE(remembers(0));
  EXPECT_FALSE(fs::exists(folder() / "cache"));
}

TEST_F(DiskCacheTest, IsPrivateWhateverTheUmask) {
  const mode_t before = umask(0);
  EXPECT_TRUE(remembers());
  umask(before);
  EXPECT_EQ(fs::status(kernels()).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(files().front()).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(DiskCacheTest, LoadsNothingThatOthersCanWrite) {
  ASSERT_TRUE(remembers());
  for (const fs::path& path : {kernels(), files().front()}) {
    for (const fs::perms right : {fs::perms::group_write, fs::perms::others_write}) {
      fs::permissions(path, right, fs::perm_options::add);
      EXPECT_FALSE(DiskCache(kLimit).find("key")) << path;
      fs::permissions(path, right, fs::perm_options::remove);
      EXPECT_TRUE(DiskCache(kLimit).find("key")) << path;
    }
  }
}

TEST_F(DiskCacheTest, FollowsNoLink) {
  ASSERT_TRUE(remembers());
  const fs::path entry = files().front();
  fs::rename(entry, folder() / "elsewhere");
  fs::create_symlink(folder() / "elsewhere", entry);
  EXPECT_FALSE(DiskCache(kLimit).find("key"));
}

TEST_F(DiskCacheTest, TakesNoEntryForAnothers) {
  ASSERT_TRUE(remembers());
  const fs::path kept = folder() / "entry";
  fs::rename(files().front(), kept);
  DiskCache(kLimit).store("other key", "other binary");
  fs::rename(kept, files().front());
  EXPECT_FALSE(DiskCache(kLimit).find("other key"));
}

TEST_F(DiskCacheTest, LeavesNothingAndRaisesNoSignalWhereFilesCannotGrow) {
  for (const rlim_t most : {0U, 10U}) EXPECT_FALSE(cpu::under_limit(RLIMIT_FSIZE, most, [] { return remembers(); }));
  EXPECT_TRUE(files().empty());
  EXPECT_TRUE(remembers());
}

TEST_F(DiskCacheTest, LiesInAHomeWithSpacesAndAccents) {
  const fs::path home = folder() / "Zoë's résumé 日本";
  fs::create_directory(home);
  set("UPSWEEP_CACHE_DIR", "");
  set("XDG_CACHE_HOME", "relative");
  set("HOME", home);
  EXPECT_TRUE(remembers());
  EXPECT_FALSE(fs::is_empty(home / ".cache" / "upsweep" / "kernels"));
}

TEST_F(DiskCacheTest, IsOffWithNoHome) {
  set("UPSWEEP_CACHE_DIR", "");
  set("XDG_CACHE_HOME", "");
  for (const fs::path& home : {fs::path(), folder() / "absent"}) {
    set("HOME", home);
    EXPECT_FALSE(remembers());
    EXPECT_FALSE(fs::exists(home));
  }
}

}  // namespace
}  // namespace upsweep::detail
