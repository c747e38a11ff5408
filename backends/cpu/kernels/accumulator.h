// Arrays of a kernel's accumulator. The generated text before this file defines:
//
//   EACH_FIELD(X)                       calls X(name, number, type) for each field of the accumulator
//   EACH_PREFIX_FIELD(X)                the same, less those that `store` never needs of a prefix
//   Acc                                 a struct of those fields
//   Uniforms uniforms_of(c)             what the functions take from the call
//   Acc combine(uniforms, left, right)  the operator. It is safe to give it any values

#define MEMBER(name, number, T) T* name;
#define FROM_POINTERS(name, number, T) (T*)pointers[number],
#define ADVANCED(name, number, T) arrays.name + at,
#define GET(name, number, T) arrays.name[at],
#define PUT(name, number, T) arrays.name[at] = value.name;

// A place in an array of accumulators, which is held as one array for each field.
typedef struct {
  EACH_FIELD(MEMBER)
} Arrays;

FUNCTION Arrays arrays_at(u8* const* pointers) { return (Arrays){EACH_FIELD(FROM_POINTERS)}; }
FUNCTION Arrays advanced(Arrays arrays, i64 at) { return (Arrays){EACH_FIELD(ADVANCED)}; }
FUNCTION Acc get(Arrays arrays, i64 at) { return (Acc){EACH_FIELD(GET)}; }
FUNCTION void put(Arrays arrays, i64 at, Acc value) { EACH_FIELD(PUT); }
FUNCTION void put_prefix(Arrays arrays, i64 at, Acc value) { EACH_PREFIX_FIELD(PUT); }
