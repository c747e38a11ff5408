// The scan for devices that promise no progress between blocks. upsweep_total_spans has totalled the spans. Each block
// now sums up those before its own, and scans its span a tile at a time.

// Adds a tile that starts at `first` to the kept digits, as one adds to a binary number.
FUNCTION void add_to_digits(const Context* c, u64 first, Acc total) {
  u32 height = highest_bit(TILE_ITEMS);
  for (; (first >> height & 1) != 0; ++height) total = combine(c, get_local(control(c)->digits, height), total);
  set_local(control(c)->digits, height, total);
}

DEFINE_KERNEL(upsweep_scan, BLOCKS) {
  if (!keeps_span(c)) return;
  const u64 span_first = (u64)block_index() << c->header.span_height;
  const u64 span_end = least(c->header.outputs, span_first + ((u64)1 << c->header.span_height));
  const bool keeps_books = thread_index() == WARPS - 1;  // it gets the tile's total from sweep_warps_up

  Inputs in[INPUT_GROUPS];
  const Tile first_tile = {0, span_first};
  fetch_tile(c, first_tile, in);
  sum_up_spans(c, block_index());
  if (keeps_books) set_local(control(c)->bounds, 1, prefix_of(c, span_first));

  for (u64 first = span_first; first < span_end; first += TILE_ITEMS) {
    const u64 next = first + TILE_ITEMS;
    const Tile tile = {0, first};
    const Tile next_tile = {0, next < span_end ? next : PAST_THE_END};
    stage_tile(c, tile, in, 0);
    fetch_tile(c, next_tile, in);

    Row row;
    const Acc lane_node = sweep_tile_up(c, 0, &row);
    share_warp_total(c, 0, lane_node);
    sync_block();
    const Acc warp_node = sweep_warps_up(c, 0);
    if (keeps_books) {
      add_to_digits(c, first, warp_node);
      set_local(control(c)->bounds, 0, get_local(control(c)->bounds, 1));
      set_local(control(c)->bounds, 1, prefix_of(c, next));
    }
    sync_block();
    sweep_tile_down(c, 0, bounds_of_warp(c, tile, warp_node), lane_node, &row);
    store_tile(c, tile, 0, &row);
  }
}
