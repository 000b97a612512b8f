// The entry points of a module, what each reaches, and their lists of variables.
#pragma once

#include "ir/function.h"

namespace hone {

Vector<Value> entry_points_of(const Module& module);

inline spv::ExecutionModel execution_model(const Module& module, Value entry_point) {
  return module[entry_point].literal_as<spv::ExecutionModel>(0);
}

inline std::span<const Value> listed_variables(const Module& module, Value entry_point) {
  return module[entry_point].ids().subspan(1);
}

void set_listed_variables(Module& module, Value entry_point, std::span<const Value> variables);

/// Whether an entry point that uses the global variable has to list it.
bool must_be_listed(const Module& module, Value variable);

/// What the code of an entry point names, directly or not. Debug instructions do not count.
struct StaticUses {
  StaticUses(Module& module, Value entry_point);

  Vector<Function*> functions;
  Vector<Value> variables;  // the global ones
};

}  // namespace hone
