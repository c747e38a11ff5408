// Scans a panel in shared memory. Its loops are rolled, and each gives its work to the first threads. So whatever the
// lines' shape, the kernel has few copies of the operator, and uses it about twice for each item.

// With IS_TIGHT, a row has no slots past its last item.
FUNCTION bool has_slot(Panel panel, Job chunk, u32 k) { return !IS_TIGHT || k < panel.outputs - chunk.number * CHUNK; }

// The chunk's items, swept up. Past the input they are whatever was there, which may not be fit for the operator.
FUNCTION void read_chunk(const Context* c, Panel panel, Job job, Acc* items, bool are_swept) {
  UNROLL
  for (u32 k = 0; k < CHUNK; ++k) {
    items[k] = padding();
    if (has_slot(panel, job, k)) items[k] = get_slot(c, item_slot(c, job, k));
    if (LOAD_IS_GUARDED && !are_swept) items[k] = either(job.number * CHUNK + k < panel.inputs, items[k], padding());
  }
  if (!are_swept) sweep_items_up(c, items, CHUNK);
}

FUNCTION void sweep_chunks_up(const Context* c, Panel panel, u32 chunks) {
  ROLLED
  for (u32 ordinal = thread_index(); ordinal < panel_width(c) * chunks; ordinal += THREADS) {
    const Job job = job_of(c, ordinal);
    if (job.line >= panel.lines) continue;
    Acc items[CHUNK];
    read_chunk(c, panel, job, items, false);
    UNROLL
    for (u32 k = 0; k < CHUNK; ++k) {
      if (KEEPS_NODES && (k % 2 == 1 || LOAD_IS_GUARDED) && has_slot(panel, job, k))
        set_slot(c, item_slot(c, job, k), items[k]);
    }
    if (has_slot(panel, job, CHUNK - 1)) set_slot(c, node_slot(c, job.line, job.number + 1), items[CHUNK - 1]);
  }
}

FUNCTION Prefix prefix_at(const Context* c, Panel panel, u32 line, u32 chunks) {
  Prefix prefix = first_prefix(c);
  if (chunks != 0 || panel.piece != 0) prefix.value = get_slot(c, node_slot(c, line, chunks)), prefix.exists = true;
  return prefix;
}

// Sweeps some levels of the tree of chunks, up or down. Each job takes FAN nodes that are `step` chunks apart, as far
// as the one that ends with `last`. A step between two barriers is slow while memory is busy, whatever it does.
FUNCTION void sweep_nodes(const Context* c, Panel panel, u32 step, u32 last, bool goes_up) {
  const u32 count = ((last >> highest_bit(step)) + FAN - 1 - goes_up) / FAN;
  ROLLED
  for (u32 ordinal = thread_index(); ordinal < panel_width(c) * count; ordinal += THREADS) {
    const Job job = job_of(c, ordinal);
    if (job.line >= panel.lines) continue;
    const u32 start = job.number * FAN * step;
    Acc nodes[FAN];
    UNROLL
    for (u32 k = 0; k < FAN; ++k) {
      const u32 end = start + (k + 1) * step;
      nodes[k] = padding();
      if (end <= last && (goes_up || k != FAN - 1)) nodes[k] = get_slot(c, node_slot(c, job.line, end));
    }
    if (goes_up) sweep_items_up(c, nodes, FAN);
    if (!goes_up) sweep_items_down(c, nodes, FAN, prefix_at(c, panel, job.line, start));
    UNROLL
    for (u32 k = 0; k < FAN; ++k) {
      const u32 end = start + (k + 1) * step;
      if (end <= last && (goes_up ? k % 2 == 1 : k != FAN - 1)) set_slot(c, node_slot(c, job.line, end), nodes[k]);
    }
  }
  sync_block();
}

FUNCTION void sweep_chunks_down(const Context* c, Panel panel, u32 chunks) {
  ROLLED
  for (u32 ordinal = thread_index(); ordinal < panel_width(c) * chunks; ordinal += THREADS) {
    const Job job = job_of(c, ordinal);
    if (job.line >= panel.lines) continue;
    const Prefix before = prefix_at(c, panel, job.line, job.number);
    Acc items[CHUNK];
    read_chunk(c, panel, job, items, KEEPS_NODES);
    sweep_items_down(c, items, CHUNK, before);
    UNROLL
    for (u32 k = 1; k < CHUNK; ++k) {
      if (has_slot(panel, job, k - IS_INCLUSIVE)) set_result(c, panel, job, k - IS_INCLUSIVE, items[k - 1]);
    }
    if (IS_INCLUSIVE && has_slot(panel, job, CHUNK - 1))
      set_result(c, panel, job, CHUNK - 1, get_slot(c, node_slot(c, job.line, job.number + 1)));
    if (!IS_INCLUSIVE) set_result(c, panel, job, 0, before.value);
  }
}

// Blocks start in about the order of their tickets, so this need not wait for one.
FUNCTION void expect_panel(const Context* c) {
  const u32 number = (u32)(c->header.first + block_index());
  if (c->header.pieces > 1) expect_nodes(c, number);
  if (IS_BANDED) return;
  const Panel panel = panel_of(c, number);
  if (panel.inputs * panel.lines >= 32) expect_items(c, panel.first, panel.inputs * panel.lines);
}

DEFINE_KERNEL(upsweep_scan, BLOCKS) {
  if (!keeps_tile(c, c->header.capacity)) return;
  if (thread_index() == THREADS - 1) expect_panel(c);
  const bool looks_back = c->header.pieces > 1;
  const u32 epoch = looks_back ? start_drawing(c, false) : 0;
  const Panel panel = panel_of(c, (u32)c->header.first + (looks_back ? control(c)->tickets[0] : (u32)block_index()));
  const u32 chunks = (panel.outputs + CHUNK - 1) / CHUNK;
  load_panel(c, panel);
  sync_block();
  const u32 whole_chunks = panel.outputs / CHUNK;
  sweep_chunks_up(c, panel, KEEPS_NODES ? chunks : whole_chunks);
  sync_block();
  ROLLED
  for (u32 step = 1; 2 * step <= whole_chunks; step *= FAN) sweep_nodes(c, panel, step, whole_chunks, true);

  const bool is_whole = looks_back && panel.outputs == panel_length(c);
  if (looks_back) {
    look_back(c, panel, epoch, is_whole);
    sync_block();
  }
  const u32 last = whole_chunks - (is_whole ? 1 : 0);
  ROLLED
  for (u32 step = last == 0 ? 0 : 1U << highest_bit(last) / highest_bit(FAN) * highest_bit(FAN); step != 0; step /= FAN)
    sweep_nodes(c, panel, step, last, false);
  sweep_chunks_down(c, panel, chunks);
  sync_block();
  store_panel(c, panel);
}
