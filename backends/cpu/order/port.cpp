#include "cpu/order/port.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace upsweep::cpu {

std::byte** take_arrays(Arena& arena, const std::vector<OrderSteps>& kinds, std::size_t count) {
  auto** const arrays = arena.take<std::byte*>(kinds.size());
  for (std::size_t k = 0; k < kinds.size(); ++k) arrays[k] = arena.take<std::byte>(count * kinds[k].bytes);
  return arrays;
}

Port::Port(const Kernel& kernel, const Context& context, Arena& arena, std::size_t tile)
    : kernel_(kernel),
      context_(context),
      tile_(tile),
      load_(kernel.load, context.native.load, context, arena, tile),
      order_(kernel.order, context.native.order, context, arena, tile),
      store_(kernel.store, context.native.store, context, arena, tile),
      staged_(take_arrays(arena, kernel.ordering.fields, tile)),
      read_(arena.take<std::byte*>(kernel.fields.size())),
      ordered_(arena.take<std::byte*>(kernel.order.results.size())),
      skipped_(arena.take<std::byte*>(kernel.fields.size())) {
  if (!kernel.load_second.results.empty())
    load_second_.emplace(kernel.load_second, context.native.load_second, context, arena, tile);
  if (kernel.ordering.key_load) key_load_.emplace(*kernel.ordering.key_load, nullptr, context, arena, tile);
}

Arrays Port::read(const Place& place, std::uint64_t first, std::size_t count, Wanted wanted) {
  const std::size_t fields = kernel_.fields.size();
  const auto is_wanted = [&](std::size_t f) { return wanted == Wanted::all || kernel_.ordering.is_compared[f]; };
  if (place.columns == nullptr) {
    Frame& own = wanted == Wanted::keys && key_load_ ? *key_load_ : load_;
    Frame& load = place.is_second && load_second_ ? *load_second_ : own;
    if (streams()) load.prefetch(place.origin + first + kItemsAhead, count);
    load.run(place.origin + first, count);
    for (std::size_t f = 0; f < fields; ++f) read_[f] = load.result(f);
    if (kernel_.program.has_positions && is_wanted(fields - 1)) {
      read_[fields - 1] = staged_[fields - 1];
      number(read_, 0, first, count);
    }
    return read_;
  }
  for (std::size_t f = 0; f < fields; ++f) {
    const Column& column = place.columns[f];
    read_[f] = column.at(place.origin + first);
    if (!is_wanted(f) || std::cmp_equal(column.pitch, kernel_.fields[f].item_bytes)) continue;
    kernel_.fields[f].pick(read_[f], column.pitch, staged_[f], count);
    read_[f] = staged_[f];
  }
  return read_;
}

void Port::read(const Place& place, std::uint64_t first, std::size_t count, Arrays items, std::size_t at) {
  for_each_tile(0, count, tile_, [&](std::size_t done, std::size_t some) {
    const Arrays from = read(place, first + done, some);
    const Arrays to = skip(items, at + done);
    for (std::size_t f = 0; f < kernel_.fields.size(); ++f)
      std::memcpy(to[f], from[f], some * kernel_.fields[f].item_bytes);
  });
}

void Port::write(const Place& place, std::uint64_t first, std::size_t count, Arrays items, std::size_t at) {
  first += place.origin;
  if (place.columns == nullptr) {
    for_each_tile(0, count, tile_,
                  [&](std::size_t done, std::size_t some) { store_.run(first + done, some, skip(items, at + done)); });
    return;
  }
  const Arrays from = skip(items, at);
  for (std::size_t f = 0; f < kernel_.fields.size(); ++f) {
    const Column& column = place.columns[f];
    const Moves& moves = kernel_.fields[f];
    if (std::cmp_equal(column.pitch, moves.item_bytes)) {
      std::memcpy(column.at(first), from[f], count * moves.item_bytes);
    } else {
      moves.spread(from[f], column.at(first), column.pitch, count);
    }
  }
}

const std::byte* Port::plain_items(const Place& place) const {
  if (place.columns != nullptr || !kernel_.plain_input) return nullptr;
  return address_of(context_.launch.buffers[*kernel_.plain_input]) + place.origin * kernel_.fields[0].item_bytes;
}

Arrays Port::order(Arrays parameters, std::size_t count) {
  order_.run(0, count, parameters);
  for (std::size_t r = 0; r < kernel_.order.results.size(); ++r) ordered_[r] = order_.result(r);
  return ordered_;
}

Arrays Port::skip(Arrays items, std::size_t at) {
  for (std::size_t f = 0; f < kernel_.fields.size(); ++f) skipped_[f] = items[f] + at * kernel_.fields[f].item_bytes;
  return skipped_;
}

void Port::number(Arrays items, std::size_t at, std::uint64_t first, std::size_t count) const {
  const auto fill = [&]<class T>(T start) {
    T* const positions = reinterpret_cast<T*>(items[kernel_.fields.size() - 1]) + at;
    std::iota(positions, positions + count, start);
  };
  if (kernel_.fields.back().item_bytes == sizeof(std::uint32_t)) {
    fill(static_cast<std::uint32_t>(first));
  } else {
    fill(first);
  }
}

}  // namespace upsweep::cpu
