#include "cpu/bins/bin_steps.hpp"

#include <atomic>

#include "ir/semantics.hpp"

namespace upsweep::cpu {
namespace {

using ir::Op;

template <class Bin, Op Code, class Cell>
struct Binner {
  static Cell apply(Cell a, Cell b) { return ir::Semantics<Code, Cell, Cell>::apply(a, b, b); }

  /// Calls `work(origin, cell_of, value_of)`, so that item i has `value_of(i)` for the cell `origin + cell_of(i)`.
  template <class Work>
  static void with_items(const Terms& terms, const Work& work) {
    const auto bin = [bins = static_cast<const Bin*>(terms.bins)](std::size_t i) -> std::size_t { return bins[i]; };
    const auto value = [values = static_cast<const Cell*>(terms.values)](std::size_t i) { return values[i]; };
    if (terms.values == nullptr) {
      if constexpr (Code == Op::add) work(terms.plane * terms.plane_cells, bin, [](std::size_t) { return Cell{1}; });
    } else if (terms.planes == nullptr) {
      work(terms.plane * terms.plane_cells, bin, value);
    } else {
      work(
          0,
          [bin, planes = terms.planes, pitch = terms.plane_cells](std::size_t i) { return planes[i] * pitch + bin(i); },
          value);
    }
  }

  static void combine(const Terms& terms, void* table, std::size_t pitch) {
    with_items(terms, [&](std::size_t origin, auto cell_of, auto value_of) {
      constexpr std::size_t kLine = 64 / sizeof(Bin);
      const std::size_t count = terms.count;
      const auto* const ahead = static_cast<const Bin*>(terms.ahead);
      std::array<Cell*, kTableCopies> copies;
      for (std::size_t c = 0; c < kTableCopies; ++c) copies[c] = static_cast<Cell*>(table) + origin + c * pitch;
      const auto add = [&](Cell* copy, std::size_t i) {
        Cell& cell = copy[cell_of(i)];
        cell = apply(cell, value_of(i));
      };
      std::size_t i = 0;
      for (; i + kLine <= count; i += kLine) {
        __builtin_prefetch(ahead + i);
#pragma GCC unroll 16
        for (std::size_t j = 0; j < kLine; ++j) add(copies[j % kTableCopies], i + j);
      }
      for (; i < count; ++i) add(copies[0], i);
    });
  }

  static void combine_atomically(Cell& target, Cell value) {
    if (value == 0) return;
    const std::atomic_ref cell(target);
    if constexpr (Code == Op::add) {
      cell.fetch_add(value, std::memory_order_relaxed);
    } else {
      Cell old = cell.load(std::memory_order_relaxed);
      while (apply(old, value) != old &&
             !cell.compare_exchange_weak(old, apply(old, value), std::memory_order_relaxed)) {
      }
    }
  }

  static void hold(const Terms& terms, void* table, HeldCells& held) {
    with_items(terms, [&held, cells = static_cast<Cell*>(table), count = terms.count](std::size_t origin, auto cell_of,
                                                                                      auto value_of) {
      for (std::size_t i = 0; i < count; ++i) {
        const auto cell = static_cast<std::uint32_t>(origin + cell_of(i));
        const std::uint32_t place = cell * 0x9E3779B1U >> (32 - HeldCells::kHeight);
        auto value = static_cast<Cell>(held.values[place]);
        if (held.cells[place] != cell) {
          combine_atomically(cells[held.cells[place]], value);
          __builtin_prefetch(cells + cell, 1, 2);  // it has arrived by the time that the cell is let go
          held.cells[place] = cell;
          value = 0;
        }
        held.values[place] = apply(value, value_of(i));
      }
    });
  }

  static void release(void* table, const HeldCells& held) {
    for (std::size_t place = 0; place < held.cells.size(); ++place)
      combine_atomically(static_cast<Cell*>(table)[held.cells[place]], static_cast<Cell>(held.values[place]));
  }

  static BinSteps steps(ir::Type bin) { return {order_steps(bin), &combine, &hold, &release}; }
};

template <class Bin>
BinSteps steps_of(ir::Type bin, Op op, ir::Type cell) {
  if (cell == ir::Type::u64) return Binner<Bin, Op::add, std::uint64_t>::steps(bin);
  if (op == Op::max) return Binner<Bin, Op::max, std::uint32_t>::steps(bin);
  if (op == Op::bit_or) return Binner<Bin, Op::bit_or, std::uint32_t>::steps(bin);
  if (op == Op::bit_xor) return Binner<Bin, Op::bit_xor, std::uint32_t>::steps(bin);
  return Binner<Bin, Op::add, std::uint32_t>::steps(bin);
}

}  // namespace

BinSteps bin_steps(ir::Type bin, Op op, ir::Type cell) {
  return (ir::size_of(bin) == 8 ? steps_of<std::uint64_t> : steps_of<std::uint32_t>)(bin, op, cell);
}

}  // namespace upsweep::cpu
