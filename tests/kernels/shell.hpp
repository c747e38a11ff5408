// Hands text to the tools of the host.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace upsweep::test {

/// A new folder, which is removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// The text as one word of a shell command.
std::string quoted_word(std::string_view text);

/// Runs a shell command where the file `input` holds the text, and returns the file `output`. Throws with the command's
/// messages if it fails.
std::string run_on_text(std::string_view text, const std::string& command);

}  // namespace upsweep::test
