// The headers that take most of a small file's time to compile. Ours stay out, as their warnings would be hidden.
#pragma once

// clang-tidy sees none of them, so it still notices a file that lacks an include.
#ifndef __clang_analyzer__

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <memory_resource>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#endif
