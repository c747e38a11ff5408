// A block combines its items in shared memory, and then adds what it has there to the table. Where the cells are few,
// each has copies for the lanes to spread over. Where they nearly fit, a few blocks split the bins between them, and
// read the same items at about the same time. Beyond that, shared memory is a cache: a pair of slots goes to the first
// cell that asks for one, which is likely a busy one, and the rest go straight to the table. It is also one instead of
// a split, where a sample shows that some bins are very busy.

#define BATCH_ITEMS (THREADS * LOADS * INPUT_GROUP)

FUNCTION Cell joined(Cell a, Cell b) {
  return OPERATOR == OP_ADD ? a + b : OPERATOR == OP_MAX ? (a < b ? b : a) : OPERATOR == OP_OR ? a | b : a ^ b;
}

// What a block's shared memory is. It is a constant wherever it is used.
typedef struct {
  bool is_cached;
  bool is_split;
  bool is_packed;
} Use;

FUNCTION u32 part_count(const Context* c, Use use) { return use.is_split ? (u32)c->header.pieces : 1; }

FUNCTION u32 first_bin(const Context* c, Use use) {
  return (u32)block_index() % part_count(c, use) * (u32)c->header.pitch;
}

FUNCTION u32 slot_count(const Context* c, Use use) {
  return use.is_cached  ? CACHE_SLOTS
         : use.is_split ? (u32)c->header.pitch / PACKED
                        : (u32)c->header.outputs << c->header.copy_bits;
}

// Shared memory has an array for each word of a cell. A cache then has a tag for each pair of slots: one more than the
// cell of the first, or 0.
FUNCTION LOCAL u32* word_of(const Context* c, Use use, u32 array, u32 slot) {
  return (LOCAL u32*)c->arena + array * slot_count(c, use) + slot;
}

// Defines combining a value into a cell's words, by atomics of 32 bits. Only those are quick in shared memory.
#define DEFINE_UPDATE(space, SPACE, fetch_add)                                  \
  FUNCTION void update_##space(SPACE u32* low, SPACE u32* high, Cell value) {   \
    if (OPERATOR == OP_MAX) raise_##space(low, (u32)value);                     \
    if (OPERATOR == OP_OR) or_##space(low, (u32)value);                         \
    if (OPERATOR == OP_XOR) xor_##space(low, (u32)value);                       \
    if (OPERATOR != OP_ADD) return;                                             \
    const u32 carried = (u32)(((u64)value + fetch_add(low, (u32)value)) >> 32); \
    if (CELL_WORDS == 2 && carried != 0) fetch_add(high, carried);              \
  }

DEFINE_UPDATE(local, LOCAL, fetch_add_local)
DEFINE_UPDATE(global, GLOBAL, fetch_add_4)

FUNCTION void add_to_table(const Context* c, u32 cell, Cell value) {
#if CELL_WORDS == 2 && ADDS_WIDE
  fetch_add_8(table(c) + cell, value);
#else
  GLOBAL u32* const low = (GLOBAL u32*)(table(c) + cell);
  update_global(low, low + 1, value);
#endif
}

typedef struct {
  u32 cell;
  u32 slot;
  Cell value;
} Term;

// Where counts would not otherwise fit, PACKED of them share a word.
#define COUNT_BITS (32 / PACKED)
#define MOST_COUNT (0xFFFFFFFFU >> (32 - COUNT_BITS))

// The table makes up for what a count loses, and for what it carries into the next. After a rolled loop here, an NVIDIA
// warp's lanes may never come together again.
FUNCTION void add_packed(const Context* c, Use use, u32 bin, u32 count) {
  u32 shift = bin % PACKED * COUNT_BITS;
  const u32 before = fetch_add_local(word_of(c, use, 0, bin / PACKED), count << shift);
  if ((before >> shift & MOST_COUNT) + count <= MOST_COUNT) return;
  const u32 after = before + (count << shift);
  bin += first_bin(c, use);
  UNROLL
  for (u32 k = 0; k < PACKED; ++k, count = 0) {
    add_to_table(c, bin, (Cell)count + (before >> shift & MOST_COUNT) - (after >> shift & MOST_COUNT));
    shift += COUNT_BITS;
    if (shift >= PACKED * COUNT_BITS || (before ^ after) >> shift == 0 || ++bin >= (u32)c->header.bins) return;
  }
}

