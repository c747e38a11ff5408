// The lowest four levels of the tree in scalar code, with `load` and `store` in the same loop. It suits items of many
// fields, which would take longer to part into arrays and join again than to combine. Beside what accumulator.h needs,
// the generated text before this file defines SCANS and IS_INCLUSIVE, and the two functions.

// Starts each loop's body. If GCC vectorised one, it would fuse the products and sums of neighbouring fields, whatever
// its options say.
#define KEEP_SCALAR __asm__ volatile("")

// The totals of four items, and of the first two of them.
typedef struct {
  Acc half, all;
} Quad;

FUNCTION void take_quads(Uniforms u, i64 first, Quad* quads) {
#pragma GCC unroll 1
  for (i64 q = 0; q < 4; ++q, first += 4) {
    KEEP_SCALAR;
    quads[q].half = combine(u, load(u, first), load(u, first + 1));
    quads[q].all = combine(u, quads[q].half, combine(u, load(u, first + 2), load(u, first + 3)));
  }
}

void upsweep_group_totals(const Context* c, i64 first, i64 count, u8* const* totals) {
  const Uniforms u = uniforms_of(c);
  const Arrays to = arrays_at(totals);
  for (i64 group = 0; group < count / 16; ++group) {
    KEEP_SCALAR;
    Quad quads[4];
    take_quads(u, first + 16 * group, quads);
    put(to, group, combine(u, combine(u, quads[0].all, quads[1].all), combine(u, quads[2].all, quads[3].all)));
  }
}

#if SCANS

void upsweep_group_scan(const Context* c, i64 first, i64 count, u8* const* coarse) {
  const Uniforms u = uniforms_of(c);
  const Arrays bounds = arrays_at(coarse);
  for (i64 group = 0; group < count / 16; ++group) {
    KEEP_SCALAR;
    Quad quads[4];
    take_quads(u, first + 16 * group, quads);
    Acc starts[5];
    starts[0] = get(bounds, group);
    starts[1] = combine(u, starts[0], quads[0].all);
    starts[2] = combine(u, starts[0], combine(u, quads[0].all, quads[1].all));
    starts[3] = combine(u, starts[2], quads[2].all);
    starts[4] = get(bounds, group + 1);
#pragma GCC unroll 1
    for (i64 q = 0, at = first + 16 * group; q < 4; ++q, at += 4) {
      KEEP_SCALAR;
      // Each item is loaded before its place is written.
      const Acc one = combine(u, starts[q], load(u, at));
      if (!IS_INCLUSIVE) store(u, at, at, starts[q]);
      store(u, at + 1 - IS_INCLUSIVE, at + 1 - IS_INCLUSIVE, one);
      const Acc two = combine(u, starts[q], quads[q].half), three = combine(u, two, load(u, at + 2));
      store(u, at + 2 - IS_INCLUSIVE, at + 2 - IS_INCLUSIVE, two);
      store(u, at + 3 - IS_INCLUSIVE, at + 3 - IS_INCLUSIVE, three);
      if (IS_INCLUSIVE) store(u, at + 3, at + 3, starts[q + 1]);
    }
  }
}

#endif
