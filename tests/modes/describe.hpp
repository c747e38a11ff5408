// describe.cpp is in each program twice, in two modes, and so are the inline functions that it calls.
#pragma once

#include <cstddef>

/// These write all that the library says of the machine, as a C string.
void describe_in_ordinary_mode(char* text, std::size_t room);
void describe_in_own_mode(char* text, std::size_t room);
