// What checked builds do after each pass. Every check throws `InternalError` with the cause.
#pragma once

#include "ir/function.h"

namespace hone {

void verify_function(const Function& function);
/// Checks what lies outside functions, and then each function.
void verify_module(Module& module);

/// A hash of everything that an edit could change.
struct Fingerprint {
  uint64_t epoch = 0;
  uint64_t flow_epoch = 0;
  uint64_t code = 0;
  uint64_t flow = 0;
};

Fingerprint fingerprint(const Function& function);
Fingerprint fingerprint(Module& module);

/// Confirms that whatever differs was recorded by a move of its epoch.
void verify_changes_were_recorded(const Fingerprint& before, const Fingerprint& after);

}  // namespace hone
