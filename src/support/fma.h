// a * b + c, rounded once, on every host.
#pragma once

#include <cmath>

namespace hone {

/// In integers. Rounds to nearest, and ties to even.
double software_fma(double a, double b, double c);

inline double exact_fma(double a, double b, double c) {
#ifdef __MINGW32__
  // MinGW's own rounds several times.
  return software_fma(a, b, c);
#else
  return std::fma(a, b, c);
#endif
}

}  // namespace hone
