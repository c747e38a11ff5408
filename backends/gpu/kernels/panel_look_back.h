// The tree across the panels of a line, in scratch memory. For each of its lines, a panel publishes one node: the total
// of the largest aligned block of panels that ends with it. Those are also the digits of every later prefix.

FUNCTION GLOBAL u64* tagged_node(const Context* c, u64 number, u32 line) {
  return (GLOBAL u64*)(c->scratch + SCRATCH_TREE) + number * ACC_WORDS * panel_width(c) + line;
}

// Of the panel that is `age` pieces earlier in the line.
FUNCTION Acc await_node(const Context* c, Panel panel, u32 epoch, u32 line, u32 age) {
  const u64 number = panel.number - age * c->header.bands;
  Acc node;
  while (!read_tagged(tagged_node(c, number, line), panel_width(c), true, epoch, &node) && number >= c->header.first)
    pause_briefly();
  return node;
}

// It takes each elder as that comes, so a chain of waits is no longer than the tree is high.
FUNCTION void publish_node(const Context* c, Panel panel, u32 epoch, u32 line) {
  const u32 slot = node_slot(c, line, panel_chunks(c));
  Acc node = get_slot(c, slot);
  ROLLED
  for (u32 age = 1; (panel.piece & age) != 0; age *= 2) node = combine(c, await_node(c, panel, epoch, line, age), node);
  write_tagged(tagged_node(c, panel.number, line), panel_width(c), epoch, node);
  set_slot(c, slot, node);
}

// What is left of a number without its `count` highest binary digits.
FUNCTION u32 without_digits(u32 number, u32 count) {
  ROLLED
  for (; count != 0; --count) number ^= 1U << highest_bit(number);
  return number;
}

// Leaves the prefixes around the panel in each line's first node and, if it has them all, its last. All the threads
// fetch digits, and one for each line combines them.
FUNCTION void look_back(const Context* c, Panel panel, u32 epoch, bool is_whole) {
  const u32 line = THREADS - 1 - thread_index();
  if (line < panel.lines && is_whole) publish_node(c, panel, epoch, line);

  const u32 digits = count_ones(panel.piece);
  const u32 shared_digits = count_ones(panel.piece & (panel.piece + 1));  // with the prefix after it
  const u32 at_once = CONTROL_DIGITS / panel_width(c);
  Prefix before = first_prefix(c);
  Prefix common = before;
  ROLLED
  for (u32 done = 0; done < digits; done += at_once) {
    const u32 count = (u32)least(digits - done, at_once);
    const u32 digit = thread_index() / panel_width(c);
    if (digit < count && thread_index() % panel_width(c) < panel.lines) {
      const u32 age = without_digits(panel.piece, done + digit + 1) + 1;
      set_local(control(c)->digits, thread_index(), await_node(c, panel, epoch, thread_index() % panel_width(c), age));
    }
    sync_block();
    ROLLED
    for (u32 k = 0; k < count && line < panel.lines; ++k) {
      before = extend(c, before, get_local(control(c)->digits, k * panel_width(c) + line));
      if (done + k < shared_digits) common = before;
    }
    if (done + at_once < digits) sync_block();
  }
  if (line < panel.lines) {
    const u32 last = node_slot(c, line, panel_chunks(c));
    set_slot(c, node_slot(c, line, 0), before.value);
    if (IS_INCLUSIVE && is_whole) set_slot(c, last, extend(c, common, get_slot(c, last)).value);
  }
}
