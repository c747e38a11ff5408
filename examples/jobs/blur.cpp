// A summed-area table of an 8-bit image, and from it a box blur that reads four items a pixel whatever its radius.

#include <algorithm>

#include "job.hpp"

namespace {

constexpr int kHeight = 90;
constexpr int kWidth = 130;
constexpr int kRadius = 4;

std::vector<std::uint8_t> blur_on_host(const std::vector<std::uint8_t>& image) {
  std::vector<std::uint8_t> blurred;
  for (int pixel = 0; pixel < kHeight * kWidth; ++pixel) {
    const int row = pixel / kWidth;
    const int column = pixel % kWidth;
    int sum = 0;
    int area = 0;
    for (int r = std::max(row - kRadius, 0); r <= row + kRadius && r < kHeight; ++r) {
      for (int c = std::max(column - kRadius, 0); c <= column + kRadius && c < kWidth; ++c, ++area) {
        sum += *(image.begin() + (r * kWidth + c));
      }
    }
    blurred.push_back(static_cast<std::uint8_t>(sum / area));
  }
  return blurred;
}

}  // namespace

int main() try {
  const auto host = job::random<std::uint8_t>(std::size_t{kHeight} * kWidth, 255);

  const up::Queue q;
  const auto image = q.upload(host);
  const auto table = q.allocate<std::uint32_t>(image.size());  // the sums take its width, so none wraps at 256
  const auto blurred = q.allocate<std::uint8_t>(image.size());

  up::inclusive_scan(q, up::rows(image, kWidth), table);
  up::inclusive_scan(q, up::columns(table, kWidth), table);

  const auto sum_to = [&](auto row, auto column) {
    return up::select(column < 0, 0, table.at_or(row * kWidth + column, 0));
  };
  const auto pixels = up::zip(up::row_index<int>(kHeight, kWidth), up::column_index<int>(kHeight, kWidth));
  up::map(q, pixels, blurred, [&](auto row, auto column) {
    // The box starts after (top, left), and ends with (bottom, right).
    const auto top = up::max(row - kRadius - 1, -1);
    const auto left = up::max(column - kRadius - 1, -1);
    const auto bottom = up::min(row + kRadius, kHeight - 1);
    const auto right = up::min(column + kRadius, kWidth - 1);
    const auto sum = sum_to(bottom, right) - sum_to(top, right) - sum_to(bottom, left) + sum_to(top, left);
    return sum / ((bottom - top) * (right - left));
  });

  return job::report("box blur", q, q.download(blurred) == blur_on_host(host));
} catch (const up::Error& error) {
  return job::report(error);
}
