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

std::size_t host_threads() {
  static const std::size_t threads = std::max(std::thread::hardware_concurrency(), 1U);
  return threads;
}

void for_each_index(std::size_t count, std::size_t share, const std::function<void(std::size_t)>& f) {
  thread_local bool is_nested = false;
  const std::size_t threads = is_nested ? 1 : std::min(host_threads(), count / share);
  if (threads <= 1) {
    for (std::size_t i = 0; i < count; ++i) f(i);
    return;
  }
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    is_nested = true;
    for (std::size_t first = next.fetch_add(share); first < count; first = next.fetch_add(share)) {
      for (std::size_t i = first; i < std::min(first + share, count); ++i) f(i);
    }
    is_nested = false;
  };
  std::vector<std::jthread> others;
  for (std::size_t i = 1; i < threads; ++i) others.emplace_back(work);
  work();
}

void for_each_block(std::size_t count, const std::function<void(std::size_t, std::size_t)>& f) {
  // Where there is enough for all, a thread takes a huge page or more at a time, so that two seldom fault on one.
  const std::size_t blocks = block_count(count);
  const std::size_t share = std::clamp<std::size_t>(blocks / host_threads(), 4, kHugePage / kBlockItems);
  for_each_index(blocks, share,
                 [&](std::size_t block) { f(block * kBlockItems, std::min((block + 1) * kBlockItems, count)); });
}

void wait_for_idle_threads() {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 100ms;
  while (running_threads() > 1 && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(200us);
}

}  // namespace bench
