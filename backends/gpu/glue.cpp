#include "gpu/glue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <string_view>
#include <vector>

#include "codegen/counted_loops.hpp"
#include "codegen/printer.hpp"
#include "gpu/homes.hpp"
#include "gpu/item_load.hpp"
#include "gpu/item_store.hpp"
#include "gpu/lone_item.hpp"
#include "gpu/stream.hpp"
#include "gpu/words.hpp"
#include "ir/packing.hpp"
#include "ir/prune.hpp"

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

std::string size_of_slot(std::size_t slot) { return format("c->words[{}]", 2 * slot + 1); }

class Generator {
 public:
  Generator(const ir::Program& program, const Plan& plan, codegen::Printer& printer)
      : program_(program), plan_(plan), member_order_(ir::widest_first(program.fields)), printer_(printer) {
    for (const std::size_t s : input_streams(program)) inputs_.emplace_back(program, s, plan.input_group);
    for (const std::size_t s : output_streams(program)) outputs_.emplace_back(program, s, plan.output_group);
  }

  std::string text() {
    std::string functions =
        places() + groups() + giving("u64 count_of(const Context* c)", program_.count, "c->header.lines") + passes();
    if (program_.layout == ir::Layout::each_row) {
      functions += procedure("store_one(const Context* c, u64 index)", program_.store);
    } else if (!ir::loads(program_.kind)) {
      functions += deferring() + storing(", const Inputs* in", "");
    } else if (ir::orders(program_.kind)) {
      functions += accumulator() + returning("load_one(const Context* c, u64 index)", program_.load, false) +
                   procedure("store_one(const Context* c, u64 index, Acc left)", program_.store) + ordering() +
                   home_functions(program_);
    } else if (ir::is_histogram(program_.kind)) {
      functions += accumulator() + loading() + binning();
    } else if (program_.totals.empty()) {
      functions += folding();
      if (plan_.marking == ir::Marking::ranks) functions += storing_before_last();
      if (program_.layout == ir::Layout::segments) functions += segments();
    }
    return functions;
  }

 private:
  std::string folding() {
    return accumulator() + returning("seed(const Context* c)", program_.init, false) + combining() + loading() +
           storing(", Acc left", ", Acc left");
  }

  /// Each has the names of a reduce, with its number after them.
  std::string passes() {
    constexpr std::array kNames = {"Acc",         "AccTruth",   "pack",     "unpack",        "pack_item",
                                   "unpack_item", "seed",       "combine",  "call_operator", "load_item",
                                   "load_one",    "store_item", "store_one"};
    std::string text;
    std::string list;
    for (std::size_t p = 0; const ir::Program* pass : passes_of(program_)) {
      text += each(kNames, [&](const char* name) { return format("#define {0} {0}{1}\n", name, p); }) +
              Generator(*pass, plan_.passes[p], printer_).folding() +
              each(kNames, [](const char* name) { return format("#undef {}\n", name); });
      list += format(" take({})", p++);
    }
    return text.empty() ? text : format("{}#define EACH_PASS(take){}\n", text, list);
  }

  std::string places() {
    std::string text;
    for (std::size_t s = 0; s < program_.places.size(); ++s) {
      if (program_.has_place(s))
        text += giving(format("u64 place{}(const Context* c, u64 index)", s), program_.places[s]);
    }
    return text;
  }

  /// Moves the streams that move apart, or the rest.
  [[nodiscard]] std::string moving(std::string_view suffix, bool apart) const {
    const auto only = [&](auto move) {
      return [=, this](const Stream& stream) {
        return moves_apart(program_, stream.slot()) == apart ? (stream.*move)() : "";
      };
    };
    return format(
        "FUNCTION void fetch_{0}(const Context* c, Inputs* in, u64 first) {{\n{1}}}\n"
        "FUNCTION void flush_{0}(const Context* c, const Outputs* out, u64 first) {{\n{2}}}\n",
        suffix, each(inputs_, only(&Stream::fetch)), each(outputs_, only(&Stream::flush)));
  }

