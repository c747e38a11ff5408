// A stage is the room for one tile in shared memory: its items, and after them, with HAS_FLAGS, a word of flags for
// each thread.

#define WARP_ITEMS (LANES * ITEMS)
#define TILE_ITEMS (LINE_WARPS * WARP_ITEMS)  // of each of its lines
#define WORDS_OF(items) (((items) * ITEM_BYTES + 3) / 4)

// A stage is laid out so that neither order of access meets a bank conflict: the 16-byte pieces of each 128 bytes are
// shuffled or, for items whose size is no power of two, gaps are left. For items `a` and `b` that have no bit in
// common, join(spot(a), spot(b)) is spot(a + b), which leaves most of an address to the compiler.
#define IS_SHUFFLED ((ITEM_BYTES & (ITEM_BYTES - 1)) == 0)

FUNCTION u32 shuffled(u32 offset) {
  u32 by = offset >> 3;
  if (TILE_LINES > 1 && TILE_ITEMS * ITEM_BYTES >= 128) by ^= offset / (TILE_ITEMS * ITEM_BYTES) * (128 / TILE_LINES);
  return offset ^ (by & 0x70);
}

FUNCTION u32 spot(u32 item) {
  return IS_SHUFFLED ? shuffled(item * ITEM_BYTES) : item * ITEM_BYTES + item / ITEMS * GAP_BYTES;
}

// Outside the shuffled bits a sum does as well, and can be an instruction's own offset.
FUNCTION u32 join(u32 a, u32 b) { return IS_SHUFFLED ? (a ^ (b & 0x70)) + (b & ~0x70U) : a + b; }

FUNCTION LOCAL u8* address_in(const Context* c, u32 stage, u32 at, u32 done) {
  return c->arena + CONTROL_BYTES + stage * STAGE_BYTES + join(at, IS_SHUFFLED ? shuffled(done) : done);
}

// These two move `count` of one thread's items, from the spot of an item that is a multiple of `count`.
FUNCTION void read_stage(const Context* c, u32 stage, u32 at, u32* words, u32 count) {
  const u32 piece = widest_access(count * ITEM_BYTES);
  UNROLL
  for (u32 done = 0; done < count * ITEM_BYTES; done += piece)
    read_local(words + done / 4, address_in(c, stage, at, done), piece);
}

FUNCTION void write_stage(const Context* c, u32 stage, u32 at, const u32* words, u32 count) {
  const u32 piece = widest_access(count * ITEM_BYTES);
  UNROLL
  for (u32 done = 0; done < count * ITEM_BYTES; done += piece)
    write_local(address_in(c, stage, at, done), words + done / 4, piece);
}

FUNCTION LOCAL u32* flags_in(const Context* c, u32 stage) {
  return (LOCAL u32*)(c->arena + CONTROL_BYTES + (stage + 1) * STAGE_BYTES) - THREADS;
}

FUNCTION u32 flag_of(Acc node) {
#if HAS_FLAGS
  return (u32)node.field0 & 1;
#else
  return 0;
#endif
}

FUNCTION Acc with_mark(Acc node, u64 earlier_flags, u32 flag) {
#if HAS_FLAGS
  node.field0 = 2 * earlier_flags + flag;
#endif
  return node;
}

FUNCTION Acc item_in(const Context* c, u32 stage, u32 at) {
  u32 words[WORDS_OF(1)];
  read_stage(c, stage, at, words, 1);
  return unpack_item(words, 0);
}
