// What the host tells every kernel. The host compiles this file too.

typedef struct {
  u64 inputs;
  u64 outputs;
  u64 fault_offset;
  u64 fault_code;

  u64 first;        // the first block of a map, or the first tile of a scan, in this launch
  u64 tiles;        // how many tiles this launch scans
  u64 places;       // how many tiles a block has room to park
  u64 span_height;  // a block of a reduce, or of a scan in two passes, takes 2^span_height items
} Header;

// A queue's scratch memory, in bytes. It starts as zeros.
#define SCRATCH_TICKETS 0     // u64: the epoch, above the number of tickets drawn in this launch
#define SCRATCH_FINISHED 64   // u32: how many blocks of this reduce have finished
#define SCRATCH_DIGITS 128    // the blocks of a reduce's last span
#define SCRATCH_TOTALS 16384  // the total of each span
#define SCRATCH_TREE 163840   // tagged totals of tiles; nothing else may ever be written here
#define SCRATCH_BYTES 884736

#define MOST_DIGITS 46  // of a count of items
#define MOST_TREE_LEVELS 10
