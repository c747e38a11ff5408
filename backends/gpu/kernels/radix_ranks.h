// Sorts a tile by one digit, stably, into shared memory. Each warp has a run of the tile, and a counter for each value.
//
// An item's place is what one atomic add on its counter returns. That is stable only if the atomic serves a warp's
// lanes in order, which no vendor promises. So every tile is checked, and one that is wrong is ranked again by votes.

#define TILE_ITEMS (THREADS * LANE_ITEMS)
#define RANK_BATCH 8  // atomics under way at once

#if LANES == 64
typedef u64 Lanes;
#else
typedef u32 Lanes;
#endif

FUNCTION LOCAL u32* warp_counters(const Context* c, u32 which) {
  return (LOCAL u32*)(c->arena + SHARED_BYTES) + which * DIGIT_VALUES;
}
FUNCTION LOCAL Position* value_offsets(const Context* c) { return (LOCAL Position*)warp_counters(c, WARPS); }
FUNCTION LOCAL u8* sorted_items(const Context* c) { return (LOCAL u8*)(value_offsets(c) + DIGIT_VALUES); }
// Where in the tile each sorted item came from. It is kept only if the keys cannot show the order.
FUNCTION LOCAL u16* sorted_origins(const Context* c) { return (LOCAL u16*)(sorted_items(c) + TILE_ITEMS * ITEM_BYTES); }

// Of this thread's item k, in the tile as it comes.
FUNCTION u32 index_of_item(u32 k) { return (warp() * LANE_ITEMS + k) * LANES + lane(); }

// A short tile is padded with items of the greatest value, which so stay at its end.
FUNCTION u32 value_of(const Context* c, bool exists, Acc item, u32 digit) {
  if (ORDER_IS_GUARDED && !exists) return DIGIT_VALUES - 1;
  return digit_of(key_of(c, item), digit) | (exists ? 0 : DIGIT_VALUES - 1);
}

FUNCTION bool has_item(u32 k, u32 count) { return has_step(index_of_item(0), k, LANES, count); }

FUNCTION u32 lanes_before(Lanes lanes) { return count_ones(lanes & (((Lanes)1 << lane()) - 1)); }

FUNCTION void count_values(const Context* c, u32 digit, u32 count, const Acc* items) {
  LOCAL u32* const counters = warp_counters(c, warp());
  UNROLL
  for (u32 value = 0; value < DIGIT_VALUES; value += LANES) counters[value + lane()] = 0;
  if (thread_index() == 0) shared(c)->heavy_digit = 0;
  sync_lanes();
  UNROLL
  for (u32 k = 0; k < LANE_ITEMS; ++k) fetch_add_local(counters + value_of(c, has_item(k, count), items[k], digit), 1);
}

// These two are for the thread that has the value.
FUNCTION u32 total_of_value(const Context* c) {
  u32 total = 0;
  UNROLL
  for (u32 w = 0; w < WARPS; ++w) total += warp_counters(c, w)[thread_index()];
  return total;
}

FUNCTION void turn_counts_to_places(const Context* c, u32 start) {
  UNROLL
  for (u32 w = 0; w < WARPS; ++w) {
    const u32 count = warp_counters(c, w)[thread_index()];
    warp_counters(c, w)[thread_index()] = start;
    start += count;
  }
}

// Lanes that add to one counter take turns. So with `has_heavy`, a constant, the commonest value is ranked by a vote.
// Either way, each counter ends where its items do.
FUNCTION void rank_by_atomics(const Context* c, u32 digit, u32 count, const Acc* items, bool has_heavy) {
  LOCAL u32* const counters = warp_counters(c, warp());
  const u32 heavy = has_heavy ? shared(c)->heavy_digit - 1 : 0;
  u32 next_heavy = has_heavy ? counters[heavy] : 0;
  UNROLL
  for (u32 first = 0; first < LANE_ITEMS; first += RANK_BATCH) {
    u32 places[RANK_BATCH] = {0};
    UNROLL
    for (u32 k = first; k < first + RANK_BATCH && k < LANE_ITEMS; ++k) {
      const u32 value = value_of(c, has_item(k, count), items[k], digit);
      if (has_heavy) {
        const Lanes peers = vote(value == heavy);
        places[k - first] = next_heavy + lanes_before(peers);
        next_heavy += count_ones(peers);
      }
      if (!has_heavy || value != heavy) places[k - first] = fetch_add_local(counters + value, 1);
    }
    UNROLL
    for (u32 k = first; k < first + RANK_BATCH && k < LANE_ITEMS; ++k) {
      set_shared(sorted_items(c), places[k - first], items[k]);
      if (HAS_ORIGINS) sorted_origins(c)[places[k - first]] = (u16)index_of_item(k);
    }
  }
  if (!has_heavy) return;
  sync_lanes();
  if (lane() == 0) counters[heavy] = next_heavy;
}

