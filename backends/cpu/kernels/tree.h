// Four levels of the tree at once, for any operator. Each level is a loop of fixed length over arrays on the stack,
// which the compiler vectorises. Beside what accumulator.h needs, the generated text before this file defines GRANULE
// and SCANS.

#define ROOM(name, number, T) T name[GRANULE] __attribute__((aligned(64)));
#define FROM_ROOM(name, number, T) room->name,

// For levels 1 to 4. Level h starts at `GRANULE >> h`.
typedef struct {
  EACH_FIELD(ROOM)
} Room;

FUNCTION Arrays level(Room* room, u32 height) { return advanced((Arrays){EACH_FIELD(FROM_ROOM)}, GRANULE >> height); }

// Totals the pairs of the level below `height`, and keeps their left halves in `lefts`, if any.
FUNCTION void rise(Uniforms uniforms, u32 height, Arrays below, Arrays totals, Room* lefts) {
#pragma omp simd
  for (i64 i = 0; i < GRANULE >> height; ++i) {
    if (lefts) put(level(lefts, height), i, get(below, 2 * i));
    put(totals, i, combine(uniforms, get(below, 2 * i), get(below, 2 * i + 1)));
  }
}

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
    put(fine, 2 * i, before);
    put(fine, 2 * i + 1, middle);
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
