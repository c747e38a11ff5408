// Where only the device knows how many items a call has, the host launches for all, and each thread cuts its own header
// down. It changes that in place: in a copy of the context, NVRTC 13 takes the arena for device memory.

FUNCTION Header* own_header(const Context* c) { return (Header*)&c->header; }

// As backend::Launch::cut_to. Returns false if that leaves nothing to do.
FUNCTION bool cut_to_count(const Context* c) {
#if HAS_COUNT
  const u64 dropped = c->header.length - count_of(c);
  own_header(c)->inputs -= least(c->header.inputs, dropped);
  if (STORES_EACH_ITEM) own_header(c)->outputs -= dropped;
  own_header(c)->length -= dropped;
#ifdef KEEPS_ALL
  own_header(c)->outputs = least(c->header.outputs, c->header.length);
#endif
  return c->header.outputs != 0;
#else
  return true;
#endif
}

FUNCTION u32 blocks_at_work(const Context* c) { return HAS_COUNT ? (u32)c->header.blocks : block_count(); }

// For a sort, whose blocks take any tiles that there are.
FUNCTION void cut_tiles(const Context* c, u64 items) {
  if (HAS_COUNT) own_header(c)->tiles = own_header(c)->pieces = (c->header.length + items - 1) / items;
}

// These two cut the launch down too, and say whether this block is still needed. The first is for tiles of so many
// items.
FUNCTION bool keeps_tile(const Context* c, u64 items) {
  if (!HAS_COUNT) return true;
  Header* const header = own_header(c);
  header->pieces = (header->outputs + items - 1) / items;
  header->tiles = least(header->tiles, header->pieces - least(header->pieces, header->first));
  header->blocks = least(block_count(), header->tiles);
  return block_index() < header->blocks;
}

// Spans shrink, down to `capacity` items, while there would be at most `share` of them.
FUNCTION bool keeps_span(const Context* c) {
  if (!HAS_COUNT) return true;
  Header* const header = own_header(c);
  const u64 last = (header->inputs < header->outputs ? header->outputs : header->inputs) - 1;
  while ((u64)1 << header->span_height > header->capacity && last >> (header->span_height - 1) < header->share)
    --header->span_height;
  header->blocks = (last >> header->span_height) + 1;
  return block_index() < header->blocks;
}
