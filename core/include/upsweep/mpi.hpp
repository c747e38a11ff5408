// A reduce or scan of one array whose consecutive stretches are on the ranks of a communicator. It is built with your
// own MPI, so the library links none.
#pragma once

#include <mpi.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <upsweep/detail/ranks.hpp>
#include <upsweep/upsweep.hpp>

namespace upsweep {
namespace detail {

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
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  // Some MPIs compare unsigned numbers as signed, so these are sent as signed, with the top bit flipped.
  void maximise(std::span<std::uint64_t> numbers) override {
    const auto flip = [&] {
      for (std::uint64_t& number : numbers) number ^= std::uint64_t{1} << 63;
    };
    flip();
    check_mpi(
        MPI_Allreduce(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()), MPI_INT64_T, MPI_MAX, comm_));
    flip();
  }

  std::uint64_t sum_before(std::uint64_t number) override {
    std::uint64_t sum = 0;
    check_mpi(MPI_Exscan(&number, &sum, 1, MPI_UINT64_T, MPI_SUM, comm_));
    return rank_ == 0 ? 0 : sum;
  }

  void merge_all(std::span<std::byte> message, const Merge& merge) override { run(MPI_Allreduce, message, merge); }
  void merge_before(std::span<std::byte> message, const Merge& merge) override { run(MPI_Exscan, message, merge); }

  void broadcast(std::span<char> text, int root) override {
    check_mpi(MPI_Bcast(text.data(), static_cast<int>(text.size()), MPI_CHAR, root, comm_));
  }

 private:
  static void require(bool condition, const char* cause) {
    if (!condition) throw Error(Errc::invalid_argument, std::string("upsweep::mpi: ") + cause);
  }

  /// An operation gets no context but its datatype, so the Merge is an attribute of that.
  static int merge_key() {
    static const int key = [] {
      int made = 0;
      check_mpi(MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &made, nullptr));
      return made;
    }();
    return key;
  }

  // NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's
  static void apply(void* lower, void* higher, int* count, MPI_Datatype* type) {
    const Merge* merge = nullptr;
    int is_found = 0;
    MPI_Type_get_attr(*type, merge_key(), static_cast<void*>(&merge), &is_found);
    if (*count == 1) (*merge)(static_cast<const std::byte*>(lower), static_cast<std::byte*>(higher));
  }

  /// A message is one item of a type of its own, so that MPI never cuts it.
  template <class Collective>
  void run(Collective collective, std::span<std::byte> message, const Merge& merge) {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Op operation = MPI_OP_NULL;
    check_mpi(MPI_Type_contiguous(static_cast<int>(message.size()), MPI_BYTE, &type));
    check_mpi(MPI_Type_commit(&type));
    check_mpi(MPI_Type_set_attr(type, merge_key(), const_cast<Merge*>(&merge)));
    check_mpi(MPI_Op_create(apply, /*commute=*/0, &operation));
    const int status = collective(MPI_IN_PLACE, message.data(), 1, type, operation, comm_);
    MPI_Op_free(&operation);
    MPI_Type_free(&type);
    check_mpi(status);
  }

  MPI_Comm comm_;
  int rank_ = 0;
  int size_ = 0;
};

/// Calls `body` with the input as one rank's stretch.
template <class In, class Body>
void among(MPI_Comm comm, const In& in, const Body& body) {
  MpiRanks ranks(comm);
  const auto part = [&] { body(Among<In>{{in}, ranks}); };
  take_part(ranks, std::cref(part));  // a copy could run out of memory, and leave the other ranks waiting
}

}  // namespace detail

/// Every rank of the communicator makes the same call, with the same operator and init. Each returns when all have
/// finished, or all throw. The results have the bits of one call on all the items, in the order of the ranks.
namespace mpi {

template <Input In, Output Out, class F = detail::Plus, class Init = detail::NoInit>
void inclusive_scan(MPI_Comm comm, const Queue& queue, const In& in, const Out& out, F op = {}, const Init& init = {}) {
  detail::among(comm, in, [&](const auto& stretch) { upsweep::inclusive_scan(queue, stretch, out, op, init); });
}

template <Input In, Output Out, class F = detail::Plus, class Init = detail::NoInit>
void exclusive_scan(MPI_Comm comm, const Queue& queue, const In& in, const Out& out, F op = {}, const Init& init = {}) {
  detail::among(comm, in, [&](const auto& stretch) { upsweep::exclusive_scan(queue, stretch, out, op, init); });
}

/// Every rank gets the result, in its output of one item.
template <Input In, Output Out, class F = detail::Plus, class Init = detail::NoInit>
void reduce(MPI_Comm comm, const Queue& queue, const In& in, const Out& out, F op = {}, const Init& init = {}) {
  detail::among(comm, in, [&](const auto& stretch) { upsweep::reduce(queue, stretch, out, op, init); });
}

/// Every rank gets the result, as a Scalar of its queue.
template <Input In, class F = detail::Plus, class Init = detail::NoInit>
  requires(!Output<F>)
[[nodiscard]] auto reduce(MPI_Comm comm, const Queue& queue, const In& in, F op = {}, const Init& init = {}) {
  if constexpr (detail::is_operator<F>()) {
    using A = detail::Accumulator<In, detail::NoBuffer, F, Init>;
    Scalar<A> result;
    detail::among(comm, in, [&](const auto& stretch) {
      detail::CellOutput<A> out(queue, detail::Primitive::reduce);
      detail::fold_as<A>(queue, detail::Primitive::reduce, stretch, out, op, init);
      result = out.release();
    });
    return result;
  }
}

UPSWEEP_DETAIL_TAKE_FMIN_AND_FMAX([[nodiscard]] auto, reduce, (comm, queue, in), MPI_Comm comm, const Queue& queue,
                                  const auto& in)
UPSWEEP_DETAIL_TAKE_FMIN_AND_FMAX(void, reduce, (comm, queue, in, out), MPI_Comm comm, const Queue& queue,
                                  const auto& in, const auto& out)
UPSWEEP_DETAIL_TAKE_FMIN_AND_FMAX(void, inclusive_scan, (comm, queue, in, out), MPI_Comm comm, const Queue& queue,
                                  const auto& in, const auto& out)
UPSWEEP_DETAIL_TAKE_FMIN_AND_FMAX(void, exclusive_scan, (comm, queue, in, out), MPI_Comm comm, const Queue& queue,
                                  const auto& in, const auto& out)

/// A device of the backend that `Device()` would choose. The ranks of each node take its GPUs in turn. Every rank must
/// call this.
[[nodiscard]] inline Device local_device(MPI_Comm comm) {
  const detail::MpiRanks ranks(comm);
  MPI_Comm node = MPI_COMM_NULL;
  int place = 0;
  detail::check_mpi(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, ranks.rank(), MPI_INFO_NULL, &node));
  detail::check_mpi(MPI_Comm_rank(node, &place));
  detail::check_mpi(MPI_Comm_free(&node));
  return detail::device_in_turn(static_cast<std::size_t>(place));
}

}  // namespace mpi
}  // namespace upsweep
