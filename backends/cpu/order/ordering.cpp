#include "cpu/order/ordering.hpp"

#include <utility>

#include "ir/prune.hpp"

namespace upsweep::cpu {
namespace {

std::optional<std::uint64_t> flipped_bits_of(const ir::Program& program) {
  const ir::Function& order = program.order;
  if (program.fields.size() != 1 || order.results.size() != 1 || ir::is_float(program.fields[0])) return std::nullopt;
  std::uint64_t bits = 0;
  for (const ir::Node* node = &order.nodes[order.results[0]];; node = &order.nodes[node->operands[0]]) {
    if (ir::size_of(node->type) != ir::size_of(program.fields[0])) return std::nullopt;
    if (node->op == ir::Op::parameter) return bits;
    if (node->type == ir::Type::boolean) return std::nullopt;
    if (node->op == ir::Op::bit_not) {
      bits = ~bits;
    } else if (node->op == ir::Op::bit_xor && order.nodes[node->operands[1]].op == ir::Op::constant) {
      bits ^= order.nodes[node->operands[1]].bits();
    } else if (node->op != ir::Op::to_integer || ir::is_float(order.nodes[node->operands[0]].type)) {
      return std::nullopt;
    }
  }
}

std::optional<CompilableRoutine> key_load_of(const ir::Program& program, const std::vector<bool>& is_compared) {
  const auto first = static_cast<std::size_t>(std::ranges::find(is_compared, true) - is_compared.begin());
  ir::Function load = program.load;
  if (first == is_compared.size()) return std::nullopt;
  for (std::size_t f = 0; f < is_compared.size(); ++f) {
    if (!is_compared[f]) load.results[f] = load.results[first];
  }
  if (load.results == program.load.results) return std::nullopt;
  CompilableRoutine routine(ir::pruned(std::move(load)), program.slots);
  if (!std::ranges::all_of(routine.varying, &Routine::Step::reads_stream)) return std::nullopt;
  return routine;
}

}  // namespace

Ordering::Ordering(const ir::Program& program) {
  if (!ir::orders(program.kind)) return;
  for (const ir::Type type : program.fields) batch_bytes += fields.emplace_back(order_steps(type)).bytes;
  if (program.order_form != ir::Order::comparison) {
    for (const ir::Id word : program.order.results)
      batch_bytes += words.emplace_back(order_steps(program.order.nodes[word].type)).bytes;
    if (program.load_second.results.empty()) {
      flipped_bits = flipped_bits_of(program);
    } else if (words[0].merge_bare != nullptr) {
      merged_flipped_bits = flipped_bits_of(program);
    }
  }
  if (!flipped_bits) batch_bytes += sizeof(std::uint32_t) + 2 * sizeof(std::uint64_t);  // a pick, and two words of room
  is_compared.resize(fields.size());
  for (const ir::Node& node : program.order.nodes) {
    if (node.op == ir::Op::parameter) is_compared[node.number % fields.size()] = true;
  }
  if (has_key()) key_load = key_load_of(program, is_compared);
  homes = ir::homes_of(program);
  is_stored_at_home = homes.size() == 1 && homes[0] && program.store.nodes.size() == 2;  // the parameter, and its store
  packed = order_steps(ir::Type::u64);
  truths = order_steps(ir::Type::boolean);
  merge = merge_step();
}

}  // namespace upsweep::cpu
