#pragma once

#include <mutex>

namespace upsweep::detail {

/// A mutex that a forked child always finds free, with what it guards whole: `fork` waits for it.
/// `fork` locks them all, oldest first, so a thread that has one may lock only a younger one, and may not make one.
class ForkSafeMutex : public std::mutex {
 public:
  ForkSafeMutex();
  ForkSafeMutex(const ForkSafeMutex&) = delete;
  ForkSafeMutex& operator=(const ForkSafeMutex&) = delete;
  ~ForkSafeMutex();

 private:
  struct List;

  ForkSafeMutex* older_ = nullptr;
  ForkSafeMutex* younger_ = nullptr;
};

}  // namespace upsweep::detail
