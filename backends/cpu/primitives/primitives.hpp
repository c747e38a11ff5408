#pragma once

#include <cstdint>

#include "cpu/interpreter/frame.hpp"
#include "cpu/kernel.hpp"
#include "cpu/threads/workers.hpp"

namespace upsweep::cpu {

void run_map(const Kernel& kernel, const Context& context, Workers& workers);
/// A map of columns.
void run_transpose(const Kernel& kernel, const Context& context, Workers& workers);
/// A map or reduce with totals, in cpu/totals, and backend::Device::fuses for it.
void run_fused_rows(const Kernel& kernel, const Context& context, Workers& workers);
bool suits_fused_rows(const backend::Lines& rows);
void run_reduce(const Kernel& kernel, const Context& context, Workers& workers);
void run_scan(const Kernel& kernel, const Context& context, Workers& workers);
/// A reduce or scan of segments, in cpu/segments.
void run_segments(const Kernel& kernel, const Context& context, Workers& workers);
/// A scan that only ranks flagged items, in cpu/ranks.
void run_ranks(const Kernel& kernel, const Context& context, Workers& workers);
/// In cpu/bins.
void run_histogram(const Kernel& kernel, const Context& context, Workers& workers);
/// A histogram of floats, and backend::Device::sums_by_trees for it.
void run_tree_sums(const Kernel& kernel, const Context& context, Workers& workers);
bool suits_tree_sums(std::uint64_t cells, unsigned threads);
/// This one is for top_k too. All three are in cpu/order.
void run_sort(const Kernel& kernel, const Context& context, Workers& workers);
void run_merge(const Kernel& kernel, const Context& context, Workers& workers);
void run_partition(const Kernel& kernel, const Context& context, Workers& workers);

}  // namespace upsweep::cpu
