// The tree across the panels of a line, in scratch memory. For each of its lines, a panel publishes one node: the total
// of the largest aligned block of panels that ends with it. Those are also the digits of every later prefix.

#define FETCHES ((CONTROL_DIGITS + THREADS - 1) / THREADS)

FUNCTION GLOBAL u64* tagged_node(const Context* c, u32 number, u32 line) {
  return (GLOBAL u64*)(c->scratch + SCRATCH_TREE) + (u64)number * (ACC_WORDS * panel_width(c)) + line;
}

// Those of a panel some way ahead. The first to touch them would wait for device memory, and every later panel with it.
FUNCTION void expect_nodes(const Context* c, u32 number) {
  if (number + 68 < c->header.bands * c->header.pieces)
    expect_bytes((GLOBAL u8*)tagged_node(c, number + 64, 0), 8 * ACC_WORDS * panel_width(c) + 32);
}

// Reads a node unless it is this panel's own. Returns false if it has yet to be published.
FUNCTION bool try_node(const Context* c, Panel panel, u32 epoch, u32 number, u32 line, Acc* node) {
  const bool is_fresh = read_tagged(tagged_node(c, number, line), panel_width(c), number != panel.number, epoch, node);
  return is_fresh | (number < (u32)c->header.first);
}

// It takes each elder as that comes, so a chain of waits is no longer than the tree is high.
FUNCTION void publish_node(const Context* c, Panel panel, u32 epoch, u32 line) {
  const u32 slot = node_slot(c, line, panel_chunks(c));
  Acc node = get_slot(c, slot);
  ROLLED
  for (u32 age = 1; (panel.piece & age) != 0; age *= 2) {
    Acc elder;
    while (!try_node(c, panel, epoch, panel.number - age * (u32)c->header.bands, line, &elder)) pause_briefly();
    node = combine(c, elder, node);
  }
  write_tagged(tagged_node(c, panel.number, line), panel_width(c), epoch, node);
  set_slot(c, slot, node);
}

// What is left of a number without its `count` highest binary digits.
FUNCTION u32 without_digits(u32 number, u32 count) {
  ROLLED
  for (; count != 0; --count) number ^= 1U << highest_bit(number);
  return number;
}

// Of the prefix before the panel, counting from the highest. All the loads are under way at once.
FUNCTION void fetch_digits(const Context* c, Panel panel, u32 epoch, u32 first, u32 count) {
  if (thread_index() >= count * panel_width(c)) return;
  u32 numbers[FETCHES];
  UNROLL
  for (u32 k = 0; k < FETCHES; ++k) {
    const Job job = job_of(c, thread_index() + k * THREADS);
    numbers[k] = panel.number;
    if (job.line < panel.lines && job.number < count)
      numbers[k] -= (without_digits(panel.piece, first + job.number + 1) + 1) * (u32)c->header.bands;
  }
  Acc nodes[FETCHES];
  for (;; pause_briefly()) {
    bool has_all = true;
    UNROLL
    for (u32 k = 0; k < FETCHES; ++k)
      has_all &= try_node(c, panel, epoch, numbers[k], job_of(c, thread_index() + k * THREADS).line, &nodes[k]);
    if (has_all) break;
  }
  UNROLL
  for (u32 k = 0; k < FETCHES; ++k) {
    if (numbers[k] != panel.number) set_local(control(c)->digits, thread_index() + k * THREADS, nodes[k]);
  }
}

// Leaves the prefixes around the panel in each line's first node and, if it has them all, its last. All the threads
// fetch digits, and one for each line combines them.
FUNCTION void look_back(const Context* c, Panel panel, u32 epoch, bool is_whole) {
  const u32 line = THREADS - 1 - thread_index();
  if (line < panel.lines && is_whole) publish_node(c, panel, epoch, line);

  const u32 digits = count_ones(panel.piece);
  const u32 shared_digits = count_ones(panel.piece & (panel.piece + 1));  // with the prefix after it
  const u32 at_once = job_of(c, CONTROL_DIGITS).number;
  Prefix before = first_prefix(c);
  Prefix common = before;
  ROLLED
  for (u32 done = 0; done < digits; done += at_once) {
    if (done != 0) sync_block();
    const u32 count = least_4(digits - done, at_once);
    fetch_digits(c, panel, epoch, done, count);
    sync_block();
    ROLLED
    for (u32 k = 0; k < count && line < panel.lines; ++k) {
      before = extend(c, before, get_local(control(c)->digits, k * panel_width(c) + line));
      if (done + k < shared_digits) common = before;
    }
  }
  if (line < panel.lines) {
    const u32 last = node_slot(c, line, panel_chunks(c));
    set_slot(c, node_slot(c, line, 0), before.value);
    if (IS_INCLUSIVE && is_whole) set_slot(c, last, extend(c, common, get_slot(c, last)).value);
  }
}
