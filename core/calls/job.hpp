// From a call to one kernel's job: check sizes, trace, validate, find the kernel.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "queue/queue_state.hpp"
#include "trace/trace.hpp"

namespace upsweep::detail {

/// More items than any device could get through. It keeps the kernels' index arithmetic far from overflow.
inline constexpr std::size_t kMostItems = std::size_t{1} << 44;

/// What one kernel of a call runs over.
struct Step {
  ir::Kind kind;
  std::size_t inputs;
  std::size_t outputs;
  backend::Lines lines = {};
  std::optional<Window> window = {};
  bool has_segments = false;
  Room room = {};                   ///< As in Job.
  bool has_empty_segments = false;  ///< So it may, and a reduce must have something to give for them.
  std::size_t most_accumulator_bytes = ir::kMostAccumulatorBytes;
  bool takes_count = false;  ///< Its input may have `first` in it.
  bool is_alone = false;     ///< The call has no other step, so nothing else reads its totals.
  bool is_totals = false;    ///< It is a plain reduce, whatever the call is.
};

/// What was recorded for one kernel. All but the nodes must last as long as its job.
struct Recording {
  ir::Layout layout;
  std::span<const ir::Node> nodes;
  std::span<ir::Slot> slots;
  std::span<const Access> accesses;
  std::span<const std::uint64_t> arguments;
};

/// Throws `invalid_argument` with the call's name and the device's id.
[[noreturn]] void refuse(const QueueState& queue, const Call& call, std::string_view cause);

/// The cause with which a call is refused that needs an identity for empty segments, and has none.
inline constexpr std::string_view kNoIdentity =
    "a result may combine no items, and the operator has no known identity; pass an init after the operator";

inline constexpr std::string_view kNoCount =
    "this call cannot take up::first, which is for a whole input on one queue; get() the count, and pass a slice";

/// Throws if the input is too large, or if the output has a size and it is not `expected`.
void check_sizes(const QueueState& queue, const Call& call, std::size_t expected, std::string_view hint = "");

/// How many results a call over a whole array has. Throws if its sizes do not fit that.
std::size_t checked_outputs(const QueueState& queue, const Call& call);

/// These record one of the call's functions as the kernel's, or all of them.
void record_stage(Trace& trace, const Call& call, Stage stage);
void record_plainly(Trace& trace, const Call& call);

/// Throws if the buffers are of another device, or overlap as they may not.
void validate(Trace& trace, ir::Kind kind);

/// Makes streams of the accesses that can be, and finds the lone scatters.
void settle_roles(Trace& trace);

/// Validates what was recorded, compiles it if it is new, and fills in an empty job. Returning one would mean a copy of
/// what was just written, which stalls the processor.
void prepare(Trace& trace, const Step& step, Job& job);
/// The same for a recording that is valid and settled.
void prepare(Trace& trace, const Recording& recording, const Step& step, Job& job);

}  // namespace upsweep::detail
