// A pass of a radix sort, from the lowest digit up, which reads and writes each item once. Blocks draw tiles by ticket.
// For each value of the digit, a tile publishes its own count at once, and where its items end when it has looked back.

// The top two bits of a status say what the rest is. Every status ends a pass as an end, so an end's mark takes turns
// between 1 and 0, and nothing is cleared between passes.
#define MARK_SHIFT (8 * sizeof(Position) - 2)
#define COUNT_MARK 2

typedef struct {
  u32 digit;  // or NO_DIGIT, for a plain copy
  u32 from;
  u32 to;
  u32 end_mark;
} Pass;

// Returns false if this launch has nothing to do. The last pass must read the temporary, and in place the first must
// write it, so there a copy may have to come first.
FUNCTION bool plan_pass(const Context* c, Pass* pass) {
  u32 digits = 0;
  UNROLL
  for (u32 digit = 0; digit < KEY_BYTES; ++digit) digits |= (digits_that_vary(c)[digit] != 0 ? 1U : 0U) << digit;
  const u32 sorts = count_ones(digits);
  const u32 copies = sorts == 0 || (c->header.is_in_place != 0 && sorts % 2 == 1) ? 1 : 0;
  const u32 number = (u32)c->header.pass;
  if (number >= copies + sorts) return false;

  for (u32 done = copies; done < number; ++done) digits &= digits - 1;
  pass->digit = number < copies ? NO_DIGIT : highest_bit(digits & (0 - digits));
  pass->from = number == 0 ? INPUT : place_before(copies + sorts - number);
  pass->to = place_before(copies + sorts - number - 1);
  pass->end_mark = (number - copies + 1) % 2;
  return true;
}

FUNCTION void copy_input(const Context* c, u32 place) {
  const u64 count = c->header.lines * c->header.length;
  const u64 step = (u64)block_count() * THREADS * COUNT_ITEMS;
  for (u64 first = (u64)block_index() * THREADS * COUNT_ITEMS + thread_index(); first < count; first += step) {
    Acc items[COUNT_ITEMS];
    UNROLL
    for (u32 k = 0; k < COUNT_ITEMS; ++k) {
      if (first + k * THREADS < count) items[k] = get_item(c, INPUT, first + k * THREADS);
    }
    UNROLL
    for (u32 k = 0; k < COUNT_ITEMS; ++k) {
      if (first + k * THREADS < count) set_item(c, place, first + k * THREADS, items[k]);
    }
  }
}

FUNCTION GLOBAL Position* status_of(const Context* c, u32 ticket) {
  return tile_statuses(c) + (u64)ticket * DIGIT_VALUES + thread_index();
}

FUNCTION void publish(const Context* c, u32 ticket, u32 mark, Position value) {
#if IS_HUGE
  store_relaxed(status_of(c, ticket), (Position)mark << MARK_SHIFT | value);
#else
  store_relaxed_4(status_of(c, ticket), (Position)mark << MARK_SHIFT | value);
#endif
}

FUNCTION Position look_at(const Context* c, u32 ticket) {
#if IS_HUGE
  return load_relaxed(status_of(c, ticket));
#else
  return load_relaxed_4(status_of(c, ticket));
#endif
}

// Where the earlier tiles' items of the thread's value end. The line's first tile publishes only an end.
FUNCTION Position look_back(const Context* c, u32 ticket, u32 line_ticket, u32 end_mark) {
  Position sum = 0;
  for (u32 next = ticket - 1;;) {
    Position statuses[LOOK_BACK];
    UNROLL
    for (u32 k = 0; k < LOOK_BACK; ++k) statuses[k] = look_at(c, next - least_4(k, next - line_ticket));
    const u32 first = next;
    UNROLL
    for (u32 k = 0; k < LOOK_BACK; ++k) {
      const u32 mark = (u32)(statuses[k] >> MARK_SHIFT);
      if (mark != COUNT_MARK && mark != end_mark) break;
      sum += statuses[k] << 2 >> 2;
      if (mark == end_mark) return sum;
      --next;
    }
    if (next == first) pause_briefly();
  }
}

FUNCTION void fetch_from(const Context* c, u32 place, u64 first, u32 count, Acc* items) {
  const Acc none = {0};
  UNROLL
  for (u32 k = 0; k < LANE_ITEMS; ++k) {
    items[k] = none;
    if (index_of_item(k) < count) items[k] = get_item(c, place, first + index_of_item(0) + k * LANES);
  }
}

