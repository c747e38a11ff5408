// A block publishes a tile's total at once, stages the tile, and finishes it some rounds later, when the tiles before
// it have long been published. So it seldom waits, and its next loads are always under way.

#define NO_TILE 0xFFFFFFFFU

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
  return ticket < (u32)c->header.tiles && (u32)c->header.tiles != blocks_at_work(c);
}
