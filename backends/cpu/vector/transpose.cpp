#include "cpu/vector/transpose.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "cpu/vector/targets.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/vector/transpose.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle)
//
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace upsweep::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kVectorBytes = std::max<std::size_t>(hn::MaxLanes(hn::ScalableTag<std::uint8_t>()), 16);

template <std::size_t Bytes>
HWY_INLINE void move_bytes(const std::byte* from, std::byte* to) {
  using Block [[gnu::vector_size(Bytes), gnu::aligned(1)]] = std::uint8_t;
  *reinterpret_cast<Block*>(to) = *reinterpret_cast<const Block*>(from);
}

/// Calls `work(move)`, where `move(from, to)` copies `bytes` in one or two overlapping moves if it can. A call to
/// memcpy would cost several times as much.
template <std::size_t Size = kVectorBytes, class Work>
HWY_INLINE void with_mover(std::size_t bytes, const Work& work) {
  if (bytes == Size) {
    work([](const std::byte* from, std::byte* to) HWY_ATTR { move_bytes<Size>(from, to); });
  } else if (bytes > 2 * Size && Size == kVectorBytes) {
    work([bytes](const std::byte* from, std::byte* to) HWY_ATTR {
      for (std::size_t at = 0; at < bytes - Size; at += Size) move_bytes<Size>(from + at, to + at);
      move_bytes<Size>(from + bytes - Size, to + bytes - Size);
    });
  } else if (bytes > Size) {
    work([bytes](const std::byte* from, std::byte* to) HWY_ATTR {
      move_bytes<Size>(from, to);
      move_bytes<Size>(from + bytes - Size, to + bytes - Size);
    });
  } else if constexpr (Size > 1) {
    with_mover<Size / 2>(bytes, work);
  }
}

void copy_units(const std::byte* from, std::size_t from_pitch, std::byte* to, std::size_t to_pitch,
                std::size_t unit_bytes, std::size_t count) {
  with_mover(unit_bytes, [=](auto move) HWY_ATTR {
    for (std::size_t i = 0; i < count; ++i) move(from + i * from_pitch, to + i * to_pitch);
  });
}

#if HWY_TARGET == HWY_SCALAR

template <bool IsBack>
std::size_t transpose_words(const Transposition& /*transposition*/) {
  return 0;
}

#else

using Words = hn::ScalableTag<float>;  // x86 has its best shuffles only for floats
using Square = std::array<hn::Vec<Words>, 4>;

/// Each 128 bits of the vector belong to another group: every fourth one.
template <class D>
HWY_INLINE hn::Vec<D> load_quads(D d, const float* flat, const std::uint32_t* starts) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    return hn::LoadU(d, flat + *starts);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_quads(half, flat, starts + hn::MaxLanes(half)), load_quads(half, flat, starts));
  }
}

/// Stores group `Group` of those that `load_quads` would have put in a square.
template <std::size_t Group, class D>
HWY_INLINE void store_quad(D d, hn::Vec<D> quads, float* to) {
  constexpr std::size_t kHalf = hn::MaxLanes(D()) / 2;
  if constexpr (kHalf == 2) {
    hn::StoreU(quads, d, to);
  } else if constexpr (Group < kHalf) {
    store_quad<Group>(hn::Half<D>(), hn::LowerHalf(hn::Half<D>(), quads), to);
  } else {
    store_quad<Group - kHalf>(hn::Half<D>(), hn::UpperHalf(hn::Half<D>(), quads), to);
  }
}

/// Transposes the four words by four in each 128 bits.
HWY_INLINE Square transposed(const Square& rows) {
  const auto zip = [](const Square& v) HWY_ATTR {
    return Square{hn::InterleaveLower(Words(), v[0], v[2]), hn::InterleaveUpper(Words(), v[0], v[2]),
                  hn::InterleaveLower(Words(), v[1], v[3]), hn::InterleaveUpper(Words(), v[1], v[3])};
  };
  return zip(zip(rows));
}

/// Moves `planes`, at most four, of a vector's worth of groups.
template <bool IsBack, std::size_t... Group>
HWY_INLINE void transpose_square(float* flat, const std::uint32_t* starts, float* planar, std::size_t pitch,
                                 std::size_t planes, std::index_sequence<Group...> /*groups*/) {
  const Words d;
  if constexpr (IsBack) {
    const auto plane = [&](std::size_t t) HWY_ATTR { return hn::LoadU(d, planar + (t < planes ? t * pitch : 0)); };
    const Square square = transposed({plane(0), plane(1), plane(2), plane(3)});
    (store_quad<Group>(d, square[Group % 4], flat + starts[Group]), ...);
  } else {
    const Square square = transposed({load_quads(d, flat, starts), load_quads(d, flat, starts + 1),
                                      load_quads(d, flat, starts + 2), load_quads(d, flat, starts + 3)});
    hn::StoreU(square[0], d, planar);
    if (planes > 1) hn::StoreU(square[1], d, planar + pitch);
    if (planes > 2) hn::StoreU(square[2], d, planar + 2 * pitch);
    if (planes > 3) hn::StoreU(square[3], d, planar + 3 * pitch);
  }
}

/// Returns how many of the groups it has moved.
template <bool IsBack>
std::size_t transpose_words(const Transposition& transposition) {
  constexpr std::size_t kLanes = hn::MaxLanes(Words());
  constexpr auto kGroups = std::make_index_sequence<kLanes>();
  auto* const flat = reinterpret_cast<float*>(transposition.flat);
  auto* const planar = reinterpret_cast<float*>(transposition.planar);
  const std::size_t pitch = transposition.pitch_bytes / 4;
  const std::size_t rest = transposition.planes % 4;
  const std::size_t even = transposition.planes - rest;
  // The last groups have nothing after them to spill into.
  const std::size_t groups =
      (transposition.groups - std::min<std::size_t>(transposition.groups, rest != 0 ? 3 : 0)) / kLanes * kLanes;
  for (std::size_t g = 0; g < groups; g += kLanes) {
    std::array<std::uint32_t, kLanes> starts;
    std::copy_n(transposition.starts + g, kLanes, starts.begin());
    if (rest != 0)
      transpose_square<IsBack>(flat + even, starts.data(), planar + even * pitch + g, pitch, rest, kGroups);
    for (std::size_t t = 0; t < even; t += 4)
      transpose_square<IsBack>(flat + t, starts.data(), planar + t * pitch + g, pitch, 4, kGroups);
  }
  return groups;
}

#endif

template <bool IsBack>
void transpose(const Transposition& transposition) {
  const std::size_t done = transposition.unit_bytes == 4 ? transpose_words<IsBack>(transposition) : 0;
  with_mover(transposition.unit_bytes, [w = transposition, done](auto move) HWY_ATTR {
    for (std::size_t g = done; g < w.groups; ++g) {
      std::byte* flat = w.flat + w.starts[g] * w.unit_bytes;
      std::byte* planar = w.planar + g * w.unit_bytes;
#pragma GCC unroll 4
      for (std::size_t t = 0; t < w.planes; ++t, flat += w.unit_bytes, planar += w.pitch_bytes)
        move(IsBack ? planar : flat, IsBack ? flat : planar);
    }
  });
}

void find_transposes(TransposeSteps& steps) { steps = {&transpose<false>, &transpose<true>, &copy_units}; }

}  // namespace
}  // namespace upsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace upsweep::cpu {

HWY_EXPORT(find_transposes);

TransposeSteps transpose_steps() {
  TransposeSteps steps{};
  HWY_DYNAMIC_DISPATCH(find_transposes)(steps);
  return steps;
}

}  // namespace upsweep::cpu
#endif
