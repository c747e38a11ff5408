// hipRTC of the HIP version FAKE_VERSION. Its code objects are text, which names that release and the first option.

#include <string>

#include "fake_entry.hpp"

using upsweep::test::give;

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): they are HIP's
FAKE_EXPORT const char* hiprtcGetErrorString(int /*status*/) { return "HIPRTC_ERROR"; }
FAKE_ENTRY(hiprtcVersion, int* major, int* minor) { return give(major, 9) + give(minor, 0); }
FAKE_ENTRY(hiprtcCreateProgram, std::string** program, const char*, const char*, int, void*, void*) {
  return give(program, new std::string);
}
FAKE_ENTRY(hiprtcDestroyProgram, std::string** program) {
  delete *program;
  return 0;
}
FAKE_ENTRY(hiprtcCompileProgram, std::string* program, int, const char** options) {
  *program = "hipRTC " + std::to_string(FAKE_VERSION / 10000000) + " " + options[0];
  return 0;
}
FAKE_ENTRY(hiprtcGetProgramLogSize, std::string*, std::size_t* bytes) { return give(bytes, 0); }
FAKE_ENTRY(hiprtcGetProgramLog, std::string*, char*) { return 0; }
FAKE_ENTRY(hiprtcGetCodeSize, std::string* program, std::size_t* bytes) { return give(bytes, program->size()); }
FAKE_ENTRY(hiprtcGetCode, std::string* program, char* code) {
  program->copy(code, program->size());
  return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
