#include "compose/fingerprint.hpp"

#include <xxhash.h>

#include <array>
#include <vector>

#include "ir/evaluate.hpp"

namespace upsweep::detail {
namespace {

/// Devices differ in the bits of a NaN.
std::uint64_t comparable(std::uint64_t bits, Type type) {
  return is_float(type) && ir::evaluate(Op::isnan, type, Type::boolean, {bits}) != 0 ? UINT64_MAX : bits;
}

}  // namespace

std::uint64_t fingerprint(const Trace& trace, Stage stage, const ScalarReader& read) {
  const auto nodes = trace.nodes();
  std::vector<std::uint64_t> hashes(nodes.size());
  std::vector<std::uint64_t> effects;
  bool is_in_stage = false;
  for (std::size_t id = 0; id < nodes.size(); ++id) {
    const ir::Node& node = nodes[id];
    if (node.op == Op::begin) is_in_stage = node.number == static_cast<std::uint16_t>(stage);
    if (!is_in_stage) continue;

    std::array<std::uint64_t, 6> facts = {static_cast<std::uint64_t>(node.op), static_cast<std::uint64_t>(node.type)};
    if (node.op == Op::parameter || node.op == Op::call) facts[2] = node.number;
    if (node.op == Op::load) facts[2] = node.offset;
    if (node.op == Op::load && read && trace.slots()[node.number].role == ir::Role::scalar) {
      facts[2] = comparable(read(trace.accesses()[node.number].view, ir::size_of(node.type)), node.type);
    }
    if (node.op == Op::constant) facts[2] = node.bits();
    if (node.op == Op::argument) facts[2] = trace.arguments()[node.number];
    std::size_t next = 3;
    ir::for_each_operand(node, [&](ir::Id operand) { facts.at(next++) = hashes[operand]; });
    hashes[id] = XXH3_64bits(facts.data(), sizeof facts);
    if (node.op == Op::result || node.op == Op::assign || node.op == Op::test || node.op == Op::when) {
      effects.push_back(hashes[id]);
    }
  }
  return XXH3_64bits(effects.data(), effects.size() * sizeof(std::uint64_t));
}

}  // namespace upsweep::detail
