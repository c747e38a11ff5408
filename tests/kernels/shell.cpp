#include "shell.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <system_error>

namespace upsweep::test {
namespace {

namespace fs = std::filesystem;

std::string contents(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::absolute(fs::temp_directory_path() / "upsweep-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string quoted_word(std::string_view text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return word + "'";
}

std::string run_on_text(std::string_view text, const std::string& command) {
  const TemporaryFolder folder;
  std::ofstream(folder.path() / "input", std::ios::binary) << text;
  const std::string line = "cd " + quoted_word(folder.path().string()) + " && " + command + " 2>messages";
  if (std::system(line.c_str()) != 0) {  // NOLINT(bugprone-command-processor)
    throw std::runtime_error(command + " failed:\n" + contents(folder.path() / "messages"));
  }
  return contents(folder.path() / "output");
}

}  // namespace upsweep::test
