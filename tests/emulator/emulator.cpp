#include "emulator.hpp"

#include <utility>

#include "devices/device_state.hpp"

namespace upsweep::test {

Model small_gpu(std::size_t lanes, std::size_t warps, std::size_t items) {
  Model model;
  model.limits = {.lanes = lanes,
                  .blocks_cooperate = true,
                  .multiprocessors = 6,
                  .threads_per_block = lanes * warps,
                  .shared_bytes_per_block = 64 << 10};
  model.tuning.scan_items = items;
  model.tuning.reduce_bytes = 32;
  model.tuning.panels = 0;
  return model;
}

Model specialised(Model model) {
  model.tuning.scan_threads = model.limits.threads_per_block;
  model.limits.threads_per_block += 2 * model.limits.lanes;
  model.tuning.specialise = 1;
  return model;
}

Emulator::Emulator(Model model)
    : conditions_{{}, Random(static_cast<Random::result_type>(GTEST_FLAG_GET(random_seed)))},
      backend_(emulated_backend(std::move(model), conditions_)),
      device_(std::make_unique<detail::DeviceState>(backend_->devices().front(), *backend_, backend::Home{},
                                                    detail::Vendor::cuda)),
      queue_(Device(*device_)) {}

Emulator::~Emulator() = default;

Graph Emulator::capture(const std::function<void()>& calls) {
  Graph graph;
  const std::unique_ptr<Conditions, void (*)(Conditions*)> ends(
      &conditions_, [](Conditions* conditions) { conditions->capture = nullptr; });
  conditions_.capture = &graph;
  calls();
  return graph;
}

}  // namespace upsweep::test
