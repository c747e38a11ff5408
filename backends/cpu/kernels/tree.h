// Four levels of the tree at once, for any operator. Each level is a loop of fixed length over arrays on the stack,
// which the compiler vectorises. Beside what accumulator.h needs, the generated text before this file defines GRANULE,
// SCANS and NARROWEST_FIELD.

#define ROOM(name, number, T) T name[GRANULE] __attribute__((aligned(64)));
#define FROM_ROOM(name, number, T) room->name,

// For levels 1 to 4. Level h starts at `GRANULE >> h`.
typedef struct {
  EACH_FIELD(ROOM)
} Room;

FUNCTION Arrays level(Room* room, u32 height) { return advanced((Arrays){EACH_FIELD(FROM_ROOM)}, GRANULE >> height); }

#if VECTOR_BYTES == 32 && NARROWEST_FIELD >= 4 && !defined(__clang__)

// For AVX2, GCC would part pairs with several times the shuffles that it needs.
typedef f32 Vector __attribute__((vector_size(32), aligned(1)));
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (i32 __attribute__((vector_size(32)))){__VA_ARGS__})

FUNCTION void part(const Vector* pairs, Vector* evens, Vector* odds, boolean is_wide) {
  const Vector a = SHUFFLE(pairs[0], pairs[1], 0, 1, 2, 3, 8, 9, 10, 11);
  const Vector b = SHUFFLE(pairs[0], pairs[1], 4, 5, 6, 7, 12, 13, 14, 15);
  *evens = is_wide ? SHUFFLE(a, b, 0, 1, 8, 9, 4, 5, 12, 13) : SHUFFLE(a, b, 0, 2, 8, 10, 4, 6, 12, 14);
  *odds = is_wide ? SHUFFLE(a, b, 2, 3, 10, 11, 6, 7, 14, 15) : SHUFFLE(a, b, 1, 3, 9, 11, 5, 7, 13, 15);
}

#define PART(name, number, T)                                     \
  _Pragma("GCC unroll 2") for (u32 v = 0; v < sizeof(T) / 4; ++v) \
      part((Vector*)(below.name + 2 * at) + 2 * v, (Vector*)evens.name + v, (Vector*)odds.name + v, sizeof(T) == 8);
#define EIGHT(name, number, T) (T[8]){0},

// Does what the one below does, to eight pairs at a time, which stay in registers.
FUNCTION void rise(Uniforms uniforms, u32 height, Arrays below, Arrays totals, Room* lefts) {
#pragma GCC unroll 1
  for (i64 at = 0; at < GRANULE >> height; at += 8) {
    const Arrays spare = {EACH_FIELD(EIGHT)}, odds = {EACH_FIELD(EIGHT)};
    const Arrays evens = lefts ? advanced(level(lefts, height), at) : spare;
    EACH_FIELD(PART)
#pragma omp simd
    for (i64 i = 0; i < 8; ++i) put(totals, at + i, combine(uniforms, get(evens, i), get(odds, i)));
  }
}

#else

// Totals the pairs of the level below `height`, and keeps their left halves in `lefts`, if any.
FUNCTION void rise(Uniforms uniforms, u32 height, Arrays below, Arrays totals, Room* lefts) {
#pragma omp simd
  for (i64 i = 0; i < GRANULE >> height; ++i) {
    if (lefts) put(level(lefts, height), i, get(below, 2 * i));
    put(totals, i, combine(uniforms, get(below, 2 * i), get(below, 2 * i + 1)));
  }
}

#endif

void upsweep_totals(const Context* c, u8* const* items, u8* const* totals, i64 count) {
  const Uniforms uniforms = uniforms_of(c);
  const Arrays from = arrays_at(items), to = arrays_at(totals);
  for (i64 at = 0; at < count; at += GRANULE) {
    Room room;
    rise(uniforms, 1, advanced(from, at), level(&room, 1), 0);
    rise(uniforms, 2, level(&room, 1), level(&room, 2), 0);
    rise(uniforms, 3, level(&room, 2), level(&room, 3), 0);
    rise(uniforms, 4, level(&room, 3), advanced(to, at >> 4), 0);
  }
}

#if SCANS

// Turns the prefixes before the blocks at `height` into those before their halves.
FUNCTION void descend(Uniforms uniforms, u32 height, Arrays coarse, Room* lefts, Arrays fine, boolean has_first) {
#pragma omp simd
  for (i64 i = 0; i < GRANULE >> height; ++i) {
    const Acc before = get(coarse, i);
    const Acc middle = combine(uniforms, before, get(level(lefts, height), i));
    put_prefix(fine, 2 * i, before);
    put_prefix(fine, 2 * i + 1, middle);
  }
  if (!has_first) put(fine, 1, get(level(lefts, height), 0));
}

void upsweep_prefixes(const Context* c, u8* const* items, u8* const* coarse, u8* const* fine, i64 count,
                      boolean has_first) {
  const Uniforms uniforms = uniforms_of(c);
  const Arrays from = arrays_at(items), starts = arrays_at(coarse), to = arrays_at(fine);
  for (i64 at = 0; at < count; at += GRANULE, has_first = 1) {
    Room room, lefts;
    rise(uniforms, 1, advanced(from, at), level(&room, 1), &lefts);
    rise(uniforms, 2, level(&room, 1), level(&room, 2), &lefts);
    rise(uniforms, 3, level(&room, 2), level(&room, 3), &lefts);
    rise(uniforms, 4, level(&room, 3), level(&room, 4), &lefts);
    descend(uniforms, 4, advanced(starts, at >> 4), &lefts, level(&room, 3), has_first);
    descend(uniforms, 3, level(&room, 3), &lefts, level(&room, 2), has_first);
    descend(uniforms, 2, level(&room, 2), &lefts, level(&room, 1), has_first);
    descend(uniforms, 1, level(&room, 1), &lefts, advanced(to, at), has_first);
  }
}

#endif
