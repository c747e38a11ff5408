#pragma once

#include "cpu/chunk.hpp"
#include "cpu/comb.hpp"
#include "cpu/strip.hpp"
#include "cpu/sweep.hpp"

namespace upsweep::cpu {

/// Calls `work(tree)` with the kind of Tree that the plan names.
template <class Work>
void with_tree(Accumulators& accumulators, const Plan& plan, const Work& work) {
  const auto with = [&](auto&& tree) { work(tree); };
  switch (plan.method) {
    case Plan::Method::line:
      return with(ChunkTree(accumulators, plan));
    case Plan::Method::comb:
      return with(CombTree(accumulators, plan));
    case Plan::Method::sweep:
      return with(SweepTree(accumulators, plan));
    case Plan::Method::strip:
      return with(StripTree(accumulators, plan));
  }
}

}  // namespace upsweep::cpu
