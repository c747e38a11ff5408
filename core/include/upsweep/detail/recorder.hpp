// The calls through which the templates record a trace. They act on the innermost `submit` of the calling thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <upsweep/detail/export.hpp>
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

enum class Primitive : std::uint8_t { map, for_each, evaluate, reduce, inclusive_scan, exclusive_scan };

/// The functions of a kernel. A map has only `store`.
enum class Stage : std::uint8_t { init, load, combine, store };

enum class Direction : bool { forward, backward };

/// The size of an output that takes any number of items.
inline constexpr std::size_t kAnySize = SIZE_MAX;

/// Calls `trace(context)`, checks what it recorded, and runs that on the queue.
UPSWEEP_EXPORT void submit(QueueState& queue, Primitive primitive, std::size_t inputs, std::size_t outputs,
                           void (*trace)(const void*), const void* context);

UPSWEEP_EXPORT void record_begin(Stage stage);
UPSWEEP_EXPORT void record_stores_allowed(bool allowed);
UPSWEEP_EXPORT Ref record_parameter(Type type);
UPSWEEP_EXPORT void record_result(Ref value);

UPSWEEP_EXPORT Ref record_operation(Op op, Type type, const Ref* operands);
UPSWEEP_EXPORT Ref record_cast(Ref value, Type type);
UPSWEEP_EXPORT Ref record_argument(Number number, Type type);
/// As record_argument, but refuses an integer that `type` cannot hold.
UPSWEEP_EXPORT Ref record_init(Number number, Type type);

/// The item's position in an input of `count` items.
UPSWEEP_EXPORT Ref record_input_index(std::size_t count, Direction direction);
UPSWEEP_EXPORT Ref record_output_index(Direction direction);

UPSWEEP_EXPORT Ref record_read(const View& view, Type type, Direction direction);
UPSWEEP_EXPORT void record_write(const View& view, Ref value, Direction direction);
UPSWEEP_EXPORT Ref record_scalar(const View& view, Type type);
/// A null `fallback` makes an index out of range an error.
UPSWEEP_EXPORT Ref record_gather(const View& view, Type type, Ref index, const Ref* fallback);
/// A null `mask` stores always.
UPSWEEP_EXPORT void record_scatter(const View& view, Ref index, Ref value, const Ref* mask);

/// The same arithmetic on the host, for operands that are all plain numbers. They are first converted to `common`.
UPSWEEP_EXPORT std::uint64_t compute_operation(Op op, Type common, const Number* operands);
UPSWEEP_EXPORT std::uint64_t compute_cast(Number number, Type type);

}  // namespace upsweep::detail
