// Moves a tile whose items lie end to end: part of a row, or of the whole array. Neighbouring lanes take neighbouring
// groups of items. A warp touches only its own part of a place, so these steps need no barrier across the block.

#define OUTPUT_GROUPS (ITEMS / OUTPUT_GROUP)

FUNCTION u64 first_of(const Context* c, Tile tile) {
  return line_origin(c, tile.line, c->header.length) + tile.position;
}

// Where a lane's group `g` starts in its tile.
FUNCTION u32 striped(u32 g, u32 group_items) { return warp() * WARP_ITEMS + (g * LANES + lane()) * group_items; }

FUNCTION u32 striped_spot(u32 g, u32 group_items) {
  return join(spot(striped(0, group_items)), spot(g * LANES * group_items));
}

// The same in the array, summed in 64 bits so that the groups' addresses differ by constants.
FUNCTION u64 striped_from(u64 first, u32 g, u32 group_items) {
  return first + striped(0, group_items) + (u64)g * LANES * group_items;
}

// Step 1. Starts the loads of the whole groups of a tile. Nothing waits for them until step 2.
FUNCTION void fetch_tile(const Context* c, Tile tile, Inputs* in) {
  const u64 first = first_of(c, tile);
  const u32 count = share_of_tile(c->header.inputs, tile);
  UNROLL
  for (u32 g = 0; g < INPUT_GROUPS; ++g) {
    const Inputs nothing = {{0}};
    in[g] = nothing;
    if (striped(g, INPUT_GROUP) + INPUT_GROUP <= count) fetch_group(c, &in[g], striped_from(first, g, INPUT_GROUP));
  }
}

// Step 2. Turns the inputs into accumulators, and leaves them in a place.
FUNCTION void park_tile(const Context* c, Tile tile, const Inputs* in, u32 place) {
  const u64 first = first_of(c, tile);
  const u32 count = share_of_tile(c->header.inputs, tile);
  UNROLL
  for (u32 g = 0; g < INPUT_GROUPS; ++g) {
    const u32 at = striped(g, INPUT_GROUP);
    u32 words[WORDS_OF(INPUT_GROUP)] = {0};
    if (at + INPUT_GROUP <= count || !LOAD_IS_GUARDED) {
      UNROLL
      for (u32 k = 0; k < INPUT_GROUP; ++k)
        pack(words, k, load_item(c, &in[g], k, striped_from(first, g, INPUT_GROUP) + k));
    }
    write_place(c, place, striped_spot(g, INPUT_GROUP), words, INPUT_GROUP);
  }
  sync_lanes();
  if (count % INPUT_GROUP != 0 && count / WARP_ITEMS == warp()) {
    ROLLED
    for (u32 at = count - count % INPUT_GROUP + lane(); at < count; at += LANES) {
      u32 words[WORDS_OF(1)] = {0};
      pack(words, 0, load_one(c, first + at));
      write_place(c, place, spot(at), words, 1);
    }
  }
  sync_lanes();
}

// Step 5. Stores the results. The place is then free.
FUNCTION void store_tile(const Context* c, Tile tile, u32 place) {
  const u64 first = first_of(c, tile);
  const u32 count = share_of_tile(c->header.outputs, tile);
  sync_lanes();
  UNROLL
  for (u32 g = 0; g < OUTPUT_GROUPS; ++g) {
    const u32 at = striped(g, OUTPUT_GROUP);
    u32 words[WORDS_OF(OUTPUT_GROUP)];
    read_place(c, place, striped_spot(g, OUTPUT_GROUP), words, OUTPUT_GROUP);
    if (at + OUTPUT_GROUP <= count) {
      Outputs out = {{0}};
      UNROLL
      for (u32 k = 0; k < OUTPUT_GROUP; ++k)
        store_item(c, &out, k, striped_from(first, g, OUTPUT_GROUP) + k, unpack(words, k));
      flush_group(c, &out, striped_from(first, g, OUTPUT_GROUP));
    }
  }
  if (count % OUTPUT_GROUP != 0 && count / WARP_ITEMS == warp()) {
    ROLLED
    for (u32 at = count - count % OUTPUT_GROUP + lane(); at < count; at += LANES) {
      u32 words[WORDS_OF(1)];
      read_place(c, place, spot(at), words, 1);
      store_one(c, first + at, unpack(words, 0));
    }
  }
  sync_lanes();
}
