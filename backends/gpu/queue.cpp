#include "gpu/queue.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/shortage.hpp"

namespace upsweep::gpu {
namespace {

constexpr std::size_t kMainEntry = 0;
constexpr std::size_t kTotalSpansEntry = 1;

/// HIP counts a launch's threads in 32 bits.
constexpr std::uint64_t kMostThreads = std::uint64_t{1} << 31;

/// The accumulators in all the levels above lines of this length.
std::uint64_t room_for_levels(const Plan& plan, const backend::Lines& lines) {
  const std::uint64_t span = short_span(plan.team);
  std::uint64_t room = 0;
  for (std::uint64_t length = lines.length; plan.team.has_levels && length > span;)
    room += lines.count * (length /= span);
  return room;
}

/// The height of the spans into which `count` items are cut.
unsigned span_height(const Kernel& kernel, std::uint64_t count) {
  const Plan& plan = kernel.plan;
  const std::uint64_t round = std::max(plan.threads() * plan.span_loads * plan.input_group, plan.tile_items());
  constexpr std::uint64_t kRoundsWorthABlock = 8;
  // Starting and ending a block takes as long as a few rounds, so short spans are only for filling the device once.
  const std::uint64_t wanted = std::clamp(pieces(count, kernel.resident_blocks), round, kRoundsWorthABlock * round);
  return static_cast<unsigned>(std::countr_zero(std::bit_ceil(std::max(wanted, pieces(count, plan.most_spans)))));
}

std::unique_ptr<backend::Memory> allocate_scratch(Device& device, std::size_t bytes) try {
  return device.allocate(bytes);
} catch (const Error& error) {
  if (error.code() == Errc::out_of_memory) throw backend::ScratchShortage(error);
  throw;
}

}  // namespace

Queue::~Queue() {
  std::size_t bytes = scratch_.bytes + levels_.bytes + spilled_.bytes;
  for (const Scratch& scratch : outgrown_) bytes += scratch.bytes;
  device_.host().count_scratch(-static_cast<std::ptrdiff_t>(bytes));
}

void Queue::reserve(Scratch& scratch, std::size_t bytes) {
  if (scratch.bytes < bytes) {
    auto larger = allocate_scratch(device_, bytes);
    if (scratch.memory && (scratch.is_in_graph || is_captured_)) std::swap(outgrown_.emplace_back(), scratch);
    if (scratch.memory) finish();
    device_.host().count_scratch(static_cast<std::ptrdiff_t>(bytes - scratch.bytes));
    scratch = {std::move(larger), bytes};
  }
  scratch.is_in_graph |= is_captured_;
}

void Queue::prepare_scratch(const Plan& plan, const backend::Lines& lines) {
  if (plan.kind == ir::Kind::map) return;
  if (plan.has_teams()) {
    reserve(levels_, room_for_levels(plan, lines) * plan.accumulator_words() * 4);
    return;
  }
  std::uint64_t bytes = SCRATCH_BYTES;
  if (plan.layout != ir::Layout::whole && plan.is_scan()) {
    const std::uint64_t trees = pieces(lines.count, plan.tile_lines) * plan.tile_lines;
    bytes = std::max(bytes, SCRATCH_TREE + trees * 2 * pieces(lines.length, plan.tile_items()) *
                                               plan.accumulator_words() * sizeof(u64));
  }
  if (scratch_.bytes < bytes) launches_until_clearing_ = 0;
  reserve(scratch_, bytes);
  const bool is_one_tile = plan.layout == ir::Layout::whole && lines.length < plan.tile_items();
  const bool takes_an_epoch = plan.is_scan() && plan.is_single_pass && !is_one_tile;
  // Nobody counts a graph's launches, so each of its scans starts the epochs afresh.
  if (launches_until_clearing_ != 0 && !(is_captured_ && takes_an_epoch)) return;
  clear(scratch_.handle(), scratch_.bytes);
  if (!is_captured_) launches_until_clearing_ = device_.tuning().epochs;
}

void Queue::bind(const Plan& plan, const backend::Launch& launch) {
  std::vector<u64> spilled(plan.words_are_spilled ? plan.word_count : 0);
  u64* word = plan.words_are_spilled ? spilled.data() : parameters_.words.data();
  for (const backend::Binding& buffer : launch.buffers) {
    *word++ = buffer.offset;
    *word++ = buffer.count;
  }
  std::ranges::copy(launch.arguments, word);
  if (plan.words_are_spilled && is_captured_) {
    throw Error(
        Errc::unsupported,
        "the call has too many host numbers and buffers to be captured in a graph; put the numbers in a buffer");
  }
  if (plan.words_are_spilled) {
    reserve(spilled_, std::bit_ceil(sizeof(u64) * spilled.size()));
    write(spilled_.handle(), 0, spilled.data(), sizeof(u64) * spilled.size());
  }

  Header& header = parameters_.header = {};
  header.inputs = launch.inputs;
  header.outputs = launch.outputs;
  header.fault_offset = launch.fault.offset;
  header.fault_code = launch.fault_code;
  header.lines = launch.lines.count;
  header.length = launch.lines.length;
  header.stride = launch.lines.stride;
  header.level = IS_INPUT;
  memories_.assign({(plan.has_teams() ? levels_ : scratch_).handle(), launch.fault.handle, spilled_.handle()});
  for (const backend::Binding& buffer : launch.buffers)
    memories_.push_back(plan.has_addresses ? static_cast<std::byte*>(buffer.handle) + buffer.offset : buffer.handle);
}

void Queue::run(const Kernel& kernel, std::size_t entry, std::uint64_t blocks, std::size_t places) {
  const Plan& plan = kernel.plan;
  parameters_.header.places = places;
  const std::size_t bytes = sizeof(Header) + sizeof(u64) * (plan.words_are_spilled ? 1 : plan.word_count);
  dispatch({*kernel.module, entry, blocks, plan.block_threads(), plan.shared_bytes(places),
            std::as_bytes(std::span(&parameters_, 1)).first(bytes), memories_, is_captured_});
}

void Queue::launch(const backend::Kernel& kernel, const backend::Launch& launch) {
  const Kernel& ours = device_.kernel_for(kernel, launch.lines);
  const Plan& plan = ours.plan;
  is_captured_ = launch.is_captured;
  prepare_scratch(plan, launch.lines);
  bind(plan, launch);
  if (plan.kind == ir::Kind::map) {
    run_map(ours);
  } else if (plan.has_teams()) {
    run_teams(ours, Header(parameters_.header));
  } else if (plan.kind == ir::Kind::reduce) {
    run_reduce(ours);
  } else if (plan.is_single_pass) {
    run_single_pass(ours);
  } else {
    run_two_passes(ours);
  }
}

void Queue::run_all(const Kernel& kernel, std::uint64_t blocks) {
  Header& header = parameters_.header;
  const std::uint64_t most = kMostThreads / std::max<std::size_t>(kernel.plan.threads(), 2);
  for (; header.first < blocks; header.first += most) run(kernel, kMainEntry, std::min(blocks - header.first, most), 0);
}

void Queue::run_map(const Kernel& kernel) {
  const Plan& plan = kernel.plan;
  run_all(kernel, pieces(parameters_.header.outputs, plan.threads() * plan.map_groups * plan.input_group));
}

void Queue::run_reduce(const Kernel& kernel) {
  Header& header = parameters_.header;
  if (kernel.plan.layout == ir::Layout::rows) {
    header.span_height = std::bit_width(std::max<u64>(header.inputs, kernel.plan.input_group) - 1);
    run_all(kernel, header.lines);
    return;
  }
  header.span_height = span_height(kernel, header.inputs);
  // A second round in one block is quicker than handing totals from block to block.
  if (pieces(header.inputs, u64{1} << header.span_height) == 2) ++header.span_height;
  const std::uint64_t spans = std::max<std::uint64_t>(pieces(header.inputs, u64{1} << header.span_height), 1);
  if (!kernel.plan.is_single_pass) run(kernel, kTotalSpansEntry, spans, 0);
  run(kernel, kMainEntry, kernel.plan.is_single_pass ? spans : 1, 0);
}

void Queue::run_tiles(const Kernel& kernel, std::uint64_t tiles) {
  parameters_.header.tiles = tiles;
  const bool has_block_each = tiles <= kernel.resident_blocks;
  run(kernel, kMainEntry, has_block_each ? tiles : kernel.resident_blocks, has_block_each ? 1 : kernel.plan.places);
  if (launches_until_clearing_ != 0) --launches_until_clearing_;
}

void Queue::run_single_pass(const Kernel& kernel) {
  const Plan& plan = kernel.plan;
  Header& header = parameters_.header;
  header.pieces = pieces(header.outputs, plan.tile_items());
  if (plan.layout != ir::Layout::whole) {
    run_tiles(kernel, header.pieces * pieces(header.lines, plan.tile_lines));
    return;
  }
  for (; header.first < header.pieces; header.first += plan.batch_tiles) {
    run_tiles(kernel, std::min<std::uint64_t>(header.pieces - header.first, plan.batch_tiles));
  }
}

void Queue::run_two_passes(const Kernel& kernel) {
  Header& header = parameters_.header;
  header.span_height = span_height(kernel, header.outputs);
  const std::uint64_t spans = pieces(header.outputs, u64{1} << header.span_height);
  if (spans > 1) run(kernel, kTotalSpansEntry, spans - 1, 0);
  run(kernel, kMainEntry, spans, 1);
}

// Totals the level's whole spans, turns those into prefixes as a level of their own, and finishes from there.
void Queue::run_teams(const Kernel& kernel, const Header& level) {
  const Plan& plan = kernel.plan;
  const std::uint64_t span = plan.team.has_levels ? short_span(plan.team) : plan.team.round() << MOST_ROUND_BITS;
  Header own = level;
  own.span_height = static_cast<u64>(std::countr_zero(span));
  own.upper = level.level == IS_INPUT ? 0 : level.level + level.lines * level.length;
  own.upper_length = level.length > span ? level.inputs / span : 0;
  const auto run_spans = [&](std::uint64_t first, std::uint64_t count, bool only_totals) {
    Header& header = parameters_.header = own;
    header.first_span = first;
    header.pieces = count;
    header.only_totals = only_totals ? 1 : 0;
    run_all(kernel, pieces(own.lines * count, plan.threads() / plan.team.lanes * plan.team.lines));
  };

  if (own.upper_length != 0) {
    run_spans(0, own.upper_length, true);
    Header upper = level;
    upper.inputs = upper.outputs = upper.length = own.upper_length;
    upper.level = own.upper;
    run_teams(kernel, upper);
  }
  if (plan.is_scan()) {
    run_spans(0, pieces(own.outputs, span), false);
  } else {
    run_spans(own.upper_length, 1, false);
  }
}

}  // namespace upsweep::gpu
