#pragma once

#include "cpu/trees/chunk.hpp"
#include "cpu/trees/flat.hpp"
#include "cpu/trees/lane.hpp"
#include "cpu/trees/native_strip.hpp"
#include "cpu/trees/strip.hpp"
#include "cpu/trees/transposed.hpp"

namespace upsweep::cpu {

/// Calls `work(tree)` with the kind of Tree that the plan names.
template <class Work>
void with_tree(Accumulators& accumulators, const Plan& plan, const Work& work) {
  const auto with = [&](auto&& tree) { work(tree); };
  switch (plan.method) {
    case Plan::Method::line:
      return with(ChunkTree(accumulators, plan));
    case Plan::Method::transposed:
      return with(TransposedTree(accumulators, plan));
    case Plan::Method::lanes:
      return with(LaneTree(accumulators, plan));
    case Plan::Method::strip:
      return with(StripTree(accumulators, plan));
    case Plan::Method::native_strip:
      return with(NativeStripTree(accumulators, plan));
    case Plan::Method::flat:
      return with(FlatTree(accumulators, plan));
  }
}

}  // namespace upsweep::cpu
