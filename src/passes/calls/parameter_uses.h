// What a function does with each of its parameters.
#pragma once

#include "ir/function.h"

namespace hone {

struct ParameterUse {
  bool is_used = false;  // by more than debug information
  // The rest is about the memory behind a pointer.
  bool escapes = false;     // it is used for more than plain loads and stores
  bool is_dynamic = false;  // an access chain into it has an index that is not a constant in range
  bool is_written = false;
  bool needs_input = false;  // what the caller left there may be read, or may still be there at a return
};

struct ParameterUses {
  explicit ParameterUses(const Function& function);

  Vector<ParameterUse> parameters;
  Vector<Value> debug_users;
};

}  // namespace hone
