#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/backend.hpp"
#include "cpu/interpreter/indexed.hpp"
#include "cpu/native/code.hpp"
#include "cpu/native/compilable.hpp"
#include "cpu/threads/arena.hpp"

namespace upsweep::cpu {

/// How far ahead of its use input is prefetched.
inline constexpr std::size_t kItemsAhead = 1024;

inline void report_from_native(const backend::Launch* launch, std::uint32_t cause, std::uint64_t index,
                               std::uint64_t count) {
  report(*launch, static_cast<ir::Cause>(cause), index, count);
}

/// What the threads of one call share.
struct Context {
  const backend::Launch& launch;
  bool is_cold;  ///< Whether the call's data is too large for the caches, and so is worth prefetching.
  /// Null unless the results are to be written around them.
  StreamingCopy streaming;
  const NativeCode& native;
  /// Whether no other thread uses what the atomics change. A thread then has a Context of its own.
  bool is_alone = false;
  NativeContext for_native{launch.buffers.data(), launch.arguments.data(), &launch, &report_from_native, is_alone};
};

/// In bytes, for a step that reads a plain buffer. AMD's cores read memory fastest when left to follow a few streams,
/// and Intel's when also told what comes next.
inline std::size_t prefetch_lead(const Context& context) {
#ifdef __x86_64__
  if (__builtin_cpu_is("amd")) return 0;
#endif
  return context.is_cold ? 1024 : 0;
}

/// One thread's registers for one routine, which it runs as native code if there is any, and otherwise interprets.
class Frame {
 public:
  /// Runs the uniform steps. No later run may have more than `capacity` items.
  Frame(const CompilableRoutine& routine, TileFunction native, const Context& context, Arena& arena,
        std::size_t capacity)
      : Frame(routine, native, context, arena, capacity, capacity) {}
  /// The same, where native code may take more than the interpreter.
  Frame(const CompilableRoutine& routine, TileFunction native, const Context& context, Arena& arena,
        std::size_t capacity, std::size_t native_capacity);

  /// Runs the items from `first` on. `parameters` holds an array for each.
  void run(std::uint64_t first, std::size_t count, std::byte* const* parameters = nullptr);

  /// Runs the native code, with results in arrays of the caller's.
  void run_native(std::uint64_t first, std::size_t count, std::byte* const* in, std::byte* const* out) const {
    native_(&context_.for_native, first, count, in, out, registers_);
  }

  /// Where the last run left a result.
  [[nodiscard]] std::byte* result(std::size_t field) const {
    return values_[native_ != nullptr ? field : routine_.results[field]];
  }

  /// Asks later runs of the interpreter to leave a result at `destination`. They do so unless it is a mere copy of
  /// something.
  void aim(std::size_t field, std::byte* destination) {
    if (routine_.is_computed[field]) values_[routine_.results[field]] = destination;
  }

  /// Starts to bring those items of the input streams into the cache. They need not exist.
  void prefetch(std::uint64_t first, std::size_t count) const;

 private:
  /// Some of a tile's items.
  struct Items {
    std::uint64_t first;
    std::size_t count;
    std::byte* const* parameters;
    std::size_t skipped = 0;  ///< Of the parameters' items.
  };

  void run_outputs(std::uint64_t first, std::size_t count, std::byte* const* parameters);
  /// Runs those of the varying steps.
  void interpret(std::size_t begin, std::size_t end, Items items);
  /// At the `end` of a loop's turn. If few blocks of items are still in the loop, it finishes them one by one.
  bool finish_stragglers(std::size_t end, Items items);
  /// Moves each varying value's array on by so many items.
  void shift_values(std::ptrdiff_t items);
  /// Returns whether to take the step's jump.
  bool execute(const Routine::Step& step, const Items& items);
  void copy_stream(const Routine::Step& step, std::uint64_t first, std::size_t count);
  void write_stream(const Routine::Step& step, std::uint64_t first, std::size_t count);
  [[nodiscard]] std::byte* stream_items(const Routine::Step& step, std::uint64_t first, std::size_t count) const;
  [[nodiscard]] std::byte* operand(const Routine::Step& step, std::size_t which, std::byte* otherwise = nullptr) const {
    const ir::Id id = step.node.operands[which];
    return id == ir::kNone ? otherwise : values_[id];
  }

  /// Which items are active at the step. Null if all are.
  [[nodiscard]] std::uint8_t* mask_of(const Routine::Step& step) const {
    return step.region == ir::kNone ? nullptr : reinterpret_cast<std::uint8_t*>(values_[step.region]);
  }

  const CompilableRoutine& routine_;
  const Context& context_;
  TileFunction native_;
  std::size_t room_;  // items in each register
  std::byte* registers_;
  std::byte** values_;  // by node or, for native code, by output
};

/// The one result, a u64, of a routine that has no items.
inline std::uint64_t evaluate(const CompilableRoutine& routine, const Context& context, Arena& arena) {
  Frame frame(routine, nullptr, context, arena, 1);
  frame.run(0, 1);
  return *reinterpret_cast<const std::uint64_t*>(frame.result(0));
}

}  // namespace upsweep::cpu
