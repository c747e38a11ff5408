#include "gpu/glue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "codegen/printer.hpp"

namespace upsweep::gpu {
namespace {

using codegen::variable;
using fmt::format;
using ir::Op;
using ir::Role;

/// Joins `piece(item)` over the items.
template <class Items, class Piece>
std::string each(const Items& items, const Piece& piece) {
  std::string text;
  for (const auto& item : items) text += piece(item);
  return text;
}

/// How the text names a stream's items: in memory, and in the words of a group.
struct Stream {
  std::size_t slot;
  ir::Slot facts;
  std::size_t group;

  [[nodiscard]] std::string_view type() const { return ir::name_of(facts.type); }
  [[nodiscard]] std::size_t size() const { return ir::size_of(facts.type); }
  [[nodiscard]] std::string member() const { return format("  u32 s{}[{}];\n", slot, (group * size() + 3) / 4); }

  /// The lowest address of `count` items from `first`.
  [[nodiscard]] std::string address(std::string_view first, std::size_t count) const {
    if (facts.reversed) return format("c->buffer{} - ({} + {}) * {}", slot, first, count, size());
    return format("c->buffer{} + ({}) * {}", slot, first, size());
  }

  [[nodiscard]] std::string item(std::string_view index) const {
    return format("*(GLOBAL {}*)({})", type(), address(index, 1));
  }

  /// A group's words are in the order of memory, so a reversed stream has its first item last.
  [[nodiscard]] std::string place() const {
    return format("{} * {}, {}", facts.reversed ? format("({} - k)", group - 1) : "k", size(), size());
  }

  [[nodiscard]] std::string get() const { return format("from_bits_{}(get_bits(in->s{}, {}))", type(), slot, place()); }

  [[nodiscard]] std::string put(std::string_view words, std::string_view value) const {
    return format("put_bits({}->s{}, {}, to_bits_{}({}));", words, slot, place(), type(), value);
  }

  [[nodiscard]] std::string fetch() const {
    if (facts.aligned)
      return format("  read_global(in->s{}, {}, {});\n", slot, address("first", group), group * size());
    return format("  UNROLL for (u32 k = 0; k < {}; ++k) {}\n", group, put("in", item("first + k")));
  }

  /// The plan gives a group of one to outputs that are not aligned.
  [[nodiscard]] std::string flush() const {
    return format("  write_global({}, out->s{}, {});\n", address("first", group), slot, group * size());
  }
};

class Generator {
 public:
  Generator(const ir::Program& program, const Plan& plan) : program_(program), plan_(plan) {
    for (const std::size_t s : input_streams(program)) inputs_.push_back({s, program.slots[s], plan.input_group});
    for (const std::size_t s : output_streams(program)) outputs_.push_back({s, program.slots[s], plan.output_group});
  }

  std::string text() {
    std::string functions = groups();
    if (program_.kind == ir::Kind::map) {
      functions += storing(", const Inputs* in", "");
    } else {
      functions += accumulator() + returning("seed(const Context* c)", program_.init, false) +
                   returning("combine(const Context* c, Acc left, Acc right)", program_.combine, false) +
                   returning("load_item(const Context* c, const Inputs* in, u32 k, u64 index)", program_.load, true) +
                   returning("load_one(const Context* c, u64 index)", program_.load, false) +
                   storing(", Acc left", ", Acc left");
    }
    return printer_.operations() + functions;
  }

 private:
  [[nodiscard]] std::string groups() const {
    return format(
        "typedef struct {{\n{}  u32 unused[1];\n}} Inputs;\ntypedef struct {{\n{}  u32 unused[1];\n}} Outputs;\n"
        "FUNCTION void fetch_group(const Context* c, Inputs* in, u64 first) {{\n{}}}\n"
        "FUNCTION void flush_group(const Context* c, const Outputs* out, u64 first) {{\n{}}}\n",
        each(inputs_, std::mem_fn(&Stream::member)), each(outputs_, std::mem_fn(&Stream::member)),
        each(inputs_, std::mem_fn(&Stream::fetch)), each(outputs_, std::mem_fn(&Stream::flush)));
  }

  [[nodiscard]] std::string accumulator() const {
    std::string members;
    std::string packing;
    std::string unpacking;
    for (std::size_t f = 0; f < program_.fields.size(); ++f) {
      const std::string_view type = ir::name_of(program_.fields[f]);
      const std::string place =
          format("k * ACC_BYTES + {}, {}", plan_.field_offsets[f], ir::size_of(program_.fields[f]));
      members += format("  {} f{};\n", type, f);
      packing += format("  put_bits(words, {}, to_bits_{}(value.f{}));\n", place, type, f);
      unpacking += format("  value.f{} = from_bits_{}(get_bits(words, {}));\n", f, type, place);
    }
    return format(
        "typedef struct {{\n{}}} UNPADDED Acc;\nFUNCTION void pack(u32* words, u32 k, Acc value) {{\n{}}}\n"
        "FUNCTION Acc unpack(const u32* words, u32 k) {{\n  Acc value;\n{}  return value;\n}}\n",
        members, packing, unpacking);
  }

