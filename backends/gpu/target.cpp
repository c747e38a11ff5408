#include "gpu/target.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <upsweep/error.hpp>

#include "support/text.hpp"

namespace upsweep::gpu {
namespace {

struct Setting {
  std::string_view name;
  std::size_t Tuning::* field;
  std::size_t least;
  std::size_t most;
  bool is_power_of_two;
};

constexpr std::array kSettings = {
    Setting{"map_threads", &Tuning::map_threads, 1, 1024, true},
    Setting{"map_bytes", &Tuning::map_bytes, 16, 256, true},
    Setting{"add_threads", &Tuning::add_threads, 1, 1024, true},
    Setting{"add_room", &Tuning::add_room, 0, 1 << 20, false},
    Setting{"patch_threads", &Tuning::patch_threads, 1, 1024, true},
    Setting{"patch_bytes", &Tuning::patch_bytes, 4, 256, true},
    Setting{"row_threads", &Tuning::row_threads, 1, 1024, true},
    Setting{"row_block", &Tuning::row_block, 1, 1024, true},
    Setting{"row_bytes", &Tuning::row_bytes, 4, 256, true},
    Setting{"row_fill", &Tuning::row_fill, 1, 4096, false},
    Setting{"reduce_threads", &Tuning::reduce_threads, 1, 1024, true},
    Setting{"reduce_bytes", &Tuning::reduce_bytes, 16, 256, true},
    Setting{"reduce_blocks", &Tuning::reduce_blocks, 1, 32, false},
    Setting{"spans", &Tuning::spans, 2, 32768, true},
    Setting{"scan_threads", &Tuning::scan_threads, 1, 1024, true},
    Setting{"scan_bytes", &Tuning::scan_bytes, 4, 256, true},
    Setting{"scan_items", &Tuning::scan_items, 1, 128, true},
    Setting{"scan_blocks", &Tuning::scan_blocks, 1, 32, false},
    Setting{"places", &Tuning::stages, 1, 8, false},
    Setting{"clerks", &Tuning::specialise, 0, 1, false},
    Setting{"batch_tiles", &Tuning::batch_tiles, 64, 65536, true},
    Setting{"tile_lines", &Tuning::tile_lines, 1, 32, true},
    Setting{"panels", &Tuning::panels, 0, 2, false},
    Setting{"panel_threads", &Tuning::panel_threads, 1, 512, true},
    Setting{"panel_blocks", &Tuning::panel_blocks, 1, 32, false},
    Setting{"panel_room", &Tuning::panel_room, 0, 96 << 10, false},
    Setting{"panel_bytes", &Tuning::panel_bytes, 4, 512, false},
    Setting{"panel_columns", &Tuning::panel_columns, 1, 256, true},
    Setting{"team_threads", &Tuning::team_threads, 1, 1024, true},
    Setting{"team_bytes", &Tuning::team_bytes, 4, 256, true},
    Setting{"team_blocks", &Tuning::team_blocks, 1, 32, false},
    Setting{"team_run", &Tuning::team_run, 4, 1024, true},
    Setting{"team_lanes", &Tuning::team_lanes, 1, 64, true},
    Setting{"team_fill", &Tuning::team_fill, 1, 65536, true},
    Setting{"segment_threads", &Tuning::segment_threads, 1, 1024, true},
    Setting{"segment_bytes", &Tuning::segment_bytes, 4, 256, true},
    Setting{"segment_blocks", &Tuning::segment_blocks, 1, 32, false},
    Setting{"segment_rounds", &Tuning::segment_rounds, 1, 1024, true},
    Setting{"lone_segments", &Tuning::lone_segments, 0, 1 << 20, false},
    Setting{"bin_threads", &Tuning::bin_threads, 1, 1024, true},
    Setting{"bin_blocks", &Tuning::bin_blocks, 1, 32, false},
    Setting{"bin_bytes", &Tuning::bin_bytes, 4, 256, true},
    Setting{"bin_parts", &Tuning::bin_parts, 1, 64, false},
    Setting{"bin_room", &Tuning::bin_room, 64, 1 << 20, false},
    Setting{"merge_threads", &Tuning::merge_threads, 1, 1024, true},
    Setting{"merge_items", &Tuning::merge_items, 2, 31, false},
    Setting{"merge_bytes", &Tuning::merge_bytes, 8, 256, false},
    Setting{"radix_threads", &Tuning::radix_threads, 1, 1024, true},
    Setting{"radix_bytes", &Tuning::radix_bytes, 4, 512, false},
    Setting{"radix_blocks", &Tuning::radix_blocks, 1, 32, false},
    Setting{"radix_length", &Tuning::radix_length, 1, std::size_t{1} << 44, true},
    Setting{"rank_by_votes", &Tuning::rank_by_votes, 0, 1, false},
    Setting{"epochs", &Tuning::epochs, 1, Tuning{}.epochs, true},
    Setting{"courier", &Tuning::courier, 0, 1, false},
    Setting{"two_pass", &Tuning::two_pass, 0, 1, false},
};

[[noreturn]] void refuse(std::string_view entry, std::string_view remedy) {
  throw Error(Errc::invalid_argument, fmt::format("UPSWEEP_TUNING has \"{:.80}\"; {}", entry, remedy));
}

}  // namespace

void apply_overrides(Tuning& tuning, std::string_view text) {
  for (const std::string_view entry : detail::split(text, ',')) {
    if (entry.empty()) continue;
    const auto parts = detail::split(entry, '=');
    const auto* const setting = std::ranges::find(kSettings, detail::lower_case(parts[0]), &Setting::name);
    if (parts.size() != 2 || setting == kSettings.end()) {
      std::string names;
      for (const Setting& known : kSettings) names += fmt::format("{}{}", names.empty() ? "" : ", ", known.name);
      refuse(entry, "write name=number, where the name is one of " + names);
    }
    const auto value = detail::parse_count(parts[1]);
    if (!value || *value < setting->least || *value > setting->most ||
        (setting->is_power_of_two && !std::has_single_bit(*value))) {
      refuse(entry, fmt::format("give {} from {} to {}", setting->is_power_of_two ? "a power of two" : "a number",
                                setting->least, setting->most));
    }
    tuning.*setting->field = *value;
  }
}

}  // namespace upsweep::gpu
