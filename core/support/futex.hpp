// Sleeping on a word. Unlike std::atomic::wait, it takes a time limit, never spins, and keeps no state that a fork
// could cut short.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <ctime>

namespace upsweep::detail {

/// Sleeps if the word holds `expected`. It may return early. Returns false only if the time has run out.
template <class Word>
  requires(sizeof(Word) == 4)
bool sleep_on(const std::atomic<Word>& word, Word expected, const timespec* limit = nullptr) {
  return syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, expected, limit) == 0 || errno != ETIMEDOUT;
}

template <class Word>
void wake_sleepers(const std::atomic<Word>& word, int most = INT_MAX) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, most);
}

}  // namespace upsweep::detail
