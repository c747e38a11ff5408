#pragma once

#include <memory>
#include <string_view>

#include "backend/backend.hpp"

namespace upsweep::detail {

/// Loads the backend's plugin from beside this library, for good. Throws `no_device` with the reason if it cannot.
std::unique_ptr<backend::Backend> load_plugin(std::string_view name);

}  // namespace upsweep::detail
