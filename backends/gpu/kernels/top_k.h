// The first few items of long lines. A block streams through a span, and lists only the items that go before the last
// of the best so far. When the list fills, it sorts them in with the best, which raises that bar. The spans' results
// are a shorter line, for the next launch.

#define BATCH_ITEMS (THREADS * BATCH_ROUNDS)

// For each thread, a bit for each of BATCH_ROUNDS items in a row. They are zeros between batches.
FUNCTION LOCAL u32* passed_bits(const Context* c) { return thread_words(c, 1); }
// Positions in the span, at the indices that their items will have in the tile.
FUNCTION LOCAL u32* listed(const Context* c) { return (LOCAL u32*)(c->arena + LIST_AT); }

typedef struct {
  u64 origin;
  u32 length;
  u32 best;    // items in the tile: none at first
  u32 filled;  // with those that are listed
  Key bar;
} Span;

FUNCTION u32 source_of(const Context* c) { return c->header.level == IS_INPUT ? INPUT : TEMPORARY; }

// Only the fields that the order needs are loaded.
FUNCTION void mark_batch(const Context* c, u32 place, const Span* span, u32 first) {
  const u32 count = least_4(span->length - first, BATCH_ITEMS);
  Acc items[BATCH_ROUNDS];
  fetch_ranges(c, place, one_range(span->origin + first, count), BATCH_ROUNDS, items);
  u32 rounds = 0;
  UNROLL
  for (u32 k = 0; k < BATCH_ROUNDS; ++k) {
    if (has_round(k, count) && precedes(c, key_of(c, items[k]), span->bar)) rounds |= 1U << k;
  }
  for (; rounds != 0; rounds &= rounds - 1) {
    const u32 index = lowest_bit(rounds) * THREADS + thread_index();
    fetch_add_local(passed_bits(c) + index / BATCH_ROUNDS, 1U << index % BATCH_ROUNDS);
  }
}

// Lists the marked items in order, as far as there is room, and returns where the next batch starts.
FUNCTION u32 list_batch(const Context* c, Span* span, u32 first, u32 room) {
  u32 bits = passed_bits(c)[thread_index()];
  passed_bits(c)[thread_index()] = 0;
  u32 total;
  u32 next = span->filled + scan_block(c, count_ones(bits), THREADS, &total);
  for (; bits != 0 && next < room; bits &= bits - 1)
    listed(c)[next++] = first + thread_index() * BATCH_ROUNDS + lowest_bit(bits);
  span->filled = least_4(span->filled + total, room);
  if (span->filled < room) return first + BATCH_ITEMS;
  sync_block();
  return listed(c)[room - 1] + 1;
}

FUNCTION void raise_bar(const Context* c, Span* span) {
  sync_block();
  _Pragma("unroll 4") for (u32 index = span->best + thread_index(); index < span->filled; index += THREADS)
      set_tile(c, index, get_item(c, source_of(c), span->origin + (span->best == 0 ? index : listed(c)[index])));
  sync_block();
  const Chunk chunk = {0, span->filled, thread_index(), 0};
  sort_tile(c, chunk, (span->filled + CHUNK_ITEMS - 1) / CHUNK_ITEMS);
  span->best = span->filled = (u32)c->header.outputs;
  span->bar = key_of(c, get_tile(c, span->best - 1));
}

FUNCTION void select_from_span(const Context* c, u64 number) {
  const u32 kept = (u32)c->header.outputs;
  const u64 line = number / c->header.pieces;
  const u64 piece = number - line * c->header.pieces;
  const u64 start = piece * (c->header.inputs / c->header.pieces);
  Span span = {0};
  span.origin = (source_of(c) == INPUT ? 0 : c->header.level) + line * c->header.inputs + start;
  span.length = (u32)(piece + 1 == c->header.pieces ? c->header.inputs - start : c->header.inputs / c->header.pieces);
  // A longer list takes longer to sort, and a shorter one is sorted more often.
  const u32 room = least_4(TILE_ITEMS, 8 * kept + TILE_ITEMS / 8);

  span.filled = least_4(room, span.length);
  for (u32 first = span.filled; span.filled != span.best;) {
    raise_bar(c, &span);
    while (first < span.length && span.filled < room) {
      if (source_of(c) == INPUT) {
        mark_batch(c, INPUT, &span, first);
      } else {
        mark_batch(c, TEMPORARY, &span, first);
      }
      sync_block();
      first = list_batch(c, &span, first, room);
    }
  }

  ROLLED
  for (u32 index = thread_index(); index < kept; index += THREADS) {
    if (c->header.pieces == 1) {
      store_if_kept(c, line, index, get_tile(c, index));
    } else {
      set_temporary(c, c->header.upper + number * kept + index, get_tile(c, index));
    }
  }
}

// As TopK::spans, for what a count leaves at this level. Returns false if an earlier level was the last.
FUNCTION bool keeps_level(const Context* c) {
  Header* const header = own_header(c);
  header->inputs = header->length;
  for (u64 level = 0;; ++level) {
    const u64 most = least(header->line_blocks, header->inputs / header->share);
    header->pieces = most > header->inputs >> 31 ? most : (header->inputs >> 31) + 1;
    if (level == header->pass || header->pieces == 1) return level == header->pass;
    header->inputs = header->pieces * header->outputs;
  }
}

DEFINE_KERNEL(upsweep_top_k, BLOCKS) {
  if (HAS_COUNT && !keeps_level(c)) return;
  passed_bits(c)[thread_index()] = 0;
  for (u64 number = block_index(); number < c->header.lines * c->header.pieces; number += block_count())
    select_from_span(c, number);
}
