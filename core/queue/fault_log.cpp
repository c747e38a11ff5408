#include "queue/fault_log.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "devices/device_state.hpp"

namespace upsweep::detail {
namespace {

constexpr std::size_t kRecordBytes = sizeof(backend::Fault);

/// Unlike a std::thread::id, it never passes to a later thread.
std::uint64_t thread_number() {
  static std::atomic<std::uint64_t> count = 0;
  thread_local const std::uint64_t kNumber = ++count;
  return kNumber;
}

}  // namespace

FaultLog::Record FaultLog::add_call(backend::Queue& queue, bool is_captured) {
  if (!records_) {
    device_.check_faults_at_exit();
    auto records = device_.allocate_in_launch((kBatchCalls + 1) * kRecordBytes);
    const std::vector<backend::Fault> none(kBatchCalls + 1);
    queue.write(records->handle(), 0, none.data(), none.size() * kRecordBytes);
    records_ = std::move(records);
  }
  if (is_captured) {
    open(graphs_, queue);
    has_graphs_ = true;
    return {{records_->handle(), graphs_.first * kRecordBytes, 1}, nullptr, 0};
  }
  if (callers_.size() == kBatchCalls) {
    queue.finish();
    close(queue);
    if (has_graphs_) open(graphs_, queue);
    Suspects remaining;
    remaining.add(unreported_);
    unreported_ = std::move(remaining);
  }
  open(calls_, queue);
  const std::size_t call = callers_.size();
  callers_.push_back(thread_number());
  unreported_.add(calls_.batch, call);
  return {{records_->handle(), call * kRecordBytes, 1}, calls_.batch, call};
}

void FaultLog::pass_on(Suspects& later) const {
  later.add(unreported_);
  const auto own = std::ranges::find(owed_, thread_number(), &Owed::thread);
  if (own != owed_.end()) later.add(own->batch, own->call);
}

void FaultLog::open(Table& table, backend::Queue& queue) {
  if (table.batch) return;
  clear(table, queue);
  auto batch = std::make_shared<FaultBatch>(device_, View{records_, table.first * kRecordBytes, 0});
  if (&table == &graphs_) unreported_.add(batch, 0);
  table.batch = std::move(batch);
}

void FaultLog::clear(Table& table, backend::Queue& queue) {
  if (table.dirty_records == 0) return;
  const std::vector<backend::Fault> none(table.dirty_records);
  queue.write(records_->handle(), table.first * kRecordBytes, none.data(), none.size() * kRecordBytes);
  table.dirty_records = 0;
}

// If any step fails, the next wait takes up from there.
void FaultLog::close(backend::Queue& queue) {
  if (calls_.batch) {
    for (const std::size_t call : calls_.batch->close(callers_.size(), queue)) {
      calls_.dirty_records = call + 1;
      if (std::ranges::find(owed_, callers_[call], &Owed::thread) == owed_.end())
        owed_.push_back({callers_[call], calls_.batch, call});
    }
    calls_.batch.reset();
    callers_.clear();
  }
  if (graphs_.batch) {
    graphs_.dirty_records = graphs_.batch->close(1, queue).size();
    graphs_.batch.reset();
  }
}

void FaultLog::throw_next(backend::Queue& queue) {
  close(queue);
  clear(calls_, queue);
  for (const auto& [batch, calls] : unreported_.parts()) batch->look(calls.end, device_, queue);
  if (has_graphs_) open(graphs_, queue);

  std::optional<Owed> next;
  for (const auto& [batch, calls] : unreported_.parts()) {
    const auto call = batch->tell(id_, calls);
    if (call && !next) next = {0, batch, *call};
  }
  unreported_.clear();
  if (has_graphs_) unreported_.add(graphs_.batch, 0);  // within its capacity
  if (const auto own = std::ranges::find(owed_, thread_number(), &Owed::thread); own != owed_.end()) {
    next = std::move(*own);
    owed_.erase(own);
  }
  if (next) next->batch->raise(next->call);
}

void FaultLog::throw_if_spoilt(const Suspects& suspects, backend::Queue& queue) const {
  for (const auto& [batch, calls] : suspects.parts()) {
    batch->look(calls.end, device_, queue);
    if (const auto call = batch->first_spoilt(calls)) batch->raise(*call);
  }
}

}  // namespace upsweep::detail
