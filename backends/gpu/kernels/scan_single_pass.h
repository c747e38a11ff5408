// The single pass in which the warps that move a tile also look up its bounds, one warp for each of its lines.

// One warp of each line does this, and the whole block waits for it. So it takes the total that the publishing warp
// left, where the tile has been staged for long.
FUNCTION void find_bounds(const Context* c, u32 epoch, Tile tile, u32 stage) {
  if (warp() % LINE_WARPS != LINE_WARPS - 1) return;
  Acc total = padding();
  if (IS_INCLUSIVE) {
    total =
        c->header.stages < 3 ? total_of_line(c, stage) : get_local(control(c)->totals, stage * TILE_LINES + own_line());
  }
  const Tree tree = {tile.line + own_line(), epoch};
  const Bounds bounds = bounds_of_tile(c, tree, tile.position / TILE_ITEMS, total);
  if (lane() == 0) set_local(control(c)->bounds, 2 * own_line(), bounds.before.value);
  if (lane() == 0 && IS_INCLUSIVE) set_local(control(c)->bounds, 2 * own_line() + 1, bounds.after);
}

DEFINE_KERNEL(upsweep_scan, BLOCKS) {
  if (!keeps_tile(c, TILE_ITEMS)) return;
  LOCAL Control* const shared = control(c);
  const u32 tiles = (u32)c->header.tiles;
  const u32 stages = (u32)c->header.stages;
  const u32 epoch = start_drawing(c, is_lone_tile(c));

  for (u32 round = 0, stage = 0;; ++round, stage = stage + 1 == stages ? 0 : stage + 1) {
    const u32 fresh = shared->tickets[round % 2];
    const Tile tile = tile_of(c, fresh);
    Inputs in[INPUT_GROUPS];
    Row row;
    fetch_tile(c, tile, in);
    // Some block will draw this one in half a round.
    if (fresh < tiles) expect_tile(c, tile_of(c, fresh + block_count() / 2));

    // Finish the oldest staged tile while those loads travel.
    if (round >= stages) {
      if (shared->staged[stage] >= tiles) return;
      const Tile oldest = tile_of(c, shared->staged[stage]);
      find_bounds(c, epoch, oldest, stage);
      const Acc lane_node = sweep_tile_up(c, stage, &row);
      const Acc warp_node = sweep_warps_up(c, stage);
      sync_block();  // the bounds are known
      sweep_tile_down(c, stage, bounds_of_warp(c, oldest, warp_node), lane_node, &row);
      store_tile(c, oldest, stage, &row);
    }

    // Stage the fresh tile, and publish its total. One that must also wait for its siblings' totals does
    // so before it draws again, or the delay would pass to the next ticket's siblings, and grow. A third
    // stage gives enough slack without that.
    const bool draws_late = STAGES < 3 && goes_on(c, fresh) && tile.position / TILE_ITEMS % LANES == LANES - 1;
    const bool draws_again = thread_index() == 0 && goes_on(c, fresh) && !draws_late;
    const u64 drawn = draws_again ? fetch_add_alone(ticket_counter(c), 1) : 0;
    if (fresh < tiles) {
      stage_tile(c, tile, in, stage);
      share_warp_total(c, stage, sweep_tile_up(c, stage, &row));
    }
    if (thread_index() == 0) {
      shared->staged[stage] = fresh;
      shared->tickets[(round + 1) % 2] = draws_again ? ticket_of(c, drawn) : NO_TILE;
    }
    sync_block();  // the warps' totals and the next ticket are known
    if (fresh < tiles && warp() % LINE_WARPS == 0 && !is_lone_tile(c)) {
      const Tree tree = {tile.line + own_line(), epoch};
      const Acc total = total_of_line(c, stage);
      if (lane() == 0) set_local(control(c)->totals, stage * TILE_LINES + own_line(), total);
      publish_tile(c, tree, tile.position / TILE_ITEMS, total);
    }
    if (draws_late) {
      if (thread_index() == 0) shared->tickets[(round + 1) % 2] = ticket_of(c, fetch_add_alone(ticket_counter(c), 1));
      sync_block();
    }
  }
}
