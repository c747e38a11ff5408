// A pass of a radix sort, from the lowest digit up, which reads and writes each item once. Blocks draw tiles by ticket.
// For each value of the digit, a tile publishes its own count at once, and where its items end when it has looked back.

// The top two bits of a status say what the rest is. Every status ends a pass as an end, so an end's mark takes turns
// between 1 and 0, and nothing is cleared between passes.
#define MARK_SHIFT (8 * sizeof(Position) - 2)
#define COUNT_MARK 2
#define NO_DIGIT 0xFFFFFFFFU
#define LOOK_BACK 2    // statuses read at once
#define STORE_BATCH 2  // items whose positions are looked up at once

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
  pass->digit = number < copies ? NO_DIGIT : lowest_bit(digits);
  pass->from = number == 0 ? INPUT : place_before(copies + sorts - number);
  pass->to = place_before(copies + sorts - number - 1);
  pass->end_mark = (number - copies + 1) % 2;
  return true;
}

#define COPY_ITEMS (HAS_HEAVY_STORE ? 1 : (COUNT_ITEMS + 3) / 4)

FUNCTION void copy_input(const Context* c, u32 place) {
  const u64 count = c->header.lines * c->header.length;
  const u64 step = (u64)block_count() * THREADS * COPY_ITEMS;
  for (u64 first = (u64)block_index() * THREADS * COPY_ITEMS + thread_index(); first < count; first += step) {
    Acc items[COPY_ITEMS];
    UNROLL
    for (u32 k = 0; k < COPY_ITEMS; ++k) {
      if (first + k * THREADS < count) items[k] = get_item(c, INPUT, first + k * THREADS);
    }
    UNROLL
    for (u32 k = 0; k < COPY_ITEMS; ++k) {
      if (first + k * THREADS < count) set_item(c, place, first + k * THREADS, items[k]);
    }
  }
}

FUNCTION GLOBAL Position* status_of(const Context* c, u32 ticket) {
  return tile_statuses(c) + (u64)ticket * DIGIT_VALUES + thread_index();
}

FUNCTION void publish(const Context* c, u32 ticket, u32 mark, Position value) {
  store_position(status_of(c, ticket), (Position)mark << MARK_SHIFT | value);
}

