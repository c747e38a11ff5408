// Scans a panel in shared memory. Its loops are rolled, and each gives its work to the first threads. So whatever the
// lines' shape, the kernel has few copies of the operator, and uses it about twice for each item.

// One of `count` things in each line, numbered so that neighbouring threads meet different banks.
typedef struct {
  u32 line;
  u32 number;
} Job;

FUNCTION Job job_of(Panel panel, u32 ordinal, u32 count) {
  Job job = {0, ordinal};
  if (HAS_LINES) {
    job.line = IS_COLUMNS ? ordinal % panel.lines : ordinal / count;
    job.number = IS_COLUMNS ? ordinal / panel.lines : ordinal % count;
  }
  return job;
}

// The chunk's items, swept up. Past the input they are whatever was there, which may not be fit for the operator.
FUNCTION void read_chunk(const Context* c, Panel panel, Job job, Acc* items, bool are_swept) {
  UNROLL
  for (u32 k = 0; k < CHUNK; ++k) {
    items[k] = get_slot(c, node_slot(c, job.line, job.number) + 1 + k);
    if (LOAD_IS_GUARDED && !are_swept) items[k] = either(job.number * CHUNK + k < panel.inputs, items[k], padding());
  }
  if (!are_swept) sweep_items_up(c, items, CHUNK);
}

FUNCTION void sweep_chunks_up(const Context* c, Panel panel, u32 chunks) {
  ROLLED
  for (u32 ordinal = thread_index(); ordinal < panel.lines * chunks; ordinal += THREADS) {
    const Job job = job_of(panel, ordinal, chunks);
    Acc items[CHUNK];
    read_chunk(c, panel, job, items, false);
    UNROLL
    for (u32 k = 0; k < CHUNK; ++k) {
      if (KEEPS_NODES && (k % 2 == 1 || LOAD_IS_GUARDED))
        set_slot(c, node_slot(c, job.line, job.number) + 1 + k, items[k]);
    }
    set_slot(c, node_slot(c, job.line, job.number + 1), items[CHUNK - 1]);
  }
}

FUNCTION Prefix prefix_at(const Context* c, Panel panel, u32 line, u32 chunks) {
  Prefix prefix = first_prefix(c);
  if (chunks != 0 || panel.piece != 0) prefix.value = get_slot(c, node_slot(c, line, chunks)), prefix.exists = true;
  return prefix;
}

// Extends the nodes that end with `first` chunks, and with every `2 * step` more up to `last`, by those a step before.
FUNCTION void extend_nodes(const Context* c, Panel panel, u32 first, u32 step, u32 last) {
  const u32 count = (last + 2 * step - first) >> highest_bit(2 * step);
  ROLLED
  for (u32 ordinal = thread_index(); ordinal < panel.lines * count; ordinal += THREADS) {
    const Job job = job_of(panel, ordinal, count);
    const u32 end = first + job.number * 2 * step;
    const u32 slot = node_slot(c, job.line, end);
    set_slot(c, slot, extend(c, prefix_at(c, panel, job.line, end - step), get_slot(c, slot)).value);
  }
  sync_block();
}

FUNCTION void sweep_chunks_down(const Context* c, Panel panel, u32 chunks) {
  ROLLED
  for (u32 ordinal = thread_index(); ordinal < panel.lines * chunks; ordinal += THREADS) {
    const Job job = job_of(panel, ordinal, chunks);
    const u32 first = node_slot(c, job.line, job.number) + 1;
    const Prefix before = prefix_at(c, panel, job.line, job.number);
    Acc items[CHUNK];
    read_chunk(c, panel, job, items, KEEPS_NODES);
    sweep_items_down(c, items, CHUNK, before);
    UNROLL
    for (u32 k = 1; k < CHUNK; ++k) set_slot(c, first + k - IS_INCLUSIVE, items[k - 1]);
    set_slot(c, IS_INCLUSIVE ? first + CHUNK - 1 : first, IS_INCLUSIVE ? get_slot(c, first + CHUNK) : before.value);
  }
}

DEFINE_KERNEL(upsweep_scan, BLOCKS) {
  const bool looks_back = c->header.pieces > 1;
  const u32 epoch = looks_back ? start_drawing(c, false) : 0;
  const Panel panel = panel_of(c, c->header.first + (looks_back ? control(c)->tickets[0] : block_index()));
#if AHEAD
  if (panel.number + AHEAD < c->header.bands * c->header.pieces) {
    if (IS_COLUMNS && c->header.stride != c->header.share) {
      const Panel later = panel_of(c, panel.number + AHEAD);
      if (thread_index() < later.inputs && later.lines >= 16)
        expect_items(c, later.first + thread_index() * line_stride(c), later.lines);
    } else if (thread_index() == 0) {
      const Panel later = panel_of(c, panel.number + AHEAD);
      if (later.inputs * later.lines >= 32) expect_items(c, later.first, later.inputs * later.lines);
    }
  }
#endif
  const u32 chunks = (panel.outputs + CHUNK - 1) / CHUNK;
  load_panel(c, panel);
  sync_block();
  sweep_chunks_up(c, panel, chunks);
  sync_block();
  ROLLED
  for (u32 step = 1; 2 * step <= chunks; step *= 2) extend_nodes(c, panel, 2 * step, step, chunks);

  const bool is_whole = looks_back && chunks == panel_chunks(c);
  if (looks_back) {
    look_back(c, panel, epoch, is_whole);
    sync_block();
  }
  ROLLED
  for (u32 step = 1U << highest_bit(chunks) >> (is_whole ? 1 : 0); step != 0; step /= 2)
    extend_nodes(c, panel, step, step, chunks);
  sweep_chunks_down(c, panel, chunks);
  sync_block();
  store_panel(c, panel);
}
