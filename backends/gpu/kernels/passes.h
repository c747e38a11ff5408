// A kernel with totals makes a pass over a row for each, and one more if it is itself a reduce. The generated names of
// pass p end in p. Here they get one set of names again, whose accumulator is plain words, so that one tree serves them
// all. `c->pass` is a constant wherever it is used, and so costs nothing.

typedef struct {
  u32 words[ACC_WORDS];
} Acc;
typedef IF_UNPADDED(u32, bool) AccTruth;

FUNCTION void pack(u32* words, Acc value) {
  UNROLL
  for (u32 w = 0; w < ACC_WORDS; ++w) words[w] = value.words[w];
}

FUNCTION Acc unpack(const u32* words) {
  Acc value;
  UNROLL
  for (u32 w = 0; w < ACC_WORDS; ++w) value.words[w] = words[w];
  return value;
}

#define GIVE_IN_PASS(p, value) \
  if (c->pass == p) pack##p(result.words, value);

#define SEED_IN(p) GIVE_IN_PASS(p, seed##p(c))
#define COMBINE_IN(p) GIVE_IN_PASS(p, combine##p(c, unpack##p(left.words), unpack##p(right.words)))
#define LOAD_IN(p) GIVE_IN_PASS(p, load_item##p(c, in, k, index))
#define STORE_IN(p) \
  if (c->pass == p) store_one##p(c, row, unpack##p(total.words));

FUNCTION Acc seed(const Context* c) {
  Acc result = {{0}};
  EACH_PASS(SEED_IN)
  return result;
}

FUNCTION Acc combine(const Context* c, Acc left, Acc right) {
  Acc result = {{0}};
  EACH_PASS(COMBINE_IN)
  return result;
}

FUNCTION Acc load_item(const Context* c, const Inputs* in, u32 k, u64 index) {
  Acc result = {{0}};
  EACH_PASS(LOAD_IN)
  return result;
}

// One of the totals goes to the thread's own context.
FUNCTION void store_total(const Context* c, u64 row, Acc total) { EACH_PASS(STORE_IN) }
