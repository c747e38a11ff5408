// Sorts a tile by one digit, stably, into shared memory. Each warp has a run of the tile, and a counter for each value.
//
// An item's place is what one atomic add on its counter returns. That is stable only if the atomic serves a warp's
// lanes in order, which no vendor promises. So every tile is checked, and one that is wrong is ranked again by votes.

#define TILE_ITEMS (THREADS * LANE_ITEMS)
#define NO_DIGIT 0xFFFFFFFFU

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

FUNCTION u32 lanes_before(Lanes lanes) { return count_ones(lanes & (((Lanes)1 << lane()) - 1)); }

FUNCTION void count_values(const Context* c, u32 digit, u32 count, const Acc* items) {
  LOCAL u32* const counters = warp_counters(c, warp());
  UNROLL
  for (u32 value = 0; value < DIGIT_VALUES; value += LANES) counters[value + lane()] = 0;
  if (thread_index() == 0) shared(c)->is_spoilt = 0, shared(c)->heavy_digit = 0;
  sync_lanes();
  UNROLL
  for (u32 k = 0; k < LANE_ITEMS; ++k) {
    if (index_of_item(k) < count) fetch_add_local(counters + digit_of(key_of(c, items[k]), digit), 1);
  }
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
      const bool exists = index_of_item(k) < count;
      const u32 value = exists ? digit_of(key_of(c, items[k]), digit) : NO_DIGIT;
      if (has_heavy) {
        const Lanes peers = vote(value == heavy);
        places[k - first] = next_heavy + lanes_before(peers);
        next_heavy += count_ones(peers);
      }
      if (exists && !(has_heavy && value == heavy)) places[k - first] = fetch_add_local(counters + value, 1);
    }
    UNROLL
    for (u32 k = first; k < first + RANK_BATCH && k < LANE_ITEMS; ++k) {
      if (index_of_item(k) >= count) continue;
      set_shared(sorted_items(c), places[k - first], items[k]);
      if (HAS_ORIGINS) sorted_origins(c)[places[k - first]] = (u16)index_of_item(k);
    }
  }
  if (has_heavy && lane() == 0) counters[heavy] = next_heavy;
}

// It reads the items again, from the last, and takes each counter back down.
FUNCTION void rank_by_votes(const Context* c, u32 digit, u32 place, u64 first, u32 count) {
  LOCAL u32* const counters = warp_counters(c, warp());
  ROLLED
  for (u32 k = LANE_ITEMS; k-- > 0;) {
    const bool exists = index_of_item(k) < count;
    const Acc item = get_item(c, place, first + least_4(index_of_item(k), count - 1));
    const u32 value = digit_of(key_of(c, item), digit);
    Lanes peers = vote(exists);
    ROLLED
    for (u32 bit = 1; bit < DIGIT_VALUES; bit *= 2) {
      const Lanes with_bit = vote((value & bit) != 0);
      peers &= (value & bit) != 0 ? with_bit : ~with_bit;
    }
    const u32 start = counters[value] - count_ones(peers);
    sync_lanes();
    if (exists) set_shared(sorted_items(c), start + lanes_before(peers), item);
    if (exists && lanes_before(peers) == 0) counters[value] = start;
    sync_lanes();
  }
}

// Neighbouring threads take neighbouring items.
FUNCTION void take_sorted(const Context* c, Acc* items) {
  UNROLL
  for (u32 k = 0; k < LANE_ITEMS; ++k) items[k] = get_shared(sorted_items(c), k * THREADS + thread_index());
}

#if HAS_ORIGINS

// The origins must rise, except where a value starts. So the falls, less those at starts, must come to 0 in the block.
// `start` is that of the thread's value, or 0 if it has no items.
FUNCTION u32 count_flaws(const Context* c, u32 digit, u32 count, const Acc* items, u32 start) {
  const LOCAL u16* const origins = sorted_origins(c);
  u32 falls = start != 0 && origins[start - 1] > origins[start] ? 0xFFFFFFFFU : 0;
  UNROLL
  for (u32 round = 0; round < (LANE_ITEMS + 7) / 8; ++round) {
    const u32 first = (round * THREADS + thread_index()) * 8;
    if (first >= count) break;
    u32 words[4];
    read_local(words, (const LOCAL u8*)(origins + first), 16);
    u32 previous = origins[first == 0 ? 0 : first - 1];
    UNROLL
    for (u32 k = 0; k < 8; ++k) {
      const u32 origin = words[k / 2] >> k % 2 * 16 & 0xFFFF;
      falls += (count == TILE_ITEMS || first + k < count) && previous > origin ? 1 : 0;
      previous = origin;
    }
  }
  return falls;
}

#else

// Items with equal keys are alike, so it is enough that the tile is in order of the digits so far.
FUNCTION u32 count_flaws(const Context* c, u32 digit, u32 count, const Acc* items, u32 start) {
  const u32 later_bits = 8 * (u32)sizeof(KeyWord) - 8 - 8 * digit;
  bool falls = false;
  UNROLL
  for (u32 k = 0; k < LANE_ITEMS; ++k) {
    const u32 index = k * THREADS + thread_index();
    const Acc previous = get_shared(sorted_items(c), k == 0 && index == 0 ? 0 : index - 1);
    falls |=
        (index < count) & (key_of(c, previous).words[0] << later_bits > key_of(c, items[k]).words[0] << later_bits);
  }
  return falls ? 1 : 0;
}

#endif

// It takes a barrier.
FUNCTION bool is_stable(const Context* c, u32 digit, u32 count, const Acc* items, u32 start) {
  const u32 flaws = scan_pack(count_flaws(c, digit, count, items, start));
  if (lane() == LANES - 1 && flaws != 0) fetch_add_local(&shared(c)->is_spoilt, flaws);
  sync_block();
  return shared(c)->is_spoilt == 0 && !RANKS_BY_VOTES;
}
