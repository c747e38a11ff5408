// The kernel cache on disk. Each test has a folder of its own, and each use of it is a new process.

#include <sys/resource.h>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <list>
#include <locale>
#include <string>
#include <system_error>
#include <vector>

#include "support/child.hpp"
#include "support/folds.hpp"

namespace conformance {
namespace {

namespace fs = std::filesystem;

#define NEEDS_DISK_CACHE(q) SKIP_UNLESS(!is_cpu(q), "the cpu backend does not count what it reads from disk")

class Folder {
 public:
  Folder() {
    std::string name = fs::temp_directory_path() / "upsweep-conformance-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), "mkdtemp");
    path_ = name;
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] Environment as_cache() const { return {{"UPSWEEP_CACHE_DIR", path_}}; }

  [[nodiscard]] std::vector<fs::path> files() const {
    std::vector<fs::path> found;
    for (const auto& entry : fs::recursive_directory_iterator(path_)) {
      if (entry.is_regular_file()) found.push_back(entry.path());
    }
    return found;
  }

 private:
  fs::path path_;
};

/// Scans many tiles, with an operator that differs for each `variant`.
void scan_with(const up::Queue& q, int variant) {
  const auto op = [variant](auto a, auto b) {
    for (int i = 0; i < variant; ++i) b = b + a;
    return kMix(a, b);
  };
  const auto items = random_items<U32>(1'000'003);
  EXPECT_TRUE(buffer_folds_to(q, Cases(3, {Form::inclusive, items.size()}), items,
                              prefixes(0, reference::inclusive_scan(items, op)), op));
}

/// Runs two kernels. `source` says where they must come from: "compiler" or "disk".
void expect_kernels_from(const std::string& source) {
  const up::Queue q;
  scan_with(q, 0);
  scan_with(q, 1);
  if (is_cpu(q)) return;
  const up::Statistics statistics = q.device().statistics();
  EXPECT_GE(statistics.kernels, 2U);
  EXPECT_EQ(statistics.compiled, source == "disk" ? 0 : statistics.kernels);
}

CHILD_PROGRAM(use_cache) { expect_kernels_from(argument); }

DEVICE_TEST(DiskCache, SparesTheNextProcessAndSurvivesDamage) {
  NEEDS_DISK_CACHE(q);
  const Folder folder;
  const auto run = [&](const std::string& source) {
    return Child(q, "use_cache", folder.as_cache(), source).succeeds();
  };
  ASSERT_TRUE(run("compiler"));
  ASSERT_GE(folder.files().size(), 2U);
  EXPECT_TRUE(run("disk"));

  bool to_nothing = false;
  for (const fs::path& file : folder.files()) {
    to_nothing = !to_nothing;
    fs::resize_file(file, to_nothing ? 0 : fs::file_size(file) / 2);
  }
  EXPECT_TRUE(run("compiler")) << "after truncation";

  bool at_start = false;
  for (const fs::path& file : folder.files()) {
    at_start = !at_start;
    const auto position = static_cast<std::streamoff>(at_start ? 0 : fs::file_size(file) / 2);
    std::fstream stream(file, std::ios::in | std::ios::out | std::ios::binary);
    const int byte = stream.seekg(position).get();
    stream.seekp(position).put(static_cast<char>(byte ^ 1));
  }
  EXPECT_TRUE(run("compiler")) << "after a flipped bit";
  EXPECT_TRUE(run("disk")) << "the damaged entries were not replaced";
}

// Permissions do not stop root, so the folder is put below a plain file.
DEVICE_TEST(DiskCache, NeedNotBeWritable) {
  NEEDS_DISK_CACHE(q);
  const Folder folder;
  std::ofstream(folder.path() / "file") << "not a folder";
  EXPECT_TRUE(Child(q, "use_cache", {{"UPSWEEP_CACHE_DIR", folder.path() / "file" / "cache"}}, "compiler").succeeds());
}

CHILD_PROGRAM(use_cache_on_a_full_disk) {
  std::signal(SIGXFSZ, SIG_IGN);
  const rlimit limit{100, 100};
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
  expect_kernels_from("compiler");
}

DEVICE_TEST(DiskCache, SurvivesAFullDisk) {
  NEEDS_DISK_CACHE(q);
  SKIP_UNLESS(q.device().id().starts_with("cuda"), "the vendor's compiler may itself need to write files");
  const Folder folder;
  EXPECT_TRUE(Child(q, "use_cache_on_a_full_disk", folder.as_cache()).succeeds());
  EXPECT_TRUE(Child(q, "use_cache", folder.as_cache(), "compiler").succeeds());
}

CHILD_PROGRAM(race_for_cache) {
  const up::Queue q;
  scan_with(q, 0);
  scan_with(q, std::stoi(argument));
}

// All want one kernel, and each wants another of its own. They also compete for the device.
DEVICE_TEST(DiskCache, EightProcessesRaceOnAColdOne) {
  const Folder folder;
  std::list<Child> children;
  for (int i = 1; i <= 8; ++i) children.emplace_back(q, "race_for_cache", folder.as_cache(), std::to_string(i));
  for (Child& child : children) EXPECT_TRUE(child.succeeds());
  EXPECT_TRUE(Child(q, "use_cache", folder.as_cache(), "disk").succeeds());
}

/// Writes 1234.5 as 1.2.3.4,5.
class CommaDecimal : public std::numpunct<char> {
 protected:
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  std::string do_grouping() const override { return "\1"; }
};

CHILD_PROGRAM(use_cache_in_a_locale) {
  std::locale::global(std::locale(std::locale::classic(), new CommaDecimal));
  std::setlocale(LC_ALL, "de_DE.UTF-8");  // for printf too, where that locale is installed
  expect_kernels_from("compiler");
  const up::Queue q;
  EXPECT_EQ(up::reduce(q, up::round(q.upload({1000.25F, 2000.5F}) * 1.5)).get(), 4501.0F);
}

DEVICE_TEST(DiskCache, TheLocaleChangesNoKernel) {
  const Folder folder;
  EXPECT_TRUE(Child(q, "use_cache_in_a_locale", folder.as_cache()).succeeds());
  EXPECT_TRUE(Child(q, "use_cache", folder.as_cache(), "disk").succeeds());
}

}  // namespace
}  // namespace conformance
