// In a scan that reads its input once, blocks draw tiles by ticket, so a tile waits only for blocks that have started.
// A block publishes a tile's total at once, stages the tile, and finishes it some rounds later, when the tiles before
// it have long been published. So it seldom waits, and its next loads are always under way.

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

FUNCTION bool is_lone_tile(const Context* c) { return !HAS_LINES && c->header.outputs <= TILE_ITEMS; }

// Whether a block draws again after this ticket.
FUNCTION bool goes_on(const Context* c, u32 ticket) {
  return ticket < (u32)c->header.tiles && (u32)c->header.tiles != block_count();
}

// Draws the block's first ticket, and returns the epoch.
FUNCTION u32 start_drawing(const Context* c) {
  if (thread_index() == 0) {
    const u64 drawn = is_lone_tile(c) ? 0 : fetch_add_alone(ticket_counter(c), 1);
    control(c)->tickets[0] = is_lone_tile(c) ? 0 : ticket_of(c, drawn);
    control(c)->epoch = (u32)(drawn >> 32) + 1;  // never 0, which is what cleared slots hold
  }
  sync_block();
  return control(c)->epoch;
}
