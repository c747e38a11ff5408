#include "host.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <new>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

namespace bench {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;

/// Counts the caller too.
int running_threads() {
  int running = 0;
  std::error_code ignored;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    std::ifstream file(thread.path() / "stat");
    std::string status;  // "id (name) state ..."
    std::getline(file, status);
    const std::size_t name_end = status.rfind(')');
    if (name_end != std::string::npos && status.compare(name_end, 3, ") R") == 0) ++running;
  }
  return running;
}

}  // namespace

HostArray::HostArray(std::size_t size) : size_(size) {
  const std::size_t rounded = (size / kHugePage + 1) * kHugePage;
  memory_.reset(static_cast<std::byte*>(std::aligned_alloc(kHugePage, rounded)));
  if (!memory_) throw std::bad_alloc();
  madvise(memory_.get(), rounded, MADV_HUGEPAGE);  // only a hint
  for_each_block(size, [&](std::size_t begin, std::size_t end) { std::memset(memory_.get() + begin, 0, end - begin); });
}

void for_each_block(std::size_t count, const std::function<void(std::size_t, std::size_t)>& f) {
  // A thread takes at least a huge page at a time, so that two seldom fault on the same one.
  constexpr std::size_t kShare = kHugePage;
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t first = next.fetch_add(kShare); first < count; first = next.fetch_add(kShare)) {
      const std::size_t last = std::min(first + kShare, count);
      for (std::size_t begin = first; begin < last; begin += kBlockItems) f(begin, std::min(begin + kBlockItems, last));
    }
  };
  const std::size_t threads = std::min<std::size_t>(std::thread::hardware_concurrency(), count / kShare);
  std::vector<std::jthread> helpers;
  for (std::size_t i = 1; i < threads; ++i) helpers.emplace_back(work);
  work();
}

void wait_for_idle_threads() {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 100ms;
  while (running_threads() > 1 && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(200us);
}

}  // namespace bench
