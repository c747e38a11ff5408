// A kernel, as every backend receives it: the buffers that it touches, and pure functions between them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "ir/kind.hpp"
#include "ir/types.hpp"

namespace upsweep::ir {

/// A node's position in its function. Operands come before their users.
using Id = std::uint32_t;
inline constexpr Id kNone = UINT32_MAX;

/// Why a kernel reported a fault. A store with `none` is the library's own, and is just skipped if out of range.
enum class Cause : std::uint8_t {
  read,
  store,
  too_many_results,
  bad_offset,
  bad_init,
  narrow_position,
  bad_part,
  bad_range,
  bad_bin,
  narrow_count,
  bad_count,
  no_items,
  none
};

/// One step of a function. Beside arithmetic there are:
///
///   constant    its bits are in the place of operands
///   argument    host scalar `number`
///   parameter   the function's parameter `number`
///   index       the position of the item at hand
///   size        the number of items in slot `number`
///   load        from slot `number`; operands: index, fallback
///   store       to slot `number`; operands: index, value
///   atomic_*    the same, and for an exchange the value that is expected; gives what was there before
///   fault       reports its cause; operands: an index, a count
///
/// Only gathers and scatters have an index. A gather with no fallback reports an index out of range. Nothing loads a
/// `boolean`: a byte in memory may hold anything, so it is loaded as a u8 and compared with 0.
///
/// A region runs from a `when` or a `loop` to its `end`. No value leaves it, except through a variable:
///
///   variable    operand: its first value
///   read        operand: a variable; gives its value at this point
///   assign      operands: a variable, a value
///   when        operand: the condition under which the region runs
///   loop        repeats the region
///   test        operands: the loop, the condition without which it is left
///   end         operand: the region's first node
///
/// An `equal` whose `number` is kOnlyAtLastItem is false at every other item, as a backend may assume.
///
/// `begin` and `result` mark out functions on the tape. The `number` of a result of `load` is its Marking, or
/// kIsPosition, or for a histogram its operator, and that of a result of `order` is the Order. Only the tape has
/// `call`, which runs Subroutine `number`, and `operands`, which stands for its own among those of a call.
struct Node {
  Op op;
  Type type;
  std::uint16_t number = 0;
  std::array<Id, 3> operands = {kNone, kNone, kNone};
  /// A load from a stream takes the item before (-1) or after (1) the one at hand. At the ends it takes that one.
  std::int8_t shift = 0;
  Cause cause = Cause::read;  ///< What the node reports, if it can fault.
  std::uint16_t offset = 0;   ///< Of a load or store, in bytes, within an item that is a struct.

  static Node constant(Type type, std::uint64_t bits) {
    return {Op::constant, type, 0, {static_cast<Id>(bits), static_cast<Id>(bits >> 32), 0}};
  }

  [[nodiscard]] std::uint64_t bits() const { return operands[0] | std::uint64_t{operands[1]} << 32; }

