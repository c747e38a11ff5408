// What the host tells every kernel. The host compiles this file too.

typedef struct {
  u64 inputs;  // of each line
  u64 outputs;
  u64 fault_offset;
  u64 fault_code;

  u64 first;        // the first block of this launch, or its first tile in a single-pass scan
  u64 tiles;        // how many tiles this launch scans
  u64 stages;       // how many tiles a block has room for in shared memory
  u64 span_height;  // a block of a reduce, or of a scan in two passes, takes 2^span_height items
  u64 blocks;       // of those that were launched, how many a count leaves at work

  // Rows and columns, as in backend::Lines.
  u64 lines;
  u64 length;
  u64 stride;
  u64 pieces;  // how many spans or tiles of each line this launch takes

  // For teams, where lines are long. Level 0 is the input, and each level above holds the totals of whole spans.
  u64 only_totals;
  u64 first_span;
  u64 level;  // where this level is in scratch memory, in accumulators, or IS_INPUT
  u64 upper;  // and where the one above is
  u64 upper_length;

  // For panels, which have `share` lines and `capacity` items of each. Rows are `pitch` slots apart.
  u64 bands;        // panels across all the lines, and `line_blocks` across the columns of one matrix
  u64 reciprocals;  // of `share` and, in the upper half, of the items in a row or in a chunk of all the columns

  // For sorts.
  u64 pass;
  u64 is_in_place;
  u64 temporary;    // where the items are in scratch memory, in bytes
  u64 capacity;     // and how many there is room for
  u64 share;        // the merges that a block plans, or the shortest span of a top_k
  u64 line_blocks;  // that count the digits of one line, or the most that select from it

  // For segments, which are cut into `tiles` shares. Their totals are at `temporary`.
  u64 jobs;
  u64 counters;  // where in scratch memory, in bytes

  // For histograms, whose blocks take `share` items at a time, for one of `pieces` parts of the bins. With a cache
  // they take `capacity` items.
  u64 bins;
  u64 copy_bits;  // shared memory has 2^copy_bits of each cell
  u64 pitch;      // of the planes there, or of the parts
} Header;

// What a launch does for each share of segments, in this order.
#define JOB_SEGMENTS 1  // all of those that lie within it
#define JOB_TOTAL 2     // of the piece of a longer one that starts in it
#define JOB_PREFIXES 4  // of all that segment's pieces
#define JOB_PIECE 8     // a scan's results for the piece
#define JOB_TAIL 16     // the results for what follows a segment's last piece

#define IS_INPUT 0xFFFFFFFFFFFFFFFFUL
#define MOST_ROUND_BITS 8  // of the number of rounds in a team's span

// A queue's state, which is the scratch memory of reduces and scans, in bytes. It starts as zeros.
#define SCRATCH_TICKETS 0        // u64: the epoch, above the number of tickets drawn in this launch
#define SCRATCH_FINISHED 64      // u32: how many blocks of this reduce have finished
#define SCRATCH_DIGITS 128       // the blocks of a reduce's last span
#define SCRATCH_TOTALS 16384     // the total of each span
#define SCRATCH_COUNTERS 163840  // u32: how many pieces of each long segment have been totalled
#define SCRATCH_TREE 172032      // tagged totals of tiles, to the end; nothing else may ever be written here
#define SCRATCH_BYTES 892928     // a scan of lines that needs a larger tree gets cleared memory of its own

#define SEGMENT_CUT_BYTES 32

#define MOST_PASSES 48  // of a sort
#define MERGE_COUNTER_BYTES 512
#define RADIX_COUNTER_BYTES 512
#define MERGE_JOB_BYTES 48
#define MERGE_PIECE_BYTES 24

#define MOST_DIGITS 46  // of a count of items
#define MOST_TREE_LEVELS 10
#define KEPT_TICKETS 16  // a power of two, and at least two more than a block has stages
