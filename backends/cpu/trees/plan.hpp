#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/interpreter/frame.hpp"
#include "cpu/kernel.hpp"

namespace upsweep::cpu {

/// One chunk of a bundle: the same positions of some neighbouring lines.
struct Piece {
  std::uint64_t line = 0;      ///< The first of them.
  std::size_t width = 0;       ///< How many lines.
  std::uint64_t position = 0;  ///< Where the chunk starts in each line.
  std::uint64_t index = 0;     ///< Of the first line's item there.
  std::uint64_t inputs = 0;    ///< How many items to load from each line,
  std::uint64_t outputs = 0;   ///< and how many results a scan stores.
};

/// The greatest height, from `least` up, whose blocks can be dealt about evenly among the threads.
unsigned even_height(std::uint64_t items, unsigned threads, unsigned least);

/// How a reduce or scan is cut up. Neighbouring lines form a bundle, which goes through the tree as one line whose
/// items are arrays. Every step is then element-wise, however short the lines are.
struct Plan {
  /// Each names a kind of Tree.
  enum class Method : std::uint8_t {
    line,          ///< A bundle is one long row, or a segment.
    transposed,    ///< Short rows or narrow columns, whose items must be regrouped to fill vectors.
    lanes,         ///< The same shapes, for the operators that have fused steps.
    strip,         ///< Wide columns, where a bundle's items at one position lie side by side.
    native_strip,  ///< Columns of any width, where native code has the whole tree.
    flat,          ///< All but the shortest rows of a reduce that any order will do for.
  };

  Plan(const Kernel& kernel, const Context& context, unsigned threads);

  [[nodiscard]] std::uint64_t chunk() const { return std::uint64_t{1} << chunk_height; }
  [[nodiscard]] std::uint64_t batches() const { return (bundles + batch - 1) / batch; }
  [[nodiscard]] bool is_whole(const Piece& piece) const { return piece.inputs == chunk(); }
  [[nodiscard]] std::uint64_t chunks_in(std::uint64_t length) const { return (length + chunk() - 1) >> chunk_height; }
  /// The fewest items that are worth a thread.
  [[nodiscard]] std::uint64_t least_share(const Kernel& kernel) const;
  /// All of a bundle, however long.
  [[nodiscard]] Piece bundle(std::uint64_t number) const;
  /// The chunk of that which starts at `position`.
  [[nodiscard]] Piece piece(const Piece& bundle, std::uint64_t position) const;
  /// The chunk that is so many before another.
  [[nodiscard]] Piece before(const Piece& piece, std::uint64_t chunks) const;

  const backend::Launch& launch;
  Method method = Method::line;
  std::size_t width = 1;  ///< Of the widest bundle.
  std::size_t tile;       ///< The most items that are loaded or stored at once.
  std::uint64_t bundles;
  unsigned chunk_height;     ///< A chunk is 2^chunk_height positions.
  unsigned pass_height = 0;  ///< A pass takes at most 2^pass_height of them.
  /// Whether threads share each bundle, chunk by chunk. If not, each draws `batch` whole bundles at a time.
  bool is_shared = true;
  std::uint64_t batch = 1;

 private:
  [[nodiscard]] bool has_strips() const { return method == Method::strip || method == Method::native_strip; }
  void plan_flat(const Kernel& kernel);
  void plan_transposed(const Kernel& kernel);
  void plan_lanes(const Kernel& kernel);
  void plan_strips(const Kernel& kernel, std::size_t widest, unsigned threads);

  std::uint64_t strips_ = 1;  // bundles across the stride
};

}  // namespace upsweep::cpu
