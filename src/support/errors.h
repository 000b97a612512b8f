// The three ways in which a run ends early. The public API catches them all.
#pragma once

#include <stdexcept>

namespace hone {

#ifdef HONE_CHECKED
inline constexpr bool checked_build = true;
#else
inline constexpr bool checked_build = false;
#endif

/// The input is not a valid module, or is past a limit.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The input may be valid, but hone cannot change it safely. It comes back as it is, with a warning.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A fault in hone itself.
struct InternalError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An assertion that only checked builds evaluate.
inline void expect(bool condition, const char* what) {
  if (checked_build && !condition) throw InternalError(what);
}

}  // namespace hone
