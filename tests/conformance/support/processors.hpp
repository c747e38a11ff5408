// This process's threads, and where they may run.
#pragma once

#include <sched.h>
#include <sys/types.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace conformance {

inline cpu_set_t allowed_processors(pid_t thread = 0) {
  cpu_set_t set{};
  sched_getaffinity(thread, sizeof set, &set);
  return set;
}

inline int count_processors() {
  const cpu_set_t set = allowed_processors();
  return CPU_COUNT(&set);
}

/// The threads that the cpu backend has started.
inline std::vector<pid_t> backend_threads() {
  std::vector<pid_t> threads;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::ifstream(task.path() / "comm") >> name;
    if (name == "upsweep") threads.push_back(std::stoi(task.path().filename()));
  }
  return threads;
}

}  // namespace conformance
