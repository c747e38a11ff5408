#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory_resource>
#include <optional>
#include <span>
#include <string_view>
#include <upsweep/detail/recorder.hpp>
#include <vector>

#include "calls/access.hpp"
#include "devices/device_state.hpp"
#include "ir/subroutine.hpp"
#include "ir/tape.hpp"
#include "support/inline_function.hpp"
#include "trace/call_heap.hpp"

namespace upsweep::detail {

inline constexpr std::size_t kMostNodes = 65'000;
inline constexpr std::size_t kMostNesting = 64;  ///< Of regions.

/// The fields of one item, or of several in a row.
using Refs = std::pmr::vector<Ref>;

class Steps;
class Trace;
struct Strides;
using SubroutineBody = InlineFunction<Ref(Trace&, std::span<const Ref> operands)>;

/// Makes a kernel take only some of a call's items. Its item 0 is the call's item `first`.
struct Window {
  std::size_t first;
  std::size_t inputs;  ///< Of the whole call.
  std::size_t outputs;
};

/// A Scalar that says how many of a kernel's items to take.
struct Count {
  View view;
  Type type;
  bool must_fit = true;  ///< Otherwise one that is past the end is no fault.
};

/// The record of one kernel. While it lives, it is what the calling thread's `record_` functions write to.
class Trace {
 public:
  Trace(DeviceState& device, Primitive primitive, std::size_t inputs, std::size_t outputs,
        const std::optional<Window>& window = {});
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace();

  /// Ends the recording early, so that traces need not be destroyed in order.
  void seal();

  /// Throws `invalid_argument` outside a call.
  static Trace& current() {
    if (innermost == nullptr) refuse_outside_call();
    return *innermost;
  }

  [[noreturn]] void fail(Errc code, std::string_view cause) const;

  // The kernel's functions. Their parameters are whole items, with the fields that `load` returned. `parameters`
  // gives both of an operator's, and otherwise the next one.
  void begin(Stage stage);
  Refs parameters();
  void end_with(std::span<const Ref> results);
  /// Gives `load` its first result.
  void end_with_mark(Ref mark, ir::Marking marking) { end_with_note(mark, static_cast<std::uint16_t>(marking)); }
  /// Gives a histogram's `load` its results.
  void end_with_terms(std::span<const Ref> results, Op op) {
    for (const Ref result : results) end_with_note(result, static_cast<std::uint16_t>(op));
  }
  /// Gives `load` its last result, as ir::Program::has_positions describes.
  void end_with_position(Type type) { end_with_note(constant(type, 0), ir::kIsPosition); }
  void end_with_order(std::span<const Ref> results, ir::Order form) {
    for (const Ref result : results) end_with_note(result, static_cast<std::uint16_t>(form));
  }
  /// For a merge, whose two inputs differ in size.
  void set_inputs(std::size_t count) { inputs_ = count; }

  /// Records one of the user's functions at this point. It takes what is passed, and gives back its results. The
  /// first time that its code is seen it runs twice, and must record the same.
  Refs invoke(const Call& call, Stage stage, std::span<const Ref> passed = {});
  Ref take_passed() { return passed_[next_passed_++]; }
  void give_back(Ref value);
  void allow_stores(bool allowed) { stores_allowed_ = allowed; }

  // Values.
  Ref operation(Op op, Type type, std::span<const Ref> operands);
  /// An operation that has the type of its first operand.
  Ref like_first(Op op, std::initializer_list<Ref> operands) {
    return operation(op, type_of(*operands.begin()), operands);
  }
  Ref argument(Type type, std::uint64_t bits);
  Ref constant(Type type, std::uint64_t bits) { return add(ir::Node::constant(type, bits)); }
  Ref cast(Ref value, Type type);
  [[nodiscard]] const ir::Node& node_of(Ref ref) const { return nodes_[id_of(ref)]; }
  [[nodiscard]] Type type_of(Ref ref) const { return node_of(ref).type; }
  /// The bits of an argument or a constant.
  [[nodiscard]] std::optional<std::uint64_t> known_value(Ref ref) const;
  /// The same, if it is a `double`. The host converts such a number itself, as the device may have no `double`.
  [[nodiscard]] std::optional<std::uint64_t> known_double(Ref ref) const {
    return type_of(ref) == Type::f64 ? known_value(ref) : std::nullopt;
  }
  /// A number that the host has worked out from `known`, and is a constant if that is one.
  Ref derived_from(Ref known, Type type, std::uint64_t bits) {
    return node_of(known).op == Op::constant ? constant(type, bits) : argument(type, bits);
  }

  /// Gives what `body` would, which sees only the operands, of which there are at most five. Their types must be the
  /// same in every call with this name. It is in trace_subroutines.cpp.
  Ref call(ir::Subroutine name, std::span<const Ref> operands, const SubroutineBody& body);

