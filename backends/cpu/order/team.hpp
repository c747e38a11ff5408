#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "cpu/order/batch.hpp"
#include "cpu/threads/workers.hpp"

namespace upsweep::cpu {

/// Pieces of work for each thread: enough that one which gets on slowly holds the rest up only a little.
inline constexpr std::size_t kPiecesEach = 4;
/// Fewer items are not worth a piece of their own.
inline constexpr std::size_t kSmallestPiece = 4096;

/// What one thread needs to split items by a digit.
struct SplitRoom {
  SplitRoom() = default;
  /// For lines of up to `longest` items.
  SplitRoom(const Port& port, Arena& arena, std::uint64_t longest);

  std::uint64_t* counts = nullptr;  ///< Of each bucket, for each of kPiecesEach pieces.
  std::uint64_t* bounds = nullptr;  ///< Of the buckets, for each depth of the recursion.
  KeyRange* ranges = nullptr;       ///< For each piece.
  std::uint16_t* digits = nullptr;
  Scatter* scatters = nullptr;  ///< For each field.
};

/// All the memory of one thread, for all the phases of a launch.
struct alignas(64) Member {
  Member(const Kernel& kernel, const Context& context, Arena& memory, unsigned number, std::size_t capacity)
      : arena(memory),
        rank(number),
        port(kernel, context, arena, std::min(kernel.tile, capacity)),
        batch(port, arena, capacity) {}

  Arena& arena;  ///< Take from it only before the first write to an output.
  unsigned rank;
  Port port;
  Batch batch;
  SplitRoom split;
};

/// The threads that order some items together. A phase takes no memory, and so cannot fail.
class Team {
 public:
  /// For a whole launch, with batches of `capacity`. Its memory lasts as long as that of `shared`.
  Team(const Kernel& kernel, const Context& context, Workers& workers, Arena& shared, const Effort& effort,
       std::size_t capacity);
  explicit Team(Member& alone) : members_(&alone, 1) {}

  [[nodiscard]] std::span<Member> members() const { return members_; }
  [[nodiscard]] std::size_t size() const { return members_.size(); }

  /// Into how many pieces to cut `items`.
  [[nodiscard]] std::size_t pieces(std::uint64_t items) const {
    return size() == 1 ? 1 : std::clamp<std::uint64_t>(items / kSmallestPiece, 1, kPiecesEach * size());
  }
  /// The most of `items` that one member should take alone.
  [[nodiscard]] std::uint64_t largest_share(std::uint64_t items) const {
    return size() == 1 ? UINT64_MAX : std::max<std::uint64_t>(items / (kPiecesEach * size()), 4 * kSmallestPiece);
  }

  /// A phase: calls `work(member, piece)` for each piece. Between them they go through `items`.
  template <class Work>
  void share(std::uint64_t pieces, std::uint64_t items, const Work& work) const {
    if (size() == 1 || pieces == 1) {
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
