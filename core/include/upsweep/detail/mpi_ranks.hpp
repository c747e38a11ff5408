// How ranks talk, over MPI.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <upsweep/detail/ranks.hpp>
#include <upsweep/error.hpp>

namespace upsweep::detail {

/// MPI counts in an `int`, so a longer message goes in pieces. Tests lower this.
inline std::size_t most_mpi_bytes = std::size_t{1} << 30;

/// MPI's usual error handler ends the program before this can throw.
inline void check_mpi(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw Error(Errc::device_failure, std::string("upsweep::mpi: MPI failed: ") + text.data());
}

class MpiRanks final : public Ranks {
 public:
  /// It is collective.
  explicit MpiRanks(MPI_Comm comm) : comm_(comm) {
    int has_started = 0;
    int has_ended = 0;
    int is_inter = 0;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    require(has_started != 0 && has_ended == 0, "MPI is not running; call between MPI_Init and MPI_Finalize");
    require(comm != MPI_COMM_NULL, "the communicator is MPI_COMM_NULL; call only on the ranks that are in it");
    check_mpi(MPI_Comm_test_inter(comm, &is_inter));
    require(is_inter == 0, "the communicator is an intercommunicator; merge it with MPI_Intercomm_merge");
    check_mpi(MPI_Comm_rank(comm, &rank_));
    check_mpi(MPI_Comm_size(comm, &size_));
    if (size_ > 1) own_ = duplicate_of(comm);
  }

  [[nodiscard]] std::size_t rank() const override { return static_cast<std::size_t>(rank_); }
  [[nodiscard]] std::size_t size() const override { return static_cast<std::size_t>(size_); }

  // Some MPIs compare unsigned numbers as signed, so those of a `max` are sent as signed, with the top bit flipped.
  void all_reduce(std::span<std::uint64_t> words, Op op) override {
    const auto flip = [op](std::span<std::uint64_t> piece) {
      if (op != Op::max) return;
      for (std::uint64_t& word : piece) word ^= std::uint64_t{1} << 63;
    };
    while (!words.empty()) {
      const auto piece = take_piece(words);
      flip(piece);
      check_mpi(MPI_Allreduce(MPI_IN_PLACE, piece.data(), static_cast<int>(piece.size()),
                              op == Op::max ? MPI_INT64_T : MPI_UINT64_T, mpi_op(op), comm_));
      flip(piece);
    }
  }

  void all_to_all(std::span<const std::uint64_t> sent, std::span<std::uint64_t> received) override {
    check_mpi(MPI_Alltoall(sent.data(), 1, MPI_UINT64_T, received.data(), 1, MPI_UINT64_T, comm_));
  }

  void broadcast(std::span<std::byte> message, std::size_t root) override {
    while (!message.empty()) {
      const auto piece = take_piece(message);
      check_mpi(MPI_Bcast(piece.data(), static_cast<int>(piece.size()), MPI_BYTE, static_cast<int>(root), comm_));
    }
  }

  void send_and_receive(std::span<const std::byte> sent, std::size_t to, std::span<std::byte> received,
                        std::size_t from) override {
    while (!sent.empty() || !received.empty()) {
      const auto out = take_piece(sent);
      const auto in = take_piece(received);
      check_mpi(MPI_Sendrecv(out.data(), static_cast<int>(out.size()), MPI_BYTE,
                             out.empty() ? MPI_PROC_NULL : static_cast<int>(to), 0, in.data(),
                             static_cast<int>(in.size()), MPI_BYTE, in.empty() ? MPI_PROC_NULL : static_cast<int>(from),
                             0, own_, MPI_STATUS_IGNORE));
    }
  }

 private:
  static void require(bool condition, const char* cause) {
    if (!condition) throw Error(Errc::invalid_argument, std::string("upsweep::mpi: ") + cause);
  }

  template <class T>
  static std::span<T> take_piece(std::span<T>& rest) {
    const std::span<T> piece = rest.first(std::min(rest.size(), most_mpi_bytes / sizeof(T)));
    rest = rest.subspan(piece.size());
    return piece;
  }

  static MPI_Op mpi_op(Op op) {
    if (op == Op::add) return MPI_SUM;
    if (op == Op::multiply) return MPI_PROD;
    if (op == Op::max) return MPI_MAX;
    return op == Op::bit_or ? MPI_BOR : MPI_BXOR;
  }

  /// It is made once, and freed with the communicator. Its attribute is its Fortran handle, which needs no memory.
  static MPI_Comm duplicate_of(MPI_Comm comm) {
    static constexpr auto kHeldBy = [](void* attribute) {
      return MPI_Comm_f2c(static_cast<MPI_Fint>(reinterpret_cast<std::intptr_t>(attribute)));
    };
    static const int key = [] {
      const auto forget = [](MPI_Comm /*comm*/, int /*key*/, void* attribute, void* /*state*/) {
        MPI_Comm own = kHeldBy(attribute);
        return MPI_Comm_free(&own);
      };
      int made = 0;
      check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &made, nullptr));
      return made;
    }();
    void* attribute = nullptr;
    int is_found = 0;
    check_mpi(MPI_Comm_get_attr(comm, key, static_cast<void*>(&attribute), &is_found));
    if (is_found != 0) return kHeldBy(attribute);
    MPI_Comm own = MPI_COMM_NULL;
    check_mpi(MPI_Comm_dup(comm, &own));
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never used as a pointer
    check_mpi(MPI_Comm_set_attr(comm, key, reinterpret_cast<void*>(std::intptr_t{MPI_Comm_c2f(own)})));
    return own;
  }

  MPI_Comm comm_;
  MPI_Comm own_ = MPI_COMM_NULL;  // for messages between two ranks, which the program's own receives must not take
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace upsweep::detail
