// The enumerations of SPIR-V that the interpreter names.
#pragma once

#include "grammar/grammar.h"

namespace hone::check {

using spv::BuiltIn;
using spv::Capability;
using spv::CooperativeMatrixOperands;
using spv::Decoration;
using spv::Dim;
using spv::ExecutionMode;
using spv::ExecutionModel;
using spv::FPEncoding;
using spv::FPFastMathMode;
using spv::FPRoundingMode;
using spv::FunctionControl;
using spv::FunctionParameterAttribute;
using spv::GroupOperation;
using spv::ImageOperands;
using spv::LinkageType;
using spv::Scope;
using spv::StorageClass;

}  // namespace hone::check
