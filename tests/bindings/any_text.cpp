#include "any_text.hpp"

#include <upsweep/upsweep.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstdint>
#include <stdexcept>

namespace bindings {
namespace {

constexpr std::size_t kCount = 4;
using Items = std::array<double, kCount>;
constexpr Items kUntouched = {11, 22, 33, 44};

void require_ok(upsweep_status status) {
  if (status != UPSWEEP_OK) throw std::runtime_error(upsweep_last_error());
}

struct Outcome {
  upsweep_status at_call;
  upsweep_status at_wait;
  std::string message;
  Items items;
};

/// Made once, and kept for the life of the process.
class Bench {
 public:
  Bench() {
    upsweep_device* cpu = nullptr;
    require_ok(upsweep_device_by_name("cpu", &cpu));
    require_ok(upsweep_queue_create(cpu, &queue_));
    require_ok(upsweep_buffer_wrap(queue_, UPSWEEP_CPU, UPSWEEP_DOUBLE, items_.data(), kCount, &out_));
    arguments_ = {buffer("x", UPSWEEP_FLOAT, std::array{0.0F, -1.5F, 1e30F, 3.0F}.data()),
                  buffer("k", UPSWEEP_INT32, std::array{2, 0, INT32_MIN, -1}.data()),
                  buffer("u", UPSWEEP_UINT8, std::array<std::uint8_t, kCount>{3, 1, 0, 255}.data()),
                  buffer("h", UPSWEEP_HALF, std::array<std::uint16_t, kCount>{0, 1, 0x3C00, 0xFC00}.data()),
                  upsweep_argument{"a", nullptr, UPSWEEP_DOUBLE, &a_},
                  upsweep_argument{"n", nullptr, UPSWEEP_INT64, &n_}};
  }

  Outcome run(std::string_view role, const std::string& text) {
    items_ = kUntouched;
    const char* const op = role == "op" ? text.c_str() : nullptr;
    const char* const init = role == "init" ? text.c_str() : nullptr;
    const upsweep_status status =
        role == "expression"
            ? upsweep_map(queue_, text.c_str(), out_, arguments_.data(), arguments_.size())
            : upsweep_inclusive_scan(queue_, op ? "u" : "x", out_, op, init, arguments_.data(), arguments_.size());
    const std::string message = status == UPSWEEP_OK ? "" : upsweep_last_error();
    return {status, upsweep_finish(queue_), message, items_};
  }

 private:
  upsweep_argument buffer(const char* name, upsweep_type type, const void* items) {
    upsweep_buffer* made = nullptr;
    require_ok(upsweep_upload(queue_, type, items, kCount, &made));
    return {name, made, 0, nullptr};
  }

  upsweep_queue* queue_ = nullptr;
  upsweep_buffer* out_ = nullptr;
  Items items_{};
  double a_ = 0.5;
  std::int64_t n_ = 3;
  std::array<upsweep_argument, 6> arguments_{};
};

bool has_place(std::string_view role, const std::string& text, const std::string& message) {
  const std::size_t start = message.find(": " + std::string(role) + ", ");
  if (start == std::string::npos) return false;
  const auto number_after = [&](std::string_view word) {
    return std::stoul(message.substr(message.find(word) + word.size()));
  };
  std::size_t line = message.compare(start + role.size() + 4, 4, "line") == 0 ? number_after(", line ") : 1;
  std::size_t first = 0;
  for (; line > 1; --line) {
    first = text.find('\n', first);
    if (first++ == std::string::npos) return false;
  }
  const std::size_t column = number_after(", column ");
  return column >= 1 && first + column - 1 <= std::min(text.find('\n', first), text.size());
}

std::string violation_in(std::string_view role, const std::string& text, const Outcome& outcome) {
  if (outcome.at_wait != UPSWEEP_OK && outcome.at_wait != UPSWEEP_OUT_OF_RANGE) return "the wait failed";
  if (outcome.at_call == UPSWEEP_OK) return text.size() > UPSWEEP_MAX_EXPRESSION_LENGTH ? "it is too long to pass" : "";
  if (outcome.items != kUntouched) return "a refused call wrote";
  const bool is_past_limit =
      outcome.at_call == UPSWEEP_UNSUPPORTED && outcome.message.find("limit") != std::string::npos;
  const bool is_mistake = outcome.at_call == UPSWEEP_INVALID_ARGUMENT && has_place(role, text, outcome.message);
  return is_past_limit || is_mistake ? "" : "the refusal has no limit and no place";
}

bool agree(const Outcome& a, const Outcome& b) {
  const auto same = [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); };
  return a.at_call == b.at_call && a.at_wait == b.at_wait &&
         std::equal(a.items.begin(), a.items.end(), b.items.begin(), same);
}

}  // namespace

Verdict try_text(std::string_view text) {
  static Bench bench;
  const std::string plain(text.substr(0, text.find('\0')));
  std::string retyped = plain;
  for (char& c : retyped) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  if (retyped.size() + 2 <= UPSWEEP_MAX_EXPRESSION_LENGTH) retyped += "\r\n";

  Verdict verdict;
  for (const std::string_view role : {"expression", "op", "init"}) {
    const Outcome outcome = bench.run(role, plain);
    std::string violation = violation_in(role, plain, outcome);
    if (violation.empty() && !agree(outcome, bench.run(role, retyped))) violation = "retyping changes the result";
    if (!violation.empty()) return {false, "as " + std::string(role) + ", " + violation + ": " + outcome.message};
    verdict.was_accepted |= outcome.at_call == UPSWEEP_OK;
  }
  return verdict;
}

}  // namespace bindings
