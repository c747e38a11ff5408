#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <upsweep/copy.hpp>
#include <upsweep/primitives.hpp>
#include <vector>

#include "queue/queue_state.hpp"

namespace upsweep::detail {
namespace {

/// What passes through the host at a time, between two devices that are not the host.
constexpr std::size_t kPieceBytes = 8 << 20;

void check_ends(const View& from, const View& to) {
  if (from.count != to.count) {
    throw Error(
        Errc::invalid_argument,
        fmt::format("the sizes differ: the source has {} items and the destination has {}; slice them to one size",
                    from.count, to.count));
  }
  if (to.storage && !to.storage->rights().host_writes) throw read_only_error();
}

/// Throws for any other overlap.
bool is_onto_itself(const View& from, const View& to, std::size_t bytes) {
  if (from.storage->space() != to.storage->space()) return false;
  const auto [low, high] = std::minmax({from.storage->origin() + from.offset, to.storage->origin() + to.offset});
  if (low == high || high - low >= bytes) return low == high;
  throw Error(Errc::invalid_argument, "the destination overlaps the source; copy to a separate buffer");
}

template <class Unit>
void map_as(const Queue& queue, const View& from, const View& to, std::size_t bytes) {
  const auto units = [&](const View& view) { return Buffer<Unit>({view.storage, view.offset, bytes / sizeof(Unit)}); };
  map(queue, units(from), units(to));
}

void copy_within(const Queue& queue, const View& from, const View& to, std::size_t bytes) {
  if ((from.offset | to.offset | bytes) % sizeof(std::uint32_t) == 0) {
    map_as<std::uint32_t>(queue, from, to, bytes);
  } else {
    map_as<std::uint8_t>(queue, from, to, bytes);
  }
}

}  // namespace

void copy_items(const Queue& queue, const View& from, const View& to, std::size_t item_bytes) {
  DeviceState& device = queue.state()->device();
  const auto is_here = [&](const View& view) { return &view.storage->device() == &device; };
  const bool is_within = device.call("copy", [&] {
    check_ends(from, to);
    if (from.count == 0) return false;
    if (is_here(from) && is_here(to)) return !is_onto_itself(from, to, from.count * item_bytes);
    const View& other = is_here(from) ? to : from;
    if (!(is_here(from) || is_here(to)) || !other.storage->device().is_host()) {
      throw Error(Errc::invalid_argument,
                  fmt::format("one queue cannot copy from {} to {}; pass a queue of each device",
                              from.storage->device().info().id, to.storage->device().info().id));
    }
    queue.state()->transfer(from, to, from.count * item_bytes);
    return false;
  });
  if (is_within) copy_within(queue, from, to, from.count * item_bytes);
}

void copy_items(const Queue& from_queue, const View& from, const Queue& to_queue, const View& to,
                std::size_t item_bytes) {
  QueueState& source = *from_queue.state();
  QueueState& destination = *to_queue.state();
  source.device().call("copy", [&] { check_device(from, source.device()); });
  destination.device().call("copy", [&] {
    check_device(to, destination.device());
    check_ends(from, to);
  });
  from_queue.finish();

  if (source.device().is_host() || &source.device() == &destination.device()) {
    copy_items(to_queue, from, to, item_bytes);
  } else if (destination.device().is_host()) {
    copy_items(from_queue, from, to, item_bytes);
    from_queue.finish();
  } else {
    const std::size_t bytes = from.count * item_bytes;
    std::vector<std::byte> piece;
    for (std::size_t done = 0; done < bytes; done += piece.size()) {
      source.device().call("copy", [&] {
        piece.resize(std::min(bytes - done, kPieceBytes));
        source.read({from.storage, from.offset + done, 0}, piece.data(), piece.size());
      });
      destination.device().call(
          "copy", [&] { destination.write({to.storage, to.offset + done, 0}, piece.data(), piece.size()); });
    }
  }
  to_queue.finish();
}

}  // namespace upsweep::detail