  [[nodiscard]] std::string groups() const {
    std::string text = format(
        "typedef struct {{\n{}  u32 unused[1];\n}} Inputs;\ntypedef struct {{\n{}  u32 unused[1];\n}} Outputs;\n"
        "FUNCTION void expect_items(const Context* c, u64 first, u32 count) {{\n{}}}\n{}",
        each(inputs_, std::mem_fn(&Stream::members)), each(outputs_, std::mem_fn(&Stream::members)),
        each(inputs_, std::mem_fn(&Stream::expect)), moving("group", false));
    if (ir::loads(program_.kind) || program_.layout == ir::Layout::whole) return text;
    const auto words_of = [&](const std::vector<Stream>& streams) {
      std::size_t number = 0;
      return each(streams, [&](const Stream& stream) {
        return moves_apart(program_, stream.slot()) ? stream.each_word(number) : "";
      });
    };
    return format("{}{}#define EACH_INPUT_APART(move){}\n#define EACH_OUTPUT_APART(move){}\n", text,
                  moving("apart", true), words_of(inputs_), words_of(outputs_));
  }

  [[nodiscard]] std::string accumulator() const {
    std::string members;
    std::size_t bytes = 0;
    std::size_t alignment = 1;
    for (const std::size_t f : member_order_) {
      members += format("  {} {};\n", ir::name_of(program_.fields[f]), codegen::member(f));
      bytes += ir::size_of(program_.fields[f]);
      alignment = std::max(alignment, ir::size_of(program_.fields[f]));
    }
    for (; bytes % alignment != 0; ++bytes) members += format("  IF_UNPADDED(u8 filler{};, )\n", bytes);
    return format("typedef struct {{\n{}}} Acc;\ntypedef IF_UNPADDED(u{}, bool) AccTruth;\n", members, 8 * alignment) +
           packing("", "", "0", 0) +
           packing("_item", ", u32 k", "k * ITEM_BYTES", plan_.marking == ir::Marking::none ? 0 : 1);
  }

  /// Two functions that move the fields from `first` on, to and from the bytes at `origin`.
  [[nodiscard]] std::string packing(std::string_view suffix, std::string_view parameter, std::string_view origin,
                                    std::size_t first) const {
    std::string puts;
    std::string gets;
    for (std::size_t f = first; f < program_.fields.size(); ++f) {
      const std::string place = format("{} + {}", origin, plan_.field_offsets[f]);
      const std::string field = "value." + codegen::member(f);
      puts += format("  {}\n", put_number("words", place, program_.fields[f], field));
      gets += format("  {} = {};\n", field, get_number("words", place, program_.fields[f]));
    }
    return format(
        "FUNCTION void pack{0}(u32* words{1}, Acc value) {{\n{2}}}\n"
        "FUNCTION Acc unpack{0}(const u32* words{1}) {{\n  Acc value = {{0}};\n{3}  return value;\n}}\n",
        suffix, parameter, puts, gets);
  }

  std::string returning(std::string_view signature, const ir::Function& function, bool in_group,
                        std::string_view linkage = "FUNCTION") {
    const std::string results = function.results.empty() ? "0" : each(member_order_, [&](std::size_t f) {
      return variable(function.results[f]) + ", ";
    });
    return format("{} Acc {} {{\n{}  const Acc result = {{{}}};\n  return result;\n}}\n", linkage, signature,
                  body(function, in_group), results);
  }

  /// An operator that is called has no context, and takes the host's numbers as parameters.
  std::string combining() {
    constexpr std::string_view kSignature = "combine(const Context* c, Acc left, Acc right)";
    if (!plan_.calls_operator) return returning(kSignature, program_.combine, false);
    std::string parameters;
    std::string arguments;
    for (const ir::Node& node : program_.combine.nodes) {
      if (node.op != Op::argument) continue;
      parameters += format(", {} argument{}", ir::name_of(node.type), node.number);
      arguments += ", " + spell_leaf(node);
    }
    return returning(format("call_operator(Acc left, Acc right{})", parameters), program_.combine, false, "OUTLINED") +
           format("FUNCTION Acc {} {{ return call_operator(left, right{}); }}\n", kSignature, arguments);
  }

  std::string loading() {
    return returning("load_item(const Context* c, const Inputs* in, u32 k, u64 index)", program_.load, true) +
           returning("load_one(const Context* c, u64 index)", program_.load, false);
  }

  std::string storing(std::string_view for_item, std::string_view for_one) {
    return format(
        "FUNCTION void store_item(const Context* c, Outputs* out, u32 k, u64 index{}) {{\n{}}}\n"
        "FUNCTION void store_one(const Context* c, u64 index{}) {{\n{}}}\n",
        for_item, body(program_.store, true), for_one, body(program_.store, false));
  }