FUNCTION void add_term(const Context* c, Use use, Term term) {
  if (use.is_packed) {
    add_packed(c, use, term.cell, (u32)term.value);
    return;
  }
  const u32 own = term.cell - term.slot % 2 + 1;
  const u32 tag = use.is_cached ? fetch_claim_local(word_of(c, use, CELL_WORDS, term.slot / 2), own) : 0;
  if (tag == 0 || tag == own) {
    update_local(word_of(c, use, 0, term.slot), word_of(c, use, CELL_WORDS - 1, term.slot), term.value);
  } else {
    add_to_table(c, term.cell, term.value);
  }
}

// Lanes that share a slot take turns. So unless each has its own, a thread holds a term back for as long as the next
// ones are for the same cell.
FUNCTION void take_term(const Context* c, Use use, Term* held, u32 bin, u32 plane, Cell value) {
  const u32 cell = plane * (u32)c->header.bins + bin;
  const u32 copy = thread_index() & ((1U << c->header.copy_bits) - 1);
  Term term = {
      cell, use.is_cached ? (plane * (u32)c->header.pitch + bin) % CACHE_SLOTS : (cell << c->header.copy_bits) + copy,
      value};
  if (!HOLDS_BACK) {
    add_term(c, use, term);
    return;
  }
  if (held->cell == cell) {
    term.value = joined(held->value, value);
  } else if (held->value != 0) {
    add_term(c, use, *held);
  }
  *held = term;
}

FUNCTION void take_item(const Context* c, Use use, Term* held, Acc item) {
  if (item.field0 >= (Bin)c->header.bins) {
    if (first_bin(c, use) == 0) tally(c, item.field0);
    return;
  }
  const u32 bin = (u32)item.field0 - first_bin(c, use);
  if (use.is_split && bin >= (u32)c->header.pitch) return;
#define TAKE(number, plane, value) take_term(c, use, held + number, bin, plane, value);
  EACH_TERM(TAKE)
}

FUNCTION void take_items(const Context* c, Use use, u64 first, u64 end) {
  Term held[TERMS] = {{0}};
  for (; first + BATCH_ITEMS <= end; first += BATCH_ITEMS) {
    const u64 own = first + thread_index() * INPUT_GROUP;
    Inputs in[LOADS] = {{{0}}};
    UNROLL
    for (u32 g = 0; g < LOADS; ++g) fetch_group(c, &in[g], own + g * THREADS * INPUT_GROUP);
    UNROLL
    for (u32 i = 0; i < LOADS * INPUT_GROUP; ++i) {
      const u32 g = i / INPUT_GROUP;
      take_item(c, use, held, load_item(c, &in[g], i % INPUT_GROUP, own + g * THREADS * INPUT_GROUP + i % INPUT_GROUP));
    }
  }
  ROLLED
  for (u64 index = first + thread_index(); index < end; index += THREADS) take_item(c, use, held, load_one(c, index));
  UNROLL
  for (u32 t = 0; t < TERMS; ++t) {
    if (HOLDS_BACK && held[t].value != 0) add_term(c, use, held[t]);
  }
}

FUNCTION void flush_packed(const Context* c, Use use) {
  for (u32 bin = thread_index(); bin < least(c->header.pitch, c->header.bins - first_bin(c, use)); bin += THREADS) {
    const u32 count = *word_of(c, use, 0, bin / PACKED) >> bin % PACKED * COUNT_BITS & MOST_COUNT;
    if (count != 0) add_to_table(c, first_bin(c, use) + bin, count);
  }
}

