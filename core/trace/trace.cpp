#include "trace/trace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "calls/primitive.hpp"
#include "ir/evaluate.hpp"

namespace upsweep::detail {
namespace {

using ir::kNone;

/// Never 0. Threads take numbers in blocks, so that they seldom touch the shared counter.
std::uint32_t new_scope() {
  constexpr std::uint32_t kBlock = 1024;
  static std::atomic<std::uint32_t> next_block = 0;
  thread_local std::uint32_t next = 0;
  if (next % kBlock == 0) next = next_block.fetch_add(kBlock, std::memory_order_relaxed) + 1;
  return next++;
}

}  // namespace

constinit thread_local std::uint32_t region_depth = 0;

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): room_ is raw memory
Trace::Trace(DeviceState& device, Primitive primitive, std::size_t inputs, std::size_t outputs,
             const std::optional<Window>& window)
    : device_(device), primitive_(primitive), inputs_(inputs), outputs_(outputs), window_(window) {
  nodes_.reserve(128);
  scopes_.reserve(8);
  fields_.reserve(8);
  arguments_.reserve(48);
  innermost = this;
}

Trace::~Trace() { seal(); }

void Trace::seal() {
  if (innermost != this) return;
  innermost = outer_;
  region_depth = outer_depth_;
}

void Trace::refuse_outside_call() {
  throw Error(Errc::invalid_argument,
              "upsweep: a traced value, buffer[i] or up::store was used outside the lambda of a primitive; to read "
              "a buffer on the host, use Queue::download");
}

void Trace::fail(Errc code, std::string_view cause) const { device_.fail(name_of(primitive_), code, cause); }

void Trace::begin(Stage stage) {
  scopes_.clear();
  scopes_.emplace_back() = {new_scope(), kNone};
  stage_ = stage;
  parameters_ = 0;
  stores_allowed_ = false;
  add({Op::begin, Type::boolean, static_cast<std::uint16_t>(stage)});
}

Refs Trace::parameters() {
  Refs all(&memory_);
  all.reserve(2 * fields_.size());
  for (int side = stage_ == Stage::combine ? 2 : 1; side > 0; --side) {
    for (const Type type : fields_) all.push_back(add({Op::parameter, type, parameters_++}));
  }
  return all;
}

void Trace::end_with(std::span<const Ref> results) {
  for (const Ref result : results) {
    const Type type = type_of(result);
    add({Op::result, type, 0, {result.node, kNone, kNone}});
    if (stage_ == Stage::load) fields_.push_back(type);
  }
}

void Trace::end_with_note(Ref result, std::uint16_t note) {
  end_with(std::array{result});
  nodes_.back().number = note;
}

Refs Trace::invoke(const Call& call, Stage stage, std::span<const Ref> passed) {
  const auto bit = static_cast<std::uint8_t>(1U << static_cast<unsigned>(stage));
  if ((call.steady_stages->load(std::memory_order_relaxed) & bit) != 0) [[likely]]
    return invoke_once(call, stage, passed);
  Refs results = invoke_twice(call, stage, passed);
  call.steady_stages->fetch_or(bit, std::memory_order_relaxed);
  return results;
}

Refs Trace::invoke_twice(const Call& call, Stage stage, std::span<const Ref> passed) {
  const std::size_t first_node = nodes_.size();
  const std::size_t first_argument = arguments_.size();
  const std::size_t called_nodes = called_nodes_;
  const std::size_t first_slot = table_.slots().size();
  const std::uint64_t storages = Storage::made();
  const Refs trial = invoke_once(call, stage, passed);
  // A lambda that makes buffers of its own has other ones each time.
  const bool keeps_buffers = Storage::made() == storages;
  std::pmr::vector<Access> accesses(&memory_);
  if (keeps_buffers) accesses.assign(table_.accesses().begin(), table_.accesses().end());
  const std::pmr::vector<ir::Node> nodes(nodes_, &memory_);
  const std::pmr::vector<std::uint64_t> arguments(arguments_, &memory_);
  nodes_.resize(first_node);
  arguments_.resize(first_argument);
  called_nodes_ = called_nodes;
  table_.truncate(first_slot);

  Refs results = invoke_once(call, stage, passed);
  if (nodes != nodes_ || arguments != arguments_ || !std::ranges::equal(trial, results, {}, &Ref::node, &Ref::node) ||
      (keeps_buffers && !std::ranges::equal(accesses, table_.accesses(), is_same_view, &Access::view, &Access::view))) {
    fail(Errc::invalid_argument,
         "a lambda recorded something else when it was traced again, so it uses host state that changes, such as a "
         "random generator or a counter. It runs on the host once for all the items, which would all get the same "
         "number; compute from the item's index with up::iota, or upload the numbers in a buffer");
  }
  return results;
}