  // Regions.
  void open(Op op, const Ref* condition);
  void test(Ref condition);
  void close();
  /// Leaves a region unfinished, which spoils the function around it.
  void abandon() noexcept;
  [[nodiscard]] std::size_t stores() const { return stores_; }

  // Memory. These are in trace_memory.cpp.
  Ref input_index(std::size_t count, Direction direction);
  Ref output_index(Direction direction);
  /// The index that the function being recorded is called with.
  Ref own_index() { return add({Op::index, Type::u64}); }
  /// Whether the item at hand is the kernel's last.
  Ref is_last_item();
  /// Makes inputs give the item before (-1) or after (1) the one at hand, as ir::Node::shift does.
  void shift_inputs(std::int8_t shift) { shift_ = shift; }
  void read(const View& view, Format format, Direction direction, Ref* item);
  void write(const View& view, Format format, const Ref* item, Direction direction);
  Ref scalar(const View& view, Type type);
  void gather(const View& view, Format format, Ref index, const Ref* fallback, Ref* item,
              ir::Cause cause = ir::Cause::read);
  void scatter(const View& view, Format format, Ref index, const Ref* item, ir::Cause cause = ir::Cause::store);
  void fault(ir::Cause cause, Ref index, Ref count);
  Ref atomic(Op op, const View& view, Ref index, const Ref* operands);

  // Parts of inputs and outputs. These are in trace_parts.cpp.
  /// Until `leave`, streams have `count` items and are touched at `position`. One out of range is no fault.
  void visit(Ref position, std::size_t count) { visits_.push_back({position, count}); }
  /// The same, to read one of the call's own items again.
  void revisit(Ref position, std::size_t count) {
    visits_.push_back({.position = position, .count = count, .is_again = true});
  }
  /// These do so for the parts of parts.hpp and matrix.hpp.
  Direction visit_slice(std::size_t offset, std::size_t size, std::size_t count, Direction direction, bool writes);
  Direction visit_strided(const Strides& strides, std::size_t count, Direction direction, bool writes);
  void visit_row(std::size_t height, std::size_t length, Direction direction);
  void leave() { visits_.pop_back(); }
  /// Has the kernel stop after as many items as a Scalar says. Of several, the least holds.
  void stop_at(const Count& count) { counts_.push_back(count); }
  void stop_at(std::span<const Count> counts) { counts_.insert(counts_.end(), counts.begin(), counts.end()); }
  /// Lets inputs have those counts, in a kernel that keeps within them by other means.
  void pass_over(std::span<const Count> counts) { passed_over_ = counts; }
  /// `stop_at` for an input of `size` items, which must be the kernel's own.
  void take_first(const Count& count, std::size_t size, Direction direction);
  [[nodiscard]] bool has_count() const { return !counts_.empty(); }
  /// How many items that leaves, as a u64. It `reports` a count that is past the end.
  Ref count(bool reports) { return least_of(counts_, inputs_, reports); }
  Ref least_of(std::span<const Count> counts, std::size_t items, bool reports);
  [[nodiscard]] std::span<const Count> counts() const { return counts_; }

  /// Those that it is one of. A trial has none.
  Steps* steps = nullptr;

  [[nodiscard]] DeviceState& device() const { return device_; }
  [[nodiscard]] Primitive primitive() const { return primitive_; }
  [[nodiscard]] std::size_t inputs() const { return inputs_; }
  [[nodiscard]] std::size_t outputs() const { return outputs_; }
  [[nodiscard]] bool has_window() const { return window_.has_value(); }
  /// Of the accumulator, once `load` has been recorded.
  [[nodiscard]] std::span<const Type> fields() const { return fields_; }
  [[nodiscard]] std::span<const ir::Node> nodes() const { return nodes_; }
  [[nodiscard]] std::span<ir::Slot> slots() { return table_.slots(); }
  [[nodiscard]] std::span<const ir::Slot> slots() const { return table_.slots(); }
  [[nodiscard]] std::span<const Access> accesses() const { return table_.accesses(); }
  [[nodiscard]] std::span<const std::uint64_t> arguments() const { return arguments_; }
  [[nodiscard]] std::pmr::memory_resource* memory() { return &memory_; }

 private:
  /// A function, or a region of one, whose values are in reach.
  struct Scope {
    std::uint32_t name;
    ir::Id region;  // kNone for a function
  };

  struct Visit {
    /// Empty in a slice of streams, which are still streams. Its item 0 is `first` items on, in their direction.
    std::optional<Ref> position;
    std::size_t count;
    std::size_t first = 0;
    const Footprint* footprint = nullptr;   ///< Of the positions, if strides bound them.
    std::size_t row_length = 0;             ///< As in Access, for a buffer that is read forwards.
    ir::Strided strided = ir::Strided::no;  ///< These two are as in ir::Slot.
    std::uint16_t run = ir::kNoRun;
    bool is_again = false;
  };

