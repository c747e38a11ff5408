// Reduces segments one by one in scalar code, with `load` in the same loop. It suits items that are gathered, as
// that is scalar code too, and its waits for memory hide all else. Beside what accumulator.h needs, the generated text
// before this file defines `load` and EACH_INPUT, as for columns.h.
//
// At an index that is out of range, `load` sets `*has_strayed`. A test of that after each load costs nothing, as the
// compiler joins it to the test of the index.

#define DEFINE_TOTAL(count, half)                              \
  FUNCTION Acc total_of_##count(Uniforms u, i64 first) {       \
    const Acc left = total_of_##half(u, first);                \
    if (*u.has_strayed) return left;                           \
    return combine(u, left, total_of_##half(u, first + half)); \
  }

#define total_of_1 load
DEFINE_TOTAL(2, 1)
DEFINE_TOTAL(4, 2)
DEFINE_TOTAL(8, 4)
DEFINE_TOTAL(16, 8)

// Gathers fill the processor's queue of misses, and it then falls behind with the streams.
#define READ_AHEAD(name, bytes) \
  for (i64 at = 0; at < 16 * bytes; at += 64) __builtin_prefetch(u.name + (first + 256) * bytes + at);

FUNCTION Acc fold_groups(Uniforms u, Acc prefix, i64 first, u32 groups) {
  Acc blocks[32];
  u32 depth = 0;
  for (u32 end = 1; end <= groups; ++end, first += 16) {
    EACH_INPUT(READ_AHEAD)
    Acc total = total_of_16(u, first);
    if (*u.has_strayed) return prefix;
    for (u32 rest = end; rest % 2 == 0; rest /= 2) total = combine(u, blocks[--depth], total);
    blocks[depth++] = total;
  }
  for (u32 block = 0; block < depth; ++block) prefix = combine(u, prefix, blocks[block]);
  return prefix;
}

// For fewer than 16 items. It finds each prefix in turn, so only the branch that leaves is hard to predict.
FUNCTION Acc fold_rest(Uniforms u, Acc prefix, i64 first, u32 count) {
  Acc totals[16], prefixes[16] = {prefix};
#pragma GCC unroll 15
  for (u32 end = 1; end < 16; ++end) {
    if (end > count) break;
    totals[end] = load(u, first + end - 1);
    if (*u.has_strayed) break;
#pragma GCC unroll 3
    for (u32 size = 1; (end & size) == 0; size *= 2) totals[end] = combine(u, totals[end - size], totals[end]);
    prefix = prefixes[end] = combine(u, prefixes[end & (end - 1)], totals[end]);
  }
  return prefix;
}

boolean upsweep_segment_totals(const Context* c, i64 origin, const u32* starts, const u32* lengths, i64 count,
                               u8* const* start, u8* const* seed, u8* const* totals) {
  boolean has_strayed = 0;
  Uniforms u = uniforms_of(c);
  u.has_strayed = &has_strayed;
  const Acc from = get(arrays_at(start), 0), of_none = get(arrays_at(seed), 0);
  const Arrays to = arrays_at(totals);
  for (i64 s = 0; s < count; ++s) {
    const i64 first = origin + starts[s];
    const u32 length = lengths[s];
    EACH_INPUT(READ_AHEAD)
    Acc prefix = length == 0 ? of_none : from;
    if (length >= 16) prefix = fold_groups(u, prefix, first, length / 16);
    if (has_strayed) return 0;
    put(to, s, fold_rest(u, prefix, first + (length & -16), length % 16));
    if (has_strayed) return 0;
  }
  return 1;
}
