// Calls on one array whose consecutive stretches are on the ranks of a communicator. It is built with your own MPI, so
// the library links none.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <tuple>
#include <upsweep/detail/mpi_ranks.hpp>
#include <upsweep/upsweep.hpp>

namespace upsweep {
namespace detail {

/// Calls `body(ranks)`.
template <class Body>
void with_ranks(MPI_Comm comm, const Queue& queue, Primitive primitive, const Body& body) {
  MpiRanks ranks(comm);
  const auto part = [&] { body(ranks); };
  // A copy could run out of memory, and leave the other ranks waiting.
  take_part(ranks, queue, primitive, std::cref(part));
}

}  // namespace detail

/// Every rank of the communicator makes the same call, with the same operator and init, or order. Each returns when all
/// have finished, or all throw. The results have the bits of one call on all the items, in the order of the ranks.
namespace mpi {

template <Input In, Output Out, class F = detail::Plus, class Init = detail::NoInit>
void inclusive_scan(MPI_Comm comm, const Queue& queue, const In& in, const Out& out, F op = {}, const Init& init = {}) {
  detail::with_ranks(comm, queue, detail::Primitive::inclusive_scan, [&](detail::Ranks& ranks) {
    upsweep::inclusive_scan(queue, detail::among(ranks, in), out, op, init);
  });
}

template <Input In, Output Out, class F = detail::Plus, class Init = detail::NoInit>
void exclusive_scan(MPI_Comm comm, const Queue& queue, const In& in, const Out& out, F op = {}, const Init& init = {}) {
  detail::with_ranks(comm, queue, detail::Primitive::exclusive_scan, [&](detail::Ranks& ranks) {
    upsweep::exclusive_scan(queue, detail::among(ranks, in), out, op, init);
  });
}

/// Every rank gets the result, in its output of one item. With `by_index` it gets all the bins, and the operator must
/// be one that no order changes, such as `exact_sum`.
template <detail::Foldable In, Output Out, class F = detail::Plus, class Init = detail::NoInit>
void reduce(MPI_Comm comm, const Queue& queue, const In& in, const Out& out, F op = {}, const Init& init = {}) {
  detail::with_ranks(comm, queue, detail::Primitive::reduce,
                     [&](detail::Ranks& ranks) { upsweep::reduce(queue, detail::among(ranks, in), out, op, init); });
}

/// Every rank gets the result, as a Scalar of its queue.
template <Input In, class F = detail::Plus, class Init = detail::NoInit>
  requires(!Output<F>)
[[nodiscard]] auto reduce(MPI_Comm comm, const Queue& queue, const In& in, F op = {}, const Init& init = {}) {
  if constexpr (detail::is_operator<F>()) {
    using A = detail::Total<In, detail::NoBuffer, F, Init>;
    Scalar<A> result;
    detail::with_ranks(comm, queue, detail::Primitive::reduce, [&](detail::Ranks& ranks) {
      detail::CellOutput<A> out(queue, detail::Primitive::reduce);
      detail::reduce_as<A>(queue, detail::among(ranks, in), out, op, init);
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

/// Every rank gets all the counts.
template <Input Indices, Output Out>
void histogram(MPI_Comm comm, const Queue& queue, const Indices& indices, const Out& counts) {
  detail::with_ranks(comm, queue, detail::Primitive::histogram, [&](detail::Ranks& ranks) {
    detail::with_histogram(indices, counts, [&](const detail::Call& call, std::uint64_t most) {
      detail::submit_histogram_among(ranks, *queue.state(), call, most);
    });
  });
}

/// Each rank ends with as many items as it gave. `out` may be `in`.
template <Input In, Output Out, class Key = detail::Identity>
void sort(MPI_Comm comm, const Queue& queue, const In& in, const Out& out, const Key& key = {}) {
  detail::with_ranks(comm, queue, detail::Primitive::sort, [&](detail::Ranks& ranks) {
    detail::with_sorting<detail::InputItem<In>>(detail::Primitive::sort, in, in, out, key, [&](const auto& sorting) {
      detail::submit_sort_among(ranks, *queue.state(), sorting);
    });
  });
}

template <Input Keys, Input Values, Output KeysOut, Output ValuesOut, class Key = detail::Identity>
void sort_by_key(MPI_Comm comm, const Queue& queue, const Keys& keys, const Values& values, const KeysOut& keys_out,
                 const ValuesOut& values_out, const Key& key = {}) {
  detail::with_ranks(comm, queue, detail::Primitive::sort_by_key, [&](detail::Ranks& ranks) {
    detail::with_sorting<std::tuple<detail::InputItem<Keys>, detail::InputItem<Values>>>(
        detail::Primitive::sort_by_key, keys, zip(keys, values), zip(keys_out, values_out), key,
        [&](const auto& sorting) { detail::submit_sort_among(ranks, *queue.state(), sorting); });
  });
}

/// Every rank gets the first `out.size()` items of a stable descending sort.
template <Input In, Output Out, class Key = detail::Identity>
void top_k(MPI_Comm comm, const Queue& queue, const In& in, const Out& out, const Key& key = {}) {
  static_assert(detail::kHasSize<typename Out::Target>, "the output's size is top_k's k, and a sink has no size");
  detail::with_ranks(comm, queue, detail::Primitive::top_k, [&](detail::Ranks& ranks) {
    detail::with_sorting<detail::InputItem<In>>(detail::Primitive::top_k, in, in, out, key, [&](const auto& sorting) {
      detail::submit_top_k_among(ranks, *queue.state(), sorting);
    });
  });
}

/// A device of the backend that `Device()` would choose. The ranks of each node take its GPUs in turn. Every rank must
/// call this.
[[nodiscard]] inline Device local_device(MPI_Comm comm) {
  detail::MpiRanks ranks(comm);
  MPI_Comm node = MPI_COMM_NULL;
  int place = 0;
  detail::check_mpi(
      MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, static_cast<int>(ranks.rank()), MPI_INFO_NULL, &node));
  detail::check_mpi(MPI_Comm_rank(node, &place));
  detail::check_mpi(MPI_Comm_free(&node));
  return detail::device_among(ranks, static_cast<std::size_t>(place));
}

}  // namespace mpi
}  // namespace upsweep
