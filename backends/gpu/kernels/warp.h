// What the lanes of a warp ask of one another, beside tree.h's exchange of accumulators. Every lane must take part.

FUNCTION u32 word_from(const Context* c, u32 word, u32 source) {
#if HAS_EXCHANGE
  return exchange(word, source);
#else
  sync_block();
  control(c)->exchange[lane()] = word;
  sync_block();
  return control(c)->exchange[source % LANES];
#endif
}

FUNCTION u64 pair_from(const Context* c, u64 pair, u32 source) {
  const u32 low = word_from(c, (u32)pair, source);
  return pair_of(low, word_from(c, (u32)(pair >> 32), source));
}

// The first lane for which it holds, or LANES.
FUNCTION u32 first_lane(const Context* c, bool holds) {
#if HAS_EXCHANGE
  const u64 votes = vote(holds);
  return LANES <= 32 ? count_ones((u32)(((u32)votes - 1) & ~(u32)votes & lowest_bits(LANES)))
                     : count_ones((votes - 1) & ~votes);
#else
  word_from(c, holds, 0);
  u32 first = LANES;
  for (u32 other = LANES; other-- > 0;) first = control(c)->exchange[other] != 0 ? other : first;
  return first;
#endif
}

// The sum of the values up to and including this lane's.
FUNCTION u32 scan_lanes(const Context* c, u32 value) {
  UNROLL
  for (u32 level = 0; level < LANE_BITS; ++level) {
    const u32 other = word_from(c, value, lane() - (1U << level));
    value += lane() >> level != 0 ? other : 0;
  }
  return value;
}
