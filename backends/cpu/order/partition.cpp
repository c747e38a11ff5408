// One pass counts the items that come first in each piece. A second stores both sides of each tile where they belong.

#include <algorithm>
#include <numeric>

#include "cpu/order/team.hpp"
#include "cpu/primitives/primitives.hpp"

namespace upsweep::cpu {

void run_partition(const Kernel& kernel, const Context& context, Workers& workers) {
  const std::uint64_t items = context.launch.outputs;
  const Effort effort(kernel, context);
  Arena& shared = workers.shared_arena();
  const Team team(kernel, context, workers, shared, effort, {std::min<std::uint64_t>(items, kernel.tile)});
  Frame tally(kernel.tally, nullptr, context, shared, 1);
  const std::size_t pieces = team.pieces(items);
  auto* const passed = shared.take<std::uint64_t>(pieces + 1);  // before each piece
  const OrderSteps& steps = kernel.ordering.words[0];

  team.share_range(0, items, [&](Member& member, std::size_t piece, std::uint64_t first, std::uint64_t end) {
    std::uint64_t zeros = 0;
    for_each_tile(first, end, member.port.tile(), [&](std::uint64_t at, std::size_t count) {
      zeros += steps.count_zeros(member.port.order(member.port.read({}, at, count), count)[0], count);
    });
    passed[piece + 1] = zeros;
  });
  passed[0] = 0;
  std::partial_sum(passed, passed + pieces + 1, passed);

  team.share_range(0, items, [&](Member& member, std::size_t piece, std::uint64_t first, std::uint64_t end) {
    std::uint64_t front = passed[piece];
    std::uint64_t back = passed[pieces] + (first - front);
    for_each_tile(first, end, member.port.tile(), [&](std::uint64_t at, std::size_t count) {
      const Arrays tile = member.port.read({}, at, count);
      const void* const keys = member.port.order(tile, count)[0];
      const auto store = [&](KeyRange side, std::uint64_t& position) {
        const std::size_t picked = steps.pick(keys, count, side, member.batch.picks());
        member.batch.take_picked(tile, picked, 0);
        member.port.write({}, position, picked, member.batch.items(), 0);
        position += picked;
      };
      store({0, 0}, front);
      store({1, UINT8_MAX}, back);
    });
  });
  tally.run(passed[pieces], 1);
}

}  // namespace upsweep::cpu
