// Calls that move data to or from the host, and so wait for the device.

#include <algorithm>
#include <memory>
#include <upsweep/reference.hpp>

#include "scenarios/data.hpp"
#include "scenarios/scenario.hpp"

namespace bench {
namespace {

constexpr std::size_t kFewItems = 1024;

Trial get_total(const up::Queue& q, std::size_t bytes) {
  const auto x = random_floats(q, std::min(bytes / sizeof(float), kFewItems));
  return {x.size() * sizeof(float), [=] { static_cast<void>(up::reduce(q, x).get()); },
          [=] {
            return difference_of(q, q.upload<float>({up::reduce(q, x).get()}), {up::reference::reduce(q.download(x))});
          }};
}

/// A quarter of the bytes, in ordinary memory.
Trial transfer(const up::Queue& q, std::size_t bytes, bool writes) {
  const auto x = random_floats(q, bytes / 4 / sizeof(float));
  const auto y = q.allocate<float>(x.size());
  const auto items = std::make_shared<std::vector<float>>(writes ? q.download(x) : std::vector<float>(x.size()));
  const auto call = [=] { writes ? q.write(y, *items) : q.read(x, *items); };
  return {x.size() * sizeof(float), call, [=] {
            call();
            return difference_of(q, writes ? y : x, *items);
          }};
}

}  // namespace

std::vector<Scenario> host_scenarios() {
  return {{"host/get", get_total},
          {"host/write", [](const up::Queue& q, std::size_t bytes) { return transfer(q, bytes, true); }},
          {"host/read", [](const up::Queue& q, std::size_t bytes) { return transfer(q, bytes, false); }}};
}

}  // namespace bench
