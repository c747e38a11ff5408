// The part of a backend's Queue that all GPUs share: from a call to kernel launches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "gpu/device.hpp"
#include "runtime/backend.hpp"

namespace upsweep::gpu {

/// One launch of one kernel.
struct Dispatch {
  const Module& module;
  std::size_t entry;
  std::size_t blocks;
  std::size_t threads;
  std::size_t shared_bytes;
  std::span<const std::byte> parameters;  ///< The first parameter, passed by value.
  std::span<void* const> memories;        ///< The handles that follow it. Some may be null.
  bool is_captured;
};

class Queue : public backend::Queue {
 public:
  ~Queue() override;

  void launch(const backend::Kernel& kernel, const backend::Launch& launch) final;

 protected:
  explicit Queue(Device& device) : device_(device) {}

  virtual void dispatch(const Dispatch& dispatch) = 0;
  /// Fills memory with zeros, in order with the launches. A graph must be able to capture it.
  virtual void clear(void* handle, std::size_t bytes) = 0;

 private:
  /// Device memory that the queue takes when it first needs it, and keeps.
  struct Scratch {
    std::unique_ptr<backend::Memory> memory;
    std::size_t bytes = 0;
    bool is_in_graph = false;

    [[nodiscard]] void* handle() const { return memory ? memory->handle() : nullptr; }
  };

  struct Parameters {
    Header header;
    std::array<u64, kMostParameterWords> words;
  };

  void reserve(Scratch& scratch, std::size_t bytes);
  void prepare_scratch(const Plan& plan, const backend::Lines& lines);
  void bind(const Plan& plan, const backend::Launch& launch);
  void run(const Kernel& kernel, std::size_t entry, std::uint64_t blocks, std::size_t places);

  /// For a kernel whose blocks are independent, however many.
  void run_all(const Kernel& kernel, std::uint64_t blocks);
  void run_tiles(const Kernel& kernel, std::uint64_t tiles);

  void run_map(const Kernel& kernel);
  void run_reduce(const Kernel& kernel);
  void run_single_pass(const Kernel& kernel);
  void run_two_passes(const Kernel& kernel);
  void run_teams(const Kernel& kernel, const Header& level);

  Device& device_;
  Scratch scratch_;
  Scratch levels_;  // apart from scratch_, whose end must hold only tagged totals
  Scratch spilled_;
  std::vector<Scratch> outgrown_;  // which graphs still use
  std::uint64_t launches_until_clearing_ = 0;

  // The call being launched.
  Parameters parameters_{};
  bool is_captured_ = false;
  std::vector<void*> memories_;
};

}  // namespace upsweep::gpu
