#include "cpu/atomics/own_tables.hpp"

#include <algorithm>
#include <cstring>

#include "cpu/interpreter/frame.hpp"
#include "cpu/overlap.hpp"

namespace upsweep::cpu {
namespace {

/// A worker clears and merges about so many bytes in the time that one locked addition takes.
constexpr std::uint64_t kBytesPerItem = 8;
constexpr std::uint64_t kMostOwnBytes = 256 << 20;
constexpr std::size_t kPartBytes = 16 << 10;

// In nanoseconds: a locked addition, one to cells that other cores are changing, and the trip of a cache line.
constexpr double kLocked = 4;
constexpr double kShared = 16;
constexpr double kHandOver = 30;
/// Beyond this, any addition waits for memory.
constexpr std::size_t kMostCachedBytes = 16 << 20;

}  // namespace

OwnTables::OwnTables(const Kernel& kernel, const backend::Launch& launch, unsigned most_workers, Arena& arena)
    : kernel_(kernel), launch_(launch), workers_(most_workers) {
  if (workers_ == 1 || kernel.added.empty()) return;
  const std::uint64_t most = std::min(kBytesPerItem * launch.outputs, kMostOwnBytes) / (workers_ - 1);
  auto* const tables = arena.take<Table>(kernel.added.size());
  for (const AddedSlot& added : kernel.added) {
    const std::size_t bytes = added.memory(launch).size();
    if (room_ + bytes > most || !can_be_own(added)) continue;
    tables_ = {tables, tables_.size() + 1};
    tables_.back() = {&added, room_};
    room_ += (bytes + 63) / 64 * 64;
  }
  if (tables_.empty()) return;
  room_ += kApartBytes;
  memory_ = arena.take<std::byte>((workers_ - 1) * room_);
  bindings_ = arena.take<backend::Binding>(workers_ * launch.buffers.size());
}

// An item must see its own additions through any other slot.
bool OwnTables::can_be_own(const AddedSlot& added) const {
  for (std::size_t s = 0; s < launch_.buffers.size(); ++s) {
    const ir::Slot& slot = kernel_.program.slots[s];
    const std::size_t bytes = launch_.buffers[s].count * slot.item_bytes;
    const std::span memory(address_of(launch_.buffers[s]) - (slot.reversed ? bytes : 0), bytes);
    if (!overlap(memory, added.memory(launch_))) continue;
    const auto other = std::ranges::find(kernel_.added, s, &AddedSlot::slot);
    if (other == kernel_.added.end() || other->merge == nullptr || other->item_bytes != added.item_bytes) return false;
  }
  return added.merge != nullptr;
}

bool OwnTables::is_quicker_alone() const {
  const double alone = kernel_.cost.turn;
  double side_by_side = alone;
  double in_turn = 0;
  for (const AddedSlot& added : kernel_.added) {
    const std::size_t lines = added.memory(launch_).size() / 64 + 1;
    if (added.is_rare || lines > kMostCachedBytes / 64) continue;
    const bool is_own = std::ranges::find(tables_, &added, &Table::added) != tables_.end();
    side_by_side += is_own ? kLocked : kShared;
    if (!is_own) in_turn = std::max(in_turn, kHandOver / static_cast<double>(lines));
  }
  return !are_all_own() && std::max(side_by_side / workers_, in_turn) > alone;
}

backend::Launch OwnTables::begin(const Worker& worker) {
  if (worker.rank == 0) workers_ = worker.count;
  if (worker.rank == 0 || tables_.empty()) return launch_;
  const std::span bindings(bindings_ + worker.rank * launch_.buffers.size(), launch_.buffers.size());
  std::ranges::uninitialized_copy(launch_.buffers, bindings);
  for (const Table& table : tables_) {
    std::memset(cells(table, worker.rank), 0, table.added->memory(launch_).size());
    bindings[table.added->slot].handle = cells(table, worker.rank);
    bindings[table.added->slot].offset = 0;
  }
  backend::Launch own = launch_;
  own.buffers = bindings;
  return own;
}

void OwnTables::merge(const Context& context, Workers& workers) const {
  for (const Table& table : tables_) {
    const std::span sums = table.added->memory(launch_);
    const std::uint64_t parts = (sums.size() + kPartBytes - 1) / kPartBytes;
    Tickets tickets;
    workers.run(Effort(kernel_, context, sums.size() * (workers_ - 1) / 32), std::min<std::uint64_t>(parts, workers_),
                [&](const Worker& worker) {
                  Assignment assignment(worker, parts, tickets, false);
                  for (std::uint64_t part = 0; assignment.take(part);) {
                    std::byte* const to = sums.data() + part * kPartBytes;
                    const std::size_t count =
                        std::min(kPartBytes, sums.size() - part * kPartBytes) / table.added->item_bytes;
                    for (unsigned rank = 1; rank < workers_; ++rank)
                      table.added->merge(to, to, cells(table, rank) + part * kPartBytes, to, count);
                  }
                });
  }
}

}  // namespace upsweep::cpu
