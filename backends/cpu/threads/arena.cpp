#include "cpu/threads/arena.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "backend/shortage.hpp"

namespace upsweep::cpu {
namespace {

constexpr std::size_t kSmallestBlockLines = 16;

}  // namespace

Arena::Block Arena::new_block(std::size_t lines) try {
  Block block{host_->allocate_scratch(lines * sizeof(Line)), lines};
  block.poison();
  return block;
} catch (const backend::ScratchShortage&) {
  throw backend::HeapShortage(lines * sizeof(Line));
}

void Arena::join(std::size_t lines) try {
  Block joined = new_block(lines);
  blocks_.resize(1);
  blocks_.front() = std::move(joined);
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the blocks still serve as they are
}

void Arena::advance(std::size_t lines) {
  if (used_ != 0) ++block_;
  used_ = 0;
  if (block_ == blocks_.size()) {
    blocks_.push_back(new_block(std::max(lines, kSmallestBlockLines)));
  } else if (blocks_[block_].lines < lines) {
    blocks_[block_] = new_block(lines);  // nothing in it is in use
  }
}

}  // namespace upsweep::cpu
