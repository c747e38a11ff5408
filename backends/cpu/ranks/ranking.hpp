// A scan with ir::Marking::ranks needs no tree. The flagged items of a tile are packed together, and `store` runs on
// those alone, with their ranks as its indices.
#pragma once

#include "ir/program.hpp"

namespace upsweep::cpu {

/// Rewrites such a scan, or else clears its marking. The mark's type stays that of field 0, and there are:
///
///   load   (index) -> the flag, and the other fields, less those that are unused or are just the index
///   store  (rank, position, those fields), for a flagged item other than the last
///   tally  (index, mark, those fields), for the last item, flagged or not
ir::Program with_ranks_as_indices(ir::Program program);

}  // namespace upsweep::cpu
