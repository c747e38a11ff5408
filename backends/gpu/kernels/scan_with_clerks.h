// The single pass in which two more warps, the clerks, deal with the other blocks. One publishes each tile in the round
// after it is parked, and the other finds its bounds in the round before it is finished. The warps that move the tiles
// then wait only for their own loads. One clerk is too few: while it waited for a tile, it would hold up its own.

// The ticket of the tile that was parked `age` rounds before.
FUNCTION u32 ticket_at(const Context* c, u32 round, u32 age) {
  return round < age ? NO_TILE : control(c)->tickets[(round - age) % KEPT_TICKETS];
}

FUNCTION LOCAL u32* bounds_in(const Context* c, u32 place) {
  return control(c)->bounds + place * 2 * WARPS * ACC_WORDS;
}

FUNCTION void publish_parked(const Context* c, u32 epoch, Tile tile, u32 place) {
  const Tree tree = {tile.line, epoch};
  publish_tile(c, tree, tile.position / TILE_ITEMS, total_of_line(c, place));
}

FUNCTION void find_bounds_of_warps(const Context* c, u32 epoch, Tile tile, u32 place) {
  const Tree tree = {tile.line, epoch};
  const Acc node = sweep_warps_up(c, place);
  const Acc total = IS_INCLUSIVE ? from_lane(c, node, WARPS - 1) : padding();
  const Bounds bounds = sweep_lanes_down(c, node, WARPS, bounds_of_tile(c, tree, tile.position / TILE_ITEMS, total));
  if (lane() < WARPS) set_local(bounds_in(c, place), 2 * lane(), bounds.before.value);
  if (lane() < WARPS && IS_INCLUSIVE) set_local(bounds_in(c, place), 2 * lane() + 1, bounds.after);
}

// Finishes the tile that is due, and parks the fresh one in its place.
FUNCTION void move_tiles(const Context* c, u32 fresh, u32 due, u32 place, LOCAL u32* next_ticket) {
  const u32 tiles = (u32)c->header.tiles;
  const Tile tile = tile_of(c, fresh);
  const Tile oldest = tile_of(c, due);
  // The fresh tile travels as far as the cache while the sweeps have the registers.
  expect_tile(c, tile);
  Row row;
  if (due < tiles) {
    const Bounds bounds = {{get_local(bounds_in(c, place), 2 * warp()), oldest.position != 0 || warp() != 0},
                           IS_INCLUSIVE ? get_local(bounds_in(c, place), 2 * warp() + 1) : padding()};
    sweep_tile_down(c, place, bounds, sweep_tile_up(c, place, &row), &row);
  }
  Inputs in[INPUT_GROUPS];
  fetch_tile(c, tile, in);
  if (due < tiles) store_tile(c, oldest, place, &row);

  // The later a ticket is drawn, the sooner its total follows those of the tickets before it.
  const bool draws = thread_index() == 0 && goes_on(c, fresh);
  const u64 drawn = draws ? fetch_add_alone(ticket_counter(c), 1) : 0;
  if (fresh < tiles) {
    park_tile(c, tile, in, place);
    share_warp_total(c, place, sweep_tile_up(c, place, &row));
  }
  if (thread_index() == 0) *next_ticket = draws ? ticket_of(c, drawn) : NO_TILE;
}

DEFINE_KERNEL(upsweep_scan, BLOCKS) {
  const u32 tiles = (u32)c->header.tiles;
  // A block that has only one tile has room for just that, and never fills the second place.
  const u32 places = c->header.places < 2 ? 2 : (u32)c->header.places;
  const u32 epoch = start_drawing(c);
  const u32 role = exchange(thread_index() / LANES, 0);  // which tells the compiler that a warp's lanes branch alike
  for (u32 round = 0, place = 0, last_place = 0;; ++round) {
    const u32 next_place = place + 1 == places ? 0 : place + 1;
    const u32 next_due = ticket_at(c, round, places - 1);
    if (role < WARPS) {
      move_tiles(c, ticket_at(c, round, 0), ticket_at(c, round, places), place,
                 &control(c)->tickets[(round + 1) % KEPT_TICKETS]);
    } else if (role == WARPS) {
      const u32 newest = ticket_at(c, round, 1);
      if (newest < tiles && !is_lone_tile(c)) publish_parked(c, epoch, tile_of(c, newest), last_place);
    } else if (next_due < tiles) {
      find_bounds_of_warps(c, epoch, tile_of(c, next_due), next_place);
    }
    if (round + 1 >= places && next_due >= tiles) return;
    sync_block();
    last_place = place;
    place = next_place;
  }
}
