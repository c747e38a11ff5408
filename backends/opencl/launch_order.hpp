#pragma once

#include <vector>

#include "opencl/api.hpp"

namespace upsweep::opencl {

/// PoCL 3 loads a kernel again for its widest grid yet. As any launch of it ends, PoCL releases the newest copy, and
/// aborts if that launch had an older one. So on PoCL such a launch runs alone: after all the kernel's earlier
/// launches, on any queue, and before the later ones.
class LaunchOrder {
 public:
  /// What a launch must wait for.
  std::vector<cl_event> predecessors(bool is_widest);
  void add(cl_command_queue queue, OwnedEvent launch, bool is_widest) noexcept;

 private:
  struct Pending {
    cl_command_queue queue;
    OwnedEvent launch;
    bool is_widest;
  };

  std::vector<Pending> pending_;  // each queue's last, and the widest
};

}  // namespace upsweep::opencl
