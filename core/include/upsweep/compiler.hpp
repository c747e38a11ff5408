// Which compilers are at work, and the macros that hide their differences. Each macro that answers a question is
// always defined, as 1 or 0, so test it with `#if`. This header includes no other.
#pragma once

// NOLINTBEGIN(modernize-macro-to-enum): they are for `#if`

// The host compiler. Under nvcc, it is the one that nvcc calls.
#ifdef __clang__
#define UPSWEEP_HOST_COMPILER_CLANG 1
#else
#define UPSWEEP_HOST_COMPILER_CLANG 0
#endif

#if defined(__GNUC__) && !defined(__clang__)
#define UPSWEEP_HOST_COMPILER_GCC 1
#else
#define UPSWEEP_HOST_COMPILER_GCC 0
#endif

#if defined(_MSC_VER) && !defined(__clang__)
#define UPSWEEP_HOST_COMPILER_MSVC 1
#else
#define UPSWEEP_HOST_COMPILER_MSVC 0
#endif

// The device compiler. nvcc hands a .cpp file straight to the host compiler, and then there is none.
#if defined(__NVCC__) && defined(__CUDACC__)
#define UPSWEEP_DEVICE_COMPILER_NVCC 1
#else
#define UPSWEEP_DEVICE_COMPILER_NVCC 0
#endif

#if defined(__clang__) && defined(__CUDA__) && !defined(__HIP__)
#define UPSWEEP_DEVICE_COMPILER_CLANG_CUDA 1
#else
#define UPSWEEP_DEVICE_COMPILER_CLANG_CUDA 0
#endif

#if defined(__clang__) && defined(__HIP__)
#define UPSWEEP_DEVICE_COMPILER_HIP 1
#else
#define UPSWEEP_DEVICE_COMPILER_HIP 0
#endif

#if UPSWEEP_DEVICE_COMPILER_NVCC || UPSWEEP_DEVICE_COMPILER_CLANG_CUDA || UPSWEEP_DEVICE_COMPILER_HIP
#define UPSWEEP_DEVICE_COMPILER_NONE 0
#else
#define UPSWEEP_DEVICE_COMPILER_NONE 1
#endif

/// A device compiler reads each file once for the host and again for the GPU. This is 1 in the latter pass.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define UPSWEEP_DEVICE_PASS 1
#else
#define UPSWEEP_DEVICE_PASS 0
#endif

/// Whether this file is compiled with OpenMP. The library uses its threads either way.
#ifdef _OPENMP
#define UPSWEEP_OPENMP 1
#else
#define UPSWEEP_OPENMP 0
#endif

// NOLINTEND(modernize-macro-to-enum)

// An #error does not stop a compiler, so the main headers are empty unless UPSWEEP_DETAIL_CAN_COMPILE is defined.
#if UPSWEEP_HOST_COMPILER_GCC && __GNUC__ < 11
#error "Upsweep needs GCC 11 or later"
#elif UPSWEEP_HOST_COMPILER_CLANG && __clang_major__ < 14
#error "Upsweep needs Clang 14 or later"
#elif UPSWEEP_HOST_COMPILER_MSVC && _MSC_VER < 1930
#error "Upsweep needs Visual Studio 2022 or later"
#elif UPSWEEP_DEVICE_COMPILER_NVCC && __CUDACC_VER_MAJOR__ < 12
#error "Upsweep needs nvcc 12 or later"
#elif !defined(__cplusplus) || (__cplusplus < 202002L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 202002L))
#error "Upsweep needs C++20: compile with -std=c++20"
#else
#define UPSWEEP_DETAIL_CAN_COMPILE
#endif

// UPSWEEP_HOST_DEVICE marks a function or lambda that may run on either side. UPSWEEP_KERNEL marks a function for
// `launch_kernel`: it is `__global__` where there is a device compiler, and an ordinary function elsewhere.
#if UPSWEEP_DEVICE_COMPILER_NONE
#define UPSWEEP_HOST_DEVICE
#define UPSWEEP_KERNEL
#elif UPSWEEP_DEVICE_COMPILER_HIP
// HIP's keywords come from its runtime's header, which may not have been included.
#define UPSWEEP_HOST_DEVICE __attribute__((host, device))
#define UPSWEEP_KERNEL __attribute__((global))
#else
#define UPSWEEP_HOST_DEVICE __host__ __device__
#define UPSWEEP_KERNEL __global__
#endif

/// Marks what a shared library exports.
#ifdef _WIN32
#define UPSWEEP_EXPORT __declspec(dllexport)
#else
#define UPSWEEP_EXPORT __attribute__((visibility("default")))
#endif

/// Marks a declaration whose use draws a warning, with this advice.
#define UPSWEEP_DEPRECATED(advice) [[deprecated(advice)]]

// Between UPSWEEP_WARNINGS_PUSH and UPSWEEP_WARNINGS_POP, each UPSWEEP_IGNORE_ macro turns off one warning of the
// compilers that it names, and means nothing to the others. GNU is GCC and Clang, and takes a flag such as "-Wshadow".
// MSVC and NVCC take a number.
#define UPSWEEP_DETAIL_PRAGMA(text) _Pragma(#text)

#if UPSWEEP_HOST_COMPILER_MSVC
#define UPSWEEP_DETAIL_HOST_WARNINGS(action) __pragma(warning(action))
#define UPSWEEP_IGNORE_GNU_WARNING(flag)
#define UPSWEEP_IGNORE_MSVC_WARNING(number) __pragma(warning(disable : number))
#else
#define UPSWEEP_DETAIL_HOST_WARNINGS(action) UPSWEEP_DETAIL_PRAGMA(GCC diagnostic action)
#define UPSWEEP_IGNORE_GNU_WARNING(flag) UPSWEEP_DETAIL_PRAGMA(GCC diagnostic ignored flag)
#define UPSWEEP_IGNORE_MSVC_WARNING(number)
#endif

#if UPSWEEP_DEVICE_COMPILER_NVCC
#define UPSWEEP_DETAIL_DEVICE_WARNINGS(action) UPSWEEP_DETAIL_PRAGMA(nv_diagnostic action)
#define UPSWEEP_IGNORE_NVCC_WARNING(number) UPSWEEP_DETAIL_PRAGMA(nv_diag_suppress number)
#else
#define UPSWEEP_DETAIL_DEVICE_WARNINGS(action)
#define UPSWEEP_IGNORE_NVCC_WARNING(number)
#endif

#define UPSWEEP_WARNINGS_PUSH UPSWEEP_DETAIL_HOST_WARNINGS(push) UPSWEEP_DETAIL_DEVICE_WARNINGS(push)
#define UPSWEEP_WARNINGS_POP UPSWEEP_DETAIL_DEVICE_WARNINGS(pop) UPSWEEP_DETAIL_HOST_WARNINGS(pop)

/// Turns off the warning about UPSWEEP_DEPRECATED, in every compiler.
#define UPSWEEP_IGNORE_DEPRECATION                        \
  UPSWEEP_IGNORE_GNU_WARNING("-Wdeprecated-declarations") \
  UPSWEEP_IGNORE_MSVC_WARNING(4996) UPSWEEP_IGNORE_NVCC_WARNING(1215) UPSWEEP_IGNORE_NVCC_WARNING(1444)
