#include "support/fork_safe_mutex.hpp"

#include <pthread.h>

#include <new>
#include <vector>

namespace upsweep::detail {
namespace {

struct Registry {
  std::mutex mutex;
  std::vector<ForkSafeMutex*> all;
};

Registry& registry();

void lock_all() {
  registry().mutex.lock();
  for (ForkSafeMutex* const mutex : registry().all) mutex->lock();
}

void unlock_all() {
  for (ForkSafeMutex* const mutex : registry().all) mutex->unlock();
  registry().mutex.unlock();
}

Registry& registry() {
  static auto* const kRegistry = [] {
    auto* const made = new Registry;  // devices outlive static destructors
    if (pthread_atfork(lock_all, unlock_all, unlock_all) != 0) throw std::bad_alloc();
    return made;
  }();
  return *kRegistry;
}

}  // namespace

ForkSafeMutex::ForkSafeMutex() {
  const std::scoped_lock lock(registry().mutex);
  registry().all.push_back(this);
}

ForkSafeMutex::~ForkSafeMutex() {
  const std::scoped_lock lock(registry().mutex);
  std::erase(registry().all, this);
}

}  // namespace upsweep::detail
