// A table: filter the sales, join them to their customers, total each city's exactly, and take the top ten.
// The host never waits.
#pragma once

#include <upsweep/upsweep.hpp>

#include "table_serial.hpp"

namespace job::table {

namespace up = upsweep;

inline Best<up::Buffer> run(const up::Queue& q, const Shape& shape, const Tables<up::Buffer>& in) {
  // A hash table, in which a slot is 0 or has a key above its city.
  const auto slots = q.allocate<U64>(shape.slots());
  const auto home_of = [&](auto key) { return key * kHashFactor >> shape.hash_shift(); };
  const auto next = [&](auto at) { return (at + 1) & (shape.slots() - 1); };
  up::fill(q, slots, 0);
  up::for_each(q, up::zip(in.keys, in.cities), [&](auto key, auto city) {
    const auto entry = up::cast<U64>(key) << 32 | city;
    const auto is_taken = [&](auto at) { return up::atomic_compare_exchange(slots, at, 0, entry) != 0; };
    up::loop(home_of(key), is_taken, next);
  });
  const auto city_of = [&](auto key) {
    const auto is_anothers = [&](auto at) { return slots[at] != 0 && slots[at] >> 32 != key; };
    const auto slot = slots[up::loop(home_of(key), is_anothers, next)];
    return up::select(slot != 0, up::cast<U32>(slot), shape.cities);  // strangers get a bin of their own
  };

  const auto buyers = q.allocate<U32>(shape.sales);
  const auto amounts = q.allocate<float>(shape.sales);
  const auto kept = up::copy_if(q, up::zip(in.buyers, in.amounts), in.days < shape.days, up::zip(buyers, amounts));

  const auto totals = q.allocate<float>(shape.cities + 1);
  up::reduce(q, up::by_index(up::first(amounts, kept), up::transform(buyers, city_of)), totals, up::exact_sum);

  const Best<up::Buffer> best{q.allocate<float>(kBest), q.allocate<U32>(kBest)};
  up::top_k(q, up::zip(totals.slice(0, shape.cities), up::iota<U32>(shape.cities)), up::zip(best.totals, best.cities),
            [](auto total, auto) { return total; });
  return best;
}

/// Keys are spread over 32 bits, and cities follow Zipf's law. Some customers buy far more than others, and one sale in
/// ten is a stranger's.
inline Tables<up::Buffer> make_input(const up::Queue& q, const Shape& shape) {
  const auto key_of = [](auto number) {
    const auto mixed = (number + 1) * 0x2C1B3C6DU;
    return (mixed ^ mixed >> 15) * 0x297A2D39U;
  };
  const auto uniform = [](int seed, auto i) { return up::random::uniform<float>(seed, i); };
  const auto share_of = [](U32 count, auto fraction) { return up::min(up::cast<U32>(fraction * count), count - 1); };

  const Tables<up::Buffer> in{q.allocate<U32>(shape.customers), q.allocate<U32>(shape.customers),
                              q.allocate<std::uint16_t>(shape.sales), q.allocate<U32>(shape.sales),
                              q.allocate<float>(shape.sales)};
  up::map(q, up::iota<U32>(shape.customers), up::zip(in.keys, in.cities), [&](auto i) {
    const auto rank = up::cast<U64>(up::pow(static_cast<float>(shape.cities + 1), uniform(1, i)));
    return std::tuple(key_of(i), rank * 1'000'003 % shape.cities);
  });
  up::map(q, up::iota<U32>(shape.sales), up::zip(in.days, in.buyers, in.amounts), [&](auto i) {
    const auto customer = share_of(shape.customers, uniform(2, i) * uniform(2, i));
    const auto buyer = up::select(uniform(3, i) < 0.1F, shape.customers + i, customer);
    return std::tuple(share_of(365, uniform(4, i)), key_of(buyer), up::exp2(11 * uniform(5, i) - 1));
  });
  return in;
}

}  // namespace job::table
