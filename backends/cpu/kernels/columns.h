// The whole tree down a strip of columns, with `load` and `store` in the same loop over four of its rows, or over
// sixteen narrow ones. Beside what accumulator.h needs, the generated text before this file defines:
//
//   Acc load(uniforms, index)
//   store(uniforms, index, place, result)  writes its streams at `place`
//   EACH_OUTPUT(X)                         calls X(name, bytes) for each of those, where Uniforms has its address
//   EACH_INPUT(X)                          the same for the streams that are read from front to back
//   SCANS, IS_INCLUSIVE, WRITES_BACKWARDS, NARROWEST_FIELD

// The columns that go through all the steps of some rows together.
#define BLOCK 128
// Those that about fill a vector. A Plan pads the arrays of a strip to a multiple of 16.
#define LANES (NARROWEST_FIELD == 1 ? 16 : 32 / NARROWEST_FIELD)
// The most columns for which sixteen rows at a time are quicker than four.
#define MOST_FOR_SIXTEEN 48

// This is cpu::NativeStrip.
typedef struct {
  i64 index, stride, width, rows, pitch;
  u8* const* room;
  u8* const* before;
  u8* const* shown;
  u8* const* after;
  void (*stream)(void* destination, const void* source, u64 bytes);
  boolean is_cold;
  i64 lead;
} Strip;

// Some rows of a block: the index of their first item, and the place of its result.
typedef struct {
  i64 index, stride, place, pitch, width;
} Rows;

#define FOR_EACH_COLUMN _Pragma("omp simd") for (i64 i = 0; i < rows.width; ++i)

FUNCTION Acc load_at(Uniforms u, Rows rows, i64 row, i64 i) { return load(u, rows.index + row * rows.stride + i); }
FUNCTION void store_at(Uniforms u, Rows rows, i64 row, i64 i, Acc result) {
  store(u, rows.index + row * rows.stride + i, rows.place + row * rows.pitch + i, result);
}

// The total of the latest block of that height, and the prefix that ends with it.
FUNCTION Arrays total_at(Arrays room, i64 pitch, u32 height) { return advanced(room, 2 * height * pitch); }
FUNCTION Arrays prefix_at(Arrays room, i64 pitch, u32 height) { return advanced(room, (2 * height + 1) * pitch); }

// The total of the four rows is combined with `left`, if it `merges`. If that `closes` a block of the tree, the prefix
// after them is folded from `base`.
FUNCTION void take_four(Uniforms u, Rows rows, boolean scans, Arrays before, boolean merges, Arrays left, Arrays total,
                        boolean closes, Arrays base, Arrays after) {
  FOR_EACH_COLUMN {
    const Acc a = load_at(u, rows, 0, i), b = load_at(u, rows, 1, i);
    const Acc c = load_at(u, rows, 2, i), d = load_at(u, rows, 3, i);
    const Acc half = combine(u, a, b), all = combine(u, half, combine(u, c, d));
    const Acc block = merges ? combine(u, get(left, i), all) : all;
    if (scans) {
      const Acc none = get(before, i), two = combine(u, none, half);
      if (!IS_INCLUSIVE) store_at(u, rows, 0, i, none);
      store_at(u, rows, 1 - IS_INCLUSIVE, i, combine(u, none, a));
      store_at(u, rows, 2 - IS_INCLUSIVE, i, two);
      store_at(u, rows, 3 - IS_INCLUSIVE, i, combine(u, two, c));
      if (closes) {
        const Acc four = combine(u, merges ? get(base, i) : none, block);
        put_prefix(after, i, four);
        if (IS_INCLUSIVE) store_at(u, rows, 3, i, four);
      }
    }
    put(total, i, block);
  }
}