  [[nodiscard]] std::string deferring() const {
    if (plan_.targets.empty()) return "";
    std::string adds;
    for (std::size_t t = 0; t < plan_.targets.size(); ++t) {
      const std::size_t size = program_.slots[plan_.targets[t]].item_bytes;
      adds += format("  if (target == {0}) fetch_add_{1}((GLOBAL u{2}*)c->buffer{3} + index, (u{2})value);\n", t, size,
                     8 * size, plan_.targets[t]);
    }
    return format("FUNCTION void add_to_target{0} {{\n{1}}}\nFUNCTION void defer_add{0};\n",
                  "(const Context* c, u32 target, u64 index, u64 value)", adds);
  }

  std::string storing_before_last() {
    ir::Function store = program_.store;
    for (ir::Node& node : store.nodes) {
      if (node.op == Op::equal && node.number == ir::kOnlyAtLastItem) node = ir::Node::constant(node.type, 0);
    }
    return procedure("store_before_last(const Context* c, u64 index, Acc left)", store);
  }

  std::string procedure(std::string_view signature, const ir::Function& function) {
    return format("FUNCTION void {} {{\n{}}}\n", signature, body(function, false));
  }

  /// For a function with one result, which gives `otherwise` if it is not there.
  std::string giving(std::string_view declaration, const ir::Function& function, const char* otherwise = "0") {
    return format("FUNCTION {} {{\n{}  return {};\n}}\n", declaration, body(function, false),
                  function.results.empty() ? otherwise : variable(function.results[0]));
  }

  std::string segments() {
    const std::vector<ir::Id>& bounds = program_.offset.results;
    const ir::Function place = ir::first_result_of(program_.offset);
    std::string expected;
    for (const ir::Node& node : place.nodes) {
      if (node.op == Op::load && node.operands[ir::kIndexOperand] != ir::kNone &&
          place.nodes[node.operands[ir::kIndexOperand]].op == Op::index) {
        expected += format("  if (index < {}) expect_line(c->buffer{} + index * {});\n", size_of_slot(node.number),
                           node.number, program_.slots[node.number].item_bytes);
      }
    }
    return format(
               "typedef struct {{\n  u64 place;\n  u64 length;\n  u64 first;\n}} Segment;\n"
               "FUNCTION Segment segment_at(const Context* c, u64 index) {{\n{}"
               "  const Segment segment = {{{}, {}, {}}};\n  return segment;\n}}\n",
               body(program_.offset, false), variable(bounds[0]), variable(bounds[1]),
               variable(bounds[bounds.size() == 3 ? 2 : 0])) +
           giving("u64 place_of(const Context* c, u64 index)", place) +
           format("FUNCTION void expect_segment(const Context* c, u64 index) {{\n{}}}\n", expected);
  }

  std::string binning() {
    const std::size_t terms = program_.fields.size() / 2;
    std::string takes;
    for (std::size_t t = 0; t < terms; ++t)
      takes += format(" take({}, item.{}, item.{})", t, codegen::member(2 * t + 1), codegen::member(2 * t + 2));
    return format(
               "typedef {} Bin;\ntypedef {} Cell;\n#define TERMS {}\n#define EACH_TERM(take){}\n"
               "FUNCTION GLOBAL Cell* table(const Context* c) {{ return (GLOBAL Cell*)c->buffer{}; }}\n",
               ir::name_of(program_.fields.front()), ir::name_of(program_.fields.back()), terms, takes,
               outputs_.front().slot()) +
           procedure("tally(const Context* c, u64 index)", program_.tally);
  }

  std::string ordering() {
    const std::string position = format("  item.{} = ({})position;\n", codegen::member(program_.fields.size() - 1),
                                        ir::name_of(program_.fields.back()));
    return (program_.order_form == ir::Order::comparison ? comparison() : key()) +
           returning("load_second(const Context* c, u64 index)", program_.load_second, false) +
           giving("u64 offset_of(const Context* c, u64 index)", program_.offset) +
           procedure("tally(const Context* c, u64 index)", program_.tally) +
           format("FUNCTION Acc with_position(Acc item, u64 position) {{\n{}  return item;\n}}\n",
                  program_.has_positions ? position : "");
  }

  std::string comparison() {
    return "typedef Acc Key;\nFUNCTION Key key_of(const Context* c, Acc item) { return item; }\n" +
           giving("bool precedes(const Context* c, Key left, Key right)", program_.order);
  }

