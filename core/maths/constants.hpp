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
  static constexpr std::array kLog2OfE = {0x1.715476p+0F, 0x1.4ae0cp-26F};
  static constexpr std::array kLog10OfE = {0x1.bcb7b2p-2F, -0x1.5b235ep-27F};
  static constexpr std::array kLog10Of2 = {0x1.344136p-2F, -0x1.ec10cp-27F};
  static constexpr std::array kHalfRootPi = {0x1.c5bf8ap-1F, -0x1.c96212p-26F};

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

  // 2^r = 1 + r P(r), for P on [-0.5, 0.5]: 2^-28.9
  static constexpr std::array kExp2 = {0x1.62e43p-1F,  0x1.ebfbdcp-3F,  0x1.c6aeeap-5F,
                                       0x1.3b2d4ap-7F, 0x1.5f3d76p-10F, 0x1.41fc54p-13F};

  // sinh(x) = x + x^3 P(x^2), for P on [0, 2.25]: 2^-28.4
  static constexpr std::array kSinh = {0x1.55555p-3F, 0x1.1112a2p-7F, 0x1.9f8fccp-13F, 0x1.846a34p-19F};

  // log1p(t) = t + t^2 P(t - 1/2), for P on [-0.5, 0.5]: 2^-27.5
  static constexpr std::array kLog1p = {-0x1.833704p-2F, 0x1.6f0d74p-3F,  -0x1.7de0aep-4F,
                                        0x1.a28596p-5F,  -0x1.d99532p-6F, 0x1.10e722p-6F,
                                        -0x1.4d726ep-7F, 0x1.c645c8p-8F,  -0x1.b3881cp-9F};

  // tan(r) = r + r^3 P(r^2), for P on [0, 0.6273]: 2^-29.4
  static constexpr std::array kTan = {0x1.555562p-2F, 0x1.110d1ep-3F,   0x1.baf052p-5F, 0x1.5bd744p-6F,
                                      0x1.678ef2p-7F, -0x1.70a972p-14F, 0x1.24a6f4p-8F};

  // asin(x) = x + x^3 P(x^2), for P on [0, 0.25]: 2^-27.6
  static constexpr std::array kAsin = {0x1.5555c8p-3F, 0x1.330202p-4F, 0x1.747b12p-5F, 0x1.8c4a92p-6F, 0x1.594df4p-5F};

  // atan(x) = x + x^3 P(x^2 - 1/2), for P on [-0.5, 0.5]: 2^-28.5
  static constexpr std::array kAtan = {-0x1.09615ep-2F, 0x1.c5e5bcp-4F, -0x1.c10cbp-5F,
                                       0x1.dd6a3cp-6F,  -0x1.08a7ap-6F, 0x1.2c7d66p-7F,
                                       -0x1.6a7d3ap-8F, 0x1.ea4a16p-9F, -0x1.d6cf16p-10F};

  // erf(x) = x + x P(x^2), for P on [0, 1]: 2^-29.6
  static constexpr std::array kErf = {0x1.06eba8p-3F, -0x1.81273ep-2F, 0x1.ce2cf6p-4F, -0x1.b7f8f8p-6F,
                                      0x1.54055p-8F,  -0x1.a3f5bp-11F, 0x1.4969b8p-14F};

  // erf(1 + t) = 1 - 2^P(t), for P on [0, 3]: 2^-29.8
  static constexpr std::array kErfTail = {-0x1.558eaep+1F, -0x1.e7532p+1F,  -0x1.37638p+0F, -0x1.ea807ep-5F,
                                          0x1.d3be84p-7F,  -0x1.59c874p-9F, 0x1.19aaf6p-12F};

  // erfc(x) = exp(u P(u - 1/2) - x^2) / (1 + 2 x), with u = x / (x + 2), for P on [-0.5, 0.335]: 2^-28.5
  static constexpr std::array kErfc = {0x1.f4baa8p-2F, -0x1.44c054p+0F, 0x1.79d26cp+0F, -0x1.0ca33cp+0F,
                                       0x1.7de562p-1F, -0x1.104f8ep+0F, 0x1.5c36cap+0F, -0x1.06f422p+0F,
                                       0x1.caca1ap-1F, -0x1.253a48p+1F, 0x1.4583bcp+1F, 0x1.b2f324p+1F,
                                       0x1.ec594ep-5F, -0x1.eca464p+3F};

  // erfinv(x)^2 = w (pi/4 + u P(u - 3/8)), with w = -log(1 - x^2) and u = w / (w + 8), for P on [-0.375, 0.292]:
  // 2^-27.7
  static constexpr std::array kErfinv = {0x1.87e0a4p-3F, 0x1.5457e6p-4F, -0x1.28f002p-3F, -0x1.31737ap-4F,
                                         0x1.a06d8ap-2F, 0x1.de0698p-3F, -0x1.2d2952p+0F, -0x1.71de82p-1F,
                                         0x1.8e871ap+1F, 0x1.958bc2p+0F, -0x1.11e37p+2F};

  // -2 log1p(f) = f P(f), for P on [-0.2929, 0.4142]: 2^-22.5
  static constexpr std::array kSquaredRadius = {-0x1.fffffep+0F, 0x1.00007ap+0F, -0x1.5559dp-1F,  0x1.ff62f4p-2F,
                                                -0x1.9791bp-2F,  0x1.6145ecp-2F, -0x1.4c1b84p-2F, 0x1.9dcbf6p-3F};

  // sin(pi t) = t P(t^2), for P on [0, 0.25]: 2^-27.5
  static constexpr std::array kSinPi = {0x1.921fb6p+1F, -0x1.4abbc2p+2F, 0x1.4668aep+1F, -0x1.324cc4p-1F,
                                        0x1.3db024p-4F};

  // cos(pi t) = P(t^2), by its absolute error, for P on [0, 0.25]: 2^-24.4
  static constexpr std::array kCosPi = {0x1.fffffep-1F, -0x1.3bd3a6p+2F, 0x1.03bd04p+2F, -0x1.54f608p+0F,
                                        0x1.c1f058p-3F};
};