// Gives the total of four rows, and stores the prefix before each, unless the first `is_stored` already.
FUNCTION Acc sweep(Uniforms u, Rows rows, boolean scans, boolean is_stored, i64 i, Acc none) {
  const Acc a = load_at(u, rows, 0, i), b = load_at(u, rows, 1, i);
  const Acc c = load_at(u, rows, 2, i), d = load_at(u, rows, 3, i);
  const Acc half = combine(u, a, b), two = combine(u, none, half);
  if (scans) {
    if (!is_stored) store_at(u, rows, -IS_INCLUSIVE, i, none);
    store_at(u, rows, 1 - IS_INCLUSIVE, i, combine(u, none, a));
    store_at(u, rows, 2 - IS_INCLUSIVE, i, two);
    store_at(u, rows, 3 - IS_INCLUSIVE, i, combine(u, two, c));
  }
  return combine(u, half, combine(u, c, d));
}

// GCC would work out all sixteen rows' addresses at the start, and run out of registers.
FUNCTION Rows later(Rows rows, i64 count) {
  rows.index += count * rows.stride;
  rows.place += count * rows.pitch;
  __asm__ volatile("" : "+r"(rows.index), "+r"(rows.stride));
  return rows;
}

#define IN_LANES(name, number, T) (T[LANES]){0},

// On LANES columns, so that each loop is straight code on one vector, and its arrays are registers.
FUNCTION void take_sixteen(Uniforms u, Rows rows, boolean scans, Arrays before, Arrays total) {
  const Arrays first = {EACH_FIELD(IN_LANES)}, half = {EACH_FIELD(IN_LANES)}, third = {EACH_FIELD(IN_LANES)};
  rows = later(rows, 0);
  FOR_EACH_COLUMN put(first, i, sweep(u, rows, scans, IS_INCLUSIVE, i, get(before, i)));
  rows = later(rows, 4);
  FOR_EACH_COLUMN {
    const Acc four = combine(u, get(before, i), get(first, i));
    put(half, i, combine(u, get(first, i), sweep(u, rows, scans, 0, i, four)));
  }
  rows = later(rows, 4);
  FOR_EACH_COLUMN put(third, i, sweep(u, rows, scans, 0, i, combine(u, get(before, i), get(half, i))));
  rows = later(rows, 4);
  FOR_EACH_COLUMN {
    const Acc twelve = combine(u, combine(u, get(before, i), get(half, i)), get(third, i));
    put(total, i, combine(u, get(half, i), combine(u, get(third, i), sweep(u, rows, scans, 0, i, twelve))));
  }
}

// The arrays of a Strip, or of one of its blocks.
typedef struct {
  Arrays room, before, shown, after;
} State;

FUNCTION Arrays arrays_if_any(u8* const* pointers, Arrays otherwise) {
  return pointers ? arrays_at(pointers) : otherwise;
}

