// Looking for a vendor's files.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace upsweep::gpu {

/// As detail::environment, for a variable that says where code is loaded from. It is empty in a set-user-ID program,
/// whose environment is that of a less privileged user.
std::string place_in(const char* variable);

/// What matches a shell's `pattern`, which may have braces, within `root`: the highest version first. Nothing if `root`
/// is not absolute, as code must not come from whatever folder is current.
std::vector<std::string> files_matching(const std::filesystem::path& root, std::string_view pattern);

}  // namespace upsweep::gpu
