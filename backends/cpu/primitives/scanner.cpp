#include "cpu/primitives/scanner.hpp"

namespace upsweep::cpu {

Scanner::Scanner(Accumulators& accumulators, const Plan& plan, Tree& tree)
    : accumulators_(accumulators),
      plan_(plan),
      tree_(tree),
      stack_(accumulators, plan.chunks_in(plan.launch.outputs), plan.width),
      start_(accumulators.start()),
      bounds_(accumulators.allocate(2 * plan.width)),
      own_total_(accumulators.allocate(plan.width)) {}

void Scanner::take_again(std::uint64_t number) {
  const Piece piece = plan_.before(current_.piece, current_.number - number);
  tree_.finish_and_take({}, piece);
  tree_.close(piece, own_total_);
}

bool Scanner::awaits_total(std::uint64_t number) {
  ChunkStatus& status = published_->status(number);
  if (spin_until(deadline_, [&] { return status.is_published(); }) || !status.start_reading()) return true;
  take_again(number);
  status.stop_reading();
  return false;
}

Columns Scanner::prefix_before(std::uint64_t number) {
  bool tree_is_spoilt = false;
  for (std::uint64_t known = stack_first_ + stack_.length(); known < number; ++known) {
    const bool is_published = published_ != nullptr && awaits_total(known);
    stack_.push(0, is_published ? total_of(known) : own_total_, is_published);
    tree_is_spoilt |= published_ != nullptr && !is_published;
  }
  if (tree_is_spoilt) take_again(current_.number);
  return stack_.fold(start_, accumulators_.has_start());
}

void Scanner::descend() {
  const auto& [piece, number] = current_;
  const bool has_first = accumulators_.has_start() || piece.position != 0;
  if (piece.position == 0 && !plan_.is_whole(piece)) {
    tree_.descend(piece, start_, has_first);
    return;
  }
  if (const std::uint64_t first = number - (piece.position >> plan_.chunk_height); first != stack_first_) {
    stack_first_ = first;
    stack_.clear(piece.width);
  }
  accumulators_.copy(prefix_before(number), bounds_, piece.width);
  if (plan_.is_whole(piece)) accumulators_.copy(prefix_before(number + 1), bounds_ + piece.width, piece.width);
  tree_.descend(piece, bounds_, has_first);
}

}  // namespace upsweep::cpu
