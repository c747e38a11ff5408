#include "machine.hpp"

#include <cstdlib>
#include <utility>
#include <vector>

#include "backend/backend.hpp"
#include "backend/unusable_gpu.hpp"
#include "gpu/library.hpp"

namespace upsweep::test {

namespace fs = std::filesystem;

void Machine::SetUp() {
  static bool has_run = false;
  ASSERT_FALSE(std::exchange(has_run, true)) << "run one test at a time, as ctest does";
  for (const char* variable : {"UPSWEEP_NVRTC", "UPSWEEP_TUNING", "UPSWEEP_SYNC", "ROCM_PATH"}) unsetenv(variable);
  set("UPSWEEP_CACHE_MIB", "0");
}

void Machine::set(const char* variable, const std::string& value) { setenv(variable, value.c_str(), 1); }

fs::path Machine::fake(const std::string& name) { return fs::path(FAKES_FOLDER) / name; }

FakeGpu& Machine::load(const fs::path& library) {
  FakeGpu* (*const state)() = gpu::Library(library).find("upsweep_fake_gpu");
  return *state();
}

fs::path Machine::place(const std::string& name) const {
  const fs::path path = fs::canonical(folder_.path()) / name;
  fs::create_directories(path.parent_path());
  return path;
}

void Machine::link(const std::string& name, const fs::path& target) const { fs::create_symlink(target, place(name)); }

fs::path Machine::plugin(const std::string& backend) {
  return fs::path(PLUGINS_FOLDER) / ("libupsweep_" + backend + ".so");
}

std::string Machine::why_unusable(const fs::path& plugin) try {
  const backend::Plugin* const exported = gpu::Library(plugin).find("upsweep_plugin");
  EXPECT_FALSE(exported->create()->devices().empty());
  return "";
} catch (const backend::UnusableGpu& error) {
  EXPECT_THAT(error.what(), testing::Not(testing::HasSubstr("\n")));
  return error.what();
}

void Machine::expect_work(const Queue& queue, const FakeGpu& gpu) {
  const int earlier = gpu.launches;
  const std::vector<float> items = {1, 2, 3};
  const auto buffer = queue.upload(items);
  const Event start = queue.record();
  queue.wait(Queue(queue.device()).record());
  EXPECT_EQ(queue.download(buffer), items);
  inclusive_scan(queue, buffer, buffer);
  const Event end = queue.record();
  queue.finish();
  EXPECT_EQ(gpu.launches, earlier + 1);
  EXPECT_EQ(elapsed(start, end).count(), 0.25);
}

}  // namespace upsweep::test
