// Takes every kind of thing across the library's boundary, in both directions.

#include <array>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>
#include <upsweep/cpu.hpp>
#include <upsweep/launch.hpp>
#include <upsweep/sharded.hpp>
#include <upsweep/upsweep.hpp>
#include <vector>

#include "describe.hpp"

namespace up = upsweep;

namespace {

using Ints = std::vector<int>;

void expect(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

#define EXPECT(...) expect(__VA_ARGS__, #__VA_ARGS__)

template <class Call>
bool fails_with(up::Errc code, std::string_view words, const Call& call) try {
  call();
  return false;
} catch (const up::Error& error) {
  return error.code() == code && std::string(error.what()).find(words) != std::string::npos;
}

void check_descriptions() {
  std::array<char, 16384> ordinary{};
  std::array<char, 16384> own{};
  describe_in_ordinary_mode(ordinary.data(), ordinary.size());
  describe_in_own_mode(own.data(), own.size());
  std::puts(own.data());
  EXPECT(own == ordinary);
  EXPECT(std::string_view(own.data()).find("cpu: \ncpu:0 is ") != std::string_view::npos);

  const std::string& id = up::Device("cpu").id();  // it outlives the handle
  for (const up::DeviceInfo& device : up::devices()) EXPECT(up::Device(device.id).name() == device.name);
  EXPECT(id == "cpu:0");
  EXPECT(&id == &up::Device("cpu").info().id);
}

void check_errors(const up::Queue& q) {
  const auto x = q.upload(Ints{1, 2, 3});
  EXPECT(fails_with(up::Errc::invalid_argument, "\"cdua\" is not a backend", [] { return up::Device("cdua"); }));
  EXPECT(fails_with(up::Errc::invalid_argument, "extents {2, 5}",
                    [&] { up::inclusive_scan(q, up::along(x, {2, 5}, 0), x); }));
  EXPECT(fails_with(up::Errc::out_of_range, "for_each", [&] {
    up::for_each(q, 1, [&](auto i) { up::store(x, i + 3, 0); });
    q.finish();
  }));
  // This one goes through the library.
  EXPECT(fails_with(up::Errc::unsupported, "an error of the program's own", [&] {
    up::for_each(q, 1, [](auto) { throw up::Error(up::Errc::unsupported, "an error of the program's own"); });
  }));
}

void check_primitives(const up::Queue& q) {
  const up::Event start = q.record();
  const auto x = q.upload(Ints{1, 2, 3, 4, 5, 6});
  const auto y = q.allocate<int>(6);
  const auto gives = [&](const Ints& items) { return q.download(y.slice(0, items.size())) == items; };

  up::map(q, x * 2, y);
  EXPECT(gives({2, 4, 6, 8, 10, 12}));
  EXPECT(up::reduce(q, x).get() == 21);
  EXPECT(up::copy_if(q, x, y, [](auto item) { return item > 4; }).get() == 2 && gives({5, 6}));

  const std::vector<std::size_t> extents = {2, 3};
  up::inclusive_scan(q, up::along(x, extents, 0), y);
  EXPECT(gives({1, 2, 3, 5, 7, 9}));
  const auto places = q.allocate<int>(2);
  up::argmax(q, up::along(x, extents, 1), up::zip(y.slice(0, 2), places));
  EXPECT(gives({3, 6}) && q.download(places) == Ints{2, 2});
  up::inclusive_scan(q, up::rows(x, 3), y);
  EXPECT(gives({1, 3, 6, 4, 9, 15}));
  up::inclusive_scan(q, up::by_offsets(x, q.upload({0, 1, 6})), y);
  EXPECT(gives({1, 2, 5, 9, 14, 20}));
  EXPECT(up::reduce(q, up::by_key(x, x / 4), y).get() == 2 && gives({6, 15}));

  up::Carry<int> carry;
  for (int piece = 0; piece < 2; ++piece) up::inclusive_scan(q, x, y, up::plus, carry);
  EXPECT(gives({22, 24, 27, 31, 36, 42}));
  EXPECT(up::sharded::reduce({q, q}, std::vector{x, x}).get() == 42);
  EXPECT(up::elapsed(start, q.record()).count() >= 0);
}

void check_own_memory_and_kernels() {
  const up::Queue q{up::Device("cpu")};
  Ints items = {1, 2, 3};
  const auto wrapped = up::cpu::wrap(q, items);
  up::inclusive_scan(q, wrapped, wrapped);
  EXPECT(items == Ints{1, 3, 6});
  up::launch(q, {1, 3}, [](int* to) { to[up::thread_index()] += 1; }, wrapped);
  EXPECT(items == Ints{2, 4, 7});
}

}  // namespace

int main() try {
  check_descriptions();
  const up::Queue q;
  check_errors(q);
  check_primitives(q);
  check_own_memory_and_kernels();
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::printf("FAILED: %s\n", error.what());
  return EXIT_FAILURE;
}
