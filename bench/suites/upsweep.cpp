// Upsweep, called as a user would call it.

#include <array>
#include <functional>
#include <tuple>
#include <upsweep/upsweep.hpp>

#include "host.hpp"
#include "input.hpp"
#include "suites/suites.hpp"
#include "suites/upsweep_algorithms.hpp"
#include "suites/upsweep_grouping.hpp"
#include "suites/upsweep_ordering.hpp"
#include "suites/upsweep_segments.hpp"
#include "suites/upsweep_spoil.hpp"
#include "suites/upsweep_structs.hpp"

namespace bench {
namespace {

namespace up = upsweep;

/// The input and output for one type of item.
template <class T, class Out = T>
class Arrays {
 public:
  Arrays(const up::Queue& q, std::span<const std::byte> input)
      : q_(q), in_(q.upload(items_of<const T>(input))), out_(q.allocate<Out>(in_.size())) {}

  template <class W>
  std::function<void()> bind(const Task& task) {
    const up::Buffer<T> x = in_.slice(task.in_offset, task.count);
    const up::Buffer<Out> y = out_.slice(task.out_offset, task.count);
    read_total_ = nullptr;
    if (W::kPrimitive == Primitive::reduce) read_total_ = [this] { return static_cast<Out>(total_.get()); };
    if constexpr (W::kFused) {
      return [this, x, y] { call<W::kPrimitive>(2 * x + 1, y); };
    } else {
      return [this, x, y] { call<W::kPrimitive>(x, y); };
    }
  }

  Contender bind_segments(const Task& task) {
    read_total_ = nullptr;
    return segmented_call(q_, task, in_.slice(0, task.count), out_.slice(0, task.output_count()));
  }

  Contender bind_algorithm(const Task& task) {
    return algorithm_call(q_, task, in_.slice(0, task.count), out_.slice(0, task.count), read_total_);
  }

  void collect(const std::function<void()>& run, std::size_t first, std::span<std::byte> result) {
    const std::span<Out> items = items_of<Out>(result);
    if (read_total_) {
      run();
      items.front() = read_total_();
    } else {
      const up::Buffer<Out> y = out_.slice(first / sizeof(Out), items.size());
      spoil(q_, y);
      run();
      q_.read(y, items);
    }
  }

 private:
  template <Primitive P, class In>
  void call(const In& x, const up::Buffer<Out>& y) {
    if constexpr (P == Primitive::map) up::map(q_, x, y, [](auto v) { return 2 * v + 1; });
    if constexpr (P == Primitive::reduce) total_ = up::reduce(q_, x);
    if constexpr (P == Primitive::inclusive_scan) up::inclusive_scan(q_, x, y, kSum<T>);
    if constexpr (P == Primitive::exclusive_scan) up::exclusive_scan(q_, x, y);
  }

  up::Queue q_;
  up::Buffer<T> in_;
  up::Buffer<Out> out_;
  // A sum of integers has 64 bits. The peers' have the items' width, so only that much is checked.
  up::Scalar<std::conditional_t<std::is_integral_v<T>, std::int64_t, T>> total_;
  std::function<Out()> read_total_;  // set where the result is a Scalar
};

/// Pairs are tuples, with a buffer for each field.
template <>
class Arrays<Affine> {
 public:
  Arrays(const up::Queue& q, std::span<const std::byte> input) : q_(q), staging_(input.size() / 2) {
    const auto pairs = items_of<const Affine>(input);
    const auto floats = items_of<float>(staging_.bytes());
    for (Field& field : fields_) {
      fill_with(floats, [&](std::size_t i) { return pairs[i].*field.member; });
      field.in = q.upload(floats);
      field.out = q.allocate<float>(floats.size());
    }
  }

  template <class W>
  std::function<void()> bind(const Task& task) {
    static_assert(W::kPrimitive == Primitive::inclusive_scan);
    const auto& [scale, shift] = fields_;
    const auto x = up::zip(scale.in.slice(task.in_offset, task.count), shift.in.slice(task.in_offset, task.count));
    const auto y = up::zip(scale.out.slice(task.out_offset, task.count), shift.out.slice(task.out_offset, task.count));
    return [this, x, y] {
      up::inclusive_scan(q_, x, y, [](auto first, auto second) {
        auto [a, b] = first;
        auto [c, d] = second;
        return std::tuple(a * c, b * c + d);
      });
    };
  }