Refs Trace::invoke_once(const Call& call, Stage stage, std::span<const Ref> passed) {
  Refs results(&memory_);
  if (stage != Stage::store) results.reserve(4);
  passed_ = passed;
  next_passed_ = 0;
  given_back_ = &results;
  const bool allowed = std::exchange(stores_allowed_, false);
  scopes_.push_back({new_scope(), kNone});
  const std::uint32_t depth = std::exchange(region_depth, 0);
  call.trace(call.context, stage);
  if (has_abandoned_region_) {
    fail(Errc::invalid_argument,
         "an exception left a cond, a loop or a masked store, and the lambda caught it. It was thrown on the host, for "
         "every item, and left that body half recorded; catch it inside the body, or outside the call");
  }
  if (called_nodes_ != 0) check_length();
  region_depth = depth;
  scopes_.pop_back();
  stores_allowed_ = allowed;
  given_back_ = nullptr;
  for (Ref& result : results) result.scope = scopes_.back().name;
  return results;
}

void Trace::give_back(Ref value) { given_back_->push_back({id_of(value), 0}); }

void Trace::make_room() {
  check_length();
  nodes_.reserve(std::min(2 * nodes_.size(), kMostNodes));
}

void Trace::check_length() const {
  if (nodes_.size() + called_nodes_ < kMostNodes) return;
  fail(Errc::unsupported,
       fmt::format("the expression has more than {} operations, which is the limit; split it over several calls",
                   kMostNodes));
}

void Trace::check_reach(Ref ref) const {
  if (std::ranges::find(scopes_, ref.scope, &Scope::name) == scopes_.end() || ref.node >= nodes_.size()) {
    fail(Errc::invalid_argument,
         "a traced value was never set, or was used outside the function that made it; return it from cond or loop, "
         "and carry results between calls in a Buffer or a Scalar");
  }
}

Ref Trace::operation(Op op, Type type, std::span<const Ref> operands) {
  const auto operand = [&](std::size_t i) { return i < operands.size() ? id_of(operands[i]) : kNone; };
  return add({op, type, 0, {operand(0), operand(1), operand(2)}});
}

Ref Trace::argument(Type type, std::uint64_t bits) {
  arguments_.push_back(bits);
  return add({Op::argument, type, static_cast<std::uint16_t>(arguments_.size() - 1)});
}

Ref Trace::cast(Ref value, Type type) {
  if (type_of(value) == type) return value;
  if (const auto bits = known_double(value)) return derived_from(value, type, ir::convert(*bits, Type::f64, type));
  return add({ir::cast_to(type), type, 0, {value.node, kNone, kNone}});
}

std::optional<std::uint64_t> Trace::known_value(Ref ref) const {
  const ir::Node& node = node_of(ref);
  if (node.op == Op::argument) return arguments_[node.number];
  return node.op == Op::constant ? std::optional(node.bits()) : std::nullopt;
}

void Trace::open(Op op, const Ref* condition) {
  const auto depth = std::ranges::count_if(scopes_, [](Scope scope) { return scope.region != kNone; });
  if (std::cmp_equal(depth, kMostNesting)) {
    fail(Errc::unsupported,
         fmt::format("cond and loop are nested more than {} deep, which is the limit", kMostNesting));
  }
  const Ref region = operation(op, Type::boolean, {condition, condition != nullptr ? 1U : 0U});
  scopes_.push_back({new_scope(), region.node});
  ++region_depth;
}

void Trace::test(Ref condition) { add({Op::test, Type::boolean, 0, {scopes_.back().region, id_of(condition), kNone}}); }

void Trace::close() {
  add({Op::end, Type::boolean, 0, {scopes_.back().region, kNone, kNone}});
  scopes_.pop_back();
  --region_depth;
}

void Trace::abandon() noexcept {
  has_abandoned_region_ = true;
  if (scopes_.back().region == kNone) return;  // the exception is already leaving the call
  scopes_.pop_back();
  --region_depth;
}

bool Trace::is_in_region() const {
  return std::ranges::any_of(scopes_, [](Scope scope) { return scope.region != kNone; });
}

}  // namespace upsweep::detail
