#include "cpu/arena.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "runtime/shortage.hpp"

namespace upsweep::cpu {
namespace {

constexpr std::size_t kSmallestBlockLines = 16;

}  // namespace

Arena::~Arena() {
  for (const auto& block : blocks_) host_->count_scratch(-std::ssize(block) * std::ptrdiff_t{sizeof(Line)});
}

void Arena::join() try {
  std::vector<Line> joined(std::max(taken_, blocks_.front().size()));
  std::ptrdiff_t change = std::ssize(joined);
  for (const auto& block : blocks_) change -= std::ssize(block);
  blocks_.resize(1);
  blocks_.front() = std::move(joined);
  host_->count_scratch(change * std::ptrdiff_t{sizeof(Line)});
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the blocks still serve as they are
}

void Arena::advance(std::size_t lines) try {
  if (used_ != 0) ++block_;
  used_ = 0;
  if (block_ == blocks_.size()) blocks_.emplace_back();
  // Nothing in this block is in use, so one that is too small is replaced.
  auto& block = blocks_[block_];
  if (block.size() >= lines && !block.empty()) return;
  const std::ptrdiff_t before = std::ssize(block);
  block = std::vector<Line>(std::max(lines, kSmallestBlockLines));
  forbid(block);
  host_->count_scratch((std::ssize(block) - before) * std::ptrdiff_t{sizeof(Line)});
} catch (const std::bad_alloc&) {
  throw backend::HeapShortage(lines * sizeof(Line));
}

}  // namespace upsweep::cpu
