// Seeded random expressions over mixed types. Each step is traced, and is also worked out for every item on the host.

#include <algorithm>
#include <random>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "support/arithmetic.hpp"

namespace conformance {
namespace {

constexpr std::size_t kCount = 2053;
constexpr std::size_t kSteps = 40;

template <class T>
struct Term {
  using Item = T;

  up::Value<T> traced;
  std::vector<T> host;
};

/// The integers come first, so that a device can be spared `double` or both floats.
using AnyTerm = std::variant<Term<I32>, Term<U32>, Term<I64>, Term<U64>, Term<U8>, Term<I16>, Term<bool>, Term<float>,
                             Term<double>>;
constexpr std::size_t kIntegerTypes = 7;

template <class To, class From>
Term<To> convert(const Term<From>& term) {
  Term<To> result{up::cast<To>(term.traced), std::vector<To>(kCount)};
  for (std::size_t i = 0; i < kCount; ++i) result.host[i] = host_cast<To, From>(term.host[i]);
  return result;
}

template <class T>
std::vector<T> noise_and_edges(U64 seed) {
  std::vector<T> items = random_items<T>(kCount, seed);
  const std::vector<T> edges = edge_values<T>();
  std::mt19937_64 random(seed + 1);
  for (std::size_t i = 0; i < kCount / 4; ++i) items[random() % kCount] = edges[random() % edges.size()];
  return items;
}

class Builder {
 public:
  Builder(U64 seed, std::size_t types) : random_(seed), types_(types) {}

  template <class T>
  void add(Term<T> term) {
    terms_.emplace_back(std::move(term));
  }

  void grow() {
    while (terms_.size() < kSteps) {
      // Where floats are allowed, they get half the steps.
      const bool floating = types_ > kIntegerTypes && random_() % 2 == 0;
      step(floating ? kIntegerTypes + random_() % (types_ - kIntegerTypes) : random_() % kIntegerTypes);
    }
  }

  /// Folds the terms into one number, so that each affects the result.
  Term<U64> digest() {
    Term<U64> sum{0, std::vector<U64>(kCount)};
    for (std::size_t t = 0; t < terms_.size(); ++t) {
      const Term<U64> term = converted<U64>(t);
      sum.traced = sum.traced * 31 + term.traced;
      for (std::size_t i = 0; i < kCount; ++i) sum.host[i] = sum.host[i] * 31 + term.host[i];
    }
    return sum;
  }

  /// The term of type T that was made `age` before the newest one, or else the oldest.
  template <class T>
  Term<T> recent(std::size_t age) {
    std::size_t found = 0;
    for (std::size_t t = terms_.size(), seen = 0; t-- > 0 && seen <= age;) {
      if (!std::holds_alternative<Term<T>>(terms_[t])) continue;
      found = t;
      ++seen;
    }
    return converted<T>(found);
  }

  [[nodiscard]] const std::string& listing() const { return listing_; }

 private:
  template <class T>
  Term<T> converted(std::size_t index) {
    return std::visit([](const auto& term) { return convert<T>(term); }, terms_[index]);
  }

  /// A host number or an earlier term, more often a late one, so that chains grow deep.
  template <class T>
  Term<T> operand(std::string& text) {
    if (random_() % 8 == 0) {
      const std::vector<T> edges = edge_values<T>();
      const T number = edges[random_() % edges.size()];
      text += " " + std::to_string(number);
      return {number, std::vector<T>(kCount, number)};
    }
    const std::size_t reach = random_() % 2 == 0 ? 4 : terms_.size();
    const std::size_t index = terms_.size() - 1 - random_() % reach;
    text += " t" + std::to_string(index);
    return converted<T>(index);
  }

  template <std::size_t I = 0>
  void step(std::size_t type) {
    if constexpr (I < std::variant_size_v<AnyTerm>) {
      if (type == I) {
        step_in<typename std::variant_alternative_t<I, AnyTerm>::Item>(type);
      } else {
        step<I + 1>(type);
      }
    }
  }

  template <class T>
  void step_in(std::size_t type) {
    const Operation<T>& operation = operations<T>()[random_() % operations<T>().size()];
    std::string text =
        "t" + std::to_string(terms_.size()) + " = " + operation.name + " in type " + std::to_string(type) + " of";
    const Term<T> a = operand<T>(text);
    const Term<T> b = operand<T>(text);
    const Term<T> c = operand<T>(text);
    Term<T> result{operation.traced(a.traced, b.traced, c.traced), std::vector<T>(kCount)};
    std::size_t changes = 0;
    for (std::size_t i = 0; i < kCount; ++i) {
      result.host[i] = static_cast<T>(operation.host(a.host[i], b.host[i], c.host[i]));
      if (i > 0 && result.host[i] != result.host[i - 1]) ++changes;
    }
    // A nearly constant term would hide faults in those before it. It stays in the trace as dead code.
    if (changes < kCount / 8) return;
    listing_ += "\n" + text;
    add(std::move(result));
  }

  std::mt19937_64 random_;
  std::size_t types_;
  std::vector<AnyTerm> terms_;
  std::string listing_;
};

/// `Real` is the type of the fourth input and of the last two outputs.
template <class Real>
void check_expression(const up::Queue& q, U64 seed, std::size_t types) {
  const auto a = noise_and_edges<I32>(seed);
  const auto b = noise_and_edges<U64>(seed + 2);
  const auto c = noise_and_edges<U8>(seed + 4);
  const auto d = noise_and_edges<Real>(seed + 6);
  const Guarded<U64> digests(q, kCount);
  const Guarded<Real> newest(q, kCount);
  const Guarded<Real> older(q, kCount);
  Builder builder(seed, types);
  Term<U64> digest;
  Term<Real> first;
  Term<Real> second;
  up::map(q, up::zip(q.upload(a), q.upload(b), q.upload(c), q.upload(d)),
          up::zip(digests.buffer(), newest.buffer(), older.buffer()), [&](auto w, auto x, auto y, auto z) {
            builder = Builder(seed, types);  // the function may be traced more than once
            builder.add<I32>({w, a});
            builder.add<U64>({x, b});
            builder.add<U8>({y, c});
            builder.add<Real>({z, d});
            builder.grow();
            digest = builder.digest();
            first = builder.recent<Real>(0);
            second = builder.recent<Real>(2);
            return std::tuple(digest.traced, first.traced, second.traced);
          });
  SCOPED_TRACE("seed " + std::to_string(seed) + builder.listing());
  EXPECT_TRUE(digests.holds(digest.host));
  EXPECT_TRUE(newest.holds(first.host));
  EXPECT_TRUE(older.holds(second.host));
}

template <class Real>
void check_expressions(const up::Queue& q, std::size_t types) {
  const U64 first = 1000 * static_cast<U64>(testing::GTEST_FLAG(random_seed)) + 100 * types;
  const U64 count = is_full_run() ? 24 : 6;
  for (U64 i = 0; i < count; ++i) check_expression<Real>(q, first + i, types);
}

DEVICE_TEST(RandomExpressions, OfIntegers) { check_expressions<I16>(q, kIntegerTypes); }

DEVICE_TEST(RandomExpressions, WithFloat) {
  NEEDS_EXACT(q);
  check_expressions<float>(q, kIntegerTypes + 1);
}

DEVICE_TEST(RandomExpressions, WithFloatAndDouble) {
  NEEDS_DOUBLE(q);
  NEEDS_EXACT(q);
  check_expressions<double>(q, kIntegerTypes + 2);
}

}  // namespace
}  // namespace conformance
