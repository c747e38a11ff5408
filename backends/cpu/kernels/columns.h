// The whole tree down a strip of columns, with `load` and `store` in the same loop over four of its rows. Beside what
// accumulator.h needs, the generated text before this file defines:
//
//   Acc load(uniforms, index)
//   store(uniforms, index, place, result)  writes its streams at `place`
//   EACH_OUTPUT(X)                         calls X(name, bytes) for each of those, where Uniforms has its address
//   EACH_INPUT(X)                          the same for the streams that are read from front to back
//   EACH_PREFIX_FIELD(X)                   is EACH_FIELD, less those that `store` never needs of a prefix
//   SCANS, IS_INCLUSIVE

// The columns that go through all the steps of some rows together.
#define BLOCK 128

// This is cpu::NativeStrip.
typedef struct {
  i64 index, stride, width, rows, pitch;
  u8* const* room;
  u8* const* before;
  u8* const* shown;
  u8* const* after;
  void (*stream)(void* destination, const void* source, u64 bytes);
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
FUNCTION void put_prefix(Arrays arrays, i64 at, Acc value){EACH_PREFIX_FIELD(PUT)}

// The total of the latest block of that height, and the prefix that ends with it.
FUNCTION Arrays total_at(Arrays room, i64 pitch, u32 height) {
  return advanced(room, 2 * height * pitch);
}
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

// The arrays of a Strip, or of one of its blocks.
typedef struct {
  Arrays room, before, shown, after;
} State;

FUNCTION Arrays arrays_if_any(u8* const* pointers, Arrays otherwise) {
  return pointers ? arrays_at(pointers) : otherwise;
}

// Takes the rows from `row` to `end`, which are one or four, of the block at `column`.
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
  } else if (height == 3 && has_base) {
    return take_four(u, rows, scans, prefix_at(room, pitch, 2), 1, left, total, 1, base, after);
  } else {
    take_four(u, rows, scans, prefix_at(room, pitch, 2), 1, left, total, 0, base, after);
  }
  for (u32 lower = end == row + 1 ? 0 : 3; lower < height; ++lower) {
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

// Results that are to go around the caches are first staged. Only whole cache lines can, so the part of one that ends a
// block waits before the start of the next.
#define STAGED (8 * BLOCK)
#define STAGE(name, bytes)                                            \
  u8 staged_##name[64 + STAGED * bytes] __attribute__((aligned(64))); \
  if (streams) u.name = staged_##name + 64;
#define STREAM(name, bytes) stream(strip, given.name + to * bytes, u.name + from * bytes, count * bytes, begins, ends);

FUNCTION void stream(Strip strip, u8* to, u8* from, i64 bytes, boolean begins, boolean ends) {
  const i64 head = begins ? 0 : (u64)to % 64, tail = ends ? 0 : (u64)(to + bytes) % 64;
  strip.stream(to - head, from - head, head + bytes - tail);
  if (!ends) __builtin_memcpy(from - 64, from + bytes - 64, 64);
}

// The processor cannot follow several rows within one page, so this reads ahead through them in order.
#define PREFETCH(name, bytes)                                     \
  if (strip.width == strip.stride && strip.stride * bytes < 4096) \
    for (i64 at = 0; at < (end - row) * width * bytes; at += 64)  \
      __builtin_prefetch(given.name + (index + 3 * column + 4 * strip.stride + 2 * BLOCK) * bytes + at, 0, 2);

FUNCTION void walk(const Context* c, const Strip strip, boolean scans) {
  const Uniforms given = uniforms_of(c);
  Uniforms u = given;
  const boolean streams = scans && strip.stream != 0;
  EACH_OUTPUT(STAGE)
  const Arrays room = arrays_at(strip.room);
  const State state = {room, arrays_if_any(strip.before, room), arrays_if_any(strip.shown, room),
                       arrays_if_any(strip.after, room)};
  // Narrow rows lie end to end, and so are staged together.
  const boolean are_narrow = strip.width == strip.stride && strip.width <= BLOCK;
  const i64 pitch = !streams || are_narrow ? strip.stride : BLOCK + 64;
  for (i64 row = 0, end, staged = 0; row < strip.rows; row = end) {
    // The first four rows of a scan may have no prefix before them.
    end = row + (row % 4 == 0 && row + 4 <= strip.rows && (row != 0 || !scans) ? 4 : 1);
    for (i64 column = 0; column < strip.width; column += BLOCK) {
      const i64 index = strip.index + row * strip.stride + column, width = least(strip.width - column, BLOCK);
      take(u, strip, state, (Rows){index, strip.stride, streams ? staged : index, pitch, width}, scans, row, end,
           column);
      if (!streams) continue;
      EACH_INPUT(PREFETCH)
      if (!are_narrow) {
        const boolean begins = column == 0, ends = column + width == strip.width;
        for (i64 to = index, from = 0, count = width; from < (end - row) * pitch; to += strip.stride, from += pitch) {
          EACH_OUTPUT(STREAM)
        }
      } else if ((staged += (end - row) * width) >= STAGED / 2 || end == strip.rows) {
        const i64 to = strip.index + end * width - staged, from = 0, count = staged;
        const boolean begins = to == strip.index, ends = end == strip.rows;
        EACH_OUTPUT(STREAM)
        staged = 0;
      }
    }
  }
}

void upsweep_strip_totals(const Context* c, const Strip* strip) { walk(c, *strip, 0); }
#if SCANS
void upsweep_strip_scan(const Context* c, const Strip* strip) { walk(c, *strip, 1); }
#endif
