#include "cpu/native/promoter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "cpu/native/loader.hpp"
#include "cpu/native/source.hpp"
#include "support/text.hpp"

namespace upsweep::cpu {
namespace {

using namespace std::chrono_literals;

/// About how long each takes, for a kernel of up to kUsualNodes.
constexpr std::chrono::nanoseconds kLookUpTime = 2ms;
constexpr std::chrono::nanoseconds kCompileTime = 200ms;
constexpr std::size_t kUsualNodes = 200;

struct NotCached : std::exception {};

std::int64_t price(const Kernel& kernel, std::chrono::nanoseconds usual) {
  std::size_t nodes = 0;
  for (const ir::Function* function : kernel.program.functions()) nodes += function->nodes.size();
  return usual.count() * static_cast<std::int64_t>(std::max(nodes, kUsualNodes)) / std::int64_t{kUsualNodes};
}

}  // namespace

Promoter::Promoter(backend::Host& host)
    : host_(host), is_eager_(detail::is_switched_on("UPSWEEP_CPU_COMPILE_AT_ONCE") && !Compiler::is_switched_off()) {
  try {
    compiler_.emplace();
  } catch (const Error& error) {
    absence_ = error.what();
  }
  has_given_up_ = !compiler_;
  host_.log(compiler_ ? fmt::format("busy kernels will get native code from {}", compiler_->path().string())
                      : fmt::format("only the interpreter runs: {}", absence_));
}

void Promoter::welcome(const Kernel& kernel) {
  if (!is_eager_ || !kernel.promotion.is_possible) return;
  if (!compiler_) throw Error(Errc::compile_failed, absence_);
  promote(kernel, true);
}

void Promoter::promote_if_due(const Kernel& kernel) {
  Promotion& promotion = kernel.promotion;
  const std::int64_t spent = promotion.nanoseconds.load(std::memory_order_relaxed);
  const bool may_compile = spent >= price(kernel, kCompileTime);
  if (!may_compile && (spent < price(kernel, kLookUpTime) || promotion.was_looked_up)) return;
  if (!promotion.is_possible.exchange(false)) return;  // another thread is at it
  try {
    if (promote(kernel, may_compile)) return;
    promotion.was_looked_up = true;
    promotion.is_possible = true;
  } catch (const Error& error) {
    has_given_up_ = true;
    host_.log(fmt::format("kernels that have no native code yet stay in the interpreter: {}", error.what()));
  }
}

bool Promoter::promote(const Kernel& kernel, bool may_compile) try {
  const Compiler& compiler = *compiler_;  // NOLINT(bugprone-unchecked-optional-access): the callers have checked
  const std::string source = native_source(kernel);
  const std::string key = compiler.key(source);
  LoadedCode code;
  const auto compile = [&] {
    if (!may_compile) throw NotCached();
    std::string compiled = compiler.compile(source);
    code = load_native_code(compiled);  // what does not load must not reach the cache
    return compiled;
  };
  const std::string binary = host_.cached_binary(key, compile);
  try {
    if (!code.library) code = load_native_code(binary);
  } catch (const Error& error) {
    // It may be from another system that shares the folder, with another C library.
    host_.log(fmt::format("a kernel in the disk cache counts as damaged: {}", error.what()));
    host_.replace_binary(key, compile());
  }
  kernel.promotion.finish(std::move(code));
  host_.log("a kernel now runs as native code");
  return true;
} catch (const NotCached&) {
  return false;
}

}  // namespace upsweep::cpu
