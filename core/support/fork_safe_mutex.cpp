#include "support/fork_safe_mutex.hpp"

#include <pthread.h>

namespace upsweep::detail {

/// All of them, oldest first. It needs no constructor, as some are made while the library loads.
struct ForkSafeMutex::List {
  static inline std::mutex mutex;
  static inline ForkSafeMutex* oldest = nullptr;
  static inline ForkSafeMutex* youngest = nullptr;

  static void lock_all() {
    mutex.lock();
    for (ForkSafeMutex* one = oldest; one != nullptr; one = one->younger_) one->lock();
  }

  static void unlock_all() {
    for (ForkSafeMutex* one = oldest; one != nullptr; one = one->younger_) one->unlock();
    mutex.unlock();
  }

  static const int kWatching;
};

const int ForkSafeMutex::List::kWatching = pthread_atfork(lock_all, unlock_all, unlock_all);

ForkSafeMutex::ForkSafeMutex() {
  const std::scoped_lock lock(List::mutex);
  older_ = List::youngest;
  (older_ != nullptr ? older_->younger_ : List::oldest) = this;
  List::youngest = this;
}

ForkSafeMutex::~ForkSafeMutex() {
  const std::scoped_lock lock(List::mutex);
  (older_ != nullptr ? older_->younger_ : List::oldest) = younger_;
  (younger_ != nullptr ? younger_->older_ : List::youngest) = older_;
}

}  // namespace upsweep::detail
