#include "cpu/order/team.hpp"

#include <memory>

namespace upsweep::cpu {

Team::Team(const Kernel& kernel, const Context& context, Workers& workers, Arena& shared, const Effort& effort,
           const Needs& needs)
    : effort_(&effort), items_(static_cast<double>(items_of(kernel, context.launch))) {
  const unsigned size = effort.workers(items_of(kernel, context.launch) / kSmallestPiece);
  members_ = {shared.take<Member>(size), size};
  workers.prepare_phases(size, [&](unsigned rank, Arena& arena) {
    std::construct_at(&members_[rank], kernel, context, arena, rank, needs);
  });
}

void copy_items(Member& member, const Place& from, const Place& to, std::uint64_t first, std::uint64_t end) {
  for_each_tile(first, end, member.port.tile(), [&](std::uint64_t at, std::size_t some) {
    member.port.read(from, at, some, member.batch.items(), 0);
    member.port.write(to, at, some, member.batch.items(), 0);
  });
}

}  // namespace upsweep::cpu
