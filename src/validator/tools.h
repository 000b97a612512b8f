// What the module's functions share in calling SPIRV-Tools.
#pragma once

#include <spirv-tools/libspirv.h>

#include <cstdio>
#include <memory>
#include <new>

#include "validator/interface.h"

namespace hone::validator {

template <class Object>
auto own(Object* object, void (*destroy)(Object*)) {
  return std::unique_ptr<Object, void (*)(Object*)>(object, destroy);
}

/// Takes over `found`, which may be null.
inline Verdict rejection(spv_diagnostic found, size_t place) {
  const auto diagnostic = own(found, spvDiagnosticDestroy);
  Verdict verdict{.outcome = Outcome::Invalid, .place = place};
  std::snprintf(verdict.message, sizeof verdict.message, "%s", diagnostic ? diagnostic->error : "no reason given");
  return verdict;
}

/// The verdict that `work` gives for a context of that environment. Lack of memory does not get past here.
template <class Work>
Verdict in_environment(const char* name, Work work) {
  try {
    spv_target_env environment{};
    if (!spvParseTargetEnv(name, &environment)) return {.outcome = Outcome::UnknownEnvironment};
    const auto context = own(spvContextCreate(environment), spvContextDestroy);
    return work(context.get());
  } catch (const std::bad_alloc&) {
    return {.outcome = Outcome::OutOfMemory};
  }
}

}  // namespace hone::validator
