// A schedule is one way to share a program's work among a GPU's threads. Its type plans the work when it is made, and
// then has:
//
//   plan()            what the generated functions must know
//   block()           what a block takes
//   recipe()          its constants, its files of kernels/, and the kernels in them
//   launch(launcher)  the launches of one call
//
// Two that are equal share their compiled kernels.
#pragma once

#include <variant>

#include "gpu/schedules/fused_rows.hpp"
#include "gpu/schedules/histogram.hpp"
#include "gpu/schedules/map.hpp"
#include "gpu/schedules/merge_sort.hpp"
#include "gpu/schedules/panels.hpp"
#include "gpu/schedules/partition.hpp"
#include "gpu/schedules/radix_sort.hpp"
#include "gpu/schedules/reduce.hpp"
#include "gpu/schedules/segments.hpp"
#include "gpu/schedules/single_pass_scan.hpp"
#include "gpu/schedules/teams.hpp"
#include "gpu/schedules/top_k.hpp"
#include "gpu/schedules/transpose.hpp"
#include "gpu/schedules/two_pass_scan.hpp"

namespace upsweep::gpu {

using Schedule = std::variant<Map, Transpose, FusedRows, Reduce, SinglePassScan, TwoPassScan, Panels, Teams, Segments,
                              MergeSort, RadixSort, TopK, Partition, Histogram>;

/// Throws `unsupported` if not even the smallest shape fits the limits. Lines of many sizes get equal schedules.
Schedule choose_schedule(const Problem& problem);

}  // namespace upsweep::gpu
