#pragma once

#include <optional>

#include "cpu/threads/cores.hpp"
#include "cpu/threads/helper.hpp"

namespace upsweep::cpu {

/// The calling thread, and the helpers that it has for one piece of work. Callers share the process's helpers, so
/// those of one priority never have more than there are processors.
///
/// An OpenMP region would not do: it ends only once each of its threads has had a processor, and it ends the process
/// if one cannot be started.
class Crew {
 public:
  /// Takes up to `threads`. `time` is about what one thread would need, if that is known.
  Crew(const Cores& cores, unsigned threads, std::optional<Duration> time);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  [[nodiscard]] unsigned size() const { return size_; }
  /// Whether all the helpers are likely to start at once.
  [[nodiscard]] bool is_prompt() const { return is_prompt_; }

  /// Calls `work(rank)`, which must not throw, once for each rank below `size`. The caller takes rank 0, and then any
  /// whose helper has not turned up, so a rank must not wait for another to start.
  template <class Work>
  void run(const Work& work) {
    run([](const void* erased, unsigned rank) noexcept { (*static_cast<const Work*>(erased))(rank); }, &work);
  }

 private:
  /// So that the cache misses on all the helpers overlap.
  void prefetch() const;
  void run(decltype(Share::run) run_share, const void* work);

  const Cores& cores_;
  std::optional<Duration> time_;
  Helper* first_ = nullptr;
  unsigned size_ = 1;
  bool is_prompt_ = true;
};

}  // namespace upsweep::cpu
