#include "runtime/trace.hpp"

#include <fmt/core.h>

#include <atomic>
#include <utility>

#include "runtime/queue_state.hpp"

namespace upsweep::detail {
namespace {

using ir::kNone;
using ir::Role;

thread_local Trace* innermost = nullptr;

/// Never 0. Threads take numbers in blocks, so that they seldom touch the shared counter.
std::uint32_t new_scope() {
  constexpr std::uint32_t kBlock = 1024;
  static std::atomic<std::uint32_t> next_block = 0;
  thread_local std::uint32_t next = 0;
  if (next % kBlock == 0) next = next_block.fetch_add(kBlock, std::memory_order_relaxed) + 1;
  return next++;
}

}  // namespace

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): room_ is raw memory
Trace::Trace(DeviceState& device, Primitive primitive, std::size_t inputs, std::size_t outputs)
    : device_(device), primitive_(primitive), inputs_(inputs), outputs_(outputs), outer_(innermost) {
  nodes_.reserve(128);
  slots_.reserve(16);
  accesses_.reserve(16);
  arguments_.reserve(48);
  innermost = this;
}

Trace::~Trace() { innermost = outer_; }

Trace& Trace::current() {
  if (innermost == nullptr) {
    throw Error(Errc::invalid_argument,
                "upsweep: a traced value, buffer[i] or up::store was used outside the lambda of a primitive; to read "
                "a buffer on the host, use Queue::download");
  }
  return *innermost;
}

void Trace::fail(Errc code, std::string_view cause) const { device_.fail(name_of(primitive_), code, cause); }

void Trace::begin(Stage stage) {
  scope_ = new_scope();
  stage_ = stage;
  parameters_ = 0;
  add({Op::begin, Type::boolean, static_cast<std::uint16_t>(stage)});
}

Ref Trace::add(const ir::Node& node) {
  if (nodes_.size() == kMostNodes) {
    fail(Errc::unsupported,
         fmt::format("the expression has more than {} operations, which is the limit; split it over several calls",
                     kMostNodes));
  }
  nodes_.push_back(node);
  return {static_cast<ir::Id>(nodes_.size() - 1), scope_};
}

ir::Id Trace::id_of(Ref ref) const {
  if (ref.scope != scope_ || ref.node >= nodes_.size()) {
    fail(Errc::invalid_argument,
         "a traced value was never set, or was used outside the function that made it; carry results between calls in "
         "a Buffer or a Scalar");
  }
  return ref.node;
}

Ref Trace::argument(Type type, std::uint64_t bits) {
  arguments_.push_back(bits);
  return add({Op::argument, type, static_cast<std::uint16_t>(arguments_.size() - 1)});
}

Ref Trace::cast(Ref value, Type type) {
  return type_of(value) == type ? value : add({ir::cast_to(type), type, 0, {value.node, kNone, kNone}});
}

Ref Trace::index(std::size_t count, Direction direction) {
  const Ref forward = add({Op::index, Type::u64});
  if (direction == Direction::forward) return forward;
  return add({Op::subtract, Type::u64, 0, {argument(Type::u64, count - 1).node, forward.node, kNone}});
}

Ref Trace::input_index(std::size_t count, Direction direction) {
  check_size("input", count, inputs_);
  return index(count, direction);
}

void Trace::check_size(std::string_view what, std::size_t count, std::size_t expected) const {
  if (count == expected) return;
  fail(Errc::invalid_argument,
       fmt::format("the sizes differ: one {} has {} items and another has {}; slice them to one size", what, expected,
                   count));
}

Ref Trace::read(const View& view, Type type, Direction direction) {
  check_size("input", view.count, inputs_);
  return add({Op::load, type, slot_for({type, Role::read, direction == Direction::backward}, {view})});
}

void Trace::write(const View& view, Ref value, Direction direction) {
  check_size("output", view.count, outputs_);
  const Type type = type_of(value);
  add({Op::store,
       type,
       slot_for({type, Role::write, direction == Direction::backward}, {view}),
       {kNone, value.node, kNone}});
}

Ref Trace::scalar(const View& view, Type type) {
  if (!view.storage) fail(Errc::invalid_argument, "a Scalar is empty; assign a result to it first");
  return add({Op::load, type, slot_for({type, Role::scalar}, {view})});
}

Ref Trace::gather(const View& view, Type type, Ref index, const Ref* fallback) {
  const auto slot = slot_for({type, Role::gather}, {view, is_own_index(index, view), false, stores_allowed_});
  return add(
      {Op::load, type, slot, {cast(index, Type::u64).node, fallback != nullptr ? id_of(*fallback) : kNone, kNone}});
}

void Trace::scatter(const View& view, Ref index, Ref value, const Ref* mask) {
  if (!stores_allowed_) {
    fail(Errc::invalid_argument,
         "up::store was called from a pure function, which may run more than once an item; store only from the "
         "function of for_each, map or sink");
  }
  const Type type = type_of(value);
  const auto slot = slot_for({type, Role::scatter}, {view, is_own_index(index, view), mask != nullptr, true});
  first_slot_after_stores_ = slots_.size();
  add({Op::store, type, slot, {cast(index, Type::u64).node, value.node, mask != nullptr ? id_of(*mask) : kNone}});
}

bool Trace::is_own_index(Ref index, const View& view) const {
  const std::size_t count = stage_ == Stage::load ? inputs_ : outputs_;
  ir::Node node = nodes_[id_of(index)];
  while (node.op == Op::to_integer && count <= ir::highest(node.type)) node = nodes_[node.operands[0]];
  return node.op == Op::index && count <= view.count;
}

std::uint16_t Trace::slot_for(ir::Slot slot, Access access) {
  // An access at the item's own index may become a stream, depending on the stores before and after it. So it shares a
  // slot only with a read that no store separates from it. Outputs never share, so that a repeated one is caught.
  const bool may_share = slot.role != Role::write && (!access.at_own_index || slot.role != Role::scatter);
  for (std::size_t known = slots_.size(); may_share && known-- > 0;) {
    const Access& other = accesses_[known];
    if (slots_[known] == slot && other.view.storage == access.view.storage && other.view.offset == access.view.offset &&
        other.view.count == access.view.count && other.at_own_index == access.at_own_index &&
        other.is_ordered == access.is_ordered) {
      if (!access.at_own_index || known >= first_slot_after_stores_) return static_cast<std::uint16_t>(known);
    }
  }
  if (slots_.size() == kMostSlots) {
    fail(Errc::unsupported,
         fmt::format("the call uses more than {} buffers and Scalar fields, which is the limit; split it over several "
                     "calls",
                     kMostSlots));
  }
  slots_.push_back(slot);
  accesses_.push_back(std::move(access));
  return static_cast<std::uint16_t>(slots_.size() - 1);
}

}  // namespace upsweep::detail
