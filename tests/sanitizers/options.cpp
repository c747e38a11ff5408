// The sanitizers' settings are part of each program, so that they hold in its children and in a run by hand.

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,misc-use-internal-linkage): their names
#pragma GCC visibility push(default)
extern "C" {

// GCC 12's runtime takes a block of thread-local data at certain addresses to have an old glibc's header, and the leak
// check then crashes.
const char* __asan_default_options() {
  return "detect_leaks=1:detect_stack_use_after_return=1:check_initialization_order=1:intercept_tls_get_addr=0";
}

// PoCL never frees its compiler. tests/faults counts the OpenCL objects that Upsweep leaves alive.
const char* __lsan_default_suppressions() { return "leak:libpocl.so\nleak:libLLVM"; }

const char* __lsan_default_options() { return "print_suppressions=0"; }

const char* __ubsan_default_options() { return "print_stacktrace=1"; }

const char* __tsan_default_options() { return "halt_on_error=1:second_deadlock_stack=1:atexit_sleep_ms=0"; }
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,misc-use-internal-linkage)
