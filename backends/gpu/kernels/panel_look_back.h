// The tree across the panels of a line, in scratch memory. For each of its lines, a panel publishes one node: the total
// of the largest aligned block of panels that ends with it. Those are also the digits of every later prefix.

#define FETCHES ((CONTROL_DIGITS * ACC_WORDS + THREADS - 1) / THREADS)

FUNCTION GLOBAL u64* tagged_nodes(const Context* c, u32 number) {
  return (GLOBAL u64*)(c->scratch + SCRATCH_TREE) + (u64)number * (ACC_WORDS * panel_width(c));
}

// Those of a panel some way ahead. The first to touch them would wait for device memory, and every later panel with it.
FUNCTION void expect_nodes(const Context* c, u32 number) {
  if (number + 68 < c->header.bands * c->header.pieces)
    expect_bytes((GLOBAL u8*)tagged_nodes(c, number + 64), 8 * ACC_WORDS * panel_width(c) + 32);
}

// What is left of a number without its `count` highest binary digits.
FUNCTION u32 without_digits(u32 number, u32 count) {
  ROLLED
  for (; count != 0; --count) number ^= 1U << highest_bit(number);
  return number;
}

// Brings some digits of the prefix before the panel to shared memory, counting from the highest. Each trip to the cache
// is slow while memory is busy, so neighbouring threads take neighbouring words, and all the loads are under way at
// once.
FUNCTION void fetch_digits(const Context* c, Panel panel, u32 epoch, u32 first, u32 count) {
  const GLOBAL u64* sources[FETCHES];
  bool is_missing[FETCHES];
  bool is_old[FETCHES];  // from an earlier launch
  UNROLL
  for (u32 k = 0; k < FETCHES; ++k) {
    const u32 word = thread_index() + k * THREADS;
    const Job job = job_of(c, word / ACC_WORDS);
    is_missing[k] = job.line < panel.lines && job.number < count;
    u32 number = 0;
    if (is_missing[k])
      number = panel.number - (without_digits(panel.piece, first + job.number + 1) + 1) * (u32)c->header.bands;
    sources[k] = tagged_nodes(c, number) + job.line * ACC_WORDS + word % ACC_WORDS;
    is_old[k] = number < (u32)c->header.first;
  }
  for (;; pause_briefly()) {
    u64 slots[FETCHES];
    UNROLL
    for (u32 k = 0; k < FETCHES; ++k) slots[k] = is_missing[k] ? load_relaxed(sources[k]) : 0;
    bool has_all = true;
    UNROLL
    for (u32 k = 0; k < FETCHES; ++k) {
      if (is_missing[k]) control(c)->digits[thread_index() + k * THREADS] = (u32)slots[k];
      is_missing[k] &= ((u32)(slots[k] >> 32) != epoch) & !is_old[k];
      has_all &= !is_missing[k];
    }
    if (has_all) break;
  }
  sync_block();
}

FUNCTION Acc digit_of(const Context* c, u32 line, u32 k) {
  return get_local(control(c)->digits, k * panel_width(c) + line);
}

// Joins the panel's total to the digits from `first` on, which are the lowest.
FUNCTION void publish_node(const Context* c, Panel panel, u32 epoch, u32 line, u32 first) {
  const bool is_own = line < panel.lines;
  const u32 slot = node_slot(c, line, panel_chunks(c));
  Acc node = padding();
  if (is_own) node = get_slot(c, slot);
  ROLLED
  for (u32 end = count_ones(panel.piece); end != first;) {
    const u32 count = least_4(end - first, job_of(c, CONTROL_DIGITS).number);
    end -= count;
    fetch_digits(c, panel, epoch, end, count);
    ROLLED
    for (u32 k = count; k != 0 && is_own; --k) node = combine(c, digit_of(c, line, k - 1), node);
    if (end != first) sync_block();
  }
  if (!is_own) return;
  write_tagged(tagged_nodes(c, panel.number) + line * ACC_WORDS, 1, epoch, node);
  set_slot(c, slot, node);
}

// Leaves the prefixes around the panel in each line's first node and, if it has them all, its last. All the threads
// fetch digits, and one for each line combines them.
FUNCTION void look_back(const Context* c, Panel panel, u32 epoch, bool is_whole) {
  const u32 line = THREADS - 1 - thread_index();
  const u32 digits = count_ones(panel.piece);
  const u32 shared_digits = count_ones(panel.piece & (panel.piece + 1));  // with the prefix after it
  if (is_whole) publish_node(c, panel, epoch, line, shared_digits);

  const u32 at_once = job_of(c, CONTROL_DIGITS).number;
  Prefix before = first_prefix(c);
  Prefix common = before;
  ROLLED
  for (u32 done = 0; done < digits; done += at_once) {
    sync_block();
    const u32 count = least_4(digits - done, at_once);
    fetch_digits(c, panel, epoch, done, count);
    ROLLED
    for (u32 k = 0; k < count && line < panel.lines; ++k) {
      before = extend(c, before, digit_of(c, line, k));
      if (done + k < shared_digits) common = before;
    }
  }
  if (line < panel.lines) {
    const u32 last = node_slot(c, line, panel_chunks(c));
    set_slot(c, node_slot(c, line, 0), before.value);
    if (IS_INCLUSIVE && is_whole) set_slot(c, last, extend(c, common, get_slot(c, last)).value);
  }
}
