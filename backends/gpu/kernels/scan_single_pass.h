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

// Tickets go across the lines first, so a tile's elders are further behind it the more lines there are.
FUNCTION Tile tile_of(const Context* c, u32 ticket) {
  Tile tile = {0, (c->header.first + ticket) * TILE_ITEMS};
  if (HAS_LINES) {
    const u32 across = (u32)((c->header.lines + TILE_LINES - 1) / TILE_LINES);
    tile.line = (u64)(ticket % across) * TILE_LINES;
    tile.position = (u64)(ticket / across) * TILE_ITEMS;
  }
  if (ticket >= (u32)c->header.tiles) tile.position = PAST_THE_END;
  return tile;
}

FUNCTION Acc total_of_line(const Context* c, u32 place) {
  return from_lane(c, sweep_warps_up(c, place), LINE_WARPS - 1);
}

// One warp of each line does this, and the whole block waits for it. So it takes the total that the publishing warp
// left, where the tile has been parked for long.
FUNCTION void find_bounds(const Context* c, u32 epoch, Tile tile, u32 place) {
  if (warp() % LINE_WARPS != LINE_WARPS - 1) return;
  Acc total = padding();
  if (IS_INCLUSIVE) {
    total =
        c->header.places < 3 ? total_of_line(c, place) : get_local(control(c)->totals, place * TILE_LINES + own_line());
  }
  const Tree tree = {tile.line + own_line(), epoch};
  const Bounds bounds = bounds_of_tile(c, tree, tile.position / TILE_ITEMS, total);
  if (lane() == 0) set_local(control(c)->bounds, 2 * own_line(), bounds.before.value);
  if (lane() == 0 && IS_INCLUSIVE) set_local(control(c)->bounds, 2 * own_line() + 1, bounds.after);
}

DEFINE_KERNEL(upsweep_scan, BLOCKS) {
  LOCAL Control* const shared = control(c);
  const u32 tiles = (u32)c->header.tiles;
  const u32 places = (u32)c->header.places;
  const bool is_alone = !HAS_LINES && c->header.outputs <= TILE_ITEMS;

  if (thread_index() == 0) {
    const u64 drawn = is_alone ? 0 : fetch_add_8(ticket_counter(c), 1);
    shared->tickets[0] = is_alone ? 0 : ticket_of(c, drawn);
    shared->epoch = (u32)(drawn >> 32) + 1;  // never 0, which is what cleared slots hold
  }
  sync_block();
  const u32 epoch = shared->epoch;

  for (u32 round = 0, place = 0;; ++round, place = place + 1 == places ? 0 : place + 1) {
    const u32 fresh = shared->tickets[round % 2];
    const Tile tile = tile_of(c, fresh);
    Inputs in[INPUT_GROUPS];
    Row row;
    fetch_tile(c, tile, in);

    // Finish the oldest parked tile while those loads travel.
    if (round >= places) {
      if (shared->parked[place] >= tiles) return;
      const Tile oldest = tile_of(c, shared->parked[place]);
      find_bounds(c, epoch, oldest, place);
      const Acc lane_node = sweep_tile_up(c, place, &row);
      const Acc warp_node = sweep_warps_up(c, place);
      sync_block();  // the bounds are known
      sweep_tile_down(c, oldest, place, warp_node, lane_node, &row);
      store_tile(c, oldest, place);
    }

    // Park the fresh tile in its place, and publish its total. One that must also wait for its siblings' totals does
    // so before it draws again, or the delay would pass to the next ticket's siblings, and grow. A third
    // place gives enough slack without that.
    const bool goes_on = fresh < tiles && tiles != block_count();
    const bool draws_late = PLACES < 3 && goes_on && tile.position / TILE_ITEMS % LANES == LANES - 1;
    const bool draws_again = thread_index() == 0 && goes_on && !draws_late;
    const u64 drawn = draws_again ? fetch_add_8(ticket_counter(c), 1) : 0;
    if (fresh < tiles) {
      park_tile(c, tile, in, place);
      share_warp_total(c, place, sweep_tile_up(c, place, &row));
    }
    if (thread_index() == 0) {
      shared->parked[place] = fresh;
      shared->tickets[(round + 1) % 2] = draws_again ? ticket_of(c, drawn) : NO_TILE;
    }
    sync_block();  // the warps' totals and the next ticket are known
    if (fresh < tiles && warp() % LINE_WARPS == 0 && !is_alone) {
      const Tree tree = {tile.line + own_line(), epoch};
      const Acc total = total_of_line(c, place);
      if (lane() == 0) set_local(control(c)->totals, place * TILE_LINES + own_line(), total);
      publish_tile(c, tree, tile.position / TILE_ITEMS, total);
    }
    if (draws_late) {
      if (thread_index() == 0) shared->tickets[(round + 1) % 2] = ticket_of(c, fetch_add_8(ticket_counter(c), 1));
      sync_block();
    }
  }
}
