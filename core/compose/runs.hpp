// Segments that are runs of neighbouring keys.
#pragma once

#include <cstddef>
#include <span>

#include "compose/fold.hpp"

namespace upsweep::detail {

struct Runs {
  /// These two take the key at hand. For the last item, `ends` may give either answer.
  Value<bool> starts(Trace& trace, std::span<const Ref> key) const;
  Value<bool> ends(Trace& trace, std::span<const Ref> key) const;

  Items keys;
  std::span<const Count> counts;  ///< Where the call stops.
  InlineFunction<Value<bool>(Trace&, std::span<const Ref> earlier, std::span<const Ref> later)> are_joined;
  const Call* keys_out = nullptr;  ///< Whose `store` takes a key of each run.
  bool gives_last_key = false;
  bool is_users_test = false;  ///< `are_joined` may be given only true neighbours.
};

/// Throws unless there is a key for each item, and only a reduce stores them.
void check_keys(const QueueState& queue, const Call& call, const Call& keys);

/// Turns the keys into offsets, and folds between those. The fold's output has `outputs` items, or kAnySize. A reduce
/// writes the number of runs to `count`.
void add_by_runs(Steps& steps, const Runs& runs, std::size_t outputs, const Fold& fold, const View& count);

}  // namespace upsweep::detail
