// What a schedule launches its kernels with.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "backend/backend.hpp"
#include "gpu/schedules/recipe.hpp"

namespace upsweep::gpu {

class Queue;
struct Kernel;

inline constexpr std::size_t kMainEntry = 0;

/// A queue has one. It holds the parameters of the call at hand, and the state that blocks keep between launches.
class Launcher {
 public:
  Launcher(Queue& queue, backend::Host& host, const Tuning& tuning) : queue_(queue), host_(host), tuning_(tuning) {}

  /// Starts a call. Both must last until its last launch.
  void bind(const Kernel& kernel, const Plan& plan, const backend::Launch& launch);

  /// A schedule may change it between launches.
  [[nodiscard]] Header& header() { return parameters_.header; }
  [[nodiscard]] std::uint64_t items_in(std::size_t slot) const { return launch_->buffers[slot].count; }
  /// How many blocks the whole device runs at once.
  [[nodiscard]] std::uint64_t resident_blocks() const;

  /// Before the first launch, one of these may give the kernels their scratch memory. The queue's state is laid out as
  /// in kernels/header.h. With `takes_epochs`, the kernels tag what they leave there.
  void use_state(bool takes_epochs);
  /// It starts with so many bytes of zeros.
  void use_temporary(std::size_t bytes, std::size_t zeros = 0);
  /// With tickets, and so many slots for tagged words.
  void use_tagged(std::uint64_t slots);
  /// Follows each launch that may have taken an epoch.
  void count_epoch();

  void run(std::size_t entry, std::uint64_t blocks);
  void run(std::size_t entry, std::uint64_t blocks, std::size_t shared_bytes);
  /// For a main kernel whose blocks are independent, however many.
  void run_all(std::uint64_t blocks);
  /// For a kernel whose blocks go on to the work of any that the launch has no room for.
  void run_most(std::size_t entry, std::uint64_t blocks);

 private:
  struct Parameters {
    Header header;
    std::array<u64, kMostParameterWords> words;
  };

  void* spill(const std::vector<u64>& words);

  Queue& queue_;
  backend::Host& host_;
  const Tuning& tuning_;
  std::unique_ptr<backend::Memory> state_;
  std::uint64_t epochs_left_ = 0;

  // The call at hand.
  const Kernel* kernel_ = nullptr;
  const backend::Launch* launch_ = nullptr;
  Parameters parameters_{};
  std::size_t parameter_bytes_ = 0;
  std::vector<void*> memories_;  // scratch, the fault, spilled words, and the buffers
};

}  // namespace upsweep::gpu