// Takes the rows from `row` to `end`, which are 1, 4 or 16, of the block at `column`.
FUNCTION void take(Uniforms u, Strip strip, State state, Rows rows, boolean scans, i64 row, i64 end, i64 column) {
  const i64 pitch = strip.pitch, earlier = end & (end - 1);
  const Arrays room = advanced(state.room, column), left = total_at(room, pitch, 2);
  if (end == row + 4 && end % 8 != 0) {
    const Arrays before = prefix_at(room, pitch, scans ? __builtin_ctzll(row) : 0);
    return take_four(u, rows, scans, before, 0, left, left, 1, before, prefix_at(room, pitch, 2));
  }
  const u32 height = __builtin_ctzll(end);
  const Arrays total = total_at(room, pitch, height);
  Arrays after = prefix_at(room, pitch, height);
  const boolean has_base = scans && (earlier != 0 || strip.before != 0);
  const Arrays base = earlier != 0 ? prefix_at(room, pitch, __builtin_ctzll(earlier)) : advanced(state.before, column);

  if (end == row + 1) {
    const Arrays before = row != 0 ? prefix_at(room, pitch, __builtin_ctzll(row)) : advanced(state.shown, column);
    FOR_EACH_COLUMN put(total, i, load_at(u, rows, 0, i));
    if (scans && !IS_INCLUSIVE) FOR_EACH_COLUMN store_at(u, rows, 0, i, get(before, i));
  } else if (end == row + 16) {
    take_sixteen(u, rows, scans, prefix_at(room, pitch, scans ? __builtin_ctzll(row) : 0), total);
  } else if (height == 3 && has_base) {
    return take_four(u, rows, scans, prefix_at(room, pitch, 2), 1, left, total, 1, base, after);
  } else {
    take_four(u, rows, scans, prefix_at(room, pitch, 2), 1, left, total, 0, base, after);
  }
  for (u32 lower = end == row + 4 ? 3 : __builtin_ctzll(end - row); lower < height; ++lower) {
    const Arrays block = total_at(room, pitch, lower);
    FOR_EACH_COLUMN put(total, i, combine(u, get(block, i), get(total, i)));
  }
  if (!scans) return;
  if (end == strip.rows && strip.after != 0) {
    after = advanced(state.after, column);
  } else if (has_base) {
    FOR_EACH_COLUMN put_prefix(after, i, combine(u, get(base, i), get(total, i)));
  } else {
    FOR_EACH_COLUMN put_prefix(after, i, get(total, i));
  }
  if (IS_INCLUSIVE) FOR_EACH_COLUMN store_at(u, rows, end - row - 1, i, get(after, i));
}

// The processor cannot follow several rows within one page, so this reads ahead through them in order.
#define PREFETCH(name, bytes)                                     \
  if (strip.width == strip.stride && strip.stride * bytes < 4096) \
    for (i64 at = 0; at < count * bytes; at += 64)                \
      __builtin_prefetch(u.name + (index + strip.lead + BLOCK) * bytes + at);

FUNCTION void prefetch(Uniforms u, Strip strip, i64 index, i64 count) { EACH_INPUT(PREFETCH); }

#define HOLD(name, bytes)                                                           \
  typedef u8 Vector_##name __attribute__((vector_size(LANES * bytes), aligned(1))); \
  Vector_##name held_##name[16] __attribute__((aligned(64)));                       \
  holding.name = (u8*)held_##name;
#define RELEASE(name, bytes) *(Vector_##name*)(u.name + to * bytes) = held_##name[r];

// Takes sixteen whole rows, a vector at a time. A last vector that the columns do not fill runs on into the next row.
// It goes first, and its results are written in order of rows, so what it leaves there is written over.
FUNCTION void take_vectors(Uniforms u, Strip strip, State state, boolean scans, i64 row, i64 place) {
  Uniforms holding = u;
  EACH_OUTPUT(HOLD)
  const i64 first = strip.index + row * strip.stride, count = 16 * least(strip.width, LANES);
  i64 ahead = first + 16 * strip.width;
  for (i64 column = (strip.width - 1) & -LANES; column >= 0; column -= LANES, ahead += count) {
    take(holding, strip, state, (Rows){first + column, strip.stride, 0, LANES, LANES}, scans, row, row + 16, column);
    prefetch(u, strip, ahead, count);
#pragma GCC unroll 16
    for (i64 r = 0, to = place + column; scans && r < 16; ++r, to += strip.stride) {
      __asm__("" : "+r"(to));
      EACH_OUTPUT(RELEASE)
    }
  }
}

// Takes one or four rows of a block. Input from memory goes in parts, as many prefetches at once would stall.
FUNCTION void take_block(Uniforms u, Strip strip, State state, Rows rows, boolean scans, i64 row, i64 end, i64 column) {
  i64 most = BLOCK;
  if (strip.is_cold && strip.stride < 1024) most = strip.width <= BLOCK ? 64 : 32;
  for (i64 at = 0; at < rows.width; at += most) {
    const Rows part = {rows.index + at, rows.stride, rows.place + at, rows.pitch, least(rows.width - at, most)};
    take(u, strip, state, part, scans, row, end, column + at);
    if (strip.is_cold) prefetch(u, strip, part.index + 3 * (column + at) + 4 * rows.stride, (end - row) * part.width);
  }
}

