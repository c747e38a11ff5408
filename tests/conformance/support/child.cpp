#include "child.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <system_error>
#include <utility>
#include <vector>

namespace conformance {
namespace {

std::map<std::string, Program>& programs() {
  static std::map<std::string, Program> all;
  return all;
}

std::vector<std::string> copy_environment() {
  std::vector<std::string> entries;
  for (char* const* entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

/// Copied before any backend starts: the Khronos loader cuts OCL_ICD_FILENAMES short where it lies, and a child would
/// then number its devices differently.
const std::vector<std::string> kEnvironment = copy_environment();

std::vector<std::string> environment_with(const Environment& changes) {
  std::vector<std::string> entries;
  for (const std::string& text : kEnvironment) {
    const std::string name = text.substr(0, text.find('='));
    if (!changes.contains(name) && name != "UPSWEEP_LOG" && name != "UPSWEEP_SYNC") entries.push_back(text);
  }
  for (const auto& [name, value] : changes) entries.emplace_back(name).append("=").append(value);
  return entries;
}

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (std::size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

}  // namespace

bool declare_program(const char* name, Program program) noexcept { return programs().emplace(name, program).second; }

int run_program(const std::string& name, const std::string& argument) try {
  start_watchdog();
  programs().at(name)(argument);
  return testing::UnitTest::GetInstance()->ad_hoc_test_result().Failed() ? 1 : 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

const char* emulator() { return std::getenv("UPSWEEP_TEST_EMULATOR"); }

void start_watchdog() { alarm(300); }

Child::Child(const up::Queue& q, const std::string& program, Environment changes, const std::string& argument) {
  changes.emplace("UPSWEEP_BACKEND", q.device().id());
  std::vector<std::string> environment = environment_with(changes);
  std::vector<std::string> words = {std::filesystem::read_symlink("/proc/self/exe"), "--child", program, argument};
  // The kernel cannot start a program of another processor by itself.
  if (emulator() != nullptr) words.insert(words.begin(), emulator());

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe2");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  const int error = posix_spawn(&id_, words[0].c_str(), &actions, nullptr, null_terminated(words).data(),
                                null_terminated(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    throw std::system_error(error, std::generic_category(), "posix_spawn");
  }
  pipe_ = ends[0];
}

Child::~Child() { wait(); }

void Child::wait() {
  if (pipe_ < 0) return;
  std::array<char, 4096> block{};
  while (const ssize_t count = read(pipe_, block.data(), block.size())) {
    if (count > 0) output_.append(block.data(), static_cast<std::size_t>(count));
    if (count < 0 && errno != EINTR) break;
  }
  close(std::exchange(pipe_, -1));
  status_ = -1;
  while (waitpid(id_, &status_, 0) < 0 && errno == EINTR) continue;
}

testing::AssertionResult Child::succeeds() {
  wait();
  if (status_ == 0) return testing::AssertionSuccess();
  const bool exited = WIFEXITED(status_);
  return testing::AssertionFailure() << (exited ? "the child exited with status " : "the child died of signal ")
                                     << (exited ? WEXITSTATUS(status_) : WTERMSIG(status_)) << ":\n"
                                     << output_;
}

}  // namespace conformance
