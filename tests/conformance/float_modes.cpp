// The caller's rounding and flush-to-zero modes change no result, and are left as they were.

#include <cfenv>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "support/child.hpp"
#include "support/folds.hpp"

namespace conformance {
namespace {

#ifdef __x86_64__
constexpr U64 kFlushBits = 0x8040;  // MXCSR: flush to zero, and denormals are zero
U64 control_word() { return __builtin_ia32_stmxcsr(); }
void set_control_word(U64 word) { __builtin_ia32_ldmxcsr(static_cast<unsigned>(word)); }
#elif defined(__aarch64__)
constexpr U64 kFlushBits = U64{1} << 24;  // FPCR: flush to zero
U64 control_word() {
  U64 word = 0;
  asm volatile("mrs %0, fpcr" : "=r"(word));
  return word;
}
void set_control_word(U64 word) { asm volatile("msr fpcr, %0" : : "r"(word)); }
#else
constexpr U64 kFlushBits = 0;
U64 control_word() { return 0; }
void set_control_word(U64) {}
#endif

/// Changes the mode while it lives.
class Mode {
 public:
  Mode(int rounding, U64 flush_bits) {
    std::fegetenv(&saved_);
    std::fesetround(rounding);
    set_control_word(control_word() | flush_bits);
  }
  Mode(const Mode&) = delete;
  Mode& operator=(const Mode&) = delete;
  ~Mode() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

/// `open_queue` and the work run in the changed mode. The answers are worked out and compared outside it.
void check_in_mode(const std::function<up::Queue()>& open_queue, int rounding, U64 flush_bits) {
  constexpr std::size_t kCount = 1'000'003;
  auto items = random_items<float>(kCount);
  for (std::size_t i = 0; i < 1000; ++i) items[i] *= 0x1p-135F;
  for (std::size_t i = 1000; i < kCount; i += 997) items[i] *= 0x1p-130F;

  std::vector<float> products;
  std::vector<float> sums;
  float total = 0;
  float tiny = 0;
  {
    const Mode mode(rounding, flush_bits);
    const up::Queue q = open_queue();
    const auto x = q.upload(items);
    const auto y = q.allocate<float>(kCount);
    up::map(q, x * 0.1 * 0.7, y);  // as floats, one of these is rounded up and the other down
    products = q.download(y);
    up::inclusive_scan(q, x, y);
    sums = q.download(y);
    total = up::reduce(q, x).get();
    tiny = up::evaluate(q, up::reduce(q, x.slice(0, 0)) + 0x1p-140).get();
    EXPECT_EQ(std::fegetround(), rounding);
    EXPECT_EQ(control_word() & kFlushBits, flush_bits);
  }
  EXPECT_TRUE(same(products, tabulate(kCount, [&](std::size_t i) { return items[i] * 0.1F * 0.7F; })));
  EXPECT_TRUE(same(sums, reference::inclusive_scan(items)));
  EXPECT_TRUE(same_value(total, reference::reduce(items)));
  EXPECT_TRUE(same_value(tiny, 0x1p-140F));
}

DEVICE_TEST(FloatModes, Rounding) {
  NEEDS_EXACT(q);
  for (const int rounding : {FE_UPWARD, FE_TOWARDZERO}) check_in_mode([&] { return q; }, rounding, 0);
}

DEVICE_TEST(FloatModes, FlushToZero) {
  NEEDS_EXACT(q);
  SKIP_UNLESS(kFlushBits != 0, "the suite cannot set flush-to-zero on this processor");
  check_in_mode([&] { return q; }, FE_TONEAREST, kFlushBits);
}

// Threads inherit the mode of the thread that starts them.
CHILD_PROGRAM(start_in_another_mode) {
  check_in_mode([] { return up::Queue(); }, FE_DOWNWARD, kFlushBits);
  check_in_mode([] { return up::Queue(); }, FE_TONEAREST, 0);
}

DEVICE_TEST(FloatModes, ChangedBeforeTheDeviceStarts) {
  NEEDS_EXACT(q);
  EXPECT_TRUE(Child(q, "start_in_another_mode").succeeds());
}

}  // namespace
}  // namespace conformance
