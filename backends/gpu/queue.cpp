#include "gpu/queue.hpp"

#include <algorithm>
#include <bit>

namespace upsweep::gpu {
namespace {

constexpr std::size_t kMainEntry = 0;
constexpr std::size_t kTotalSpansEntry = 1;

/// HIP counts a launch's threads in 32 bits.
constexpr std::uint64_t kMostThreads = std::uint64_t{1} << 31;

/// The scan's 32-bit epoch must not come round to a tag that is still in scratch memory. Half its range leaves room for
/// the launches of any one call.
constexpr std::uint64_t kLaunchesBetweenClearings = std::uint64_t{1} << 31;

std::uint64_t pieces(std::uint64_t count, std::uint64_t size) { return (count + size - 1) / size; }

/// The height of the spans into which `count` items are cut.
unsigned span_height(const Kernel& kernel, std::uint64_t count) {
  const Plan& plan = kernel.plan;
  const std::uint64_t round = std::max(plan.threads() * plan.span_loads * plan.input_group, plan.tile_items());
  constexpr std::uint64_t kRoundsWorthABlock = 8;
  // Starting and ending a block takes as long as a few rounds, so short spans are only for filling the device once.
  const std::uint64_t wanted = std::clamp(pieces(count, kernel.resident_blocks), round, kRoundsWorthABlock * round);
  return static_cast<unsigned>(std::countr_zero(std::bit_ceil(std::max(wanted, pieces(count, plan.most_spans)))));
}

}  // namespace

Queue::~Queue() { device_.host().count_scratch(-static_cast<std::ptrdiff_t>(scratch_.bytes + spilled_.bytes)); }

void Queue::reserve(Scratch& scratch, std::size_t bytes) {
  if (scratch.bytes >= bytes) return;
  if (scratch.memory) finish();
  scratch.memory = device_.allocate(bytes);
  device_.host().count_scratch(static_cast<std::ptrdiff_t>(bytes - scratch.bytes));
  scratch.bytes = bytes;
}

void Queue::prepare_scratch() {
  reserve(scratch_, SCRATCH_BYTES);
  write(scratch_.handle(), 0, std::vector<std::byte>(SCRATCH_BYTES).data(), SCRATCH_BYTES);
  launches_until_clearing_ = kLaunchesBetweenClearings;
}

void Queue::bind(const Plan& plan, const backend::Launch& launch) {
  std::vector<u64> spilled(plan.words_are_spilled ? plan.word_count : 0);
  u64* word = plan.words_are_spilled ? spilled.data() : parameters_.words.data();
  for (const backend::Binding& buffer : launch.buffers) {
    *word++ = buffer.offset;
    *word++ = buffer.count;
  }
  std::ranges::copy(launch.arguments, word);
  if (plan.words_are_spilled) {
    reserve(spilled_, std::bit_ceil(sizeof(u64) * spilled.size()));
    write(spilled_.handle(), 0, spilled.data(), sizeof(u64) * spilled.size());
  }

  parameters_.header = {launch.inputs, launch.outputs, launch.fault.offset, launch.fault_code, 0, 0, 1, 0};
  memories_.assign({scratch_.handle(), launch.fault.handle, spilled_.handle()});
  for (const backend::Binding& buffer : launch.buffers) memories_.push_back(buffer.handle);
}

void Queue::run(const Kernel& kernel, std::size_t entry, std::uint64_t blocks, std::size_t places) {
  const Plan& plan = kernel.plan;
  parameters_.header.places = places;
  const std::size_t bytes = sizeof(Header) + sizeof(u64) * (plan.words_are_spilled ? 1 : plan.word_count);
  dispatch({*kernel.module, entry, blocks, plan.threads(), plan.shared_bytes(places),
            std::as_bytes(std::span(&parameters_, 1)).first(bytes), memories_});
}

void Queue::launch(const backend::Kernel& kernel, const backend::Launch& launch) {
  const auto& ours = static_cast<const Kernel&>(kernel);
  const Plan& plan = ours.plan;
  if (plan.kind != ir::Kind::map && launches_until_clearing_ == 0) prepare_scratch();
  bind(plan, launch);
  if (plan.kind == ir::Kind::map) {
    run_map(ours);
  } else if (plan.kind == ir::Kind::reduce) {
    run_reduce(ours);
  } else if (plan.is_single_pass) {
    run_single_pass(ours);
  } else {
    run_two_passes(ours);
  }
}

void Queue::run_map(const Kernel& kernel) {
  const Plan& plan = kernel.plan;
  Header& header = parameters_.header;
  const std::uint64_t blocks = pieces(header.outputs, plan.threads() * plan.map_groups * plan.input_group);
  const std::uint64_t most = kMostThreads / std::max<std::size_t>(plan.threads(), 2);
  for (; header.first < blocks; header.first += most) run(kernel, kMainEntry, std::min(blocks - header.first, most), 0);
}

void Queue::run_reduce(const Kernel& kernel) {
  Header& header = parameters_.header;
  header.span_height = span_height(kernel, header.inputs);
  // A second round in one block is quicker than handing totals from block to block.
  if (pieces(header.inputs, u64{1} << header.span_height) == 2) ++header.span_height;
  const std::uint64_t spans = std::max<std::uint64_t>(pieces(header.inputs, u64{1} << header.span_height), 1);
  if (!kernel.plan.is_single_pass) run(kernel, kTotalSpansEntry, spans, 0);
  run(kernel, kMainEntry, kernel.plan.is_single_pass ? spans : 1, 0);
}

void Queue::run_single_pass(const Kernel& kernel) {
  const Plan& plan = kernel.plan;
  Header& header = parameters_.header;
  const std::uint64_t tiles = pieces(header.outputs, plan.tile_items());
  for (; header.first < tiles; header.first += plan.batch_tiles) {
    header.tiles = std::min<std::uint64_t>(tiles - header.first, plan.batch_tiles);
    const bool has_block_each = header.tiles <= kernel.resident_blocks;
    run(kernel, kMainEntry, has_block_each ? header.tiles : kernel.resident_blocks, has_block_each ? 1 : plan.places);
    if (launches_until_clearing_ != 0) --launches_until_clearing_;
  }
}

void Queue::run_two_passes(const Kernel& kernel) {
  Header& header = parameters_.header;
  header.span_height = span_height(kernel, header.outputs);
  const std::uint64_t spans = pieces(header.outputs, u64{1} << header.span_height);
  if (spans > 1) run(kernel, kTotalSpansEntry, spans - 1, 0);
  run(kernel, kMainEntry, spans, 1);
}

}  // namespace upsweep::gpu