template <>
struct Constants<double> {
  // Each piece is the rounding of what those before it leave.
  static constexpr std::array kLn2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
  static constexpr std::array kTwoThirds = {0x1.5555555555555p-1, 0x1.5555555555555p-55};
  static constexpr std::array kHalfPi = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110};
  static constexpr std::array kLog2OfE = {0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56};
  static constexpr std::array kLog10OfE = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};
  static constexpr std::array kLog10Of2 = {0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59};
  static constexpr std::array kHalfRootPi = {0x1.c5bf891b4ef6bp-1, -0x1.618f13eb7ca89p-55};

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

  // 2^r = 1 + r P(r), for P on [-0.5, 0.5]: 2^-58.1
  static constexpr std::array kExp2 = {0x1.62e42fefa39efp-1,  0x1.ebfbdff82c5a4p-3,  0x1.c6b08d7049feap-5,
                                       0x1.3b2ab6fba01b8p-7,  0x1.5d87fe78cd1b1p-10, 0x1.4309130eb65fap-13,
                                       0x1.ffcbfbaa98b88p-17, 0x1.62bfc7fa2aac2p-20, 0x1.b5267b8057ecep-24,
                                       0x1.e61aa53a91857p-28, 0x1.e79c77fb76389p-32};

  // sinh(x) = x + x^3 P(x^2), for P on [0, 2.25]: 2^-63.4
  static constexpr std::array kSinh = {0x1.5555555555555p-3,  0x1.1111111111134p-7,  0x1.a01a01a017492p-13,
                                       0x1.71de3a57136a3p-19, 0x1.ae6455641dd7dp-26, 0x1.6124cf68b4188p-33,
                                       0x1.ae4da932edfb5p-41, 0x1.a11f7464e95b9p-49};

  // log1p(t) = t + t^2 P(t - 1/2), for P on [-0.5, 0.5]: 2^-59.2
  static constexpr std::array kLog1p = {-0x1.833704d019edp-2,   0x1.6f0d7bd624bd6p-3,   -0x1.7ddf1fe86ab4p-4,
                                        0x1.a279c04c7ece1p-5,   -0x1.da348248a496cp-6,  0x1.131116f7edebap-6,
                                        -0x1.44ba45c792cd5p-7,  0x1.84905141cd801p-8,   -0x1.d5fafc554efa8p-9,
                                        0x1.1ebce16688bafp-9,   -0x1.60745647169b4p-10, 0x1.b3ef2f6dc7671p-11,
                                        -0x1.0ef6481d75b8ep-11, 0x1.522fc40ac4945p-12,  -0x1.a9957e03ae209p-13,
                                        0x1.0f3ed1eaa7862p-13,  -0x1.4b9ea8ec2aec1p-14, 0x1.718a27408d719p-15,
                                        -0x1.17b58fb47442cp-15, 0x1.18abe22f472dfp-15,  -0x1.167d394f9fbd8p-16};

  // tan(r) = r + r^3 P(r^2), for P on [0, 0.6273]: 2^-59.6
  static constexpr std::array kTan = {0x1.555555555556p-2,   0x1.111111111031fp-3,   0x1.ba1ba1bae3d7ap-5,
                                      0x1.664f48555226p-6,   0x1.226e3b7e3c873p-7,   0x1.d6d2be7ea2124p-9,
                                      0x1.7db3d748380a6p-10, 0x1.34a55c1040f75p-11,  0x1.003933f1e6221p-12,
                                      0x1.5801b92ae14a6p-14, 0x1.25b8c84552be3p-14,  -0x1.e9a279d497f04p-16,
                                      0x1.b0db57011667cp-15, -0x1.afe3331d1310ap-16, 0x1.53c471c5b460bp-17};

  // asin(x) = x + x^3 P(x^2), for P on [0, 0.25]: 2^-59.9
  static constexpr std::array kAsin = {
      0x1.5555555555577p-3, 0x1.333333332e102p-4,  0x1.6db6db7214214p-5, 0x1.f1c71a9469674p-6, 0x1.6e8bdeed4aa6p-6,
      0x1.1c49ef8df2fa1p-6, 0x1.ca1f9edd5d2c5p-7,  0x1.758507af0d307p-7, 0x1.613f2b77753abp-7, 0x1.e5d0c0da5861fp-9,
      0x1.63a6e707cda04p-6, -0x1.580b647832885p-6, 0x1.0b4ad897cedbep-5};

  // atan(x) = x + x^3 P(x^2 - 1/2), for P on [-0.5, 0.5]: 2^-57.6
  static constexpr std::array kAtan = {
      -0x1.09615e90afcd2p-2,  0x1.c5e5c41d92f46p-4,  -0x1.c10b0d776d0cdp-5,  0x1.dd5caa4ce65c8p-6,
      -0x1.08fa5f921838bp-6,  0x1.2ee0b60445924p-7,  -0x1.618d9a027d4e3p-8,  0x1.a3527ed924a7dp-9,
      -0x1.f79028a674584p-10, 0x1.316aa07fdfbe9p-10, -0x1.758ed481b7557p-11, 0x1.cc009ed7bfb9ep-12,
      -0x1.1cc433b10b966p-12, 0x1.637bf2642f11dp-13, -0x1.c1273e6bc5b21p-14, 0x1.12943a9dda60fp-14,
      -0x1.35f25da37b4dbp-15, 0x1.c91c06ac7acf6p-16, -0x1.bcfa1ae7ca75ap-16, 0x1.bbc408a8a383dp-17};

  // erf(x) = x + x P(x^2), for P on [0, 1]: 2^-56.9
  static constexpr std::array kErf = {0x1.06eba8214db68p-3,   -0x1.812746b0379bdp-2,  0x1.ce2f21a040d16p-4,
                                      -0x1.b82ce311fa93dp-6,  0x1.565bccf92b2fbp-8,   -0x1.c02db03dd733dp-11,
                                      0x1.f9a2baa90133bp-14,  -0x1.f4ca4d6f5ab2cp-17, 0x1.b97fd3da2a917p-20,
                                      -0x1.5c0726f02bc45p-23, 0x1.d71b0efe1b8fcp-27,  -0x1.abae487146cf7p-31};

  // erf(1 + t) = 1 - 2^P(t), for P on [0, 5]: 2^-57.0
  static constexpr std::array kErfTail = {-0x1.558eada6637f3p+1,  -0x1.e75328fe78c3p+1,   -0x1.37627e9b5d727p+0,
                                          -0x1.eb31368620876p-5,  0x1.da576418868ecp-7,   -0x1.7603da9f292e6p-9,
                                          0x1.6701cba7ba254p-12,  0x1.3e3b663fbe78bp-15,  -0x1.49257f305d996p-15,
                                          0x1.d411997c1c59fp-17,  -0x1.9c63ca4d1d8a3p-19, 0x1.3ad79f6f41a5fp-22,
                                          0x1.6c7af4a2f8227p-24,  -0x1.a18b9d3f039dep-25, 0x1.aa2cec155cd0ep-27,
                                          -0x1.083de8cb3f3d9p-29, 0x1.7ef769ce9fa32p-33,  -0x1.f45fe6c543d71p-38};

  // erfc(x) = exp(u P(u - 1/2) - x^2) / (1 + 2 x), with u = x / (x + 2), for P on [-0.5, 0.432]: 2^-57.8
  static constexpr std::array kErfc = {
      0x1.f4baa892dc6e7p-2,  -0x1.44c05086787ebp+0, 0x1.79d2511743e07p+0,  -0x1.0ca58cd53ce18p+0, 0x1.7dfdb0bf0614p-1,
      -0x1.0fc659855587p+0,  0x1.5a61e33fd6486p+0,  -0x1.14f20c5a1977ep+0, 0x1.0388aa09e5756p+0,  -0x1.9222599c9fa78p+0,
      0x1.b61b8776fed0ap+0,  -0x1.5b9de78d363d3p+0, 0x1.d08aa01abb5d4p+0,  -0x1.404dc7f2de4bap+1, 0x1.1760476638641p+1,
      -0x1.2b4d008b7ef58p+1, 0x1.bb21c0da0c141p+1,  -0x1.a40f903eab036p+1, 0x1.a9433ee7de72dp+1,  -0x1.d05a8ad38b9ep+2,
      0x1.8c6675a6fa588p+2,  0x1.9c4b13ba66535p+3,  0x1.5f298992b877cp+1,  -0x1.a7a078dd6662p+6,  0x1.6df342d38c0c7p+4,
      0x1.65f44adb62621p+8,  -0x1.808ed6c0dc6a5p+3, -0x1.d95adc5ca709bp+9, 0x1.f8ce7eacaf8abp+3,  0x1.621a6a27333b6p+10,
      0x1.4bcf748b339f5p+6,  -0x1.0a635889f6793p+10};

  // erfinv(x)^2 = w (pi/4 + u P(u - 3/8)), with w = -log(1 - x^2) and u = w / (w + 8), for P on [-0.375, 0.444]:
  // 2^-57.6
  static constexpr std::array kErfinv = {
      0x1.87e0a4cab45d3p-3,  0x1.54589cc6efc0ap-4,   -0x1.28f37e1df55dcp-3,  -0x1.320b55d48e3aap-4,
      0x1.a153295262585p-2,  0x1.efa639d960924p-3,   -0x1.372832841dd3fp+0,  -0x1.e03efb7dd26ecp-1,
      0x1.efa3aa9bfe6f3p+1,  0x1.0ca00620223afp+2,   -0x1.69744c530e81ep+3,  -0x1.fc74f10afaf0dp+3,
      0x1.051c41d3d4506p+5,  0x1.a9945212df2c7p+5,   -0x1.a0154eb0f2478p+6,  -0x1.5c125d049325ap+7,
      0x1.806dc34fd8cap+8,   0x1.42c820f2b181cp+9,   -0x1.683a7f672130fp+10, -0x1.3b54cf95dd3bbp+11,
      0x1.42baff5cd244ep+12, 0x1.107588f598694p+13,  -0x1.20a070e6b0684p+14, -0x1.67a40c9396432p+14,
      0x1.f9f537a7a50fap+15, 0x1.1c14d7e5c8f6bp+15,  -0x1.6fb034537eed1p+17, 0x1.10d8079fcc31cp+13,
      0x1.634dda4fb4115p+18, -0x1.612111de4d3c6p+17, -0x1.4575971652975p+18, 0x1.0feee6659f5bdp+18};

  // -2 log1p(f) = f P(f), for P on [-0.2929, 0.4142]: 2^-54.2
  static constexpr std::array kSquaredRadius = {-0x1.p+1,
                                                0x1.ffffffffffff9p-1,
                                                -0x1.5555555554fe4p-1,
                                                0x1.0000000000a1ep-1,
                                                -0x1.9999999a53c58p-2,
                                                0x1.5555555537d1cp-2,
                                                -0x1.249248d7ba6b1p-2,
                                                0x1.ffffff7b3c54bp-3,
                                                -0x1.c71c91704a89ap-3,
                                                0x1.9999ce1dfeb51p-3,
                                                -0x1.74597d83541e7p-3,
                                                0x1.554cbe5ac93bfp-3,
                                                -0x1.3b4e591d4735fp-3,
                                                0x1.254e7b4c09d32p-3,
                                                -0x1.0f2e9098f4678p-3,
                                                0x1.ee906d412c884p-4,
                                                -0x1.e96145f57c29p-4,
                                                0x1.16789ad93fa7bp-3,
                                                -0x1.037ce441b0e6cp-3,
                                                0x1.cfac2811a1e4fp-5};

  // sin(pi t) = t P(t^2), for P on [0, 0.25]: 2^-61.8
  static constexpr std::array kSinPi = {0x1.921fb54442d18p+1,  -0x1.4abbce625be52p+2,  0x1.466bc6775aa6dp+1,
                                        -0x1.32d2cce6274f9p-1, 0x1.507834851798ap-4,   -0x1.e3074ddca0e17p-8,
                                        0x1.e8f35e8902e1ep-12, -0x1.6f7975f5488d5p-16, 0x1.9d1b9ac3d635fp-21};

  // cos(pi t) = P(t^2), by its absolute error, for P on [0, 0.25]: 2^-57.8
  static constexpr std::array kCosPi = {0x1.p+0,
                                        -0x1.3bd3cc9be45dbp+2,
                                        0x1.03c1f081b599p+2,
                                        -0x1.55d3c7e3bfb6dp+0,
                                        0x1.e1f506813820bp-3,
                                        -0x1.a6d1efc89c7c9p-6,
                                        0x1.f9d2546419d6ap-10,
                                        -0x1.b6958029543e8p-14,
                                        0x1.16796fd39d177p-18};
};

// NOLINTEND(modernize-use-std-numbers)

/// The bits of 2 / pi. The binary point follows the first word.
inline constexpr std::array<std::uint64_t, 20> kTwoOverPi = {
    0x0000000000000000, 0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041, 0xFE5163ABDEBBC561,
    0xB7246E3A424DD2E0, 0x06492EEA09D1921C, 0xFE1DEB1CB129A73E, 0xE88235F52EBB4484, 0xE99C7026B45F7E41,
    0x3991D639835339F4, 0x9C845F8BBDF9283B, 0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7,
    0x4F463F669E5FEA2D, 0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B6BAB};

}  // namespace upsweep::maths
