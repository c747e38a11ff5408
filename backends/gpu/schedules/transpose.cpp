#include "gpu/schedules/transpose.hpp"

namespace upsweep::gpu {
namespace {

constexpr std::size_t kBanks = 32;
constexpr std::uint64_t kLongLine = 2048;
constexpr std::size_t kLightFunction = 16;
constexpr std::size_t kThreadsAtOnce = 1536;

std::size_t words_across(const ir::Program& program, const std::vector<std::size_t>& streams) {
  std::size_t words = 0;
  for (const std::size_t s : streams)
    words += program.slots[s].strided == ir::Strided::across ? pieces(program.slots[s].item_bytes, 4) : 0;
  return words;
}

/// Lines that are not aligned share sectors with the next patch's, so their patches are larger.
std::size_t threads_for(const Problem& problem) {
  const backend::Lines& columns = problem.lines;
  const std::size_t usual = problem.tuning.patch_threads;
  if (std::min(columns.length, columns.stride) < kLongLine || (columns.length | columns.stride) % 4 == 0) return usual;
  const bool writes_across = words_across(problem.program, output_streams(problem.program)) != 0;
  return std::min<std::size_t>(usual * (writes_across ? 2 : 4), 1024);
}

}  // namespace

Transpose::Transpose(const Problem& problem)
    : plan_(problem, threads_for(problem)),
      words_in_(words_across(problem.program, input_streams(problem.program))),
      words_out_(words_across(problem.program, output_streams(problem.program))) {
  std::size_t each = std::min(
      fitting(problem.tuning.patch_bytes, std::max({problem.in.bytes, 4 * words_in_, 4 * words_out_, std::size_t{4}})),
      fitting(kMostWeight, weight_of(problem.program.store)));
  for (shape(problem.lines, each * plan_.threads()); !block().fits(plan_, problem.limits);
       shape(problem.lines, each * plan_.threads())) {
    if (each == 1) plan_.halve_threads(problem.limits);
    each = pieces(each, 2);
  }
  // Unbounded, the compiler keeps each item's place from one phase to the next, and so leaves room for few blocks.
  if (weight_of(problem.program.store) <= kLightFunction)
    plan_.blocks = std::clamp<std::size_t>(kThreadsAtOnce / plan_.threads(), 1, 8);
}

// It is square where the matrix allows, and never has fewer items than the block has threads.
void Transpose::shape(const backend::Lines& columns, std::size_t items) {
  const std::size_t side = std::size_t{1} << (std::bit_width(items) / 2);
  width_ = std::min(items / std::min(side, std::bit_ceil(columns.length)), std::bit_ceil(columns.stride));
  height_ = std::max(std::min(items / width_, std::bit_ceil(columns.length)), pieces(plan_.threads(), width_));
}

std::size_t Transpose::pitch() const { return height_ + (height_ < kBanks ? 1 : pieces(kBanks, width_)); }

Recipe Transpose::recipe() const {
  return {{"upsweep_map"},
          {{"HEIGHT", height_},
           {"WIDTH", width_},
           {"PITCH", pitch()},
           {"READS_ACROSS", words_in_ != 0},
           {"WRITES_ACROSS", words_out_ != 0}},
          {"transpose.h"}};
}

void Transpose::launch(Launcher& launcher) const {
  Header& header = launcher.header();
  header.bands = pieces(header.length, height_);
  header.line_blocks = pieces(header.stride, width_);
  launcher.run_all(header.lines / header.stride * header.bands * header.line_blocks);
}

}  // namespace upsweep::gpu
