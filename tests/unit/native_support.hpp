// A folder and an environment of its own for each test of native code, and stand-ins for the compiler.
#pragma once

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>

namespace upsweep::cpu {

namespace fs = std::filesystem;

/// What `work` returns while one of the process's limits is lowered.
template <class Work>
auto under_limit(int resource, rlim_t most, const Work& work) {
  rlimit before{};
  getrlimit(resource, &before);
  const rlimit tight{most, before.rlim_max};
  setrlimit(resource, &tight);
  auto result = work();
  setrlimit(resource, &before);
  return result;
}

class NativeTest : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = fs::temp_directory_path() / "upsweep-native-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    folder_ = name;
    fs::create_directory(temporary());
    set("TMPDIR", temporary());
    set("UPSWEEP_CACHE_DIR", folder_ / "cache");
    set("UPSWEEP_CPU_COMPILER", "");
    set("UPSWEEP_CPU_COMPILE_AT_ONCE", "");
  }

  void TearDown() override {
    for (const auto& [name, value] : saved_) value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
    fs::remove_all(folder_);
  }

  void set(const std::string& name, const std::string& value) {
    const char* const before = std::getenv(name.c_str());
    saved_.emplace(name, before != nullptr ? std::optional<std::string>(before) : std::nullopt);
    setenv(name.c_str(), value.c_str(), 1);
  }

  [[nodiscard]] const fs::path& folder() const { return folder_; }
  [[nodiscard]] fs::path temporary() const { return folder_ / "tmp"; }

  /// Makes the compiler a script, in which $here is the test's folder.
  fs::path use_script(const std::string& commands, const std::string& name = "compiler") {
    const fs::path path = folder_ / name;
    std::ofstream(path) << "#!/bin/sh\nhere=$(dirname \"$0\")\n" << commands << '\n';
    fs::permissions(path, fs::perms::owner_all);
    set("UPSWEEP_CPU_COMPILER", path);
    return path;
  }

 private:
  fs::path folder_;
  std::map<std::string, std::optional<std::string>> saved_;
};

}  // namespace upsweep::cpu
