#include "gpu/launcher.hpp"

#include <algorithm>
#include <span>

#include "gpu/queue.hpp"

namespace upsweep::gpu {
namespace {

/// HIP counts a launch's threads in 32 bits.
constexpr std::uint64_t kMostThreads = std::uint64_t{1} << 31;

std::uint64_t most_blocks(const Block& block) { return kMostThreads / std::max<std::size_t>(block.threads, 2); }

}  // namespace

void Launcher::bind(const Kernel& kernel, const Plan& plan, const backend::Launch& launch) {
  kernel_ = &kernel;
  launch_ = &launch;
  std::vector<u64> spilled(plan.words_are_spilled ? plan.word_count : 0);
  u64* word = plan.words_are_spilled ? spilled.data() : parameters_.words.data();
  for (const backend::Binding& buffer : launch.buffers) {
    *word++ = buffer.offset;
    *word++ = buffer.count;
  }
  std::ranges::copy(launch.arguments, word);
  parameter_bytes_ = sizeof(Header) + sizeof(u64) * (plan.words_are_spilled ? 1 : plan.word_count);

  Header& header = parameters_.header = {};
  header.inputs = launch.inputs;
  header.outputs = launch.outputs;
  header.fault_offset = launch.fault.offset;
  header.fault_code = launch.fault_code;
  header.lines = launch.lines.count;
  header.length = launch.lines.length;
  header.stride = launch.lines.stride;
  header.bins = launch.lines.bins;
  header.level = IS_INPUT;
  header.is_in_place = launch.is_in_place ? 1 : 0;
  memories_.assign({nullptr, launch.fault.handle, plan.words_are_spilled ? spill(spilled) : nullptr});
  for (const std::size_t slot : plan.passed_slots) {
    const backend::Binding& buffer = launch.buffers[slot];
    memories_.push_back(plan.has_addresses ? static_cast<std::byte*>(buffer.handle) + buffer.offset : buffer.handle);
  }
}

void* Launcher::spill(const std::vector<u64>& words) {
  if (launch_->is_captured) {
    throw Error(
        Errc::unsupported,
        "the call has too many host numbers and buffers to be captured in a graph; put the numbers in a buffer");
  }
  const std::size_t bytes = sizeof(u64) * words.size();
  void* const handle = launch_->temporaries->take(bytes);
  queue_.write(handle, 0, words.data(), bytes);
  return handle;
}

std::uint64_t Launcher::resident_blocks() const { return kernel_->resident_blocks; }

void Launcher::use_state(bool takes_epochs) {
  if (!state_) state_ = host_.allocate_scratch(SCRATCH_BYTES);
  memories_[0] = state_->handle();
  // Nobody counts a graph's launches, so each of its scans starts the epochs afresh.
  if (epochs_left_ != 0 && !(launch_->is_captured && takes_epochs)) return;
  queue_.clear(memories_[0], SCRATCH_BYTES);
  if (!launch_->is_captured) epochs_left_ = tuning_.epochs;
}

void Launcher::use_temporary(std::size_t bytes, std::size_t zeros) {
  memories_[0] = launch_->temporaries->take(bytes);
  if (zeros != 0) queue_.clear(memories_[0], zeros);
}

void Launcher::use_tagged(std::uint64_t slots) {
  const std::uint64_t bytes = SCRATCH_TREE + slots * sizeof(u64);
  if (bytes <= SCRATCH_BYTES) {
    use_state(true);
  } else {
    use_temporary(bytes, bytes);
  }
}

void Launcher::count_epoch() {
  if (epochs_left_ != 0) --epochs_left_;
}

void Launcher::run(std::size_t entry, std::uint64_t blocks) { run(entry, blocks, kernel_->block.shared_bytes); }

void Launcher::run(std::size_t entry, std::uint64_t blocks, std::size_t shared_bytes) {
  queue_.dispatch({*kernel_->module, entry, blocks, kernel_->block.threads, shared_bytes,
                   std::as_bytes(std::span(&parameters_, 1)).first(parameter_bytes_), memories_, launch_->is_captured});
}

void Launcher::run_all(std::uint64_t blocks) {
  Header& header = parameters_.header;
  const std::uint64_t most = most_blocks(kernel_->block);
  for (; header.first < blocks; header.first += most) run(kMainEntry, std::min(blocks - header.first, most));
}

void Launcher::run_most(std::size_t entry, std::uint64_t blocks) {
  run(entry, std::min(blocks, most_blocks(kernel_->block)));
}

}  // namespace upsweep::gpu
