// Where the items of a sort can be. They are numbered line after line, whatever the layout in memory.

#define INPUT 0
#define TEMPORARY 1  // scratch memory
#define HOME 2       // the output's own memory, as far as it has room: see ir/homes.hpp
#define OUTPUT 3

// Of the two places between which a sort moves its items, where they must be with so many moves left.
FUNCTION u32 place_before(u32 moves) { return moves == 0 ? OUTPUT : moves % 2 == 1 ? TEMPORARY : HOME; }

FUNCTION u64 index_in_memory(const Context* c, u64 number) {
  if (!IS_COLUMNS) return number;
  const u64 line = number / c->header.length;
  return line_origin(c, line, c->header.length) + (number - line * c->header.length) * line_stride(c);
}

// The temporary has an array of each item's whole words, and one for each of any 2 bytes and 1 byte that are left.
#define WHOLE_BYTES (FIELD_BYTES / 4 * 4)
#define PAIR_BYTES (FIELD_BYTES & 2)
#define ODD_BYTES (FIELD_BYTES & 1)

FUNCTION GLOBAL u8* in_temporary(const Context* c, u32 earlier_bytes, u32 bytes, u64 number) {
  return c->scratch + c->header.temporary + c->header.capacity * earlier_bytes + number * bytes;
}

FUNCTION Acc get_temporary(const Context* c, u64 number) {
  u32 words[ACC_WORDS] = {0};
  if (WHOLE_BYTES != 0) read_run(words, in_temporary(c, 0, WHOLE_BYTES, number), WHOLE_BYTES);
  if (PAIR_BYTES != 0) words[ACC_WORDS - 1] = *(GLOBAL u16*)in_temporary(c, WHOLE_BYTES, 2, number);
  if (ODD_BYTES != 0) words[ACC_WORDS - 1] |= (u32)*in_temporary(c, FIELD_BYTES - 1, 1, number) << 8 * PAIR_BYTES;
  return unpack(words);
}

FUNCTION void set_temporary(const Context* c, u64 number, Acc item) {
  u32 words[ACC_WORDS] = {0};
  pack(words, item);
  if (WHOLE_BYTES != 0) write_run(in_temporary(c, 0, WHOLE_BYTES, number), words, WHOLE_BYTES);
  if (PAIR_BYTES != 0) *(GLOBAL u16*)in_temporary(c, WHOLE_BYTES, 2, number) = (u16)words[ACC_WORDS - 1];
  if (ODD_BYTES != 0) *in_temporary(c, FIELD_BYTES - 1, 1, number) = (u8)(words[ACC_WORDS - 1] >> 8 * PAIR_BYTES);
}

// Stores an item of a line's sorted order, if the line keeps so many.
FUNCTION void store_if_kept(const Context* c, u64 line, u64 position, Acc item) {
  if (position < c->header.outputs)
    store_one(c, line_origin(c, line, c->header.outputs) + position * line_stride(c), item);
}

FUNCTION Acc get_item(const Context* c, u32 place, u64 number) {
  number = AS_INDEX(number);
  if (place == TEMPORARY) return get_temporary(c, number);
  if (place == HOME) return get_home(c, index_in_memory(c, number), number);
  if (IS_MERGE && number >= c->header.inputs) return load_second(c, number - c->header.inputs);
  return load_one(c, index_in_memory(c, number));
}

FUNCTION void set_item(const Context* c, u32 place, u64 number, Acc item) {
  number = AS_INDEX(number);
  if (place == TEMPORARY) {
    set_temporary(c, number, item);
  } else if (place == HOME) {
    set_home(c, index_in_memory(c, number), number, item);
  } else if (KEEPS_ALL) {
    store_one(c, index_in_memory(c, number), item);
  } else {
    const u64 line = HAS_LINES ? number / c->header.length : 0;
    store_if_kept(c, line, number - line * c->header.length, item);
  }
}

// Says that some items, at least 16, will soon be read.
FUNCTION void expect_at(const Context* c, u32 place, u64 first, u32 count) {
  if (place == TEMPORARY && WHOLE_BYTES != 0) expect_bytes(in_temporary(c, 0, WHOLE_BYTES, first), count * WHOLE_BYTES);
  if (place == HOME && !IS_COLUMNS) expect_homes(c, first, count);
  if (place == INPUT && !IS_COLUMNS) expect_items(c, first, count);
}

// An array in shared memory. Its items are ITEM_BYTES apart.
FUNCTION Acc get_shared(const LOCAL u8* array, u32 index) {
  u32 words[ACC_WORDS] = {0};
  UNROLL
  for (u32 done = 0; done < ITEM_BYTES; done += widest_access(ITEM_BYTES))
    read_local(words + done / 4, array + index * ITEM_BYTES + done, widest_access(ITEM_BYTES));
  return unpack(words);
}

FUNCTION void set_shared(LOCAL u8* array, u32 index, Acc item) {
  u32 words[ACC_WORDS] = {0};
  pack(words, item);
  UNROLL
  for (u32 done = 0; done < ITEM_BYTES; done += widest_access(ITEM_BYTES))
    write_local(array + index * ITEM_BYTES + done, words + done / 4, widest_access(ITEM_BYTES));
}
