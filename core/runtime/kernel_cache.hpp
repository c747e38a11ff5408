#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "ir/tape.hpp"
#include "runtime/backend.hpp"

namespace upsweep::detail {

/// A tape's kernel, and what the runtime must know about its program.
struct CachedKernel {
  ir::Kind kind;
  ir::Layout layout;
  std::vector<ir::Node> nodes;
  std::vector<ir::Slot> slots;

  std::mutex building;
  std::atomic<bool> ready = false;  // the members below are set
  std::unique_ptr<backend::Kernel> kernel;
  bool has_seed = false;
  bool can_fault = false;
  bool has_lines = false;  // a call whose results all go unused is only a map
};

/// One device's kernels, by tape. A hit hashes and compares the tape, and does nothing else.
class KernelCache {
 public:
  /// The tape's entry, which lives as long as the cache. It is not ready if it is new.
  CachedKernel& entry(const ir::Tape& tape);

 private:
  CachedKernel& find_or_add(const ir::Tape& tape, std::uint64_t hash);

  std::array<std::atomic<CachedKernel*>, 256> recent_{};  // by hash; a hit here takes no lock
  std::mutex mutex_;
  std::unordered_multimap<std::uint64_t, CachedKernel> entries_;
};

}  // namespace upsweep::detail