FUNCTION void scatter_to(const Context* c, u32 place, u32 digit, u64 origin, u32 count, const Acc* items) {
  UNROLL
  for (u32 k = 0; k < LANE_ITEMS; ++k) {
    const u32 index = k * THREADS + thread_index();
    if (index >= count) continue;
    const Position position = value_offsets(c)[digit_of(key_of(c, items[k]), digit)] + index;
    set_item(c, place, origin + position, items[k]);
  }
}

// Returns the next ticket, in thread 0.
FUNCTION u32 sort_tile(const Context* c, Pass pass, u32 ticket, u32 line, u32 count) {
  const u32 line_ticket = line * (u32)c->header.pieces;
  const u64 origin = line * c->header.length;
  const u64 first = origin + (u64)(ticket - line_ticket) * TILE_ITEMS;
  const bool has_value = thread_index() < DIGIT_VALUES;
  Acc items[LANE_ITEMS];
  if (pass.from == INPUT) {
    fetch_from(c, INPUT, first, count, items);
  } else if (pass.from == TEMPORARY) {
    fetch_from(c, TEMPORARY, first, count, items);
  } else {
    fetch_from(c, HOME, first, count, items);
  }
  const u64 ahead = first + (u64)block_count() * TILE_ITEMS * AHEAD / 4;
  if (AHEAD != 0 && thread_index() == 0 && ahead + TILE_ITEMS <= c->header.lines * c->header.length)
    expect_at(c, pass.from, ahead, TILE_ITEMS);
  count_values(c, pass.digit, count, items);
  sync_block();

  const u32 total = has_value ? total_of_value(c) : 0;
  if (has_value && ticket != line_ticket) publish(c, ticket, COUNT_MARK, total);
  if (total > TILE_ITEMS / 4) raise_local(&shared(c)->heavy_digit, thread_index() + 1);
  u32 all;
  const u32 start = scan_block(c, total, DIGIT_VALUES, &all);
  if (has_value) turn_counts_to_places(c, start);
  sync_block();

  if (shared(c)->heavy_digit == 0) {
    rank_by_atomics(c, pass.digit, count, items, false);
  } else {
    rank_by_atomics(c, pass.digit, count, items, true);
  }
  if (has_value) {
    const Position before = ticket == line_ticket ? digit_starts(c, line, pass.digit)[thread_index()]
                                                  : look_back(c, ticket, line_ticket, pass.end_mark);
    publish(c, ticket, pass.end_mark, before + total);
    value_offsets(c)[thread_index()] = before - start;
  }
  sync_block();

  take_sorted(c, items);
  if (!is_stable(c, pass.digit, count, items, total != 0 ? start : 0)) {
    rank_by_votes(c, pass.digit, pass.from, first, count);
    sync_block();
    take_sorted(c, items);
  }
  const u32 next = thread_index() == 0 ? fetch_add_4(ticket_counters(c) + c->header.pass + lane(), 1) : 0;
  if (pass.to == OUTPUT) {
    scatter_to(c, OUTPUT, pass.digit, origin, count, items);
  } else if (pass.to == TEMPORARY) {
    scatter_to(c, TEMPORARY, pass.digit, origin, count, items);
  } else {
    scatter_to(c, HOME, pass.digit, origin, count, items);
  }
  return next;
}

DEFINE_KERNEL(upsweep_radix_pass, BLOCKS) {
  Pass pass;
  if (!plan_pass(c, &pass)) return;
  if (pass.digit == NO_DIGIT) {
    if (pass.to == OUTPUT) {
      copy_input(c, OUTPUT);
    } else {
      copy_input(c, TEMPORARY);
    }
    return;
  }
  for (u32 next = thread_index() == 0 ? fetch_add_4(ticket_counters(c) + c->header.pass, 1) : 0;;) {
    if (thread_index() == 0) shared(c)->ticket = next;
    sync_block();
    const u32 ticket = shared(c)->ticket;
    if (ticket >= c->header.tiles) return;
    const u32 line = HAS_LINES ? ticket / (u32)c->header.pieces : 0;
    const u64 left = c->header.length - (u64)(ticket - line * (u32)c->header.pieces) * TILE_ITEMS;
#if SPECIALISES_FULL
    if (left >= TILE_ITEMS) {
      next = sort_tile(c, pass, ticket, line, TILE_ITEMS);
      continue;
    }
#endif
    next = sort_tile(c, pass, ticket, line, (u32)least(left, TILE_ITEMS));
  }
}
