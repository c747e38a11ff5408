// The whole jobs without Upsweep. Each function is there for the three jobs' shapes.
#pragma once

#include <functional>

#include "whole/graph_serial.hpp"
#include "whole/particles_serial.hpp"
#include "whole/table_serial.hpp"

namespace bench {

template <class Result>
struct Peer {
  std::function<void()> run;  ///< It returns when the work is done.
  std::function<Result()> result;
};

using TablePeer = Peer<job::table::Best<std::vector>>;
using GraphPeer = Peer<job::graph::Graph<std::vector>>;
using ParticlesPeer = Peer<job::particles::Grid<std::vector>>;

/// The examples' serial code, built for speed. The input must outlive it.
TablePeer serial_peer(const job::table::Shape& shape, const job::table::Tables<std::vector>& in);
GraphPeer serial_peer(const job::graph::Shape& shape, const job::graph::Edges<std::vector>& in);
ParticlesPeer serial_peer(const job::particles::Shape& shape, const job::particles::Cloud<std::vector>& in);

/// These copy the input to CUDA's first device.
TablePeer thrust_peer(const job::table::Shape& shape, const job::table::Tables<std::vector>& in);
GraphPeer thrust_peer(const job::graph::Shape& shape, const job::graph::Edges<std::vector>& in);
ParticlesPeer thrust_peer(const job::particles::Shape& shape, const job::particles::Cloud<std::vector>& in);

}  // namespace bench