  std::string returning(std::string_view signature, const ir::Function& function, bool in_group) {
    const std::string results = each(function.results, [](ir::Id id) { return variable(id) + ", "; });
    return format("FUNCTION Acc {} {{\n{}  const Acc result = {{{}}};\n  return result;\n}}\n", signature,
                  body(function, in_group), results.empty() ? "0" : results);
  }

  std::string storing(std::string_view for_item, std::string_view for_one) {
    return format(
        "FUNCTION void store_item(const Context* c, Outputs* out, u32 k, u64 index{}) {{\n{}}}\n"
        "FUNCTION void store_one(const Context* c, u64 index{}) {{\n{}}}\n",
        for_item, body(program_.store, true), for_one, body(program_.store, false));
  }

  /// Streams are read first and written last, whether they go through a group's words or straight to memory.
  std::string body(const ir::Function& function, bool in_group) {
    const bool has_inputs = in_group && (&function == &program_.load || program_.kind == ir::Kind::map);
    std::string reads;
    std::string writes;
    const std::string statements = printer_.statements(function, [&](const ir::Node& node) -> std::string {
      if (node.op != Op::load && node.op != Op::store) return spell_leaf(node);
      const ir::Slot& slot = program_.slots[node.number];
      if (!ir::is_stream(slot.role)) return spell_indexed(node);
      const Stream stream{node.number, slot, slot.role == Role::read ? plan_.input_group : plan_.output_group};
      if (slot.role == Role::read) {
        reads += format("  const {} item{} = {};\n", stream.type(), node.number,
                        has_inputs ? stream.get() : stream.item("index"));
        return format("item{}", node.number);
      }
      const std::string value = variable(node.operands[ir::kValueOperand]);
      writes += format("  {}\n", in_group ? stream.put("out", value) : format("{} = {};", stream.item("index"), value));
      return "";
    });
    return reads + statements + writes;
  }

  [[nodiscard]] std::string spell_leaf(const ir::Node& node) const {
    if (node.op == Op::index) return "index";
    if (node.op == Op::argument) {
      return format("from_bits_{}(c->words[{}])", ir::name_of(node.type), 2 * program_.slots.size() + node.number);
    }
    const std::size_t fields = program_.fields.size();
    return format("{}.f{}", node.number < fields ? "left" : "right", node.number % fields);
  }

  [[nodiscard]] std::string spell_indexed(const ir::Node& node) const {
    if (program_.slots[node.number].role == Role::scalar) return format("c->scalar{}", node.number);
    const auto [index, value, mask] = node.operands;
    const std::string count = format("c->words[{}]", 2 * node.number + 1);
    const std::string in_range = format("{} < {}", variable(index), count);
    const std::string item =
        format("((GLOBAL {}*)c->buffer{})[{}]", ir::name_of(node.type), node.number, variable(index));
    const std::string enabled = mask == ir::kNone ? "true" : variable(mask) + " != 0";
    const std::string report =
        format("report_fault(c, {}, {}, {}, {})", enabled, variable(index), count, node.op == Op::store ? 1 : 0);
    if (node.op == Op::store)
      return format("if ({} && {}) {} = {}; else {};", enabled, in_range, item, variable(value), report);
    return format("{} ? {} : {}", in_range, item,
                  value == ir::kNone ? format("({}){}", ir::name_of(node.type), report) : variable(value));
  }

  const ir::Program& program_;
  const Plan& plan_;
  std::vector<Stream> inputs_;
  std::vector<Stream> outputs_;
  codegen::Printer printer_;
};

bool is_used(const ir::Program& program, std::size_t slot) {
  return std::ranges::any_of(program.functions(), [&](const ir::Function* function) {
    return std::ranges::any_of(function->nodes,
                               [&](const ir::Node& node) { return node.op == Op::load && node.number == slot; });
  });
}

}  // namespace

std::string buffer_macros(const ir::Program& program) {
  std::string members;
  std::string parameters;
  std::string binding;
  for (std::size_t s = 0; s < program.slots.size(); ++s) {
    members += format(" GLOBAL u8* buffer{};", s);
    parameters += format(", GLOBAL u8* memory{}", s);
    binding += format(" context.buffer{0} = memory{0} + context.words[{1}];", s, 2 * s);
    if (program.slots[s].role == Role::scalar && is_used(program, s)) {
      const std::string_view type = ir::name_of(program.slots[s].type);
      members += format(" {} scalar{};", type, s);
      binding += format(" context.scalar{0} = *(GLOBAL {1}*)context.buffer{0};", s, type);
    }
  }
  return format("#define CONTEXT_BUFFERS{}\n#define BUFFER_PARAMETERS {}\n#define BIND_BUFFERS{}\n", members,
                parameters, binding);
}

std::string generated_functions(const ir::Program& program, const Plan& plan) {
  return Generator(program, plan).text();
}

}  // namespace upsweep::gpu
