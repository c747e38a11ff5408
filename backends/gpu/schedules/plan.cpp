#include "gpu/schedules/plan.hpp"

#include <fmt/core.h>

#include <upsweep/error.hpp>
#include <utility>

#include "ir/packing.hpp"

namespace upsweep::gpu {
namespace {

std::vector<std::size_t> slots_used(const ir::Program& program, const ir::Function& function, ir::Role role,
                                    std::vector<std::size_t> slots = {}) {
  for (const ir::Node& node : function.nodes) {
    if (!ir::has_slot(node.op) || program.slots[node.number].role != role) continue;
    if (std::ranges::find(slots, node.number) == slots.end()) slots.push_back(node.number);
  }
  return slots;
}

std::vector<std::size_t> slots_to_pass(const ir::Program& program) {
  std::vector<std::size_t> slots;
  for (std::size_t s = 0; s < program.slots.size(); ++s) {
    if (program.slots[s].repeats == 0) slots.push_back(s);
  }
  return slots;
}

/// One that touches memory needs the kernel's context, which a call would force out of the registers.
bool is_worth_calling(const Problem& problem) {
  constexpr std::size_t kLongOperator = 48;
  const ir::Function& combine = problem.program.combine;
  const auto needs_context = [](const ir::Node& node) { return ir::has_slot(node.op) || ir::can_fault(node); };
  return problem.has_heavy_operator() && weight_of(combine) >= kLongOperator &&
         std::ranges::none_of(combine.nodes, needs_context);
}

}  // namespace

bool has_other_atomics(const ir::Program& program) {
  return std::ranges::any_of(program.store.nodes, [](const ir::Node& node) {
    return ir::is_atomic(node.op) && node.op != ir::Op::atomic_add;
  });
}

bool has_wide_atomics(const ir::Program& program) {
  return std::ranges::any_of(
      program.store.nodes, [](const ir::Node& node) { return ir::is_atomic(node.op) && ir::size_of(node.type) == 8; });
}

bool load_gathers(const ir::Program& program) { return !slots_used(program, program.load, ir::Role::gather).empty(); }

std::vector<const ir::Program*> passes_of(const ir::Program& program) {
  std::vector<const ir::Program*> passes;
  passes.reserve(program.totals.size() + 1);
  for (const ir::Program& total : program.totals) passes.push_back(&total);
  if (!passes.empty() && ir::combines(program.kind)) passes.push_back(&program);
  return passes;
}

std::size_t weight_of(const ir::Function& function) {
  constexpr std::size_t kCheckedAccess = 8;
  std::size_t weight = 0;
  for (const ir::Node& node : function.nodes) {
    if (node.op == ir::Op::constant || node.op == ir::Op::parameter) continue;
    weight += ir::has_slot(node.op) && node.operands[ir::kIndexOperand] != ir::kNone ? kCheckedAccess : 1;
  }
  return weight;
}

std::vector<std::size_t> input_streams(const ir::Program& program) {
  std::vector<std::size_t> slots;
  for (const ir::Program& total : program.totals)
    slots = slots_used(program, total.load, ir::Role::read, std::move(slots));
  if (program.layout == ir::Layout::each_row) return slots;
  return slots_used(program, ir::loads(program.kind) ? program.load : program.store, ir::Role::read, std::move(slots));
}

std::vector<std::size_t> output_streams(const ir::Program& program) {
  return slots_used(program, program.store, ir::Role::write);
}

bool moves_apart(const ir::Program& program, std::size_t slot) {
  const ir::Strided strided = program.slots[slot].strided;
  if (program.totals.empty() || ir::loads(program.kind)) return strided == ir::Strided::across;
  return strided == ir::Strided::repeating && std::ranges::none_of(program.totals, [&](const ir::Program& total) {
           return std::ranges::count(input_streams(total), slot) != 0;
         });
}

Side::Side(const ir::Program& program, const std::vector<std::size_t>& slots) {
  for (const std::size_t s : slots) {
    bytes += program.slots[s].item_bytes;
    widest = std::max<std::size_t>(widest, program.slots[s].item_bytes);
    is_aligned &= program.slots[s].aligned == ir::Alignment::each_line;
    starts_aligned &= program.slots[s].aligned != ir::Alignment::nothing;
  }
}

Problem::Problem(const ir::Program& traced, const Limits& device, const Tuning& preferred, const backend::Lines& cut)
    : program(traced),
      limits(device),
      tuning(preferred),
      lines(cut),
      in(program, input_streams(program)),
      out(program, output_streams(program)),
      scatters(!slots_used(program, program.store, ir::Role::scatter).empty()),
      writes_vectors(out.is_aligned && !scatters) {
  if (!limits.has_wide_atomics && has_wide_atomics(program)) {
    throw Error(Errc::unsupported,
                "this device has no 64-bit atomics; use a buffer of 32-bit integers, or another device");
  }
}

bool Problem::has_heavy_operator() const {
  constexpr std::size_t kMostForAWord = 12;
  return weight_of(program.combine) > kMostForAWord * pieces(ir::bytes_of(program.fields), 4);
}

Plan::Plan(const Problem& problem, std::size_t wanted_threads)
    : layout(problem.program.layout),
      marking(problem.program.marking),
      has_count(problem.program.has_count_of_items()),
      has_addresses(problem.limits.has_addresses),
      is_single_pass(problem.allows_single_pass()),
      calls_operator(is_worth_calling(problem)),
      passed_slots(slots_to_pass(problem.program)),
      word_count(std::max<std::size_t>(2 * problem.program.slots.size() + problem.program.arguments, 1)),
      words_are_spilled(word_count > kMostParameterWords ||
                        sizeof(Header) + 8 * (word_count + passed_slots.size() + 4) > problem.limits.parameter_bytes) {
  pack_fields(problem.program.fields);
  set_threads(problem.limits, wanted_threads);
}

/// Lays the fields out from the widest down, so that none straddles a word. A mark comes last.
void Plan::pack_fields(const std::vector<ir::Type>& fields) {
  field_offsets.resize(fields.size());
  const bool is_marked = marking != ir::Marking::none;
  for (const std::size_t f : ir::widest_first(fields)) {
    if (is_marked && f == 0) continue;
    field_offsets[f] = item_bytes;
    item_bytes += ir::size_of(fields[f]);
  }
  if (item_bytes > 2) item_bytes = round_up(item_bytes, 4);
  if (is_marked) field_offsets[0] = round_up(item_bytes, 4);
  accumulator_bytes = is_marked ? field_offsets[0] + ir::size_of(fields[0]) : item_bytes;
}

void Plan::set_threads(const Limits& limits, std::size_t wanted) {
  const std::size_t count = std::min(wanted, std::bit_floor(limits.threads_per_block));
  has_exchange = limits.lanes != 0 && count >= limits.lanes;
  lanes = has_exchange ? limits.lanes : count;
  warps = std::min(count / lanes, lanes);
  is_single_pass &= has_exchange;
}

void Plan::halve_threads(const Limits& limits) {
  if (threads() == 1) {
    throw Error(Errc::unsupported,
                fmt::format("an accumulator of {} bytes does not fit in this device's {} bytes of shared memory; use "
                            "fewer or narrower fields",
                            accumulator_bytes, limits.shared_bytes_per_block));
  }
  set_threads(limits, threads() / 2);
}

void Plan::merge_blocks() {
  warps *= 2;
  blocks = std::max<std::size_t>(blocks / 2, 1);
}

std::size_t block_input_group(const Problem& problem, const Plan& plan) {
  return std::min(fitting(kVectorBytes, problem.in.widest == 0 ? plan.item_bytes : problem.in.widest),
                  fitting(problem.tuning.scan_bytes, plan.item_bytes));
}

}  // namespace upsweep::gpu
