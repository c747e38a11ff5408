#include "gpu/courier.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstring>
#include <span>

namespace upsweep::gpu {
namespace {

constexpr std::size_t kMostWords = 256;
/// A program that reads fewer times is spared the kernel's compile.
constexpr std::uint64_t kReadsBeforeUse = 256;
/// After that the vendor waits, as the program has asked it to, and reports any failure.
constexpr std::chrono::microseconds kLongestWatch(50);

std::uint64_t tag_of(std::uint64_t read) { return (read << 1U | 1U) << 32U; }

ir::Program tagging() {
  using ir::kNone, ir::Op, ir::Type;
  ir::Program program;
  program.slots = {{.item_bytes = 4, .role = ir::Role::read}, {.item_bytes = 8, .role = ir::Role::write}};
  program.arguments = 1;
  ir::Function& store = program.store;
  const ir::Id word = store.add({Op::to_integer, Type::u64, 0, {store.add({Op::load, Type::u32, 0}), kNone, kNone}});
  const ir::Id tagged = store.add({Op::bit_or, Type::u64, 0, {word, store.add({Op::argument, Type::u64, 0}), kNone}});
  store.add({Op::store, Type::u64, 1, {kNone, tagged, kNone}});
  return program;
}

}  // namespace

bool Courier::has_arrived(std::size_t words) const {
  return std::ranges::all_of(std::span(static_cast<std::uint64_t*>(mailbox_->handle()), words), [&](auto& slot) {
    return std::atomic_ref(slot).load(std::memory_order_acquire) >> 32U == tag_of(reads_) >> 32U;
  });
}

bool Courier::read(backend::Queue& queue, void* handle, std::size_t offset, void* destination, std::size_t bytes) {
  const std::size_t words = bytes / 4;
  if ((offset | bytes) % 4 != 0 || words > kMostWords) return false;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || ++reads_ <= kReadsBeforeUse) return false;
  if (reads_ == kReadsBeforeUse + 1) {
    try {
      mailbox_ = device_.allocate_pinned(kMostWords * sizeof(std::uint64_t));
      kernel_ = device_.compile(tagging());
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a copy needs neither
    }
  }
  if (!kernel_) return false;

  auto* const slots = static_cast<std::uint64_t*>(mailbox_->handle());
  std::fill_n(slots, words, 0);
  const std::array<backend::Binding, 2> buffers = {{{handle, offset, words}, {slots, 0, words}}};
  const std::array arguments = {tag_of(reads_)};
  queue.launch(*kernel_, {words, words, {1, words}, buffers, arguments, {}});

  const auto deadline = std::chrono::steady_clock::now() + kLongestWatch;
  while (!has_arrived(words)) {
    if (std::chrono::steady_clock::now() < deadline) continue;
    queue.finish();
    if (!has_arrived(words)) return false;
  }
  for (std::size_t w = 0; w < words; ++w) {
    const auto word = static_cast<std::uint32_t>(slots[w]);
    std::memcpy(static_cast<std::byte*>(destination) + sizeof word * w, &word, sizeof word);
  }
  return true;
}

}  // namespace upsweep::gpu
