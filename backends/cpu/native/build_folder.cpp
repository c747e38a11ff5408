#include "cpu/native/build_folder.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>
#include <optional>
#include <thread>
#include <utility>

#include "cpu/native/failure.hpp"
#include "support/text.hpp"

namespace upsweep::cpu {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMessages = "messages";

fs::path make_folder() {
  std::error_code error;
  const fs::path parent = fs::temp_directory_path(error);
  if (error) fail_to("find the folder for temporary files, which TMPDIR names", error.value());
  std::string path = parent / "upsweep-XXXXXX";
  if (mkdtemp(path.data()) != nullptr) return path;
  const int code = errno;
  fail_to(fmt::format("make a folder in {} (TMPDIR can name another place)", parent.native()), code);
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// The program starts in `folder`, keeps its own temporary files there, and sees none of the host's signal settings: a
/// compiler that inherited an ignored SIGCHLD could not wait for its linker. It leads a process group of its own.
pid_t spawn(std::vector<std::string>& command, int folder) {
  std::vector<std::string> variables = {"TMPDIR=."};
  for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("TMPDIR=")) variables.emplace_back(*variable);
  }
  const std::vector<char*> arguments = pointers_to(command);
  const std::vector<char*> environment = pointers_to(variables);

  sigset_t all;
  sigset_t none;
  sigfillset(&all);
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int code = posix_spawn_file_actions_addfchdir_np(&actions, folder);
  if (code == 0) code = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, kMessages, O_WRONLY | O_CREAT, 0600);
  if (code == 0) code = posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  if (code == 0) code = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, kMessages, O_RDONLY, 0);
  pid_t child = 0;
  if (code == 0) code = posix_spawn(&child, arguments[0], &actions, &attributes, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (code != 0) fail_to("start " + command[0], code);
  return child;
}

struct Ending {
  bool is_late = false;
  std::optional<int> status;  ///< Lost if the host program ignores SIGCHLD, or reaps every child.
};

Ending wait_for(pid_t child, std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (bool is_late = false;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    int status = 0;
    if (const pid_t ended = waitpid(child, &status, WNOHANG); ended != 0)
      return {is_late, ended == child ? std::optional(status) : std::nullopt};
    is_late = std::chrono::steady_clock::now() > deadline;
    if (is_late) kill(-child, SIGKILL);
  }
}

}  // namespace

BuildFolder::BuildFolder()
    : path_(make_folder()), folder_(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)) {
  struct stat status = {};
  const int code = folder_.is_open() && fstat(folder_.number(), &status) == 0 ? 0 : errno;
  if (code == 0 && detail::is_private(status)) return;
  rmdir(path_.c_str());
  if (code != 0) fail_to("open a temporary folder", code);
  throw Error(Errc::compile_failed, fmt::format("others can write to {}; set TMPDIR", path_.string()));
}

BuildFolder::~BuildFolder() {
  try {
    fs::remove_all(path_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): even with an error_code, it may throw bad_alloc
  }
}

void BuildFolder::write(const char* name, std::string_view contents) const {
  const detail::Descriptor file(openat(folder_.number(), name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file.is_open() || !file.write(contents)) fail_to("write a temporary file");
}

std::string BuildFolder::read(const char* name) const {
  const detail::Descriptor file(openat(folder_.number(), name, O_RDONLY | O_CLOEXEC));
  std::optional<std::string> contents = file.is_open() ? file.read() : std::nullopt;
  if (!contents) fail_to("read the compiler's output");
  return std::move(*contents);
}

void BuildFolder::run(std::vector<std::string> command, std::chrono::milliseconds patience) const {
  const Ending ending = wait_for(spawn(command, folder_.number()), patience);
  if (ending.is_late)
    throw Error(Errc::compile_failed, fmt::format("{} did not end within {} ms", command[0], patience.count()));
  const std::string messages = read(kMessages);
  if (ending.status ? *ending.status == 0 : messages.empty()) return;
  throw Error(Errc::compile_failed, fmt::format("{} failed{}{}", command[0], messages.empty() ? "" : ": ",
                                                detail::trimmed(std::string_view(messages).substr(0, 1000))));
}

}  // namespace upsweep::cpu
