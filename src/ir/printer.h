// The IR as text. docs/text-form.md describes the syntax.
#pragma once

#include <string>

#include "ir/function.h"

namespace hone {

std::string print_function(const Function& function);
std::string print_module(Module& module);

}  // namespace hone
