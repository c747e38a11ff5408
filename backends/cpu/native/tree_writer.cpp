#include "cpu/native/tree_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "cpu/native/spelling.hpp"
#include "ir/prune.hpp"

namespace upsweep::cpu {
namespace {

using codegen::variable;
using fmt::format;
using ir::Op;

constexpr std::string_view kAccumulator =
#include "cpu_accumulator.inc"
    ;
constexpr std::string_view kTree =
#include "cpu_tree.inc"
    ;
constexpr std::string_view kGroups =
#include "cpu_groups.inc"
    ;
constexpr std::string_view kSegments =
#include "cpu_segments.inc"
    ;
constexpr std::string_view kColumns =
#include "cpu_columns.inc"
    ;

/// Prints functions of one item. All that they take from the call goes in a struct, which stays in registers.
class ItemWriter {
 public:
  ItemWriter(codegen::Printer& printer, const ir::Program& program) : printer_(printer), program_(program) {}

  /// The parameters are `uniforms`, and some of `index`, `place`, `left` and `right`.
  std::string text(std::string_view head, const ir::Function& function) {
    std::string text = printer_.statements(function, [&](const ir::Node& node) { return spell(node); });
    std::string results;
    for (const ir::Id result : function.results) results += variable(result) + ", ";
    if (!results.empty()) text += format("  return (Acc){{{}}};\n", results);
    return format("FUNCTION {} {{\n{}}}\n", head, text);
  }

  /// For the functions so far.
  [[nodiscard]] std::string uniforms() const {
    return format(
        "#define EACH_INPUT(X){}\n#define EACH_OUTPUT(X){}\ntypedef struct {{{} boolean* has_strayed; }} Uniforms;\n"
        "FUNCTION Uniforms uniforms_of(const Context* c) {{ return (Uniforms){{{}0}}; }}\n",
        inputs_, outputs_, members_, values_);
  }

 private:
  std::string uniform(std::string_view type, const std::string& value) {
    members_ += format(" {} u{}_;", type, ++count_);
    values_ += value + ", ";
    return format("uniforms.u{}_", count_);
  }

  std::string spell(const ir::Node& node) {
    if (node.op == Op::parameter) return codegen::operand_field(node, program_.fields.size());
    if (node.op == Op::index) return "index";
    if (!ir::has_slot(node.op) || program_.slots[node.number].role == ir::Role::scalar)
      return uniform(ir::name_of(node.type), spell_uniform(node));
    const ir::Slot& slot = program_.slots[node.number];
    const bool is_indexed = node.operands[ir::kIndexOperand] != ir::kNone;
    // The members of a struct must share an address, for the compiler to load them together.
    std::string& buffer = buffers_[node.number];
    if (buffer.empty()) {
      buffer = uniform("u8*", format("address_of(c, {})", node.number));
      if (!slot.reversed && !is_indexed)
        (node.op == Op::load ? inputs_ : outputs_) += format(" X(u{}_, {})", count_, slot.item_bytes);
    }
    if (is_indexed) {
      const std::string size = uniform("u64", format("c->buffers[{}].count", node.number));
      const std::string index = variable(node.operands[ir::kIndexOperand]);
      return format("__builtin_expect({} < {}, 1) ? {} : (*uniforms.has_strayed = 1)", index, size,
                    spell_item(node, slot, buffer, index));
    }
    const std::string position = format("{}{}", slot.reversed ? "-1 - " : "", node.op == Op::load ? "index" : "place");
    const std::string item = spell_item(node, slot, buffer, position);
    return node.op == Op::load ? item : format("{} = {};", item, variable(node.operands[ir::kValueOperand]));
  }

  codegen::Printer& printer_;
  const ir::Program& program_;
  std::vector<std::string> buffers_ = std::vector<std::string>(program_.slots.size());
  std::string members_;
  std::string values_;
  std::string inputs_;
  std::string outputs_;
  std::size_t count_ = 0;
};

/// For each field, whether `store` depends on it in a prefix. A prefix is only ever the operator's left operand.
std::vector<bool> fields_of_prefixes(const ir::Program& program) {
  std::vector<bool> needed(program.fields.size());
  ir::Function user = program.store;
  for (std::size_t round = 0; round <= needed.size(); ++round) {
    const std::vector<bool> live = ir::live_nodes(user);
    for (ir::Id id = 0; id < live.size(); ++id) {
      const ir::Node& node = user.nodes[id];
      if (live[id] && node.op == Op::parameter && node.number < needed.size()) needed[node.number] = true;
    }
    user = {program.combine.nodes, {}};
    for (std::size_t f = 0; f < needed.size(); ++f) {
      if (needed[f]) user.results.push_back(program.combine.results[f]);
    }
  }
  return needed;
}

}  // namespace

std::string tree_functions(codegen::Printer& printer, const Kernel& kernel) {
  const ir::Program& program = kernel.program;
  const bool scans = ir::stores_each_item(kernel.kind);
  std::string each_field;
  std::string each_prefix_field;
  std::string members;
  std::size_t narrowest = 8;
  const std::vector<bool> is_of_prefixes = fields_of_prefixes(program);
  for (std::size_t f = 0; f < program.fields.size(); ++f) {
    const std::string_view type = ir::name_of(program.fields[f]);
    const std::string call = format(" X({}, {}, {})", codegen::member(f), f, type);
    each_field += call;
    if (is_of_prefixes[f]) each_prefix_field += call;
    members += format(" {} {};", type, codegen::member(f));
    narrowest = std::min<std::size_t>(narrowest, ir::size_of(program.fields[f]));
  }
  const bool writes_backwards = std::ranges::any_of(
      program.slots, [](const ir::Slot& slot) { return slot.role == ir::Role::write && slot.reversed; });

  ItemWriter writer(printer, program);
  std::string functions = writer.text("Acc combine(Uniforms uniforms, Acc left, Acc right)", program.combine);
  if (kernel.compiles_items()) {
    functions += writer.text("Acc load(Uniforms uniforms, i64 index)", program.load);
    functions += writer.text("void store(Uniforms uniforms, i64 index, i64 place, Acc left)",
                             scans ? program.store : ir::Function());
  }
  return format(
      "#define GRANULE {}\n#define SCANS {:d}\n#define IS_INCLUSIVE {:d}\n#define EACH_FIELD(X){}\n"
      "#define EACH_PREFIX_FIELD(X){}\n#define NARROWEST_FIELD {}\n#define WRITES_BACKWARDS {:d}\n"
      "typedef struct {{{} }} Acc;\n{}{}{}{}{}{}{}",
      kNativeGranule, scans, ir::is_inclusive(kernel.kind), each_field, each_prefix_field, narrowest, writes_backwards,
      members, writer.uniforms(), functions, kAccumulator, kernel.compiles_tree ? kTree : "",
      kernel.compiles_strips ? kColumns : "", kernel.compiles_groups ? kGroups : "",
      kernel.compiles_segments ? kSegments : "");
}

}  // namespace upsweep::cpu
