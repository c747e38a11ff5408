#include <memory>

#include "jobs/peers.hpp"

namespace bench {
namespace {

auto peer_of(const auto& shape, const auto& in) {
  using Result = decltype(run_serially(shape, in));
  const auto result = std::make_shared<Result>();
  const auto run = [=, &in] {
    *result = {};
    *result = run_serially(shape, in);
  };
  return Peer<Result>{run, [=] { return *result; }};
}

}  // namespace

TablePeer serial_peer(const job::table::Shape& shape, const job::table::Tables<std::vector>& in) {
  return peer_of(shape, in);
}

GraphPeer serial_peer(const job::graph::Shape& shape, const job::graph::Edges<std::vector>& in) {
  return peer_of(shape, in);
}

ParticlesPeer serial_peer(const job::particles::Shape& shape, const job::particles::Cloud<std::vector>& in) {
  return peer_of(shape, in);
}

}  // namespace bench