FUNCTION void flush_slots(const Context* c, Use use) {
  const u32 copies = 1U << c->header.copy_bits;
  for (u32 number = thread_index(); number < slot_count(c, use) >> c->header.copy_bits; number += THREADS) {
    Cell total = 0;
    for (u32 copy = 0; copy < copies; ++copy) {
      const u32 slot = number * copies + ((copy + number) & (copies - 1));  // each lane starts in another bank
      total = joined(total, (Cell)pair_of(*word_of(c, use, 0, slot), CELL_WORDS == 2 ? *word_of(c, use, 1, slot) : 0));
    }
    if (total == 0) continue;
    add_to_table(c,
                 use.is_cached ? *word_of(c, use, CELL_WORDS, number / 2) - 1 + number % 2 : first_bin(c, use) + number,
                 total);
  }
}

FUNCTION void take_shares(const Context* c, Use use) {
  const u64 share = use.is_cached ? c->header.capacity : c->header.share;
  for (u64 first = (u32)block_index() / part_count(c, use) * share; first < c->header.inputs;
       first += (u32)block_count() / part_count(c, use) * share) {
    for (u32 word = thread_index();
         word < (use.is_packed ? 1 : CELL_WORDS) * slot_count(c, use) + use.is_cached * CACHE_SLOTS / 2;
         word += THREADS)
      *word_of(c, use, 0, word) = 0;
    sync_block();
    take_items(c, use, first, least(first + share, c->header.inputs));
    sync_block();
    use.is_packed ? flush_packed(c, use) : flush_slots(c, use);
    sync_block();
  }
}

#define SAMPLES (2 * THREADS)

// Whether the same bins come up so often that a split would queue for them, above all for the carries of packed counts.
// It counts the pairs in a sample that meet in a slot. That takes no order, so every block gives the same answer.
FUNCTION bool has_busy_bins(const Context* c) {
  LOCAL u32* const counts = (LOCAL u32*)c->arena;
  LOCAL u32* const pairs = counts + CACHE_SLOTS;
  u32 slots[SAMPLES / THREADS];
  UNROLL
  for (u32 k = 0; k < SAMPLES / THREADS; ++k) {
    const u64 fraction = (thread_index() + k * THREADS) * 0x9E3779B97F4A7C15UL;
    const Bin bin = load_one(c, high_product(fraction, c->header.inputs)).field0;
    slots[k] = bin < (Bin)c->header.bins ? (u32)bin % CACHE_SLOTS : CACHE_SLOTS;
    if (slots[k] != CACHE_SLOTS) counts[slots[k]] = 0;
  }
  if (thread_index() == 0) *pairs = 0;
  sync_block();
  UNROLL
  for (u32 k = 0; k < SAMPLES / THREADS; ++k) {
    const u32 earlier = slots[k] == CACHE_SLOTS ? 0 : fetch_add_local(counts + slots[k], 1);
    if (earlier != 0) fetch_add_local(pairs, earlier);
  }
  sync_block();
  const u32 all = SAMPLES * SAMPLES / 2;
  const bool is_so = *pairs > all / CACHE_SLOTS + (all >> (20 - least_4(COUNT_BITS, 8)));
  sync_block();
  return is_so;
}

// Deals the items that a count leaves among the blocks afresh. Returns false if there are none.
FUNCTION bool share_count(const Context* c) {
  Header* const header = own_header(c);
  const u64 even = (header->inputs / (block_count() / header->pieces) / BATCH_ITEMS + 1) * BATCH_ITEMS;
  header->share = least(header->share, even);
  header->capacity = least(header->capacity, even);
  return header->inputs != 0;
}

DEFINE_KERNEL(upsweep_histogram, BLOCKS) {
  if (HAS_COUNT && !share_count(c)) return;
  const Use cache = {true, false, false};
  const Use cells = {false, MAY_SPLIT, PACKED != 1};
  if (IS_CACHED || (MAY_SPLIT && has_busy_bins(c))) {
    take_shares(c, cache);
  } else {
    take_shares(c, cells);
  }
}

DEFINE_KERNEL(upsweep_clear_table, 1) {
  for (u64 cell = (u64)block_index() * THREADS + thread_index(); cell < c->header.outputs;
       cell += block_count() * THREADS)
    table(c)[cell] = 0;
}
