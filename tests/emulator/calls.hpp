// What a kernel asks of the emulator. Both sides compile this. A call may let other threads run before it returns.
#pragma once

#pragma GCC visibility push(default)
namespace emulated {

unsigned thread_index();
unsigned block_index();
unsigned block_count();
void* shared_memory();

/// Threads that wait for each other must do so at the same `site` in the source.
void sync_block(const char* site);
void sync_lanes(const char* site);
unsigned exchange(unsigned word, unsigned source);
unsigned long long vote(bool holds);

/// Other threads see the value some time later, and may see later stores first.
void store_relaxed(void* address, unsigned long long value, unsigned bytes);
/// Lets the warp's other lanes run, so that all are served before any comes back.
void before_local_update();
/// Lets others run. The atomic update that follows then counts as progress.
void before_update();
/// Sleeps until some atomic has changed.
void pause();

}  // namespace emulated
#pragma GCC visibility pop
