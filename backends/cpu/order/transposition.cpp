#include "cpu/order/transposition.hpp"

#include <algorithm>

namespace upsweep::cpu {
namespace {

constexpr std::size_t kMostPatchItems = 8192;
constexpr std::size_t kWidestPatch = 128;

/// Moves a patch of rows and columns at a time through a batch. `height` is the rows of one matrix.
void transpose(const Team& team, const backend::Lines& lines, std::uint64_t height, const Column* copy, bool loads) {
  const std::size_t patch = std::min(team.members()[0].batch.capacity(), kMostPatchItems);
  const std::size_t width = std::min<std::uint64_t>({lines.stride, kWidestPatch, patch});
  const std::uint64_t strips = (lines.stride + width - 1) / width;
  const std::uint64_t rows = lines.count / lines.stride * height;
  const std::size_t depth = patch / width;
  team.share((rows + depth - 1) / depth * strips, lines.count * height, [&](Member& member, std::uint64_t piece) {
    const std::uint64_t top = piece / strips * depth;
    const std::uint64_t bottom = std::min(top + depth, rows);
    const std::uint64_t left = piece % strips * width;
    const std::size_t across = std::min(width, lines.stride - left);
    const Arrays items = member.batch.items();
    const auto run_function = [&] {
      for_each_tile(top, bottom, strips == 1 ? depth : 1, [&](std::uint64_t row, std::size_t count) {
        if (loads) return member.port.read({}, row * lines.stride + left, count * across, items, (row - top) * across);
        member.port.write({}, row * lines.stride + left, count * across, items, (row - top) * across);
      });
    };

    if (loads) run_function();
    for (std::uint64_t row = top, count = 0; row < bottom; row += count) {
      count = std::min(height - row % height, bottom - row);
      const std::uint64_t first = (row / height * lines.stride + left) * lines.length + row % height;
      for (std::size_t f = 0; const Moves& moves : member.port.kernel().fields) {
        const auto pitch = static_cast<std::ptrdiff_t>(across * moves.item_bytes);
        for (std::size_t c = 0; c < across; ++c) {
          std::byte* const in_patch = items[f] + ((row - top) * across + c) * moves.item_bytes;
          std::byte* const in_copy = copy[f].at(first + c * lines.length);
          loads ? moves.pick(in_patch, pitch, in_copy, count) : moves.spread(in_copy, in_patch, pitch, count);
        }
        ++f;
      }
    }
    if (!loads) run_function();
  });
}

}  // namespace

void load_columns(const Team& team, const backend::Lines& lines, const Column* copy) {
  transpose(team, lines, lines.length, copy, true);
}

void store_columns(const Team& team, const backend::Lines& lines, std::uint64_t kept, const Column* copy) {
  transpose(team, lines, kept, copy, false);
}

}  // namespace upsweep::cpu
