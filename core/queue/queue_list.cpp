#include "queue/queue_list.hpp"

#include <mutex>
#include <utility>

#include "queue/queue_state.hpp"

namespace upsweep::detail {

QueueList::Shared QueueList::add(Shared queue) {
  {
    const std::scoped_lock lock(mutex_);
    if (known_.size() == known_.capacity()) {
      std::erase_if(known_, [](const auto& known) { return known.expired(); });
      known_.reserve(2 * known_.size());  // so that the next search is paid for
    }
    known_.push_back(queue);
  }
  QueueState* const state = queue.get();
  // It is in a list from the start, as dropping it must need no memory.
  return {state, [this, own = std::list{std::move(queue)}](QueueState* dropped) mutable {
            dropped->wind_up(false) ? own.clear() : set_aside(own);
          }};
}

std::vector<QueueList::Shared> QueueList::all() {
  std::vector<Shared> live;  // it outlives the lock, as it may be a queue's last owner
  const std::scoped_lock lock(mutex_);
  live.reserve(known_.size());
  for (const auto& known : known_) {
    if (auto queue = known.lock()) live.push_back(std::move(queue));
  }
  return live;
}

void QueueList::collect(bool may_wait) {
  constexpr std::size_t kMostLooksInVain = 2;
  std::list<Shared> staying;
  while (may_wait || staying.size() < kMostLooksInVain) {
    {
      const std::scoped_lock lock(mutex_);
      if (dropped_.empty()) break;
      staying.splice(staying.end(), dropped_, dropped_.begin());
    }
    if (staying.back()->wind_up(may_wait)) staying.pop_back();
  }
  set_aside(staying);
}

void QueueList::set_aside(std::list<Shared>& queues) {
  const std::scoped_lock lock(mutex_);
  dropped_.splice(dropped_.end(), queues);
  has_dropped_ = !dropped_.empty();
}

}  // namespace upsweep::detail
