// Atomic additions whose results nobody reads may come at any time before the kernel ends. So a block gathers them in
// shared memory, as a cache: a slot goes to the first place that asks for it, which is likely a busy one, and the rest
// go straight to their buffers. A place has several slots, for the lanes to spread over.

// There is an array of tags, each one more than the number of its place, or 0. Then one for each word of the sums.
FUNCTION LOCAL u32* word_of(const Context* c, u32 array, u32 slot) {
  return (LOCAL u32*)c->arena + array * (u32)c->header.capacity + slot;
}

FUNCTION void defer_add(const Context* c, u32 target, u64 index, u64 value) {
  const u32 place = (u32)index * TARGETS + target;
  const u32 copy = thread_index() & ((1U << c->header.copy_bits) - 1);
  const u32 slot = (((place + place / 0x4000 * 97) << c->header.copy_bits) + copy) & ((u32)c->header.capacity - 1);
  if (index < 0xFFFFFFFFU / TARGETS) {
    u32 tag = *(volatile LOCAL u32*)word_of(c, 0, slot);
    if (tag == 0) tag = fetch_claim_local(word_of(c, 0, slot), place + 1);
    if (tag == 0 || tag == place + 1) {
      const u32 carried = (u32)((value + fetch_add_local(word_of(c, 1, slot), (u32)value)) >> 32);
      if (SUM_WORDS == 2 && carried != 0) fetch_add_local(word_of(c, 2, slot), carried);
      return;
    }
  }
  add_to_target(c, target, index, value);
}

FUNCTION void flush_slots(const Context* c) {
  const u32 copies = 1U << c->header.copy_bits;
  for (u32 first = thread_index() * copies; first < (u32)c->header.capacity; first += THREADS * copies) {
    u32 held = 0;
    u64 sum = 0;
    for (u32 copy = 0; copy <= copies; ++copy) {
      const u32 slot = first + ((copy + thread_index()) & (copies - 1));  // each lane starts in another bank
      const u32 tag = copy == copies ? 0 : *word_of(c, 0, slot);
      if (tag == 0 && copy != copies) continue;
      if (tag != held && sum != 0) add_to_target(c, (held - 1) % TARGETS, (held - 1) / TARGETS, sum);
      sum = (tag == held ? sum : 0) + pair_of(*word_of(c, 1, slot), SUM_WORDS == 2 ? *word_of(c, 2, slot) : 0);
      held = tag;
    }
  }
}

DEFINE_KERNEL(upsweep_map, 1) {
  if (!keeps_tile(c, BATCH_ITEMS)) return;
  if (HAS_COUNT) own_header(c)->share = (c->header.tiles - 1) / c->header.blocks + 1;
  for (u32 word = thread_index(); word < (1 + SUM_WORDS) * (u32)c->header.capacity; word += THREADS)
    *word_of(c, 0, word) = 0;
  sync_block();
  const u64 first = block_index() * c->header.share;
  ROLLED
  for (u64 batch = first; batch < least(first + c->header.share, c->header.tiles); ++batch) map_batch(c, batch);
  sync_block();
  flush_slots(c);
}
