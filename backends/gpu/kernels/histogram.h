// Each block counts its share of the items in shared memory. A second launch adds up the blocks' counts.

FUNCTION GLOBAL u32* block_counts(const Context* c, u64 block) {
  return (GLOBAL u32*)c->scratch + block * c->header.outputs;
}

DEFINE_KERNEL(upsweep_count_bins, BLOCKS) {
  LOCAL u32* const counts = (LOCAL u32*)c->arena;
  const u32 bins = (u32)c->header.outputs;
  for (u32 bin = thread_index(); bin < bins; bin += THREADS) counts[bin] = 0;
  sync_block();
  const u64 step = (u64)block_count() * THREADS * ROUNDS;
  for (u64 first = (u64)block_index() * THREADS * ROUNDS + thread_index(); first < c->header.inputs; first += step) {
    u64 found[ROUNDS];
    UNROLL
    for (u32 k = 0; k < ROUNDS; ++k) found[k] = load_one(c, least(first + k * THREADS, c->header.inputs - 1)).field0;
    UNROLL
    for (u32 k = 0; k < ROUNDS; ++k) {
      if (first + k * THREADS < c->header.inputs && found[k] < bins) fetch_add_local(counts + found[k], 1);
    }
  }
  sync_block();
  for (u32 bin = thread_index(); bin < bins; bin += THREADS) block_counts(c, block_index())[bin] = counts[bin];
}

DEFINE_KERNEL(upsweep_total_bins, 1) {
  const u64 bin = (u64)block_index() * THREADS + thread_index();
  if (bin >= c->header.outputs) return;
  Acc total = {0};
  _Pragma("unroll 16") for (u64 block = 0; block < c->header.tiles; ++block) total.field0 +=
      block_counts(c, block)[bin];
  store_one(c, bin, total);
}
