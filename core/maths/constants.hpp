// Written by tools/fit_maths.py.
//
// Each polynomial P is listed from its constant term up. It is the minimax fit, by Remez exchange in 240-bit
// arithmetic, for the relative error of the form above it. The error given is that before its coefficients were
// rounded.
#pragma once

#include <array>
#include <cstdint>

namespace upsweep::maths {

template <class T>
struct Constants;

// NOLINTBEGIN(modernize-use-std-numbers): a first piece belongs with the others
template <>
struct Constants<float> {
  // Each piece is the rounding of what those before it leave.
  static constexpr std::array kLn2 = {0x1.62e43p-1F, -0x1.05c61p-29F};
  static constexpr std::array kTwoThirds = {0x1.555556p-1F, -0x1.555556p-26F};
  static constexpr std::array kHalfPi = {0x1.921fb6p+0F, -0x1.777a5cp-25F, -0x1.ee59dap-50F};

  // expm1(r) = r + r^2 P(r), for P on [-0.3467, 0.3467]: 2^-26.2
  static constexpr std::array kExp = {0x1.fffffep-2F, 0x1.5554bp-3F, 0x1.555672p-5F, 0x1.12270ep-7F, 0x1.6bec1cp-10F};

  // 2 atanh(s) = 2 s + 2/3 s^3 + s^5 P(s^2), for P on [0, 0.02945]: 2^-36.8
  static constexpr std::array kLog = {0x1.999ap-2F, 0x1.2452bp-2F, 0x1.df98ep-3F};

  // tanh(x) = x + x^3 P(x^2), for P on [0, 0.3906]: 2^-27.8
  static constexpr std::array kTanh = {-0x1.555532p-2F, 0x1.11072cp-3F, -0x1.b83cfap-5F, 0x1.522ae4p-6F,
                                       -0x1.75f5c4p-8F};

  // sin(r) = r + r^3 P(r^2), for P on [0, 0.6273]: 2^-27.9
  static constexpr std::array kSin = {-0x1.555544p-3F, 0x1.1106e8p-7F, -0x1.992744p-13F};

  // cos(r) = 1 + r^2 P(r^2), for P on [0, 0.6273]: 2^-33.7
  static constexpr std::array kCos = {-0x1.p-1F, 0x1.55553cp-5F, -0x1.6c0772p-10F, 0x1.98f8e8p-16F};
};

template <>
struct Constants<double> {
  // Each piece is the rounding of what those before it leave.
  static constexpr std::array kLn2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
  static constexpr std::array kTwoThirds = {0x1.5555555555555p-1, 0x1.5555555555555p-55};
  static constexpr std::array kHalfPi = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110};

  // expm1(r) = r + r^2 P(r), for P on [-0.3467, 0.3467]: 2^-55.6
  static constexpr std::array kExp = {
      0x1.0000000000005p-1, 0x1.555555555553ap-3, 0x1.5555555552304p-5,  0x1.1111111118ee8p-7,  0x1.6c16c17ec6838p-10,
      0x1.a01a01754746p-13, 0x1.a019a7b31b2dp-16, 0x1.71de87c71a182p-19, 0x1.28a198dca7318p-22, 0x1.ae6bae9af75cdp-26};

  // 2 atanh(s) = 2 s + 2/3 s^3 + s^5 P(s^2), for P on [0, 0.02945]: 2^-73.6
  static constexpr std::array kLog = {0x1.9999999999996p-2, 0x1.2492492493028p-2, 0x1.c71c71c581d4fp-3,
                                      0x1.745d1831aadebp-3, 0x1.3b1362e139dbfp-3, 0x1.1120af57bc3f3p-3,
                                      0x1.de3468d23c97p-4,  0x1.eb094355d2eddp-4};

  // tanh(x) = x + x^3 P(x^2), for P on [0, 0.3906]: 2^-56.5
  static constexpr std::array kTanh = {-0x1.55555555555p-2,    0x1.111111110ad4p-3,   -0x1.ba1ba1b50b804p-5,
                                       0x1.664f477bc9496p-6,   -0x1.226e1644588fp-7,  0x1.d6cf2b204082ep-9,
                                       -0x1.7d68c2a8ac23cp-10, 0x1.3366e0f57aa03p-11, -0x1.df5bfcfe503a1p-13,
                                       0x1.439ff5c5b413dp-14,  -0x1.0dc4385e7a0bbp-16};

  // sin(r) = r + r^3 P(r^2), for P on [0, 0.6273]: 2^-57.8
  static constexpr std::array kSin = {-0x1.5555555555547p-3, 0x1.111111110f5abp-7,   -0x1.a01a019bb7159p-13,
                                      0x1.71de3528b218fp-19, -0x1.ae5e27f217651p-26, 0x1.5d80d40a94c61p-33};

  // cos(r) = 1 + r^2 P(r^2), for P on [0, 0.6273]: 2^-64.3
  static constexpr std::array kCos = {-0x1.p-1,
                                      0x1.5555555555536p-5,
                                      -0x1.6c16c16c1377dp-10,
                                      0x1.a01a019ad7bf9p-16,
                                      -0x1.27e4f6f3de6cbp-22,
                                      0x1.1ee9497d8a93ap-29,
                                      -0x1.8f63d09c73267p-37};
};

// NOLINTEND(modernize-use-std-numbers)

/// The bits of 2 / pi. The binary point follows the first word.
inline constexpr std::array<std::uint64_t, 20> kTwoOverPi = {
    0x0000000000000000, 0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041, 0xFE5163ABDEBBC561,
    0xB7246E3A424DD2E0, 0x06492EEA09D1921C, 0xFE1DEB1CB129A73E, 0xE88235F52EBB4484, 0xE99C7026B45F7E41,
    0x3991D639835339F4, 0x9C845F8BBDF9283B, 0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7,
    0x4F463F669E5FEA2D, 0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B6BAB};

}  // namespace upsweep::maths
