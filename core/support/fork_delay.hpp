#pragma once

namespace upsweep::detail {

/// While one lives, a `fork` on another thread waits. It is for loading and starting libraries, when the C library
/// holds locks that a child would need in order to load one or to exit. That code is not ours, and may be waiting for
/// the fork in turn, so the wait has a limit.
class ForkDelay {
 public:
  ForkDelay();
  ForkDelay(const ForkDelay&) = delete;
  ForkDelay& operator=(const ForkDelay&) = delete;
  ~ForkDelay();
};

}  // namespace upsweep::detail
