// The depth of brackets after each character of a JSON text. Brackets inside strings do not count.

#include <string>

#include "job.hpp"

namespace {

// A lexer has three states. What a stretch of text does to it is a table: two bits for the state that each leads to.
enum State : std::uint8_t { outside, inside, escaped };

constexpr int table(State from_outside, State from_inside, State from_escaped) {
  return from_outside | from_inside << 2 | from_escaped << 4;
}

auto follow(const auto& moves, auto state) { return moves >> 2 * state & 3; }

std::vector<int> depths_on_host(const std::string& text) {
  std::vector<int> depths;
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') in_string = !in_string;
    if (!in_string && (c == '[' || c == '{')) ++depth;
    if (!in_string && (c == ']' || c == '}')) --depth;
    if (in_string && c == '\\') ++i;
    depths.resize(i + 1, depth);
  }
  return depths;
}

}  // namespace

int main() try {
  std::string host = "[";
  for (int i = 0; i < 500; ++i) host += R"({"a[": [1, {"b\"]": "\\"}, "}\\\"{"], "c": [[], {}]}, )";
  host += "null]";

  const up::Queue q;
  const auto text = q.upload(host);
  const auto states = q.allocate<std::uint8_t>(text.size());
  const auto depths = q.allocate<int>(text.size());

  const auto moves =
      up::select(text == '"', table(inside, outside, inside),
                 up::select(text == '\\', table(outside, escaped, inside), table(outside, inside, inside)));
  up::inclusive_scan(q, moves, states, [](auto first, auto second) {
    const auto both = [&](State state) { return follow(second, follow(first, state)); };
    return both(outside) | both(inside) << 2 | both(escaped) << 4;
  });

  const auto step = (text == '[' || text == '{') - (text == ']' || text == '}');
  up::inclusive_scan(q, up::select(follow(states, outside) == outside, step, 0), depths);

  return job::report("JSON bracket depth", q, q.download(depths) == depths_on_host(host));
} catch (const up::Error& error) {
  return job::report(error);
}