// Results that are to go around the caches are first staged, as are those of vectors that run on. Only whole cache
// lines can go around, so the part of one that ends a block waits before the start of the next. The stage starts a
// page, as a store across two is slow.
#define STAGED (8 * BLOCK)
#define STAGE(name, bytes)                                              \
  u8 staged_##name[64 + STAGED * bytes] __attribute__((aligned(4096))); \
  if (stages) u.name = staged_##name + 64;
#define UNSTAGE(name, bytes) \
  unstage(strip, given.name + to * bytes, u.name + from * bytes, count * bytes, begins, ends);

FUNCTION void unstage(Strip strip, u8* to, u8* from, i64 bytes, boolean begins, boolean ends) {
  if (strip.stream == 0) return (void)__builtin_memcpy(to, from, bytes);
  const i64 head = begins ? 0 : (u64)to % 64, tail = ends ? 0 : (u64)(to + bytes) % 64;
  strip.stream(to - head, from - head, head + bytes - tail);
  if (!ends) __builtin_memcpy(from - 64, from + bytes - 64, 64);
}

FUNCTION void walk(const Context* c, const Strip strip, boolean scans) {
  // Narrow rows lie end to end, and so are staged together.
  const boolean are_narrow = strip.width == strip.stride && strip.width <= BLOCK;
  const boolean has_vectors = are_narrow && strip.width <= MOST_FOR_SIXTEEN && !(scans && WRITES_BACKWARDS);
  const i64 overrun = -strip.width & (LANES - 1);
  const boolean stages = scans && !WRITES_BACKWARDS && (strip.stream != 0 || (has_vectors && overrun != 0));
  const i64 pitch = !stages || are_narrow ? strip.stride : BLOCK + 64;
  const Uniforms given = uniforms_of(c);
  Uniforms u = given;
  EACH_OUTPUT(STAGE)
  const Arrays room = arrays_at(strip.room);
  const State state = {room, arrays_if_any(strip.before, room), arrays_if_any(strip.shown, room),
                       arrays_if_any(strip.after, room)};
  for (i64 row = 0, end, staged = 0; row < strip.rows; row = end) {
    const i64 first = strip.index + row * strip.stride;
    // The first rows of a scan may have no prefix before them.
    const boolean has_prefix = row != 0 || !scans;
    if (has_vectors && has_prefix && row % 16 == 0 && (strip.rows - row - 16) * strip.width >= overrun) {
      end = row + 16;
      take_vectors(u, strip, state, scans, row, stages ? staged : first);
    } else {
      end = row + (has_prefix && row % 4 == 0 && row + 4 <= strip.rows ? 4 : 1);
      for (i64 column = 0; column < strip.width; column += BLOCK) {
        const i64 index = first + column, width = least(strip.width - column, BLOCK);
        const Rows rows = {index, strip.stride, stages ? staged : index, pitch, width};
        take_block(u, strip, state, rows, scans, row, end, column);
        if (!stages || are_narrow) continue;
        const boolean begins = column == 0, ends = column + width == strip.width;
        for (i64 to = index, from = 0, count = width; from < (end - row) * pitch; to += strip.stride, from += pitch) {
          EACH_OUTPUT(UNSTAGE)
        }
      }
    }
    if (stages && are_narrow && ((staged += (end - row) * strip.width) >= BLOCK || end == strip.rows)) {
      const i64 to = strip.index + end * strip.width - staged, from = 0, count = staged;
      const boolean begins = to == strip.index, ends = end == strip.rows;
      EACH_OUTPUT(UNSTAGE)
      staged = 0;
    }
  }
}

void upsweep_strip_totals(const Context* c, const Strip* strip) { walk(c, *strip, 0); }
#if SCANS
void upsweep_strip_scan(const Context* c, const Strip* strip) { walk(c, *strip, 1); }
#endif