// It reads the items again, from the last, and takes each counter back down.
FUNCTION void rank_by_votes(const Context* c, u32 digit, u32 place, u64 first, u32 count) {
  LOCAL u32* const counters = warp_counters(c, warp());
  ROLLED
  for (u32 k = LANE_ITEMS; k-- > 0;) {
    const Acc item = get_item(c, place, first + least_4(index_of_item(k), count - 1));
    const u32 value = value_of(c, has_item(k, count), item, digit);
    Lanes peers = vote(true);
    ROLLED
    for (u32 bit = 1; bit < DIGIT_VALUES; bit *= 2) {
      const Lanes with_bit = vote((value & bit) != 0);
      peers &= (value & bit) != 0 ? with_bit : ~with_bit;
    }
    const u32 start = counters[value] - count_ones(peers);
    sync_lanes();
    set_shared(sorted_items(c), start + lanes_before(peers), item);
    if (lanes_before(peers) == 0) counters[value] = start;
    sync_lanes();
  }
}

#if HAS_ORIGINS

// The origins must rise, except where a value starts. So the falls, less those at starts, must come to 0 in the block.
// `start` is that of the thread's value, or 0 if it has no items.
FUNCTION u32 count_flaws(const Context* c, u32 digit, u32 count, u32 start) {
  const LOCAL u16* const origins = sorted_origins(c);
  u32 falls = start != 0 && origins[start - 1] > origins[start] ? 0xFFFFFFFFU : 0;
  UNROLL
  for (u32 round = 0; round < (LANE_ITEMS + 7) / 8; ++round) {
    const u32 first = (round * THREADS + thread_index()) * 8;
    if (first >= TILE_ITEMS) break;
    u32 words[4];
    read_local(words, (const LOCAL u8*)(origins + first), 16);
    u32 previous = origins[first == 0 ? 0 : first - 1];
    UNROLL
    for (u32 k = 0; k < 8; ++k) {
      const u32 origin = words[k / 2] >> k % 2 * 16 & 0xFFFF;
      falls += previous > origin ? 1 : 0;
      previous = origin;
    }
  }
  return falls;
}

#else

#define CHECK_ITEMS (16 / ITEM_BYTES)

// Items with equal keys are alike, so it is enough that the tile is in order of the digits so far.
FUNCTION u32 count_flaws(const Context* c, u32 digit, u32 count, u32 start) {
  const u32 later_bits = 8 * (u32)sizeof(KeyWord) - 8 - 8 * digit;
  bool falls = false;
  UNROLL
  for (u32 round = 0; round < (LANE_ITEMS + CHECK_ITEMS - 1) / CHECK_ITEMS; ++round) {
    const u32 first = (round * THREADS + thread_index()) * CHECK_ITEMS;
    if (LANE_ITEMS % CHECK_ITEMS != 0 && first >= TILE_ITEMS) break;
    u32 words[4];
    read_local(words, sorted_items(c) + first * ITEM_BYTES, CHECK_ITEMS * ITEM_BYTES);
    KeyWord previous = key_of(c, get_shared(sorted_items(c), first == 0 ? 0 : first - 1)).words[0] << later_bits;
    UNROLL
    for (u32 k = 0; k < CHECK_ITEMS; ++k) {
      const KeyWord key = key_of(c, unpack_item(words, k)).words[0] << later_bits;
      falls |= is_within(first, k, count) & (previous > key);
      previous = key;
    }
  }
  return falls ? 1 : 0;
}

#endif

// It takes a barrier.
FUNCTION bool is_stable(const Context* c, u32 digit, u32 count, u32 start) {
  const u32 flaws = scan_pack(count_flaws(c, digit, count, start));
  if (lane() == LANES - 1 && flaws != 0) fetch_add_local(&shared(c)->is_spoilt, flaws);
  sync_block();
  return shared(c)->is_spoilt == 0 && !RANKS_BY_VOTES;
}
