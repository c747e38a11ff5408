// The start of a radix sort: one read of the input finds where each value of each digit starts in its line, and which
// digits are the same throughout every line. Those need no pass.

#define DIGIT_VALUES 256

// A position in a line, with two bits to spare.
#if IS_HUGE
typedef u64 Position;
#define fetch_add_position fetch_add_8
#define load_position load_relaxed
#define store_position store_relaxed
#else
typedef u32 Position;
#define fetch_add_position fetch_add_4
#define load_position load_relaxed_4
#define store_position store_relaxed_4
#endif

// Scratch memory starts with these, as zeros: a word for each digit, a word for each launch, the starts of each digit
// of each line, and then a status for each value of each tile.
FUNCTION GLOBAL u32* digits_that_vary(const Context* c) { return (GLOBAL u32*)c->scratch; }
FUNCTION GLOBAL u32* ticket_counters(const Context* c) { return digits_that_vary(c) + MOST_PASSES; }
FUNCTION GLOBAL Position* digit_starts(const Context* c, u64 line, u32 digit) {
  return (GLOBAL Position*)(c->scratch + RADIX_COUNTER_BYTES) + (line * KEY_BYTES + digit) * DIGIT_VALUES;
}
FUNCTION GLOBAL Position* tile_statuses(const Context* c) { return digit_starts(c, c->header.lines, 0); }

FUNCTION u32 digit_of(Key key, u32 digit) {
  return (u32)((digit < 8 ? key.words[0] : key.words[KEY_WORDS - 1]) >> digit % 8 * 8) % DIGIT_VALUES;
}

// Each counter has COUNTER_COPIES side by side, to spread the lanes over the banks.
FUNCTION LOCAL u32* digit_counter(const Context* c, u32 digit, u32 value) {
  return (LOCAL u32*)(c->arena + SHARED_BYTES) + (digit * DIGIT_VALUES + value) * COUNTER_COPIES;
}

FUNCTION void count_item(const Context* c, Acc item) {
  const Key key = key_of(c, item);
  UNROLL
  for (u32 digit = 0; digit < KEY_BYTES; ++digit)
    fetch_add_local(digit_counter(c, digit, digit_of(key, digit)) + thread_index() % COUNTER_COPIES, 1);
}

// It goes backwards, so that the first pass starts with what is still in the cache.
FUNCTION void count_share(const Context* c, u64 origin, u32 share) {
  const u64 batches = c->header.length / (THREADS * COUNT_ITEMS);
  if (share == 0) {
    for (u64 at = batches * THREADS * COUNT_ITEMS + thread_index(); at < c->header.length; at += THREADS)
      count_item(c, get_item(c, INPUT, origin + at));
  }
  for (u64 batch = share; batch < batches; batch += c->header.line_blocks) {
    const u64 first = origin + (batches - 1 - batch) * THREADS * COUNT_ITEMS + thread_index();
    Acc items[COUNT_ITEMS];
    UNROLL
    for (u32 k = 0; k < COUNT_ITEMS; ++k) items[k] = get_item(c, INPUT, first + k * THREADS);
    UNROLL
    for (u32 k = 0; k < COUNT_ITEMS; ++k) count_item(c, items[k]);
  }
}

// header.line_blocks blocks share each line. The starts are the sums of their own starts.
DEFINE_KERNEL(upsweep_count_digits, BLOCKS) {
  const u32 line = block_index() / (u32)c->header.line_blocks;
  const u64 origin = line * c->header.length;
  for (u32 word = thread_index(); word < KEY_BYTES * DIGIT_VALUES * COUNTER_COPIES; word += THREADS)
    digit_counter(c, 0, 0)[word] = 0;
  const Key any = key_of(c, get_item(c, INPUT, origin));
  sync_block();
  count_share(c, origin, block_index() % (u32)c->header.line_blocks);

  const u32 value = thread_index();
  ROLLED
  for (u32 digit = 0; digit < KEY_BYTES; ++digit) {
    sync_block();
    u32 count = 0;
    for (u32 copy = 0; copy < COUNTER_COPIES && value < DIGIT_VALUES; ++copy)
      count += digit_counter(c, digit, value)[(copy + value * COUNTER_COPIES / 32) % COUNTER_COPIES];
    u32 total;
    const u32 start = scan_block(c, count, DIGIT_VALUES, &total);
    if (value < DIGIT_VALUES) fetch_add_position(digit_starts(c, line, digit) + value, start);
    if (value == digit_of(any, digit) && count != total) claim(digits_that_vary(c) + digit, 1);
  }
}