  friend bool operator==(const Node&, const Node&) = default;
};

inline constexpr std::uint16_t kOnlyAtLastItem = 1;
inline constexpr std::uint16_t kIsPosition = UINT16_MAX;
inline constexpr std::size_t kIndexOperand = 0;
inline constexpr std::size_t kValueOperand = 1;
inline constexpr std::size_t kExpectedOperand = 2;

constexpr bool is_atomic(Op op) { return op >= Op::atomic_add && op <= Op::atomic_compare_exchange; }
constexpr std::string_view name_of_atomic(Op op) {
  constexpr std::array kNames = {"atomic_add", "atomic_min", "atomic_max",
                                 "atomic_or",  "atomic_and", "atomic_compare_exchange"};
  return kNames.at(static_cast<std::size_t>(op) - static_cast<std::size_t>(Op::atomic_add));
}
constexpr bool is_store(Op op) { return op == Op::store || is_atomic(op); }
constexpr bool has_slot(Op op) { return op == Op::load || is_store(op); }
inline bool has_effect(const Node& node) { return is_store(node.op) || node.op == Op::fault; }
constexpr bool opens_region(Op op) { return op == Op::when || op == Op::loop; }

/// Calls `visit` on each operand that the node has.
template <class SomeNode, class Visit>
void for_each_operand(SomeNode& node, Visit&& visit) {
  if (node.op == Op::constant) return;
  for (auto& operand : node.operands) {
    if (operand != kNone) visit(operand);
  }
}

inline bool can_fault(const Node& node) {
  if (!has_slot(node.op) || node.cause == Cause::none) return node.op == Op::fault;
  return node.operands[kIndexOperand] != kNone && (is_store(node.op) || node.operands[kValueOperand] == kNone);
}

/// How a kernel uses a buffer. A stream, read or written, is touched only at the item's own index. A `total` is
/// a field of one of Program::totals. It has an item for each row, is touched only at the row at hand, and need never
/// reach memory.
enum class Role : std::uint8_t { read, write, gather, scatter, scalar, total };

constexpr bool is_stream(Role role) { return role == Role::read || role == Role::write; }
constexpr bool is_written(Role role) { return role == Role::write || role == Role::scatter; }

/// What of a stream, or of a scatter of structs, begins (if reversed, ends) on a 16-byte boundary. For a strided slot,
/// the items of each such 16 bytes are also neighbours in the call.
enum class Alignment : std::uint8_t { nothing, start, each_line };

/// A gather or scatter is strided if it has the place of a stream: it is in no region, and its index is in range and
/// follows from the item's own. See ir/strided.hpp.
enum class Strided : std::uint16_t {
  no,
  yes,
  repeating,  ///< It is read over and over, and so comes from the caches.
  across,     ///< In a map of columns, whose items are neighbours in this slot.
};

inline constexpr std::uint16_t kNoRun = UINT16_MAX;

inline constexpr std::size_t kMostBuffers = 100;

struct Slot {
  std::uint16_t item_bytes;
  Role role;
  bool reversed = false;  ///< Item 0 of the stream is the buffer's last.
  Alignment aligned = Alignment::nothing;
  bool is_readable = true;   ///< By kernels. Wrapped memory may be only for writing.
  bool is_alone = false;     ///< It is a scatter, and no other slot has any of its memory.
  bool has_members = false;  ///< An item is more than one number.
  /// How many slots back there is one of the same buffer, or 0. It is set only past kMostBuffers slots, where a
  /// kernel has no room for a parameter for each.
  std::uint16_t repeats = 0;
  Strided strided = Strided::no;
  /// The argument that says how many items in a row of a strided slot are neighbours, if any are.
  std::uint16_t run = kNoRun;

  friend bool operator==(const Slot&, const Slot&) = default;
};

struct Function {
  std::vector<Node> nodes;
  std::vector<Id> results;

  Id add(const Node& node) {
    nodes.push_back(node);
    return static_cast<Id>(nodes.size() - 1);
  }

  [[nodiscard]] bool can_fault() const;
  /// Whether it may fault, or never return, when given made-up values.
  [[nodiscard]] bool needs_real_items() const;
};

/// Whether a kernel takes its input as one line, as many lines end to end, or as lines that interleave. A sort, reduce
/// or scan may also take segments, which are rows of any lengths.
///
/// A map has `rows` only with totals, and `each_row` if its items are those rows themselves. It has `columns` if some
/// slot is strided across.
enum class Layout : std::uint8_t { whole, rows, columns, segments, each_row };

/// What `order` is. A key is unsigned words, the most significant first, of which all but the first are u64.
enum class Order : std::uint8_t {
  key,         ///< (fields) -> key
  whole_key,   ///< The same, and items with equal keys have equal fields, so that any sort of them is stable.
  comparison,  ///< (left fields, right fields) -> whether the left goes before the right. It may be no order at all.
};

/// What the prefix of no items is. An identity is only ever an answer: it is not folded into other prefixes.
enum class Seed : std::uint8_t { none, identity, init };

/// Says that each item of a scan has a flag, and that field 0 is a mark: twice the number of flags before the last
/// item, plus that item's own. A backend may ignore this, or keep one bit for each item in the place of its mark,
/// because
///
/// - the operator's other fields ask only whether the left mark is odd or the right one above 1;
/// - with `flags`, `store` asks only whether the mark is odd;
/// - with `ranks`, the scan is inclusive, and `store` does nothing for an even mark except at the last item. There is
///   at least one more field.
enum class Marking : std::uint8_t { none, flags, ranks };

/// Of a user's. An exact sum of `double` has a few more.
inline constexpr std::size_t kMostAccumulatorBytes = 256;
/// Of the fields of an item that is put in order. Wider ones are left where they are, and their positions move.
inline constexpr std::size_t kMostMovedBytes = 80;

template <class SomeProgram>
auto functions_of(SomeProgram& p) {
  return std::array{&p.init, &p.load, &p.combine, &p.store, &p.order, &p.load_second, &p.offset, &p.tally, &p.count};
}

struct Program {
  Kind kind = Kind::map;
  Layout layout = Layout::whole;
  std::vector<Slot> slots;
  std::size_t arguments = 0;

