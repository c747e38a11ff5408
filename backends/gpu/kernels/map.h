// In a batch, each thread of a block maps MAP_GROUPS groups of items. Neighbouring threads take neighbouring groups.

#define BATCH_ITEMS (THREADS * MAP_GROUPS * INPUT_GROUP)

FUNCTION void map_batch(const Context* c, u64 batch) {
  const u64 count = c->header.outputs;
  const u64 block_first = batch * BATCH_ITEMS;

  if (INPUT_GROUP > 1 && block_first + BATCH_ITEMS > count) {
    // The last batch is short. It takes one item a thread at a time, from the first group that is not whole.
    const u64 whole = count - count % INPUT_GROUP;
    ROLLED
    for (u64 index = whole + thread_index(); index < count; index += THREADS) store_one(c, index);
  }

  Inputs in[MAP_GROUPS] = {{{0}}};
  UNROLL
  for (u32 g = 0; g < MAP_GROUPS; ++g) {
    const u64 first = block_first + (g * THREADS + thread_index()) * INPUT_GROUP;
    if (first + INPUT_GROUP <= count) fetch_group(c, &in[g], first);
  }
  UNROLL
  for (u32 g = 0; g < MAP_GROUPS; ++g) {
    const u64 first = block_first + (g * THREADS + thread_index()) * INPUT_GROUP;
    if (first + INPUT_GROUP <= count) {
      Outputs out = {{0}};
      // In this form the compiler sees what the indices share, such as a block of random numbers.
      UNROLL
      for (u32 k = 0; k < INPUT_GROUP; ++k) store_item(c, &out, k, first | k, &in[g]);
      flush_group(c, &out, first);
    }
  }
}

#if TARGETS == 0 && HAS_COUNT
DEFINE_KERNEL(upsweep_map, 1) {
  ROLLED
  for (u64 batch = block_index(); batch * BATCH_ITEMS < c->header.outputs; batch += block_count()) map_batch(c, batch);
}
#elif TARGETS == 0
DEFINE_KERNEL(upsweep_map, 1) { map_batch(c, c->header.first + block_index()); }
#endif
