// The calls through which the templates record a trace. They act on the innermost `submit` of the calling thread.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <upsweep/compiler.hpp>
#include <upsweep/detail/types.hpp>

namespace upsweep::detail {

class QueueState;
class Storage;

/// A run of items in device memory. `storage` is null only where `count` is 0.
struct View {
  std::shared_ptr<Storage> storage;
  std::size_t offset = 0;  ///< In bytes.
  std::size_t count = 0;
};

/// A recorded value. `scope` names the function that was being traced, so that a stray value is caught.
struct Ref {
  std::uint32_t node = 0;
  std::uint32_t scope = 0;
};

/// A host number, in the low bytes of `bits`.
struct Number {
  Type type;
  std::uint64_t bits;
};

/// One number within an item in memory.
struct Member {
  Type type;
  std::uint16_t offset;
};

/// How a buffer's items lie in memory. Where an item has several members, each has its own Ref.
struct Format {
  const Member* members;
  std::uint16_t count;
  std::uint16_t bytes;
};

enum class Primitive : std::uint8_t {
  map,
  for_each,
  evaluate,
  reduce,
  inclusive_scan,
  exclusive_scan,
  copy_if,
  argmin,
  argmax,
  sort,
  sort_by_key,
  argsort,
  top_k,
  nth_element,
  merge,
  partition,
  unique,
  set_union,
  set_intersection,
  set_difference,
  histogram
};

/// The functions of a kernel, as ir/program.hpp describes them. A map has only `store`.
enum class Stage : std::uint8_t { init, load, combine, store, order, load_second, offset, tally, count };

enum class Direction : bool { forward, backward };

/// The size of an output that takes any number of items.
inline constexpr std::size_t kAnySize = SIZE_MAX;

/// The user's side of a call. The library asks it to record each function where it needs that, perhaps more than once.
struct Call {
  Primitive primitive;
  std::size_t inputs;
  std::size_t outputs;
  bool has_init;
  void (*trace)(const void* context, Stage stage);
  const void* context;
  /// One bit for each Stage that has recorded the same twice running. All calls of the same code share it.
  std::atomic<std::uint8_t>* steady_stages;
  bool is_exact = false;  ///< The operator is `exact_sum`, for which `combine` adds.
};

/// `trace(stage)` must outlive the result.
template <class Trace>
Call describe(Primitive primitive, std::size_t inputs, std::size_t outputs, const Trace& trace, bool has_init = false) {
  const auto thunk = [](const void* context, Stage stage) { (*static_cast<const Trace*>(context))(stage); };
  static std::atomic<std::uint8_t> steady_stages = 0;
  return {primitive, inputs, outputs, has_init, thunk, &trace, &steady_stages};
}

/// Traces the call, checks what it recorded, and runs that on the queue.
UPSWEEP_EXPORT void submit(QueueState& queue, const Call& call);

UPSWEEP_EXPORT void record_stores_allowed(bool allowed);
/// The next of the values that the function being traced is called with.
UPSWEEP_EXPORT Ref record_parameter();
UPSWEEP_EXPORT void record_result(Ref value);

/// The operands have one type, unless they are a pair that mixed_signs.hpp describes.
UPSWEEP_EXPORT Ref record_operation(Op op, Type type, const Ref* operands);
UPSWEEP_EXPORT Ref record_cast(Ref value, Type type);
/// Rounds a value of any type, once, by `to_half` or `to_bfloat16`.
UPSWEEP_EXPORT Ref record_narrowing(Op op, Ref value);
UPSWEEP_EXPORT Ref record_argument(Number number, Type type);
UPSWEEP_EXPORT Ref record_constant(Number number, Type type);
/// As record_argument, but refuses an integer that `type` cannot hold.
UPSWEEP_EXPORT Ref record_init(Number number, Type type);
/// As record_cast, to a type that is no narrower. An integer init that would change its sign is a delayed error.
UPSWEEP_EXPORT Ref record_unwrapped(Ref value, Type type);

/// The item's position in an input of `count` items.
UPSWEEP_EXPORT Ref record_input_index(std::size_t count, Direction direction);
UPSWEEP_EXPORT Ref record_output_index(Direction direction);
/// Until the matching `record_return`, streams have `count` items and are touched at `position`.
UPSWEEP_EXPORT void record_visit(Ref position, std::size_t count);
/// The same at the row of the item at hand, in a matrix of `height` rows.
UPSWEEP_EXPORT void record_visit_of_row(std::size_t height, std::size_t length, Direction direction);
UPSWEEP_EXPORT void record_return();

UPSWEEP_EXPORT void record_read(const View& view, Format format, Direction direction, Ref* item);
UPSWEEP_EXPORT void record_write(const View& view, Format format, const Ref* item, Direction direction);
UPSWEEP_EXPORT Ref record_scalar(const View& view, Type type);
/// A null `fallback` makes an index out of range an error.
UPSWEEP_EXPORT void record_gather(const View& view, Format format, Ref index, const Ref* fallback, Ref* item);
UPSWEEP_EXPORT void record_scatter(const View& view, Format format, Ref index, const Ref* item);
/// The operands are the value and, for an exchange, the one that is expected.
UPSWEEP_EXPORT Ref record_atomic(Op op, const View& view, Ref index, const Ref* operands);

/// Regions and variables, as ir/program.hpp describes them. `test` and `end` apply to the innermost region.
UPSWEEP_EXPORT Ref record_variable(Ref first_value);
UPSWEEP_EXPORT Ref record_value_of(Ref variable);
UPSWEEP_EXPORT void record_assign(Ref variable, Ref value);
UPSWEEP_EXPORT void record_when(Ref condition);
UPSWEEP_EXPORT void record_loop();
UPSWEEP_EXPORT void record_test(Ref condition);
UPSWEEP_EXPORT void record_end();
/// Ends a region that an exception is leaving. If the function catches that and returns, its call is refused.
UPSWEEP_EXPORT void abandon_region() noexcept;

/// Records `body()` as the region that has just been opened, and ends it.
template <class Body>
void record_body(const Body& body) {
  try {
    body();
  } catch (...) {
    abandon_region();
    throw;
  }
  record_end();
}

/// How many regions are open in the function that this thread is tracing.
UPSWEEP_EXPORT extern constinit thread_local std::uint32_t region_depth;
[[noreturn]] UPSWEEP_EXPORT void refuse_outer_assignment();

UPSWEEP_EXPORT std::size_t stores_recorded();
[[noreturn]] UPSWEEP_EXPORT void refuse_idle_cond();

/// The same arithmetic on the host, for operands that are all plain numbers. It works in `common`.
UPSWEEP_EXPORT std::uint64_t compute_operation(Op op, Type common, const Number* operands);
UPSWEEP_EXPORT std::uint64_t compute_cast(Number number, Type type);

}  // namespace upsweep::detail
