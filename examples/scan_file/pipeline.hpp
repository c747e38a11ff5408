// Scans a long array a chunk at a time. Each chunk under way has a lane, so that one's transfers overlap another's
// kernels and a third's reading. There are fewer threads than lanes: a thread fills the next lane while the device
// works.
#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <future>
#include <mutex>
#include <span>
#include <thread>
#include <upsweep/cpu.hpp>
#include <vector>

namespace up = upsweep;

using Item = std::uint32_t;

class Pipeline {
 public:
  /// Fills or takes the items from position `first` on. Several threads call it at once.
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
    run(count, fill, take, [&](const Lane& lane) {
      work_.wait(lane.queue.record());
      up::inclusive_scan(work_, lane.device, lane.device, up::plus, carry);
      lane.queue.wait(work_.record());
    });
    return up::reduce(work_, up::Buffer<Item>(), up::plus, carry).get();
  }

  /// The same transfers, and nothing else.
  void only_transfer(std::size_t count) {
    run(count, ignore, ignore, [](const Lane& /*lane*/) {});
  }

  static void ignore(std::size_t /*first*/, std::span<Item> /*items*/) {}

 private:
  struct Lane {
    up::Queue queue;
    up::Buffer<Item> host;
    up::Buffer<Item> device;
  };

  using Work = std::function<void(const Lane&)>;

  /// How far the chunks of one run have got.
  struct Progress {
    std::mutex mutex;
    std::condition_variable changed;
    std::vector<bool> is_uploaded;  ///< For each lane.
    std::size_t sent_back = 0;      ///< The chunks before this one have all their work enqueued.
    bool has_failed = false;
  };

  [[nodiscard]] Lane lane_of(std::size_t chunk, std::size_t count) const {
    const Lane& lane = lanes_[chunk % lanes_.size()];
    const std::size_t size = std::min(chunk_, count - chunk * chunk_);
    return {lane.queue, lane.host.slice(0, size), lane.device.slice(0, size)};
  }

  /// Chunks are uploaded in any order. The thread that closes a gap enqueues the work of those behind it.
  void send_back(Progress& progress, std::size_t chunk, std::size_t count, const Work& work) const {
    const std::scoped_lock lock(progress.mutex);
    progress.is_uploaded[chunk % lanes_.size()] = true;
    for (; progress.is_uploaded[progress.sent_back % lanes_.size()]; ++progress.sent_back) {
      progress.is_uploaded[progress.sent_back % lanes_.size()] = false;
      const Lane lane = lane_of(progress.sent_back, count);
      work(lane);
      up::copy(lane.queue, lane.device, lane.host);
    }
    progress.changed.notify_all();
  }

  /// Step `s` empties the lane of chunk `s`, which an earlier chunk has had, and fills it again.
  void run(std::size_t count, const Port& fill, const Port& take, const Work& work) const {
    const std::size_t chunks = (count + chunk_ - 1) / chunk_;
    Progress progress;
    progress.is_uploaded.resize(lanes_.size());
    std::atomic<std::size_t> next = 0;
    const auto take_steps = [&] {
      for (std::size_t step = next++; step < chunks + lanes_.size(); step = next++) {
        if (step >= lanes_.size()) {
          const std::size_t earlier = step - lanes_.size();
          std::unique_lock lock(progress.mutex);
          progress.changed.wait(lock, [&] { return progress.sent_back > earlier || progress.has_failed; });
          if (progress.has_failed) return;
          lock.unlock();
          const Lane lane = lane_of(earlier, count);
          lane.queue.finish();
          take(earlier * chunk_, up::cpu::native(lane.host));
        }
        if (step >= chunks) continue;
        const Lane lane = lane_of(step, count);
        fill(step * chunk_, up::cpu::native(lane.host));
        up::copy(lane.queue, lane.host, lane.device);
        send_back(progress, step, count, work);
      }
    };
    const auto guarded = [&] {
      try {
        take_steps();
      } catch (...) {
        const std::scoped_lock lock(progress.mutex);
        progress.has_failed = true;
        progress.changed.notify_all();
        throw;
      }
    };
    const std::size_t cores = std::max(std::thread::hardware_concurrency(), 2U);
    std::vector<std::future<void>> threads(std::min(cores, (lanes_.size() + 1) / 2));
    for (auto& thread : threads) thread = std::async(std::launch::async, guarded);
    for (auto& thread : threads) thread.get();
  }

  up::Queue work_;
  std::size_t chunk_;
  std::vector<Lane> lanes_;
};
