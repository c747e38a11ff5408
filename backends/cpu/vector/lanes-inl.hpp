// How a pass reads and writes four positions of a vector's worth of lines. This is included again for each instruction
// set.
#if defined(UPSWEEP_CPU_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef UPSWEEP_CPU_LANES
#undef UPSWEEP_CPU_LANES
#else
#define UPSWEEP_CPU_LANES
#endif

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "cpu/vector/lane_steps.hpp"
#include "cpu/vector/vectors-inl.hpp"

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace upsweep::cpu::HWY_NAMESPACE {

template <class T>
using LaneTag = hn::CappedTag<T, kLaneVectorBytes / sizeof(T)>;

/// A vector for each of four positions.
template <class T>
using Quad = std::array<hn::Vec<LaneTag<T>>, 4>;

/// Lines that lie side by side.
template <class T>
struct ColumnLanes {
  const T* items;
  T* results;
  std::size_t pitch;

  [[nodiscard]] HWY_INLINE Quad<T> load(std::size_t at, std::size_t count = 4) const {
    const auto row = [&](std::size_t i)
                         HWY_ATTR { return hn::LoadU(LaneTag<T>(), items + at * pitch + (i < count ? i * pitch : 0)); };
    return {row(0), row(1), row(2), row(3)};
  }

  HWY_INLINE void store(std::size_t at, const Quad<T>& quad, std::size_t count = 4) const {
    T* const to = results + at * pitch;
    hn::StoreU(quad[0], LaneTag<T>(), to);
    if (count > 1) hn::StoreU(quad[1], LaneTag<T>(), to + pitch);
    if (count > 2) hn::StoreU(quad[2], LaneTag<T>(), to + 2 * pitch);
    if (count > 3) hn::StoreU(quad[3], LaneTag<T>(), to + 3 * pitch);
  }
};

/// Lines that lie end to end. Each 128 bits of a vector are loaded apart, so only cheap shuffles transpose them.
/// `Starts` is the pitch from one to the next, or an array of where each starts.
template <class T, class Starts = std::size_t>
class RowLanes {
 public:
  RowLanes(const T* items, T* results, Starts starts)
      : items_(reinterpret_cast<const Word*>(items)), results_(reinterpret_cast<Word*>(results)), starts_(starts) {}

  [[nodiscard]] HWY_INLINE Quad<T> load(std::size_t at, std::size_t /*count*/ = 4) const {
    return transposed({part(at, 0), part(at, 1), part(at, 2), part(at, 3)});
  }

  /// With fewer than four positions, each row spills into the start of the next.
  HWY_INLINE void store(std::size_t at, const Quad<T>& quad, std::size_t /*count*/ = 4) const {
    put(at, transposed(quad), std::make_index_sequence<hn::MaxLanes(Words()) * 4 / kNear>());
  }

 private:
  using Word = hwy::MakeFloat<T>;  // x86 has its best shuffles only for floats
  using Words = LaneTag<Word>;
  using Vector = hn::Vec<LaneTag<T>>;
  static constexpr std::size_t kNear = 16 / sizeof(T);
  static constexpr bool kHasHalves = hn::MaxLanes(Words()) > kNear;

  [[nodiscard]] HWY_INLINE std::size_t start(std::size_t row) const {
    if constexpr (std::is_pointer_v<Starts>) {
      return starts_[row];
    } else {
      return row * starts_;
    }
  }

  [[nodiscard]] HWY_INLINE Vector part(std::size_t at, std::size_t which) const {
    const Word* const from = items_ + at + which / kNear * kNear;
    const std::size_t row = which % kNear;
    if constexpr (kHasHalves) {
      const hn::Half<Words> half;
      return hn::BitCast(LaneTag<T>(), hn::Combine(Words(), hn::LoadU(half, from + start(row + kNear)),
                                                   hn::LoadU(half, from + start(row))));
    } else {
      return hn::BitCast(LaneTag<T>(), hn::LoadU(Words(), from + start(row)));
    }
  }

  template <std::size_t Row, std::size_t Position>
  HWY_INLINE void put(std::size_t at, const Quad<T>& parts) const {
    const auto part = hn::BitCast(Words(), parts[Row % kNear + Position]);
    Word* const to = results_ + at + start(Row) + Position;
    if constexpr (!kHasHalves) {
      hn::StoreU(part, Words(), to);
    } else if constexpr (Row < kNear) {
      hn::StoreU(hn::LowerHalf(hn::Half<Words>(), part), hn::Half<Words>(), to);
    } else {
      hn::StoreU(hn::UpperHalf(hn::Half<Words>(), part), hn::Half<Words>(), to);
    }
  }

  template <std::size_t... Piece>
  HWY_INLINE void put(std::size_t at, const Quad<T>& parts, std::index_sequence<Piece...> /*pieces*/) const {
    (put<Piece * kNear / 4, Piece * kNear % 4>(at, parts), ...);
  }

  static HWY_INLINE Quad<T> zipped(Vector a, Vector b, Vector c, Vector d) {
    const auto low = [](Vector x, Vector y) HWY_ATTR {
      return hn::BitCast(LaneTag<T>(), hn::InterleaveLower(Words(), hn::BitCast(Words(), x), hn::BitCast(Words(), y)));
    };
    const auto high = [](Vector x, Vector y) HWY_ATTR {
      return hn::BitCast(LaneTag<T>(), hn::InterleaveUpper(Words(), hn::BitCast(Words(), x), hn::BitCast(Words(), y)));
    };
    return {low(a, b), high(a, b), low(c, d), high(c, d)};
  }

  static HWY_INLINE Quad<T> transposed(const Quad<T>& q) {
    if constexpr (kNear == 2) {
      return zipped(q[0], q[1], q[2], q[3]);
    } else {
      const Quad<T> half = zipped(q[0], q[2], q[1], q[3]);
      return zipped(half[0], half[2], half[1], half[3]);
    }
  }

  const Word* items_;
  Word* results_;
  Starts starts_;
};

}  // namespace upsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
