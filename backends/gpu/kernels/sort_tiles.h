// The first kernel of a merge sort. A tile holds a batch: as many whole lines as there are threads for, or one piece of
// a longer line.

typedef struct {
  u64 first;
  u32 count;
  u32 most_chunks;
  u32 place;  // where it goes
  Chunk chunk;
} Batch;

FUNCTION Batch batch_of_piece(Piece piece) {
  const u32 count = (u32)least(piece.length - piece.position, TILE_ITEMS);
  const Batch batch = {piece.origin + piece.position,
                       count,
                       (count + CHUNK_ITEMS - 1) / CHUNK_ITEMS,
                       place_before(passes_for(piece.length)),
                       {0, count, thread_index(), piece.position}};
  return batch;
}

FUNCTION void sort_batch(const Context* c, Batch batch, const Acc* items) {
  put_in_tile(c, batch.count, items);
  sync_block();
  sort_tile(c, batch.chunk, batch.most_chunks);
  store_tile(c, batch.place, batch.first, batch.count);
  sync_block();
}

#if !HAS_SEGMENTS

FUNCTION Batch batch_of_lines(const Context* c, u64 number) {
  const u32 length = (u32)c->header.length;
  const u32 chunks = (length + CHUNK_ITEMS - 1) / CHUNK_ITEMS;
  const u64 line = number * (THREADS / chunks);
  const u32 count = (u32)least(c->header.lines - line, THREADS / chunks) * length;
  const u32 first = thread_index() / chunks * length;
  const Batch batch = {
      line * length, count, chunks, OUTPUT, {first, least_4(first + length, count), thread_index() % chunks, 0}};
  return batch;
}

DEFINE_KERNEL(upsweep_sort_tiles, BLOCKS) {
  cut_tiles(c, TILE_ITEMS);
  for (u64 number = block_index(); number < c->header.tiles; number += block_count()) {
    const bool is_short = HAS_LINES && c->header.pieces == 1;
    const Batch batch = is_short ? batch_of_lines(c, number) : batch_of_piece(piece_of_lines(c, number));
    Acc items[CHUNK_ITEMS];
    fetch_ranges(c, INPUT, one_range(batch.first, batch.count), CHUNK_ITEMS, items);
    sort_batch(c, batch, items);
  }
}

#else

// A block takes the segments, and pieces of long ones, that start in its share. Shares are measured in items and
// segments together, so that they are even whatever the lengths: the item `number` of `segment` is at their sum.
typedef struct {
  u64 segment;
  u64 number;
} Cursor;

// The first start that is not before `point`.
FUNCTION Cursor cursor_at(const Context* c, u64 point) {
  u64 segment = 0;
  for (u64 count = c->header.lines; count > 1;) {
    const u64 step = pieces_of(count, THREADS + 1);
    const u64 probe = (thread_index() + 1) * step;
    u32 passed;
    scan_block(c, probe < count && offset_of(c, segment + probe) + segment + probe <= point, THREADS, &passed);
    sync_block();
    segment += passed * step;
    count = least(step, count - passed * step);
  }
  const u64 origin = offset_of(c, segment);
  const u64 end = offset_of(c, segment + 1);
  Cursor cursor = {segment, origin + pieces_of(point - origin - segment, TILE_ITEMS) * TILE_ITEMS};
  if (cursor.number >= end && cursor.number != origin) cursor.segment += 1, cursor.number = end;
  return cursor;
}

// Each thread looks at one segment, from the cursor's on.
typedef struct {
  u64 start;
  u64 end;
} Bounds;

FUNCTION Bounds bounds_of(const Context* c, u64 segment) {
  const Bounds bounds = {offset_of(c, least(segment, c->header.lines)),
                         offset_of(c, least(segment + 1, c->header.lines))};
  return bounds;
}

// A scan of their chunks shows how many fit, and which chunk each thread takes. None does if the first
// is longer than a tile.
FUNCTION Batch batch_of_segments(const Context* c, Cursor* cursor, u64 share_end, Bounds own) {
  const u64 segment = cursor->segment + thread_index();
  const u64 start = own.start;
  const u64 length = own.end - start;
  const bool may_fit = segment < c->header.lines && start + segment < share_end && length <= TILE_ITEMS;
  const u32 chunks = !may_fit ? THREADS + 1 : length == 0 ? 1 : ((u32)length + CHUNK_ITEMS - 1) / CHUNK_ITEMS;
  if (thread_index() == 0) shared(c)->most_chunks = 1;
  u32 total;
  const u32 before = scan_block(c, chunks, THREADS, &total);
  const bool fits = before + chunks <= THREADS;
  const u32 first = (u32)(start - cursor->number);

  LOCAL u32* const first_threads = thread_words(c, 0);
  LOCAL u32* const bounds = thread_words(c, 1);
  first_threads[thread_index()] = fits ? before : THREADS;
  bounds[thread_index()] = first << 16 | (first + (u32)length);
  if (fits && chunks > 1) raise_local(&shared(c)->most_chunks, chunks);
  if (fits ? thread_index() == THREADS - 1 : before <= THREADS) {
    shared(c)->segments = thread_index() + (fits ? 1 : 0);
    shared(c)->items = fits ? first + (u32)length : thread_index() == 0 ? 0 : first;
  }
  sync_block();

  const u32 most_chunks = shared(c)->most_chunks;
  u32 owner = most_chunks == 1 ? least_4(thread_index(), shared(c)->segments - 1) : 0;
  if (most_chunks != 1) {
    UNROLL
    for (u32 step = THREADS / 2; step != 0; step /= 2)
      owner += first_threads[owner + step] <= thread_index() ? step : 0;
  }
  const Batch batch = {cursor->number,
                       shared(c)->items,
                       most_chunks,
                       OUTPUT,
                       {bounds[owner] >> 16, bounds[owner] & 0xFFFF, thread_index() - first_threads[owner], 0}};
  cursor->segment += shared(c)->segments;
  cursor->number += batch.count;
  return batch;
}

DEFINE_KERNEL(upsweep_sort_tiles, BLOCKS) {
  const u64 share = pieces_of(c->header.length + c->header.lines, block_count());
  const u64 share_end = (block_index() + 1) * share;
  Cursor cursor = cursor_at(c, block_index() * share);
  Bounds own = bounds_of(c, cursor.segment + thread_index());
  while (cursor.segment < c->header.lines && cursor.number + cursor.segment < share_end) {
    if (thread_index() == 0 && cursor.number + TILE_ITEMS <= c->header.length)
      expect_at(c, INPUT, cursor.number, TILE_ITEMS);
    const u64 segment = cursor.segment;
    Batch batch = batch_of_segments(c, &cursor, share_end, own);
    if (HAS_PASSES && cursor.segment == segment) {
      const Bounds head = bounds_of(c, segment);
      const Piece piece = {head.start, head.end - head.start, cursor.number - head.start};
      if (thread_index() == 0) listed_pieces(c)[fetch_add_4(piece_count(c), 1)] = piece;
      batch = batch_of_piece(piece);
      cursor.number += batch.count;
      cursor.segment += cursor.number == head.end ? 1 : 0;
    }
    // The next batch's offsets come while this one's items do.
    Acc items[CHUNK_ITEMS];
    fetch_ranges(c, INPUT, one_range(batch.first, batch.count), CHUNK_ITEMS, items);
    own = bounds_of(c, cursor.segment + thread_index());
    sort_batch(c, batch, items);
  }
}

#endif
