#include "support/fma.h"

#include <gtest/gtest.h>

#include <bit>
#include <cfloat>
#include <cstdint>
#include <random>

namespace hone {
namespace {

/// The host's is the reference, since the tests run where that is right.
::testing::AssertionResult agrees_with_host(double a, double b, double c) {
  const double expected = std::fma(a, b, c);
  const double found = software_fma(a, b, c);
  if (std::isnan(expected) ? std::isnan(found) : std::bit_cast<uint64_t>(found) == std::bit_cast<uint64_t>(expected)) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << a << " * " << b << " + " << c << " is " << expected << ", not " << found;
}

TEST(SoftwareFma, AgreesOnTheEdgesOfTheFormat) {
  std::vector<double> edges;
  for (const double x : {0.0, DBL_TRUE_MIN, 3 * DBL_TRUE_MIN, DBL_MIN, 0x1p-537, 0x1p-53, 0.5, 1 - 0x1p-53, 1.0,
                         1 + DBL_EPSILON, 1.5, 0x1p53, DBL_MAX, HUGE_VAL, std::nan("")}) {
    edges.insert(edges.end(), {x, -x});
  }
  for (const double a : edges) {
    for (const double b : edges) {
      for (const double c : edges) ASSERT_TRUE(agrees_with_host(a, b, c));
    }
  }
}

TEST(SoftwareFma, AgreesOnResiduesAndTies) {
  std::mt19937_64 random;
  // Short significands make ties.
  const auto draw = [&](int range) {
    const auto significand = static_cast<double>(static_cast<int64_t>(random()) >> 10 >> random() % 53);
    return std::ldexp(significand, static_cast<int>(random() % (2 * range)) - range - 30);
  };
  for (int trial = 0; trial < 30000; ++trial) {
    const int range = trial % 2 ? 30 : 600;
    const double a = draw(range);
    const double b = draw(range);
    ASSERT_TRUE(agrees_with_host(a, b, draw(range)));
    ASSERT_TRUE(agrees_with_host(a, b, -(a * b)));
    ASSERT_TRUE(agrees_with_host(-(a / b), b, a));
  }
}

}  // namespace
}  // namespace hone
