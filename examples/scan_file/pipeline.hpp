// Scans a long array a chunk at a time. Each lane is a thread with one chunk under way, so that one lane's transfers
// overlap another's kernels and a third's reading.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <future>
#include <span>
#include <upsweep/cpu.hpp>
#include <vector>

namespace up = upsweep;

using Item = std::uint32_t;

class Pipeline {
 public:
  /// Fills or takes the items from position `first` on. Several lanes call it at once.
  using Port = std::function<void(std::size_t first, std::span<Item> items)>;

  /// Each lane has a chunk on the host and one on the device.
  Pipeline(const up::Device& device, std::size_t lanes, std::size_t chunk) : work_(device), chunk_(chunk) {
    lanes_.reserve(lanes);
    while (lanes_.size() < lanes) {
      lanes_.push_back({up::Queue(device), work_.allocate_pinned<Item>(chunk), work_.allocate<Item>(chunk)});
    }
  }

  /// Returns the last sum.
  Item scan(std::size_t count, const Port& fill, const Port& take) {
    const up::Carry<Item> carry;
    for_each_chunk(count, [&](const Lane& lane, std::size_t first) {
      fill(first, up::cpu::native(lane.host));
      up::copy(lane.queue, lane.host, lane.device);

      for (std::size_t turn = turn_; turn < first; turn = turn_) turn_.wait(turn);
      work_.wait(lane.queue.record());
      up::inclusive_scan(work_, lane.device, lane.device, up::plus, carry);
      lane.queue.wait(work_.record());
      std::size_t ours = first;
      turn_.compare_exchange_strong(ours, first + chunk_);
      turn_.notify_all();

      up::copy(lane.queue, lane.device, lane.host);
      lane.queue.finish();
      if (turn_ != kStopped) take(first, up::cpu::native(lane.host));
    });
    return up::reduce(work_, up::Buffer<Item>(), up::plus, carry).get();
  }

  /// The same transfers, and nothing else.
  void only_transfer(std::size_t count) {
    for_each_chunk(count, [](const Lane& lane, std::size_t /*first*/) {
      up::copy(lane.queue, lane.host, lane.device);
      up::copy(lane.queue, lane.device, lane.host);
      lane.queue.finish();
    });
  }

 private:
  struct Lane {
    up::Queue queue;
    up::Buffer<Item> host;
    up::Buffer<Item> device;
  };

  static constexpr std::size_t kStopped = SIZE_MAX;

  void for_each_chunk(std::size_t count, const std::function<void(const Lane&, std::size_t first)>& step) {
    turn_ = 0;
    std::atomic<std::size_t> next = 0;
    const auto run = [&](const Lane& lane) {
      try {
        for (std::size_t first = next.fetch_add(chunk_); first < count && turn_ != kStopped;
             first = next.fetch_add(chunk_)) {
          const std::size_t size = std::min(chunk_, count - first);
          step({lane.queue, lane.host.slice(0, size), lane.device.slice(0, size)}, first);
        }
      } catch (...) {
        turn_ = kStopped;
        turn_.notify_all();
        throw;
      }
    };
    std::vector<std::future<void>> threads;
    threads.reserve(lanes_.size());
    for (const Lane& lane : lanes_) threads.push_back(std::async(std::launch::async, run, lane));
    for (auto& thread : threads) thread.get();
  }

  up::Queue work_;
  std::size_t chunk_;
  std::vector<Lane> lanes_;
  std::atomic<std::size_t> turn_ = 0;  ///< The first item of the chunk that may be scanned next.
};
