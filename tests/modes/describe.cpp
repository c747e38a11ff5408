#include "describe.hpp"

#include <cstdio>
#include <string>
#include <upsweep/cpu.hpp>
#include <upsweep/device.hpp>

namespace up = upsweep;

namespace {

std::string text_of(const up::DeviceInfo& device) {
  std::string text = device.id + " is " + device.name + " with " + std::to_string(device.memory);
  for (const bool flag : {device.exact, device.has_double, device.is_gpu}) text += flag ? " yes" : " no";
  return text + "\n";
}

}  // namespace

void DESCRIBE(char* text, std::size_t room) {
  std::string all;
  for (const up::BackendInfo& backend : up::backends()) {
    all += backend.name + ": " + backend.reason + "\n";
    for (const up::DeviceInfo& device : backend.devices) all += text_of(device);
  }
  for (const up::DeviceInfo& device : up::devices()) all += text_of(device);
  const up::Device cpu("cpu");
  const up::cpu::CompilerInfo compiler = up::cpu::check_compiler();
  all += text_of(cpu.info()) + cpu.id() + cpu.name() + "\ncompiler: " + compiler.path + compiler.reason;
  std::snprintf(text, room, "%s", all.c_str());
}
