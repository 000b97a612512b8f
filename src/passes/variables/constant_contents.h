// The one constant that a variable holds whenever it is read, if there is one.
#pragma once

#include "analysis/module_variables.h"

namespace hone {

/// None unless every write stores a constant at a constant place, and each read is sure to find them all or to find
/// something undefined. The variable must not escape.
Value constant_contents(Module& module, const ModuleVariables& variables, const SurveyedVariable& variable);

}  // namespace hone
