// What the tests use: an emulated GPU behind a Queue, data for it, and a comparison of bits.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <upsweep/reference.hpp>
#include <upsweep/upsweep.hpp>
#include <vector>

#include "device.hpp"

namespace upsweep::test {

/// A GPU with small blocks and tiles, so that a few items make many of them. The host takes it to hold six blocks.
Model small_gpu(std::size_t lanes, std::size_t warps = 2, std::size_t items = 4);

/// For Model::mutate: changes the kernels that use a file. It throws if they lack the text.
inline auto replacing(std::string_view file, std::string_view text, std::string_view replacement) {
  return [=](std::string& source) {
    if (source.find(file) != std::string::npos) source.replace(source.find(text), text.size(), replacement);
  };
}

/// The same with two more warps in a block of a scan.
Model specialised(Model model);

/// Its random choices follow from --gtest_random_seed, and are the same in every run without that.
class Emulator {
 public:
  explicit Emulator(Model model);
  Emulator(const Emulator&) = delete;
  Emulator& operator=(const Emulator&) = delete;
  ~Emulator();

  [[nodiscard]] const Queue& queue() const { return queue_; }
  [[nodiscard]] std::size_t launches() const { return conditions_.launches; }
  void set(const Schedule& schedule) { conditions_.schedule = schedule; }

  /// The work that `calls` enqueues, as a stream capture would keep it.
  Graph capture(const std::function<void()>& calls);

  /// Floats have every bit in use, so that their sum depends on the order of adding.
  template <class T>
  std::vector<T> random_items(std::size_t count) {
    std::vector<T> items(count);
    for (T& item : items) {
      if constexpr (std::is_floating_point_v<T>) {
        item = std::uniform_real_distribution<T>(-1, 1)(conditions_.random);
      } else {
        item = static_cast<T>(std::uniform_int_distribution<std::uint64_t>()(conditions_.random));
      }
    }
    return items;
  }

 private:
  Conditions conditions_;
  std::unique_ptr<backend::Backend> backend_;
  std::unique_ptr<detail::DeviceState> device_;
  Queue queue_;
};

/// A test that runs with 32 lanes and with 64.
class WithLanes : public testing::TestWithParam<std::size_t> {
 protected:
  static std::size_t lanes() { return GetParam(); }
};

#define RUN_WITH_EACH_LANE_COUNT(Suite) \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(32, 64), testing::PrintToStringParamName())

template <class T>
testing::AssertionResult same_bits(const std::vector<T>& found, const std::vector<T>& expected) {
  if (found.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (std::bit_cast<std::array<std::byte, sizeof(T)>>(found[i]) !=
        std::bit_cast<std::array<std::byte, sizeof(T)>>(expected[i])) {
      return testing::AssertionFailure() << "wrong bits: item " << i << " of " << found.size() << " is " << +found[i]
                                         << ", not " << +expected[i];
    }
  }
  return testing::AssertionSuccess();
}

/// Scans fresh floats, and compares with the reference.
template <class T = float>
testing::AssertionResult scans_floats(Emulator& gpu, std::size_t count) {
  const Queue& q = gpu.queue();
  const auto items = gpu.random_items<T>(count);
  const auto out = q.allocate<T>(count);
  inclusive_scan(q, q.upload(items), out);
  return same_bits(q.download(out), reference::inclusive_scan(items));
}

}  // namespace upsweep::test
