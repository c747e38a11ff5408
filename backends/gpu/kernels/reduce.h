// Blocks sum up spans of the input, and one block then sums up those.

FUNCTION void store_result(const Context* c) {
  if (thread_index() == 0) store_one(c, own_row(c), prefix_of(c, c->header.inputs));
}

FUNCTION void gather_spans(const Context* c) {
  const u32 span_height = (u32)c->header.span_height;
  for (u32 height = thread_index(); height < span_height; height += THREADS) {
    if ((c->header.inputs >> height & 1) != 0) {
      set_local(control(c)->digits, height, get_global(scratch_array(c, SCRATCH_DIGITS), height));
    }
  }
  sum_up_spans(c, (u32)(c->header.inputs >> span_height));
}

#if HAS_SEGMENTS

DEFINE_KERNEL(upsweep_reduce, BLOCKS) {
  if (block_index() >= count_of(c)) return;
  const Segment segment = segment_at(c, block_index());
  Header* const header = own_header(c);
  header->first = segment.first;
  header->inputs = segment.length;
  header->span_height = highest_bit((u32)segment.length | INPUT_GROUP) + 1;
  sum_up_input(c);
  store_result(c);
}

#elif IS_SINGLE_PASS

// The block that finishes last does the rest. None waits for another.
DEFINE_KERNEL(upsweep_reduce, BLOCKS) {
  if (!keeps_span(c)) return;
  sum_up_input(c);
  if (!HAS_LINES && blocks_at_work(c) > 1) {
    if (thread_index() == 0) {
      publish_span(c);
      GLOBAL u32* const finished = (GLOBAL u32*)(c->scratch + SCRATCH_FINISHED);
      const bool is_last = count_in(finished) == blocks_at_work(c) - 1;
      if (is_last) *finished = 0;
      control(c)->is_last = is_last;
    }
    sync_block();
    if (control(c)->is_last == 0) return;
    gather_spans(c);
  }
  store_result(c);
}

#else

// One block, launched after upsweep_total_spans.
DEFINE_KERNEL(upsweep_reduce, 1) {
  keeps_span(c);
  gather_spans(c);
  store_result(c);
}

#endif
