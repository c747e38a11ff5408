// The scan that reads its input once. Blocks draw tiles by ticket, so a tile waits only for blocks that have started.
// A block publishes a tile's total at once, parks the tile, and finishes it some rounds later, when the tiles before it
// have long been published. So it seldom waits, and its next loads are always under way.

#define NO_TILE 0xFFFFFFFFU

FUNCTION GLOBAL u64* ticket_counter(const Context* c) { return (GLOBAL u64*)(c->scratch + SCRATCH_TICKETS); }

// The counter holds the epoch above the ticket. The last draw of a launch starts the next epoch, so the host resets
// nothing. This is apart from the draw itself, so that a thread can do other work until the counter answers.
FUNCTION u32 ticket_of(const Context* c, u64 drawn) {
  const u32 tiles = (u32)c->header.tiles;
  const u32 draws = tiles == block_count() ? tiles : tiles + block_count();
  if ((u32)drawn == draws - 1) store_relaxed(ticket_counter(c), ((drawn >> 32) + 1) << 32);
  return (u32)drawn;
}

// Two warps find the prefixes before and after the tile, side by side.
FUNCTION void find_bounds(const Context* c, u32 epoch, u64 tile, u32 place, bool is_alone) {
  for (u32 side = (warp() + WARPS - 1) % WARPS; side < (IS_INCLUSIVE ? 2 : 1); side += WARPS) {
    Acc prefix;
    if (is_alone && side == 1) {
      prefix = extend(c, first_prefix(c), from_lane(c, sweep_warps_up(c, place), WARPS - 1)).value;
    } else {
      prefix = prefix_before_tile(c, epoch, tile + side);
    }
    if (lane() == 0) set_local(control(c)->bounds, side, prefix);
  }
}

KERNEL(THREADS, BLOCKS) upsweep_scan(KERNEL_PARAMETERS) {
  BEGIN_KERNEL
  LOCAL Control* const shared = control(c);
  const u32 tiles = (u32)c->header.tiles;
  const u32 places = (u32)c->header.places;
  const bool is_alone = c->header.outputs <= TILE_ITEMS;

  if (thread_index() == 0) {
    const u64 drawn = is_alone ? 0 : fetch_add_8(ticket_counter(c), 1);
    shared->tickets[0] = is_alone ? 0 : ticket_of(c, drawn);
    shared->epoch = (u32)(drawn >> 32) + 1;  // never 0, which is what cleared slots hold
  }
  sync_block();
  const u32 epoch = shared->epoch;

  for (u32 round = 0, place = 0;; ++round, place = place + 1 == places ? 0 : place + 1) {
    const u32 fresh = shared->tickets[round % 2];
    const u64 fresh_first = (c->header.first + fresh) * TILE_ITEMS;
    const u32 fresh_count = fresh < tiles ? share_of_tile(c->header.inputs, fresh_first) : 0;
    Inputs in[INPUT_GROUPS];
    Row row;
    fetch_tile(c, fresh_first, fresh_count, in);

    // Finish the oldest parked tile while those loads travel.
    if (round >= places) {
      if (shared->parked[place] >= tiles) return;
      const u64 oldest = c->header.first + shared->parked[place];
      find_bounds(c, epoch, oldest, place, is_alone);
      const Acc lane_node = sweep_tile_up(c, place, &row);
      const Acc warp_node = sweep_warps_up(c, place);
      sync_block();  // the bounds are known
      sweep_tile_down(c, oldest * TILE_ITEMS, place, warp_node, lane_node, &row);
      store_tile(c, oldest * TILE_ITEMS, place);
    }

    // Park the fresh tile in its place, and publish its total.
    const bool draws_again = thread_index() == 0 && fresh < tiles && tiles != block_count();
    const u64 drawn = draws_again ? fetch_add_8(ticket_counter(c), 1) : 0;
    if (fresh < tiles) {
      park_tile(c, fresh_first, fresh_count, in, place);
      share_warp_total(c, place, sweep_tile_up(c, place, &row));
    }
    if (thread_index() == 0) {
      shared->parked[place] = fresh;
      shared->tickets[(round + 1) % 2] = draws_again ? ticket_of(c, drawn) : NO_TILE;
    }
    sync_block();  // the warps' totals and the next ticket are known
    if (fresh < tiles && warp() == 0 && !is_alone) {
      publish_tile(c, epoch, c->header.first + fresh, from_lane(c, sweep_warps_up(c, place), WARPS - 1));
    }
  }
}
