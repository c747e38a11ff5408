// A plain serial statement of Upsweep's order of evaluation, to check results against. It needs no other header of
// the library, and nothing to link.
//
// The total of an aligned block of 2^k items is op(total of its left half, total of its right half). The prefix of m
// items cuts them into such blocks along the binary digits of m, largest first, and folds their totals from the left,
// starting from `init` if there is one.
//
// A row, a column, a segment, a run or a group is an array of its own.
//
// In detail/           Holds
// reference_tree       `reduce`, the scans and the operators. Call them on each line of `rows`, `columns` or `along`.
// reference_exact      The arithmetic of `exact_sum`
// reference_logaddexp  The arithmetic of `logaddexp`
// reference_segments   Segments by offsets, ranges or key
// reference_groups     Bins, histograms and groups
// reference_order      The sorts, the selections, `merge` and `partition`
// reference_search     The searches, `unique` and the set operations
//
// This code runs under your compiler's flags. To get a device's bits, build it with -ffp-contract=off and without
// -ffast-math, and call it in the default floating-point mode.
#pragma once

#include <upsweep/detail/reference_groups.hpp>
#include <upsweep/detail/reference_order.hpp>
#include <upsweep/detail/reference_search.hpp>
#include <upsweep/detail/reference_segments.hpp>
#include <upsweep/detail/reference_tree.hpp>