  std::string key() {
    const std::vector<ir::Id>& results = program_.order.results;
    std::string words;
    std::string is_below = "(left.words[0] < right.words[0])";
    for (std::size_t w = 0; w < results.size(); ++w) {
      words += variable(results[results.size() - 1 - w]) + ", ";
      if (w == 0) continue;
      is_below =
          format("((left.words[{0}] < right.words[{0}]) | (left.words[{0}] == right.words[{0}]) & {1})", w, is_below);
    }
    return format(
        "#define KEY_WORDS {}\ntypedef u{} KeyWord;\ntypedef struct {{\n  KeyWord words[KEY_WORDS];\n}} Key;\n"
        "FUNCTION Key key_of(const Context* c, Acc left) {{\n{}  const Key key = {{{{{}}}}};\n  return key;\n}}\n"
        "FUNCTION bool precedes(const Context* c, Key left, Key right) {{ return {}; }}\n",
        results.size(), ir::key_bytes(program_) > 4 ? 64 : 32, body(program_.order, false), words, is_below);
  }

  /// Streams are read first and written last, whether they go through a group's words or straight to memory.
  std::string body(const ir::Function& function, bool in_group) {
    const bool has_inputs = in_group && (&function == &program_.load || !ir::combines(program_.kind));
    std::string reads;
    std::string writes;
    LoneItem lone;
    const auto spell = [&](const ir::Node& node) -> std::string {
      if (node.op == Op::argument && plan_.calls_operator && &function == &program_.combine)
        return format("argument{}", node.number);
      if (!ir::has_slot(node.op)) return spell_leaf(node);
      const ir::Slot& slot = program_.slots[node.number];
      if (slot.role == Role::total && node.op == Op::store)
        return format("((Context*)c)->scalar{} = {};", node.number, variable(node.operands[ir::kValueOperand]));
      if (!ir::is_stream(slot.role)) return format("c->scalar{}", node.number);
      const Stream stream(program_, node.number, slot.role == Role::read ? plan_.input_group : plan_.output_group);
      if (slot.role == Role::read) {
        // Empty buffers of two types are the same memory, and so share a slot.
        std::string name = format("item{}_{}_{}_{}", node.number, node.shift + 1, node.offset, ir::name_of(node.type));
        reads += format("  const {} {} = {};\n", ir::name_of(node.type), name,
                        has_inputs ? stream.from_group(node) : lone.load(stream, node));
        return name;
      }
      const std::string value = variable(node.operands[ir::kValueOperand]);
      if (in_group) {
        writes += format("  {}\n", stream.to_group(node, value));
      } else {
        lone.store(stream, node, value);
      }
      return "";
    };
    const auto statement = [&](ir::Id id, bool is_in_range) {
      return is_indexed(function.nodes[id]) ? indexed(function, id, is_in_range)
                                            : format("  {}\n", printer_.statement(function, id, spell));
    };
    const std::string statements =
        codegen::with_counted_loops(function, 0, static_cast<ir::Id>(function.nodes.size()), {statement, size_of_slot});
    return lone.fetches() + reads + statements + writes + lone.flushes();
  }

  [[nodiscard]] bool is_indexed(const ir::Node& node) const {
    return ir::has_slot(node.op) &&
           (program_.slots[node.number].role == Role::gather || program_.slots[node.number].role == Role::scatter);
  }

  /// The statement of a gather, scatter or atomic.
  std::string indexed(const ir::Function& function, ir::Id id, bool is_in_range) {
    const ir::Node& node = function.nodes[id];
    const std::string index = variable(node.operands[ir::kIndexOperand]);
    const std::string count = size_of_slot(node.number);
    const std::string address =
        format("c->buffer{} + {} * {}", node.number, index, program_.slots[node.number].item_bytes);
    const auto together = ItemLoad::of(program_, function, id);
    // The first member's check stands for the rest, whose words are then 0.
    is_in_range |=
        together && together->first() != id && ir::can_fault(node) && ir::can_fault(function.nodes[together->first()]);
    const std::string fits = is_in_range ? "true" : format("{} < {}", index, count);
    const std::string in_range =
        ir::can_fault(node) && !is_in_range
            ? format("check(c, {}, {}, {}, {})", fits, static_cast<int>(node.cause), index, count)
            : fits;
    const std::string item = together ? together->member(node)
                                      : format("*(GLOBAL {}*)({} + {})", ir::name_of(node.type), address, node.offset);
    const auto spell = [&](const ir::Node& /*node*/) { return spell_indexed(node, in_range, address, item); };
    return format("{}  {}\n", together && together->first() == id ? together->fetch(fits, address) : "",
                  printer_.statement(function, id, spell));
  }

