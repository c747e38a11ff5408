// A warp's window: a round of consecutive items in shared memory, where a scan's results take their place.

#define ROUND_ITEMS (LANES * CHUNK)

// A number of items, or a place among them. Only ranges can be far apart.
#if HAS_RANGES
typedef u64 Spot;
#else
typedef u32 Spot;
#endif

typedef struct {
  IF_UNPADDED(u64, bool) are_totals;  // of pieces, in scratch memory
  u64 origin;
} Window;

FUNCTION volatile GLOBAL u32* piece_total(const Context* c, u64 share) {
  return scratch_array(c, c->header.temporary + 4 * ACC_WORDS * share);
}

// A gap after each chunk's worth keeps the lanes in different banks.
FUNCTION u32 gapped(u32 at) { return at + at / CHUNK; }

FUNCTION u32 window_byte(u32 at) { return CONTROL_BYTES + warp() * WINDOW_BYTES + gapped(at) * 4 * ACC_WORDS; }

FUNCTION LOCAL u32* words_at(const Context* c, u32 byte) { return (LOCAL u32*)(c->arena + byte); }

// Of the lane's item in row `k`, where the lanes take rows side by side from item `first` on.
FUNCTION LOCAL u32* in_row(const Context* c, u32 first, u32 k) {
  if (LANES < CHUNK) return words_at(c, window_byte(first + k * LANES + lane()));
  return words_at(c, window_byte(first + lane())) + gapped(k * LANES) * ACC_WORDS;
}

FUNCTION bool has_row(u32 k, u32 count) { return (i32)(k * LANES) < (i32)(count - lane()); }

// The lane's part of the first `count` items, apart from the first `kept`.
FUNCTION void load_rows(const Context* c, Window window, u32 kept, u32 count, Acc* items) {
  const u64 own = AS_BASE(window.origin + lane());
  if (TOGETHER((kept == 0) & (count == ROUND_ITEMS) & !window.are_totals)) {
    UNROLL
    for (u32 k = 0; k < CHUNK; ++k) items[k] = load_one(c, own + k * LANES);
    return;
  }
  UNROLL
  for (u32 k = 0; k < CHUNK; ++k) items[k] = padding();
  if (TOGETHER(window.are_totals)) {
    UNROLL
    for (u32 k = 0; k < CHUNK; ++k) {
      if (has_row(k, count)) items[k] = get_global(piece_total(c, own), k * LANES);
    }
  } else if (!LOAD_GATHERS) {
    UNROLL
    for (u32 k = 0; k < CHUNK; ++k) {
      if (has_row(k, count)) items[k] = load_one(c, own + k * LANES);
    }
  } else if (TOGETHER(kept < count)) {
    // Lanes that have no item all load the same one. With a branch around each, the gathers would go one at a time.
    UNROLL
    for (u32 k = 0; k < CHUNK; ++k) {
      const u32 at = k * LANES + lane();
      items[k] = load_one(c, window.origin + (at - kept < count - kept ? at : kept));
    }
  }
}

// The lane's part of the `kept` items that the window still has from `first` on.
FUNCTION void keep_rows(const Context* c, u32 first, u32 kept, Acc* items) {
  UNROLL
  for (u32 k = 0; k < CHUNK; ++k) {
    if (has_row(k, kept)) items[k] = get_local(in_row(c, first, k), 0);
  }
}

FUNCTION void put_rows(const Context* c, const Acc* items) {
  sync_lanes();
  UNROLL
  for (u32 k = 0; k < CHUNK; ++k) set_local(in_row(c, 0, k), 0, items[k]);
  sync_lanes();
}

FUNCTION void store_rows(const Context* c, Window window, u32 count) {
  const u64 own = AS_BASE(window.origin + lane());
  sync_lanes();
  if (TOGETHER(window.are_totals)) {
    ROLLED
    for (u32 k = 0; k < CHUNK; ++k) {
      if (has_row(k, count)) set_global(piece_total(c, own), k * LANES, get_local(in_row(c, 0, k), 0));
    }
    return;
  }
  UNROLL_STORES
  for (u32 k = 0; k < CHUNK; ++k) {
    const Acc result = get_local(in_row(c, 0, k), 0);
    if (has_row(k, count)) store_one(c, own + k * LANES, result);
  }
}

// At most a chunk of consecutive items, from `at`. They are in the window, or else a reduce reads them where they lie.
typedef struct {
  IF_UNPADDED(Spot, bool) is_direct;
  Spot at;
} Run;

// Where item `k` would be if the run had no gap, less `k` items. So the addresses differ by one choice and a constant.
FUNCTION LOCAL u32* base_of(const Context* c, Run run, u32 k) {
  const u32 byte = window_byte((u32)run.at);
  const u32 past_gap = KEEP_WIDE(0xFFFFFFFFU << (CHUNK - (u32)run.at % CHUNK));
  return words_at(c, k != 0 && (past_gap >> k & 1) != 0 ? KEEP_WIDE(byte + 4 * ACC_WORDS) : KEEP_WIDE(byte));
}

FUNCTION Acc get_item(const Context* c, Window window, Run run, u32 k) {
  if (!run.is_direct) return get_local(base_of(c, run, k), k);
  const u64 first = window.origin + run.at;
  return window.are_totals ? get_global(piece_total(c, first), k) : load_one(c, first + k);
}

// Reads `count` items, which is a power of two, and returns their total.
FUNCTION Acc sweep_run_up(const Context* c, Window window, Run run, Acc* items, u32 count) {
  UNROLL
  for (u32 k = 0; k < CHUNK; ++k) {
    if (k < count) items[k] = get_item(c, window, run, k);
  }
  return sweep_items_up(c, items, count);
}

// Writes their results: the prefixes after them or, in the input of an exclusive scan, before them.
FUNCTION void sweep_run_down(const Context* c, Window window, Run run, Acc* items, u32 count, Bounds bounds) {
  sweep_items_down(c, items, count, bounds.before);
  items[count - 1] = bounds.after;
  UNROLL
  for (u32 k = 0; k < CHUNK; ++k) {
    if (k >= count) continue;
    Acc result = items[k];
    if (!IS_INCLUSIVE && !window.are_totals) result = k == 0 ? bounds.before.value : items[k - (k != 0)];
    set_local(base_of(c, run, k), k, result);
  }
}
