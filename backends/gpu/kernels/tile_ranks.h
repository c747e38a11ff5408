// Stores a tile in which only flagged items have a result. A warp lists them, and its lanes then take neighbours in the
// list. So the work follows the number of results, and the stores of a warp lie side by side.

#define LISTED_AT_ONCE (ITEM_BYTES <= 8 ? 4 : 1)

// How many flags come before the thread's items.
FUNCTION u64 rank_of(Prefix before) { return before.exists ? (before.value.field0 >> 1) + flag_of(before.value) : 0; }

FUNCTION u64 rank_from_lane(const Context* c, u64 rank, u32 source) {
  return from_lane(c, with_mark(padding(), rank, 0), source).field0 >> 1;
}

// Stores `steps` of the list's items a lane, from `entry` on. The first in the list has this rank.
FUNCTION void store_listed(const Context* c, u64 first, u32 stage, const LOCAL u16* list, u32 entry, u64 rank,
                           u32 steps) {
  u32 at[LISTED_AT_ONCE];
  Acc items[LISTED_AT_ONCE];
  UNROLL
  for (u32 k = 0; k < steps; ++k) {
    at[k] = list[entry + k * LANES];
    items[k] = item_in(c, stage, spot(at[k]));
  }
  UNROLL
  for (u32 k = 0; k < steps; ++k) store_before_last(c, first + at[k], with_mark(items[k], rank + entry + k * LANES, 1));
}

FUNCTION void store_list(const Context* c, u64 first, u32 stage, const LOCAL u16* list, u32 count, u64 rank) {
  const u32 batched = LISTED_AT_ONCE == 1 ? 0 : count - count % (LISTED_AT_ONCE * LANES);
  u32 entry = lane();
  ROLLED
  for (; entry < batched; entry += LISTED_AT_ONCE * LANES)
    store_listed(c, first, stage, list, entry, rank, LISTED_AT_ONCE);
  ROLLED
  for (; entry < count; entry += LANES) store_listed(c, first, stage, list, entry, rank, 1);
}

// Step 5. The stage is then free.
FUNCTION void store_tile(const Context* c, Tile tile, u32 stage, const Row* row) {
  const u64 first = first_of(c, tile);
  const u32 count = share_of_tile(c->header.outputs, tile);
  const u64 rank = rank_of(row->before);
  u32 unlisted = row->flags.bits;
  if (first + count == c->header.outputs && (count - 1) / ITEMS == thread_index()) {
    unlisted &= lowest_bits((count - 1) % ITEMS);
    const Acc last = item_in(c, stage, spot(count - 1));
    store_one(c, first + count - 1, with_mark(last, rank + count_ones(unlisted), unlisted != row->flags.bits));
  }
  const u64 next_rank = rank + count_ones(unlisted);

  // Marks past the last item mean nothing. The last exchange only shows the compiler that the lanes agree.
  const u64 warp_rank = rank_from_lane(c, rank, 0);
  const u64 warp_end = rank_from_lane(c, next_rank, (u32)least((count - 1) / ITEMS - warp() * LANES, LANES - 1));
  const u32 flagged = (u32)rank_from_lane(c, count > warp() * WARP_ITEMS ? warp_end - warp_rank : 0, 0);

  LOCAL u16* const list = control(c)->lists + warp() * LIST_ITEMS;
  u32 entry = (u32)(rank - warp_rank);
  ROLLED
  for (u32 done = 0; done < flagged; done += LIST_ITEMS, entry -= LIST_ITEMS) {
    ROLLED
    for (; unlisted != 0 && entry < LIST_ITEMS; unlisted &= unlisted - 1)
      list[entry++] = (u16)(thread_index() * ITEMS + lowest_bit(unlisted));
    sync_lanes();
    store_list(c, first, stage, list, (u32)least(flagged - done, LIST_ITEMS), warp_rank + done);
    sync_lanes();
  }
  sync_lanes();
}
