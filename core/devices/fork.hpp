#pragma once

namespace upsweep::detail {

/// Call before starting a driver. Returns false if an ancestor of this process did so before forking.
bool claim_drivers();

/// Whether this process was forked after a driver had started. Its threads and device contexts did not come along.
bool drivers_are_inherited();

}  // namespace upsweep::detail
