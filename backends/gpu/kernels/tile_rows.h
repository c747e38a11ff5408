// Moves a tile whose items lie end to end: part of a row, or of the whole array. Neighbouring lanes take neighbouring
// groups of items. A warp touches only its own part of a stage, so these steps need no barrier across the block.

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

// The index of an item of that group. In a whole array, the compiler can then see what a group's indices share.
FUNCTION u64 index_in(u64 first, u32 g, u32 group_items, u32 k) {
  return HAS_LINES ? striped_from(first, g, group_items) + k : first | striped(g, group_items) | k;
}

FUNCTION void expect_tile(const Context* c, Tile tile) {
  if (thread_index() == 0 && share_of_tile(c->header.inputs, tile) == TILE_ITEMS)
    expect_items(c, first_of(c, tile), TILE_ITEMS);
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

// The stage has each lane's flags as it loaded them. Swaps those for the flags of the thread's own items.
FUNCTION void sort_flags(const Context* c, u64 first, u32 count, u32 stage) {
  LOCAL u32* const words = flags_in(c, stage) + warp() * LANES;
  u32 flags = 0;
  UNROLL
  for (u32 g = 0; g < INPUT_GROUPS; ++g) {
    const u32 group = lane() * INPUT_GROUPS + g;
    flags |= (words[group % LANES] >> (group / LANES * INPUT_GROUP) & lowest_bits(INPUT_GROUP)) << (g * INPUT_GROUP);
  }
  if (count < (thread_index() + 1) * ITEMS) {
    const u32 own = count < thread_index() * ITEMS ? 0 : count % ITEMS;
    flags &= lowest_bits(own - own % INPUT_GROUP);
    ROLLED
    for (u32 k = own - own % INPUT_GROUP; k < own; ++k)
      flags |= flag_of(load_one(c, first + thread_index() * ITEMS + k)) << k;
  }
  sync_lanes();
  words[lane()] = flags;
}

// Step 2. Turns the inputs into accumulators, and leaves them in a stage.
FUNCTION void stage_tile(const Context* c, Tile tile, const Inputs* in, u32 stage) {
  const u64 first = first_of(c, tile);
  const u32 count = share_of_tile(c->header.inputs, tile);
  u32 flags = 0;
  UNROLL
  for (u32 g = 0; g < INPUT_GROUPS; ++g) {
    const u32 at = striped(g, INPUT_GROUP);
    u32 words[WORDS_OF(INPUT_GROUP)] = {0};
    if (at + INPUT_GROUP <= count || !LOAD_IS_GUARDED) {
      UNROLL
      for (u32 k = 0; k < INPUT_GROUP; ++k) {
        const Acc item = load_item(c, &in[g], k, index_in(first, g, INPUT_GROUP, k));
        pack_item(words, k, item);
        if (HAS_FLAGS) flags |= flag_of(item) << (g * INPUT_GROUP + k) % 32;
      }
    }
    write_stage(c, stage, striped_spot(g, INPUT_GROUP), words, INPUT_GROUP);
  }
  if (HAS_FLAGS) flags_in(c, stage)[thread_index()] = flags;
  sync_lanes();
  if (HAS_FLAGS) sort_flags(c, first, count, stage);
  if (count % INPUT_GROUP != 0 && count / WARP_ITEMS == warp()) {
    ROLLED
    for (u32 at = count - count % INPUT_GROUP + lane(); at < count; at += LANES) {
      u32 words[WORDS_OF(1)] = {0};
      pack_item(words, 0, load_one(c, first + at));
      write_stage(c, stage, spot(at), words, 1);
    }
  }
  sync_lanes();
}

#if LIST_ITEMS == 0

FUNCTION Acc with_flag(const Context* c, u32 stage, u32 at, u32 k, Acc result) {
  return HAS_FLAGS ? with_mark(result, 0, flags_in(c, stage)[at / ITEMS] >> at % ITEMS >> k & 1) : result;
}

// Step 5. Stores the results. The stage is then free.
FUNCTION void store_tile(const Context* c, Tile tile, u32 stage, const Row* row) {
  const u64 first = first_of(c, tile);
  const u32 count = share_of_tile(c->header.outputs, tile);
  sync_lanes();
  UNROLL
  for (u32 g = 0; g < OUTPUT_GROUPS; ++g) {
    const u32 at = striped(g, OUTPUT_GROUP);
    u32 words[WORDS_OF(OUTPUT_GROUP)];
    read_stage(c, stage, striped_spot(g, OUTPUT_GROUP), words, OUTPUT_GROUP);
    if (at + OUTPUT_GROUP <= count) {
      Outputs out = {{0}};
      UNROLL
      for (u32 k = 0; k < OUTPUT_GROUP; ++k)
        store_item(c, &out, k, index_in(first, g, OUTPUT_GROUP, k), with_flag(c, stage, at, k, unpack_item(words, k)));
      flush_group(c, &out, striped_from(first, g, OUTPUT_GROUP));
    }
  }
  if (count % OUTPUT_GROUP != 0 && count / WARP_ITEMS == warp()) {
    ROLLED
    for (u32 at = count - count % OUTPUT_GROUP + lane(); at < count; at += LANES)
      store_one(c, first + at, with_flag(c, stage, at, 0, item_in(c, stage, spot(at))));
  }
  sync_lanes();
}

#endif
