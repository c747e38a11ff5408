// Memory and threads on the host.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <functional>
#include <memory>
#include <span>

namespace bench {

/// Memory as good as the CPU backend's: aligned to huge pages, which are asked for, and touched beforehand.
class HostArray {
 public:
  explicit HostArray(std::size_t size);

  [[nodiscard]] std::span<std::byte> bytes() const { return {memory_.get(), size_}; }

 private:
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };

  std::unique_ptr<std::byte, Free> memory_;
  std::size_t size_;
};

/// The same memory, as items.
template <class T, class Byte>
std::span<T> items_of(std::span<Byte> bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

inline constexpr std::size_t kBlockItems = std::size_t{1} << 16;

constexpr std::size_t block_count(std::size_t items) { return (items + kBlockItems - 1) / kBlockItems; }

std::size_t host_threads();

/// Calls `f(i)` for each i below `count`, on threads that take `share` at a time and have ended when this returns. A
/// call from one of those threads stays on it.
void for_each_index(std::size_t count, std::size_t share, const std::function<void(std::size_t)>& f);

/// Calls `f(begin, end)` in that way for each block of kBlockItems.
void for_each_block(std::size_t count, const std::function<void(std::size_t, std::size_t)>& f);

/// Sets each item to `item(i)`, on all cores.
template <class T, class F>
void fill_with(std::span<T> items, F item) {
  for_each_block(items.size(), [=](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) items[i] = static_cast<T>(item(i));
  });
}

/// Waits, for a limited time, until the process's other threads sleep. A pool's threads spin for some milliseconds
/// after their work, and would take cores from a contender that uses another pool.
void wait_for_idle_threads();

}  // namespace bench