  void collect(const std::function<void()>& run, std::size_t first, std::span<std::byte> result) {
    const auto pairs = items_of<Affine>(result);
    const auto floats = items_of<float>(staging_.bytes()).first(pairs.size());
    for (const Field& field : fields_) spoil(q_, field.out);
    run();
    for (const Field& field : fields_) {
      q_.read(field.out.slice(first / sizeof(Affine), pairs.size()), floats);
      for_each_block(pairs.size(), [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) pairs[i].*field.member = floats[i];
      });
    }
  }

 private:
  struct Field {
    float Affine::* member;
    up::Buffer<float> in;
    up::Buffer<float> out;
  };

  up::Queue q_;
  HostArray staging_;
  std::array<Field, 2> fields_ = {{{&Affine::scale, {}, {}}, {&Affine::shift, {}, {}}}};
};

class UpsweepSuite final : public Suite {
 public:
  explicit UpsweepSuite(const up::Device& device) : q_(device) {}

  [[nodiscard]] const up::Queue* queue() const override { return &q_; }

  void load(const Task& task, std::span<const std::byte> input) override {
    collect_ = nullptr;
    arrays_.reset();  // first, so that the device holds one set at a time
    if (task.needs_double() && !q_.device().info().has_double) return;
    if (task.is_ordering()) {
      task.ordering.visit_key([&]<class T>(T) { create<KeyArrays<T>>(input); });
    } else if (task.is_grouping()) {
      task.visit_grouped_item([&]<class T>(T) { create<GroupedArrays<T>>(input); });
    } else {
      visit_stored(task, [&]<class W>(W) { create<Arrays<typename W::Item, typename W::Output>>(input); });
    }
  }

  std::vector<Contender> contenders(const Task& task) override {
    Contender ours = contender(task);
    if (!q_.device().info().is_gpu) ours.threads = q_.device().id();
    return {ours};
  }

  double time(const std::function<void()>& calls) override {
    const up::Event start = q_.record();
    calls();
    const up::Event stop = q_.record();
    q_.finish();
    return up::elapsed(start, stop).count();
  }

  void collect(const std::function<void()>& call, std::size_t first, std::span<std::byte> result) override {
    collect_(call, first, result);
  }

 private:
  template <class Loaded>
  void create(std::span<const std::byte> input) {
    const auto arrays = std::make_shared<Loaded>(q_, input);
    collect_ = std::bind_front(&Loaded::collect, arrays);
    arrays_ = arrays;
  }

  template <class T, class Out = T>
  Arrays<T, Out>& arrays_of() {
    return *static_cast<Arrays<T, Out>*>(arrays_.get());
  }

  Contender contender(const Task& task) {
    if (task.is_ordering()) {
      return task.ordering.visit_key([&]<class T>(T) { return static_cast<KeyArrays<T>*>(arrays_.get())->bind(task); });
    }
    if (task.is_grouping()) {
      return task.visit_grouped_item(
          [&]<class T>(T) { return static_cast<GroupedArrays<T>*>(arrays_.get())->bind(task); });
    }
    if (task.has_algorithm() && task.item_bytes() == sizeof(float)) return arrays_of<float>().bind_algorithm(task);
    if (task.cut != Cut::none) return arrays_of<float>().bind_segments(task);
    const auto bind = [&]<class W>(W) {
      return arrays_of<typename W::Item, typename W::Output>().template bind<W>(task);
    };
    return calling(visit_stored(task, bind));
  }

  up::Queue q_;
  std::shared_ptr<void> arrays_;  // the Arrays, KeyArrays or GroupedArrays of the loaded item
  std::function<void(const std::function<void()>&, std::size_t, std::span<std::byte>)> collect_;
};

}  // namespace

std::unique_ptr<Suite> make_upsweep_suite(const up::Device& device) { return std::make_unique<UpsweepSuite>(device); }

}  // namespace bench
