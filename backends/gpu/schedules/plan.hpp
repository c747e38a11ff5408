// What every schedule plans from, and the part of a plan that they all have.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "backend/backend.hpp"
#include "gpu/target.hpp"
#include "ir/program.hpp"

namespace upsweep::gpu {

using u64 = std::uint64_t;  // NOLINT(readability-identifier-naming): the kernels' name for it
#include "gpu/kernels/header.h"

inline constexpr std::size_t kVectorBytes = 16;
/// Of those that a thread holds in a register each, or has one word of flags for.
inline constexpr std::size_t kMostLooseItems = 32;
/// The most words that a kernel takes as parameters.
inline constexpr std::size_t kMostParameterWords = 256;

/// Into how many pieces of `size` a count is cut.
inline std::uint64_t pieces(std::uint64_t count, std::uint64_t size) { return (count + size - 1) / size; }

inline std::size_t round_up(std::size_t value, std::size_t unit) { return pieces(value, unit) * unit; }

/// The largest power of two that is at most `budget / cost`, and at least 1.
inline std::size_t fitting(std::size_t budget, std::size_t cost) {
  return std::bit_floor(std::max<std::size_t>(budget / std::max<std::size_t>(cost, 1), 1));
}

/// Whether it has an atomic beside addition; whether it has any of 64 bits.
bool has_other_atomics(const ir::Program& program);
bool has_wide_atomics(const ir::Program& program);

/// About how many instructions a function takes. Unrolled loops hold many copies of each, and must compile in a second
/// or two: so all the copies together should stay within kMostWeight.
std::size_t weight_of(const ir::Function& function);
inline constexpr std::size_t kMostWeight = 2048;

/// Whether making an item takes more time than fetching it.
inline bool has_heavy_load(const ir::Program& program) { return weight_of(program.load) > kMostWeight / 128; }

bool load_gathers(const ir::Program& program);

/// The reduces that a program with totals makes of each row: those, and then itself if it is one.
std::vector<const ir::Program*> passes_of(const ir::Program& program);

/// The slots that are read as whole groups, and those that are written so.
std::vector<std::size_t> input_streams(const ir::Program& program);
std::vector<std::size_t> output_streams(const ir::Program& program);

/// Whether a schedule moves the stream apart from the groups of the others. Those are the ones that lie across a map of
/// columns, and those that a map with totals need not hold: they come from the caches, and no total reads them.
bool moves_apart(const ir::Program& program, std::size_t slot);

/// Some streams, taken together.
struct Side {
  Side(const ir::Program& program, const std::vector<std::size_t>& slots);

  std::size_t bytes = 0;
  std::size_t widest = 0;
  bool is_aligned = true;  ///< Each line of each is.
  bool starts_aligned = true;
};

/// A program, and the device and lines that it is to run on.
struct Problem {
  /// Throws `unsupported` if the device lacks something that the program uses.
  Problem(const ir::Program& traced, const Limits& device, const Tuning& preferred, const backend::Lines& cut);

  [[nodiscard]] bool allows_single_pass() const { return limits.blocks_cooperate && tuning.two_pass == 0; }
  /// Whether the operator, and not memory, bounds a scan.
  [[nodiscard]] bool has_heavy_operator() const;

  const ir::Program& program;
  const Limits& limits;
  const Tuning& tuning;
  backend::Lines lines;
  Side in;
  Side out;
  bool scatters;
  /// Lanes that write single items must be neighbours, or each write would fill only part of a sector.
  bool writes_vectors;
};

/// What is fixed when a kernel is compiled, whatever its schedule.
struct Plan {
  /// With about as many threads in a block as are wanted.
  Plan(const Problem& problem, std::size_t wanted_threads);

  /// To make room in shared memory. Throws `unsupported` if only one is left.
  void halve_threads(const Limits& limits);
  /// The same threads on a multiprocessor, in half as many blocks.
  void merge_blocks();

  [[nodiscard]] std::size_t threads() const { return lanes * warps; }
  [[nodiscard]] std::size_t accumulator_words() const { return (accumulator_bytes + 3) / 4; }
  /// A wide accumulator needs all the registers that it can get, and so leaves `blocks` at 1.
  [[nodiscard]] bool has_narrow_accumulator() const { return accumulator_words() <= 4; }

  friend bool operator==(const Plan&, const Plan&) = default;

  ir::Layout layout;
  ir::Marking marking;
  bool has_count;  ///< Of items.
  bool has_addresses;
  bool is_single_pass;  ///< Blocks may wait for one another.
  bool has_exchange = false;
  std::size_t lanes = 1;
  std::size_t warps = 1;
  std::size_t blocks = 1;  ///< That should fit on a multiprocessor, which bounds the registers of a thread.

  /// Consecutive items that a thread reads, or writes, together.
  std::size_t input_group = 1;
  std::size_t output_group = 1;

  std::vector<std::size_t> field_offsets;  ///< In a packed accumulator.
  std::size_t accumulator_bytes = 0;       ///< 1, 2 or a multiple of 4.
  std::size_t item_bytes = 0;              ///< The same without a mark, of which a tile keeps only the flag.

  bool calls_operator;               ///< It is too long to have a copy for each use.
  std::vector<std::size_t> targets;  ///< The slots whose atomic additions a map defers. See kernels/deferred_adds.h.

  std::vector<Plan> passes;  ///< For the generated functions of `passes_of`.

  std::vector<std::size_t> passed_slots;  ///< Those whose memory is a parameter. The rest repeat one of them.
  /// Two for each slot, then the arguments. Too many for a kernel's parameters are spilled to device memory.
  std::size_t word_count;
  bool words_are_spilled;

 private:
  void pack_fields(const std::vector<ir::Type>& fields);
  void set_threads(const Limits& limits, std::size_t wanted);
};

/// The input group of a schedule in which a whole block works on one stretch of items.
std::size_t block_input_group(const Problem& problem, const Plan& plan);

}  // namespace upsweep::gpu
