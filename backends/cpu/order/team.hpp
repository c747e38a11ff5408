#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "cpu/order/batch.hpp"
#include "cpu/order/line_reader.hpp"
#include "cpu/threads/workers.hpp"

namespace upsweep::cpu {

/// Pieces of work for each thread: enough that one which gets on slowly holds the rest up only a little.
inline constexpr std::size_t kPiecesEach = 4;
/// Fewer items are not worth a piece of their own.
inline constexpr std::size_t kSmallestPiece = 4096;

/// What each thread of a launch must have room for.
struct Needs {
  std::size_t batch;
  std::uint64_t split = 0;  ///< The longest line that it may have to split by a digit.
};

/// What one thread needs to split items by a digit.
struct SplitRoom {
  /// For lines of up to `longest` items, which may be 0.
  SplitRoom(const Port& port, Arena& arena, std::uint64_t longest);

  unsigned bits = 0;                ///< Of the widest digit.
  std::uint64_t* counts = nullptr;  ///< Of each bucket, for each of kPiecesEach pieces.
  std::uint64_t* bounds = nullptr;  ///< Of the buckets, for each depth of the recursion.
  KeyRange* ranges = nullptr;       ///< For each piece.
  std::uint16_t* digits = nullptr;
  std::span<Scatter> scatters;  ///< Between them they have each field.
};

/// All the memory of one thread, for all the phases of a launch.
struct alignas(64) Member {
  Member(const Kernel& kernel, const Context& context, Arena& arena, unsigned number, const Needs& needs)
      : rank(number),
        port(kernel, context, arena, std::min(kernel.tile, needs.batch)),
        batch(port, arena, needs.batch),
        split(port, arena, needs.split),
        lines(kernel, context, arena) {}

  unsigned rank;
  Port port;
  Batch batch;
  SplitRoom split;
  LineReader lines;
};

/// The threads that order some items together. A phase takes no memory, and so cannot fail.
class Team {
 public:
  /// For a whole launch. Its memory lasts as long as that of `shared`.
  Team(const Kernel& kernel, const Context& context, Workers& workers, Arena& shared, const Effort& effort,
       const Needs& needs);
  explicit Team(Member& alone) : members_(&alone, 1) {}

  [[nodiscard]] std::span<Member> members() const { return members_; }
  [[nodiscard]] std::size_t size() const { return members_.size(); }

  /// Into how many pieces to cut `items`.
  [[nodiscard]] std::size_t pieces(std::uint64_t items) const {
    return size() == 1 ? 1 : std::clamp<std::uint64_t>(items / kSmallestPiece, 1, kPiecesEach * size());
  }
  /// The most of `items` that one member should take alone, if they are in at least so many `parts`.
  [[nodiscard]] std::uint64_t largest_share(std::uint64_t items, std::uint64_t parts = 1) const {
    const std::uint64_t least = kPiecesEach * kSmallestPiece * std::min<std::uint64_t>(parts, size());
    return size() == 1 ? UINT64_MAX : std::max<std::uint64_t>(items / (kPiecesEach * size()), least);
  }

  /// A phase: calls `work(member, piece)` for each piece. Between them they go through `items`.
  template <class Work>
  void share(std::uint64_t pieces, std::uint64_t items, const Work& work) const {
    if (size() == 1 || pieces <= 1) {
      for (std::uint64_t piece = 0; piece < pieces; ++piece) work(members_[0], piece);
      return;
    }
    Tickets tickets;
    Workers::run_phase(*effort_, static_cast<unsigned>(std::min<std::uint64_t>(pieces, size())),
                       static_cast<double>(items) / items_, [&](unsigned rank) {
                         for (std::uint64_t piece = 0; (piece = tickets.draw()) < pieces;) work(members_[rank], piece);
                       });
  }

  /// The same for the positions from `first` to `end`: `work(member, piece, first, end)`.
  template <class Work>
  void share_range(std::uint64_t first, std::uint64_t end, const Work& work) const {
    const std::size_t count = pieces(end - first);
    share(count, end - first, [&](Member& member, std::uint64_t piece) {
      work(member, piece, first + (end - first) * piece / count, first + (end - first) * (piece + 1) / count);
    });
  }

 private:
  std::span<Member> members_;
  const Effort* effort_ = nullptr;
  double items_ = 0;  // of the launch
};

/// Moves some items through the batch, so that the two places may be one.
void copy_items(Member& member, const Place& from, const Place& to, std::uint64_t first, std::uint64_t end);

}  // namespace upsweep::cpu