  [[nodiscard]] std::string spell_leaf(const ir::Node& node) const {
    if (node.op == Op::index) return "index";
    if (node.op == Op::size) return size_of_slot(node.number);
    if (node.op == Op::fault) {
      return format("check(c, false, {}, {}, {});", static_cast<int>(node.cause), variable(node.operands[0]),
                    variable(node.operands[1]));
    }
    if (node.op == Op::argument) {
      return format("from_bits_{}(c->words[{}])", ir::name_of(node.type), 2 * program_.slots.size() + node.number);
    }
    return codegen::operand_field(node, program_.fields.size());
  }

  std::string spell_indexed(const ir::Node& node, std::string_view in_range, std::string_view address,
                            std::string_view item) {
    const ir::Slot& slot = program_.slots[node.number];
    const std::string_view type = ir::name_of(node.type);
    const std::string index = variable(node.operands[ir::kIndexOperand]);
    const ir::Id value = node.operands[ir::kValueOperand];
    if (node.op == Op::store && piece_bytes(slot) != 0) return item_store_.add(slot, node, in_range, address);
    if (node.op == Op::store) return format("if ({}) {} = {};", in_range, item, variable(value));
    if (node.op == Op::load)
      return format("{} ? {} : {}", in_range, item, value == ir::kNone ? format("({})0", type) : variable(value));
    if (node.op != Op::atomic_add) {
      const ir::Id expected = node.operands[ir::kExpectedOperand];
      return format("{} ? {}_{}(&{}, {}{}) : 0", in_range, ir::name_of_atomic(node.op), type, item, variable(value),
                    expected == ir::kNone ? "" : ", " + variable(expected));
    }
    const std::size_t size = ir::size_of(node.type);
    if (const auto target = std::ranges::find(plan_.targets, node.number); target != plan_.targets.end()) {
      return format("{} ? (defer_add(c, {}, {}, (u{}){}), 0) : 0", in_range, target - plan_.targets.begin(), index,
                    8 * size, variable(value));
    }
    return format("{0} ? ({1})fetch_add_{2}((GLOBAL u{3}*)&{4}, (u{3}){5}) : 0", in_range, type, size, 8 * size, item,
                  variable(value));
  }

  const ir::Program& program_;
  const Plan& plan_;
  std::vector<std::size_t> member_order_;  ///< Of the fields in Acc.
  codegen::Printer& printer_;
  std::vector<Stream> inputs_;
  std::vector<Stream> outputs_;
  ItemStore item_store_;
};

/// For a slot that the context holds as one value, a node that uses it.
const ir::Node* use_of_value(const ir::Program& program, std::size_t slot) {
  if (program.slots[slot].role != Role::scalar && program.slots[slot].role != Role::total) return nullptr;
  for (const ir::Function* function : program.all_functions()) {
    for (const ir::Node& node : function->nodes) {
      if (ir::has_slot(node.op) && node.number == slot) return &node;
    }
  }
  return nullptr;
}

}  // namespace

std::string buffer_macros(const ir::Program& program) {
  std::string members = program.totals.empty() ? "" : " u32 pass;";
  std::string parameters;
  std::string binding;
  for (std::size_t s = 0; s < program.slots.size(); ++s) {
    members += format(" GLOBAL u8* buffer{};", s);
    if (const std::size_t repeats = program.slots[s].repeats; repeats == 0) {
      parameters += format(", GLOBAL u8* memory{}", s);
      binding += format(" context.buffer{0} = memory{0} + (HAS_ADDRESSES ? 0 : context.words[{1}]);", s, 2 * s);
    } else {
      binding += format(" context.buffer{} = context.buffer{} - context.words[{}] + context.words[{}];", s, s - repeats,
                        2 * (s - repeats), 2 * s);
    }
    if (const ir::Node* use = use_of_value(program, s)) {
      const std::string_view type = ir::name_of(use->type);
      members += format(" {} scalar{};", type, s);
      if (program.slots[s].role == Role::scalar)
        binding += format(" context.scalar{0} = *(GLOBAL {1}*)context.buffer{0};", s, type);
    }
  }
  return format("#define CONTEXT_BUFFERS{}\n#define BUFFER_PARAMETERS {}\n#define BIND_BUFFERS{}\n", members,
                parameters, binding);
}

std::string generated_functions(const ir::Program& program, const Plan& plan) {
  codegen::Printer printer;
  const std::string functions = Generator(program, plan, printer).text();
  return printer.operations() + functions;
}

}  // namespace upsweep::gpu
