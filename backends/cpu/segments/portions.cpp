#include "cpu/segments/portions.hpp"

#include <algorithm>

namespace upsweep::cpu {
namespace {

/// Enough that the last to end holds the rest up only a little.
constexpr std::uint64_t kMostPortionsEach = 16;

std::uint64_t count_segments(const Kernel& kernel, const Context& context, Arena& arena) {
  const std::uint64_t most = context.launch.lines.count;
  return kernel.count.results.empty() ? most : std::min(most, evaluate(kernel.count, context, arena));
}

template <class T>
void append(std::span<T>& list, const T& item) {
  list = {list.data(), list.size() + 1};
  list.back() = item;
}

}  // namespace

Portions::Portions(const Kernel& kernel, const Context& context, Arena& arena)
    : kernel_(kernel), arena_(arena), offsets_(kernel, context, arena, 1) {
  const std::uint64_t count = count_segments(kernel, context, arena);
  if (count == 0) return;
  if (kernel.plain_offsets) offsets_.read(0, 1);  // to check it
  const Offsets::Some last = offsets_.read(count - 1, 1);
  const std::uint64_t end = *last.places + *last.lengths;
  all_.to = {count, last.indices != nullptr ? end : std::min(end, context.launch.inputs)};
}

void Portions::divide(unsigned workers) {
  if (workers == 1) return;
  const std::uint64_t wanted =
      std::clamp<std::uint64_t>(all_.work() / kLeastPortion, workers, kMostPortionsEach * workers);
  most_work_ = all_.work() / wanted + 1;
  // Any two neighbours have more than the most work between them.
  portions_ = {arena_.take<Portion>(2 * wanted + 1), 0};
  giants_ = {arena_.take<Piece>(wanted), 0};
  halve(all_);
}

void Portions::halve(const Portion& portion) {
  const auto& [from, to] = portion;
  if (portion.work() > most_work_ && to.segment - from.segment > 1) {
    const std::uint64_t segment = from.segment + (to.segment - from.segment) / 2;
    const Boundary middle{segment, std::clamp(*offsets_.read(segment, 1).places, from.place, to.place)};
    halve({from, middle});
    halve({middle, to});
  } else if (!portions_.empty() && Portion{portions_.back().from, to}.work() <= most_work_) {
    portions_.back().to = to;
  } else if (!add_giant(portion)) {
    append(portions_, portion);
  }
}

bool Portions::add_giant(const Portion& portion) {
  const std::uint64_t length = portion.to.place - portion.from.place;
  if (length <= std::max<std::uint64_t>(most_work_, 2 * kernel_.chunk())) return false;
  const Offsets::Some giant = offsets_.read(portion.from.segment, 1);
  if (*giant.places != portion.from.place || *giant.lengths != length) return false;
  append(giants_,
         line_of(kernel_, portion.from.segment, giant.indices != nullptr ? *giant.indices : *giant.places, length));
  return true;
}

}  // namespace upsweep::cpu