  std::vector<Type> fields;  ///< Of the accumulator or item. A map has none.
  Seed seed = Seed::none;
  Marking marking = Marking::none;
  std::optional<Op> builtin;  ///< Set where `combine` is this one operation on a lone field, and for a histogram.
  Order order_form = Order::key;
  /// Only with segments. The last field is then the item's position in its segment, which the backend fills in.
  bool has_positions = false;

  Function init;     ///< () -> fields, unless the seed is `none`.
  Function load;     ///< (index) -> fields
  Function combine;  ///< (left fields, right fields) -> fields
  Function store;    ///< (index, fields). It is the whole of a map, and beside `tally` the only function that writes.
  Function order;    ///< It may be given only items that were loaded.
  Function load_second;  ///< (index) -> fields
  /// For a sort, (index) -> the u64 at which a segment starts, and the one before it ends. They never fall, or pass the
  /// input's end. Items in no segment are not stored.
  ///
  /// For a reduce or scan, (segment) -> its place and its length, as u64. The place is how many items the segments
  /// before it have, and is the index of its first, unless a reduce gives that index as a third result. With two
  /// results, the place after the last segment is where that ends. A segment never passes the input's end, but after
  /// bad input the places may be in any order. Any results will then do, so long as they come soon. To report that, it
  /// must run for the first segment and the last, and for each whose end is the input's, or is before its start.
  Function offset;
  /// (index). A partition runs it once, with the number of items whose key is 0 as its index. A histogram runs it with
  /// at least one of the bins that are past the last, if there are any.
  Function tally;
  /// () -> how many of the launch's segments a reduce or scan has, as a u64. Without it, all.
  ///
  /// A map, reduce, scan, histogram, sort or top_k of a whole array may have it too, for how many of the line's items
  /// to take. See backend::Launch::cut_to.
  Function count;

  /// Reduces of the same rows, which come before a map or reduce of them, in this order. They have the same slots and
  /// arguments, and their `store` only writes each field to a `total`.
  std::vector<Program> totals;
  /// By slot, (index) -> the place of that item in a stream, where that is not the index. See ir/strided.hpp.
  std::vector<Function> places;

  /// In the order of detail::Stage.
  [[nodiscard]] auto functions() { return functions_of(*this); }
  [[nodiscard]] auto functions() const { return functions_of(*this); }
  /// With those of the totals.
  [[nodiscard]] std::vector<const Function*> all_functions() const;
  [[nodiscard]] bool has_place(std::size_t slot) const { return !places.empty() && !places[slot].nodes.empty(); }
  [[nodiscard]] bool has_count_of_items() const { return layout == Layout::whole && !count.results.empty(); }
  [[nodiscard]] bool can_fault() const;
  [[nodiscard]] bool uses(Type type) const;
};

/// Of all the words that `order` gives.
std::size_t key_bytes(const Program& program);

}  // namespace upsweep::ir
