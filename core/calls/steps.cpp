#include "calls/steps.hpp"

#include <algorithm>
#include <array>

namespace upsweep::detail {

void Steps::refuse_capture(std::string_view cause) {
  if (as_part_of_call([&] { return queue_.is_capturing(); }))
    queue_.device().fail(name_of(primitive_), Errc::invalid_argument, cause);
}

std::optional<Trace>& Steps::later_room() {
  return *as_part_of_call([&] { return &later_.emplace_front(); });
}

Job& Steps::later_job() {
  return as_part_of_call([&]() -> Job& {
    if (jobs_.empty()) {
      jobs_.reserve(4);
      jobs_.push_back(first_job_);
    }
    return jobs_.emplace_back();
  });
}

// NOLINTNEXTLINE(misc-no-recursion): the step that it adds has no count
void Steps::check_count(Trace& trace, const Step& step) {
  if (!step.takes_count) trace.fail(Errc::invalid_argument, kNoCount);
  trace.begin(Stage::count);
  trace.end_with(std::array{trace.count(true)});
  if (step.outputs != 0) return;
  // That kernel will not run, and so cannot report the count.
  Trace& check = record_in(later_room(), {ir::Kind::map, 0, 1}, [&](Trace& own) {
    own.begin(Stage::store);
    own.stop_at(trace.counts());
    own.count(true);
  });
  prepare(check, {ir::Kind::map, 1, 1}, new_job());
}

const Totalling* Steps::find_totals(std::uint64_t name) const {
  const auto found = std::ranges::find(totals_, name, &Totalling::name);
  return found != totals_.end() ? &*found : nullptr;
}

Steps& Steps::before() {
  if (!before_) as_part_of_call([&] { before_ = std::make_unique<Steps>(queue_, primitive_); });
  return *before_;
}

Steps& Steps::add_composed_totals(std::uint64_t name, std::vector<View> fields) {
  as_part_of_call([&] { totals_.emplace_back(name, std::move(fields), Step{ir::Kind::reduce, 0, 0}).is_added = true; });
  return before();
}

void Steps::prepare_after_totals(Trace& trace, const Step& step) {
  Job& job = new_job();
  if (step.is_alone && prepare_fused(trace, step, totals_, job)) return;
  for (Totalling& total : totals_) {
    if (std::exchange(total.is_added, true)) continue;
    if (total.recorded().has_count()) check_count(total.recorded(), total.step);
    prepare(total.recorded(), total.step, before().new_job());
  }
  prepare(trace, step, job);
}

void Steps::take_jobs_before() {  // NOLINT(misc-no-recursion): as deep as totals are nested
  if (before_->before_) before_->take_jobs_before();
  as_part_of_call([&] {
    std::vector<Job> all(before_->jobs().begin(), before_->jobs().end());
    all.insert(all.end(), jobs().begin(), jobs().end());
    jobs_ = std::move(all);
  });
}

}  // namespace upsweep::detail