// Where the earlier tiles' items of the thread's value end. The line's first tile publishes only an end.
FUNCTION Position look_back(const Context* c, u32 ticket, u32 line_ticket, u32 end_mark) {
  Position sum = 0;
  for (u32 next = ticket - 1;;) {
    Position statuses[LOOK_BACK];
    UNROLL
    for (u32 k = 0; k < LOOK_BACK; ++k)
      statuses[k] = load_position(status_of(c, next - least_4(k, next - line_ticket)));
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

typedef struct {
  u32 ticket;
  u32 count;  // 0 past the last tile
} Tile;

FUNCTION u32 line_of(const Context* c, Tile tile) { return HAS_LINES ? tile.ticket / (u32)c->header.pieces : 0; }

FUNCTION u64 position_of(const Context* c, Tile tile) {
  return (u64)(tile.ticket - line_of(c, tile) * (u32)c->header.pieces) * TILE_ITEMS;
}

FUNCTION u64 first_of(const Context* c, Tile tile) {
  return line_of(c, tile) * c->header.length + position_of(c, tile);
}

FUNCTION Tile drawn_tile(const Context* c) {
  Tile tile = {shared(c)->ticket, 0};
  if (tile.ticket < c->header.tiles) tile.count = (u32)least(c->header.length - position_of(c, tile), TILE_ITEMS);
  return tile;
}

// For thread 0. The lane's number keeps the compiler from summing across the warp, and waiting on the spot.
FUNCTION u32 draw_ticket(const Context* c) { return fetch_add_4(ticket_counters(c) + c->header.pass + lane(), 1); }

FUNCTION void fetch_from(const Context* c, u32 place, Tile tile, Acc* items) {
  const Acc none = {0};
  const u64 base = AS_BASE(first_of(c, tile) + index_of_item(0));
  UNROLL
  for (u32 k = 0; k < LANE_ITEMS; ++k) {
    items[k] = none;
    if (has_item(k, tile.count)) items[k] = get_item(c, place, base + k * LANES);
  }
}

FUNCTION void fetch_tile(const Context* c, Pass pass, Tile tile, Acc* items) {
  if (pass.from == INPUT) {
    fetch_from(c, INPUT, tile, items);
  } else if (pass.from == TEMPORARY) {
    fetch_from(c, TEMPORARY, tile, items);
  } else {
    fetch_from(c, HOME, tile, items);
  }
}

FUNCTION void scatter_to(const Context* c, u32 place, Tile tile) {
  const u32 digit = shared(c)->digit;
  const u64 origin = line_of(c, tile) * c->header.length;
  UNROLL_STORES
  for (u32 first = 0; first < LANE_ITEMS; first += STORE_BATCH) {
    Acc items[STORE_BATCH];
    Position positions[STORE_BATCH];
    UNROLL
    for (u32 j = 0; j < STORE_BATCH; ++j) {
      const u32 k = least_4(first + j, LANE_ITEMS - 1);
      const u32 index = k * THREADS + thread_index();
      items[j] = get_shared(sorted_items(c), index);
      positions[j] =
          value_offsets(c)[value_of(c, !ORDER_IS_GUARDED || has_round(k, tile.count), items[j], digit)] + index;
    }
    UNROLL
    for (u32 j = 0; j < STORE_BATCH; ++j) {
      if (has_round(first + j, tile.count)) set_item(c, place, origin + positions[j], items[j]);
    }
  }
}

FUNCTION void scatter_tile(const Context* c, Pass pass, Tile tile) {
  if (pass.to == OUTPUT) {
    scatter_to(c, OUTPUT, tile);
  } else if (pass.to == TEMPORARY) {
    scatter_to(c, TEMPORARY, tile);
  } else {
    scatter_to(c, HOME, tile);
  }
}

// What the thread that has a value knows of it, in one tile. The padding counts.
typedef struct {
  u32 start;
  u32 total;
} Run;

FUNCTION u32 without_padding(Tile tile, u32 total) {
  return thread_index() == DIGIT_VALUES - 1 ? total - (TILE_ITEMS - tile.count) : total;
}

// Publishes the tile's counts, and sets each warp's counters to where its items start.
FUNCTION Run count_tile(const Context* c, Tile tile, const Acc* items) {
  if (thread_index() == 0) shared(c)->items = tile.count;
  count_values(c, shared(c)->digit, tile.count, items);
  sync_block();
  const bool has_value = thread_index() < DIGIT_VALUES;
  Run run = {0, has_value ? total_of_value(c) : 0};
  if (has_value && position_of(c, tile) != 0) publish(c, tile.ticket, COUNT_MARK, without_padding(tile, run.total));
  // The check cannot tell padding from an item, so the value that it has is always ranked by the vote.
  const bool has_padding = thread_index() == DIGIT_VALUES - 1 && tile.count != TILE_ITEMS;
  if (run.total > TILE_ITEMS / 4 || has_padding) raise_local(&shared(c)->heavy_digit, thread_index() + 1);
  u32 all;
  run.start = scan_block(c, run.total, DIGIT_VALUES, &all);
  if (has_value) turn_counts_to_places(c, run.start);
  return run;
}

// Finds where the tile's items go.
FUNCTION void place_tile(const Context* c, Pass pass, Tile tile, Run run) {
  if (thread_index() >= DIGIT_VALUES) return;
  const u32 line_ticket = line_of(c, tile) * (u32)c->header.pieces;
  const Position before = tile.ticket == line_ticket
                              ? digit_starts(c, line_of(c, tile), shared(c)->digit)[thread_index()]
                              : look_back(c, tile.ticket, line_ticket, pass.end_mark);
  publish(c, tile.ticket, pass.end_mark, before + without_padding(tile, run.total));
  value_offsets(c)[thread_index()] = before - run.start;
}

// A block has two tiles: one in registers, and an earlier one in shared memory. So it reads the one while it checks
// and writes the other.
FUNCTION void sort_tiles(const Context* c, Pass pass) {
  if (thread_index() == 0) shared(c)->digit = pass.digit, shared(c)->ticket = draw_ticket(c);
  sync_block();
  Tile sorted = {0, 0};
  Run run = {0, 0};
  for (;;) {
    const Tile fresh = drawn_tile(c);
    Acc items[LANE_ITEMS];
    if (sorted.count != 0) place_tile(c, pass, sorted, run);
    fetch_tile(c, pass, fresh, items);
    if (sorted.count != 0) {
      if (!is_stable(c, shared(c)->digit, sorted.count, run.total != 0 ? run.start : 0)) {
        rank_by_votes(c, shared(c)->digit, pass.from, first_of(c, sorted), sorted.count);
        sync_block();
      }
      scatter_tile(c, pass, sorted);
    }
    if (fresh.count == 0) return;

    run = count_tile(c, fresh, items);
    const u32 ticket = thread_index() == 0 ? draw_ticket(c) : 0;
    sync_block();
    if (shared(c)->heavy_digit == 0) {
      rank_by_atomics(c, shared(c)->digit, shared(c)->items, items, false);
    } else {
      rank_by_atomics(c, shared(c)->digit, shared(c)->items, items, true);
    }
    if (thread_index() == 0) shared(c)->ticket = ticket, shared(c)->is_spoilt = 0;
    sync_block();
    sorted = fresh;
  }
}

DEFINE_KERNEL(upsweep_radix_pass, BLOCKS) {
  cut_tiles(c, TILE_ITEMS);
  Pass pass;
  if (!plan_pass(c, &pass)) return;
  if (pass.digit != NO_DIGIT) {
    sort_tiles(c, pass);
  } else if (pass.to == OUTPUT) {
    copy_input(c, OUTPUT);
  } else {
    copy_input(c, TEMPORARY);
  }
}
