// A panel is a stretch of some neighbouring lines, which a block keeps in shared memory, in the order that they have in
// device memory. Each line is cut into chunks, and a gap after each chunk holds that chunk's node of the tree.

typedef struct {
  u64 first;   // the index of its first item
  u32 lines;   // that exist, of `header.share`
  u32 inputs;  // of each
  u32 outputs;
  u32 piece;  // which stretch of the lines it is
  u32 number;
} Panel;

FUNCTION u32 panel_width(const Context* c) { return HAS_LINES ? (u32)c->header.share : 1; }
FUNCTION u32 panel_length(const Context* c) { return (u32)c->header.capacity; }
FUNCTION u32 panel_chunks(const Context* c) { return (panel_length(c) + CHUNK - 1) / CHUNK; }

// The reciprocal is 2^31 over the divisor, rounded up. The number times the divisor must be less than that.
FUNCTION u32 quotient(u32 number, u32 reciprocal) { return (u32)((u64)(2 * number) * reciprocal >> 32); }

// One of several things in each line, numbered so that neighbouring threads meet different banks.
typedef struct {
  u32 line;
  u32 number;
} Job;

FUNCTION Job job_of(const Context* c, u32 ordinal) {
  const u32 number = HAS_LINES ? quotient(ordinal, (u32)c->header.reciprocals) : ordinal;
  const Job job = {ordinal - number * panel_width(c), number};
  return job;
}

// Panels are numbered across the lines first, so a panel's elders are further behind it the more lines there are.
FUNCTION Panel panel_of(const Context* c, u32 number) {
  const u32 piece = HAS_LINES ? number / (u32)c->header.bands : number;
  const u32 band = HAS_LINES ? number - piece * (u32)c->header.bands : 0;
  const u32 matrix = IS_COLUMNS ? band / (u32)c->header.line_blocks : 0;
  const u64 position = (u64)piece * panel_length(c);
  const u64 across = IS_COLUMNS ? c->header.stride : c->header.lines;
  const u64 line = (u64)(band - matrix * (u32)c->header.line_blocks) * panel_width(c);
  const u64 origin = IS_COLUMNS ? matrix * across * c->header.length + line : line * c->header.length;
  const Panel panel = {origin + position * line_stride(c),
                       HAS_LINES ? (u32)least(across - line, panel_width(c)) : 1,
                       (u32)least(c->header.inputs - position, panel_length(c)),
                       (u32)least(c->header.outputs - position, panel_length(c)),
                       piece,
                       number};
  return panel;
}

// An accumulator is cut into the widest units that one access can move. Each unit has a plane of its own, so that the
// banks are met in the same way for any size.
#define UNITS (ITEM_BYTES / UNIT_BYTES)

FUNCTION LOCAL u8* unit_at(const Context* c, u32 plane, u32 slot) {
  return c->arena + CONTROL_BYTES + plane * PLANE_SLOTS * UNIT_BYTES + slot * UNIT_BYTES;
}

// These two move `count` neighbouring slots of the first planes. There is more than one only of a lone plane.
FUNCTION void read_slots(const Context* c, u32 slot, u32 count, u32* words) {
  UNROLL
  for (u32 u = 0; u < UNITS; ++u) read_local(words + u * UNIT_BYTES / 4, unit_at(c, u, slot), count * UNIT_BYTES);
}

FUNCTION void write_slots(const Context* c, u32 slot, u32 count, u32 planes, const u32* words) {
  UNROLL
  for (u32 u = 0; u < planes; ++u) write_local(unit_at(c, u, slot), words + u * UNIT_BYTES / 4, count * UNIT_BYTES);
}

FUNCTION Acc get_slot(const Context* c, u32 slot) {
  u32 words[ACC_WORDS];
  read_slots(c, slot, 1, words);
  return unpack(words);
}

FUNCTION void set_slot(const Context* c, u32 slot, Acc value) {
  u32 words[ACC_WORDS] = {0};
  pack(words, value);
  write_slots(c, slot, 1, UNITS, words);
}

// From one item of a line to the next. A panel of all the columns may count some more, so that its gaps are whole
// groups.
FUNCTION u32 slot_step(const Context* c) {
  if (!IS_COLUMNS) return 1;
  return IS_BANDED ? panel_width(c) : (u32)c->header.stride;
}

// Of the node that ends with `chunks` chunks of a line. That of none is the prefix before the panel. With IS_SKEWED, a
// few more gaps spread each level's nodes over the banks.
FUNCTION u32 node_slot(const Context* c, u32 line, u32 chunks) {
  if (IS_COLUMNS) return chunks * (CHUNK * slot_step(c) + panel_width(c)) + line;
  return (HAS_LINES ? line * (u32)c->header.pitch : 0) + chunks * (CHUNK + 1) + (IS_SKEWED ? chunks / BANKS : 0);
}

FUNCTION u32 item_slot(const Context* c, Job chunk, u32 k) {
  return node_slot(c, chunk.line, chunk.number) + (IS_COLUMNS ? panel_width(c) : 1) + k * slot_step(c);
}
