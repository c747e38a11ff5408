#pragma once

#include <memory>
#include <upsweep/compiler.hpp>

#include "backend/backend.hpp"

/// Defines the one symbol that a plugin exports, for a class derived from backend::Backend.
#define UPSWEEP_DEFINE_PLUGIN(BackendClass)                                   \
  extern "C" UPSWEEP_EXPORT const upsweep::backend::Plugin upsweep_plugin = { \
      UPSWEEP_VERSION,                                                        \
      []() -> std::unique_ptr<upsweep::backend::Backend> { return std::make_unique<BackendClass>(); }}
