#pragma once

#include <functional>
#include <string>
#include <vector>

#include "segments.hpp"

namespace conformance {

/// Two buffers that no refused call may change.
struct Refusals {
  up::Queue q;
  Guarded<I32> first{q, 100};
  Guarded<I32> second{q, 100};
  up::Buffer<I32> x = first.buffer();
  up::Buffer<I32> y = second.buffer();

  testing::AssertionResult refuses(std::vector<std::string> words, const std::function<void()>& call) const {
    words.push_back(q.device().id());
    if (auto result = fails_with(up::Errc::invalid_argument, words, call); !result) return result;
    if (auto result = first.is_untouched(); !result) return result;
    if (auto result = second.is_untouched(); !result) return result;
    return does_ordinary_work(q);
  }
};

/// Whether `call` returns, the next wait throws, and the queue then works. The contents of `out` are unspecified, but
/// not the sentinels around it.
inline testing::AssertionResult fails_at_the_wait(const up::Queue& q, up::Errc code, const Guarded<U32>& out,
                                                  const std::function<void()>& call) {
  call();
  if (auto result = fails_with(code, {q.device().id()}, [&] { q.finish(); }); !result) return result;
  if (auto result = out.holds(q.download(out.buffer())); !result) return result;
  return follows_the_tree(q, Segments::by_offsets({3, 0, 20'000, 1}), {Form::reduce, true});
}

}  // namespace conformance