  [[noreturn]] static void refuse_outside_call();

  // It is inline so that a node is built in its place. Copying one that was just written stalls the processor.
  [[gnu::always_inline]] Ref add(const ir::Node& node) {
    if (nodes_.size() == nodes_.capacity()) [[unlikely]]
      make_room();
    const auto id = static_cast<ir::Id>(nodes_.size());
    nodes_.emplace_back() = node;
    return {id, scopes_.back().name};
  }
  void make_room();
  void check_length() const;
  const ir::Function& define(ir::Subroutine name, std::span<const Ref> operands, const SubroutineBody& body);
  void end_with_note(Ref result, std::uint16_t note);
  Refs invoke_once(const Call& call, Stage stage, std::span<const Ref> passed);
  Refs invoke_twice(const Call& call, Stage stage, std::span<const Ref> passed);
  /// The node that `ref` names. Throws unless it is in reach.
  [[nodiscard]] ir::Id id_of(Ref ref) const {
    if (ref.scope != scopes_.back().name || ref.node >= nodes_.size()) check_reach(ref);
    return ref.node;
  }
  void check_reach(Ref ref) const;
  [[nodiscard]] bool is_in_region() const;

  Ref directed(Ref forward, std::size_t count, Direction direction);
  [[nodiscard]] Window window() const { return window_.value_or(Window{0, inputs_, outputs_}); }
  /// Whether buffers are now touched at the item's own index, or a fixed way on from it.
  [[nodiscard]] bool has_streams() const { return visits_.empty() || !visits_.back().position; }
  /// Whether they are touched at just that index, in the whole call.
  [[nodiscard]] bool is_at_own_item() const { return visits_.empty() && shift_ == 0 && !window_; }
  /// Of the streams that are now in reach.
  [[nodiscard]] std::size_t stream_size(bool writes) const;
  /// How far into those the kernel's item 0 is.
  [[nodiscard]] std::size_t skipped() const { return window().first + (visits_.empty() ? 0 : visits_.back().first); }
  /// The position in them of the item at hand, going forwards.
  Ref position();
  /// Gives `mapped` for a position that is below `size`, and one that is out of range for any other.
  Ref if_within(Ref mapped, std::size_t size);
  /// A slot for a buffer that is touched at the position of the visit.
  std::uint16_t visited_slot(Format format, ir::Role role, Access&& access, Direction direction);
  /// The `count` items of a stream that are in the window.
  [[nodiscard]] View windowed(const View& view, Format format, std::size_t count, Direction direction) const;
  void check_size(std::size_t count, bool writes) const;
  [[nodiscard]] bool is_own_index(Ref index, const View& view) const;
  std::uint16_t slot_for(Format format, ir::Role role, Access&& access, Direction direction = Direction::forward);
  std::uint16_t slot_for(const ir::Slot& slot, Access&& access);
  /// A `bool` is true for any byte but 0.
  Ref load(ir::Node node);
  void count_store(std::string_view name);
  void add_stores(std::uint16_t slot, Format format, ir::Id index, const Ref* item, ir::Cause cause);

  // The initial-exec model would be quicker, but dlopen would then have to find static room for all thread-local data.
  static inline thread_local Trace* innermost = nullptr;

  DeviceState& device_;
  Primitive primitive_;
  std::size_t inputs_;
  std::size_t outputs_;
  std::optional<Window> window_;
  Trace* outer_ = innermost;
  std::uint32_t outer_depth_ = region_depth;

  Stage stage_ = Stage::init;
  std::uint16_t parameters_ = 0;
  bool stores_allowed_ = false;
  bool has_abandoned_region_ = false;
  std::int8_t shift_ = 0;
  std::size_t stores_ = 0;
  std::size_t called_nodes_ = 0;
  std::span<const Ref> passed_;
  std::size_t next_passed_ = 0;
  Refs* given_back_ = nullptr;

  // An ordinary call fits in this room, and so allocates nothing.
  std::array<std::byte, 6144> room_;
  CallHeap heap_{device_, primitive_};
  std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size(), &heap_};
  std::pmr::vector<ir::Node> nodes_{&memory_};
  std::pmr::vector<std::uint64_t> arguments_{&memory_};
  std::pmr::vector<Type> fields_{&memory_};
  std::pmr::vector<Scope> scopes_{&memory_};
  std::pmr::vector<Visit> visits_{&memory_};
  std::pmr::vector<Count> counts_{&memory_};
  std::span<const Count> passed_over_;
  SlotTable table_{&memory_};
};

}  // namespace upsweep::detail
