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
#include <map>
#include <sstream>
#include <string>
#include <system_error>

#include "support/child.hpp"
#include "support/folds.hpp"

namespace conformance {
namespace {

namespace fs = std::filesystem;

/// Left to itself, the CPU backend compiles a kernel only once it has run for long.
bool caches_every_kernel(const up::Queue& q) {
  return !is_cpu(q) || std::getenv("UPSWEEP_CPU_COMPILE_AT_ONCE") != nullptr;
}

#define NEEDS_DISK_CACHE(q) SKIP_UNLESS(caches_every_kernel(q), "the cpu backend needs UPSWEEP_CPU_COMPILE_AT_ONCE=1")

/// Each file's bytes.
using Files = std::map<fs::path, std::string>;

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

  [[nodiscard]] Files files() const {
    Files found;
    for (const auto& entry : fs::recursive_directory_iterator(path_)) {
      if (entry.is_regular_file()) found[entry] = (std::ostringstream() << std::ifstream(entry.path()).rdbuf()).str();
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
  if (is_cpu(q)) return;  // its statistics count the interpreter's kernels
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

  const std::map<std::string, void (*)(std::string&)> damages = {
      {"emptied", [](std::string& bytes) { bytes.clear(); }},
      {"cut in half", [](std::string& bytes) { bytes.resize(bytes.size() / 2); }},
      {"first bit flipped", [](std::string& bytes) { bytes.front() ^= 1; }},
      {"middle bit flipped", [](std::string& bytes) { bytes[bytes.size() / 2] ^= 1; }},
  };
  for (const auto& [name, damage] : damages) {
    Files damaged = folder.files();
    for (auto& [path, bytes] : damaged) {
      damage(bytes);
      std::ofstream(path) << bytes;
    }
    ASSERT_TRUE(run("compiler")) << name;
    for (const auto& [path, bytes] : folder.files()) ASSERT_TRUE(bytes != damaged[path]) << name << ", and kept";
  }
  EXPECT_TRUE(run("disk"));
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

CHILD_PROGRAM(work_in_locale) {
  if (argument == "comma") {
    std::locale::global(std::locale(std::locale::classic(), new CommaDecimal));
    std::setlocale(LC_ALL, "de_DE.UTF-8");  // for printf too, where that locale is installed
  }
  const up::Queue q;
  scan_with(q, 12);  // enough operations for their numbers to have digits to group
  EXPECT_EQ(up::reduce(q, up::round(q.upload({1000.25F, 2000.5F}) * up::constant<1.5F>)).get(), 4501.0F);
}

// Entries are named after their source, so any change to that would add one.
DEVICE_TEST(DiskCache, TheLocaleChangesNoKernel) {
  NEEDS_DISK_CACHE(q);
  const Folder folder;
  ASSERT_TRUE(Child(q, "work_in_locale", folder.as_cache(), "comma").succeeds());
  const std::size_t entries = folder.files().size();
  EXPECT_GE(entries, 2U);
  EXPECT_TRUE(Child(q, "work_in_locale", folder.as_cache(), "classic").succeeds());
  EXPECT_EQ(folder.files().size(), entries);
}

}  // namespace
}  // namespace conformance
