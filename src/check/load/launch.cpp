#include "check/load/launch.h"

#include <algorithm>
#include <set>
#include <string>

#include "check/load/ports.h"

namespace hone::check {
namespace {

constexpr unsigned fragment_lanes = 64;
constexpr unsigned independent_lanes = 16;
// A kernel's pointer may be the start of an array.
constexpr uint32_t cells_behind_kernel_pointer = 64;

void collect_call_tree(Program& program, Launch& launch) {
  std::set<Id> seen = {launch.function.id};
  launch.call_tree = {&launch.function};
  for (size_t i = 0; i < launch.call_tree.size(); ++i) {
    const Function& function = *launch.call_tree[i];
    launch.traits |= function.traits;
    launch.traits.has_effect |= function.blocks.empty();
    for (const Id callee : function.callees) {
      if (seen.insert(callee).second) launch.call_tree.push_back(&program.function(callee));
    }
  }
}

void collect_globals(const Program& program, Launch& launch) {
  std::set<Id> ids(program.variables_in_constants().begin(), program.variables_in_constants().end());
  // An output's initializer counts even if no code names the variable.
  for (const Id id : launch.entry.interface) {
    if (program.variable(id).storage == StorageClass::Output) ids.insert(id);
  }
  for (const Function* function : launch.call_tree) ids.insert(function->globals.begin(), function->globals.end());
  for (const Id id : ids) {
    if (id >= program.module().first_function()) throw CannotRun("an entry point lists a local variable");
    const Variable& variable = launch.globals.emplace_back(program.variable(id));
    launch.traits.has_effect |= variable.storage == StorageClass::Output && variable.initializer != 0;
    add_ports(program, variable, launch);
  }
  std::ranges::sort(launch.outputs, {}, &Port::place);
  // Outside Vulkan a variable may lack a location. Nothing then says which of the other module's it matches.
  for (size_t i = 1; i < launch.outputs.size(); ++i) {
    if (launch.outputs[i - 1].place == launch.outputs[i].place) throw CannotRun("two outputs have the same location");
  }
}

void apply_float_mode(const Program& program, const Statement& mode, FloatModes& modes) {
  for (unsigned index = 0; index < scalar_count; ++index) {
    const auto format = Scalar(index);
    if (bit_width(format) != mode[2] || format < Scalar::F16) continue;
    FloatMode& target = modes[index];
    switch (ExecutionMode(mode[1])) {
      case ExecutionMode::DenormPreserve: target.denormals = Denormals::Preserved; break;
      case ExecutionMode::DenormFlushToZero: target.denormals = Denormals::Flushed; break;
      case ExecutionMode::RoundingModeRTE: target.rounding = FPRoundingMode::RTE; break;
      case ExecutionMode::RoundingModeRTZ: target.rounding = FPRoundingMode::RTZ; break;
      case ExecutionMode::SignedZeroInfNanPreserve:
        for (const auto flag : {FPFastMathMode::NotNaN, FPFastMathMode::NotInf, FPFastMathMode::NSZ}) {
          target.fast_math &= ~static_cast<Word>(flag);
        }
        break;
      default: break;
    }
  }
  if (ExecutionMode(mode[1]) == ExecutionMode::FPFastMathDefault) {
    modes[static_cast<unsigned>(program.types()[mode[2]].scalar)].fast_math =
        static_cast<Word>(program.constant(mode[3]).bits);
  }
}

void read_execution_modes(const Program& program, Launch& launch) {
  const Module& module = program.module();
  std::vector<const Statement*> modes;
  for (const Id id : module.execution_modes()) {
    if (module[id][0] == launch.entry.function) modes.push_back(&module[id]);
  }
  const bool has_defaults = std::ranges::any_of(
      modes, [](const Statement* mode) { return ExecutionMode((*mode)[1]) == ExecutionMode::FPFastMathDefault; });
  const Word every_flag = ~static_cast<Word>(FPFastMathMode::Fast);
  launch.float_modes.fill({.fast_math = module.is_kernel() || has_defaults ? 0 : every_flag,
                           .denormals = module.is_kernel() ? Denormals::Preserved : Denormals::Either,
                           .rounding = std::nullopt});

  const auto value_of = [&](Id id) { return static_cast<uint32_t>(program.constant(id).bits); };
  for (const Statement* mode : modes) {
    const Statement& s = *mode;
    switch (ExecutionMode(s[1])) {
      case ExecutionMode::LocalSize: launch.size = {s[2], s[3], s[4]}; break;
      case ExecutionMode::LocalSizeId: launch.size = {value_of(s[2]), value_of(s[3]), value_of(s[4])}; break;
      case ExecutionMode::OutputVertices:
        if (launch.is(ExecutionModel::TessellationControl)) launch.size[0] = s[2];
        break;
      case ExecutionMode::DerivativeGroupQuadsKHR: launch.has_square_quads = true; break;
      case ExecutionMode::ArithmeticPoisonKHR: launch.arithmetic_is_poison = true; break;
      default: apply_float_mode(program, s, launch.float_modes);
    }
  }
}

void apply_workgroup_size_constant(const Program& program, Launch& launch) {
  const Module& module = program.module();
  for (Id id = 1; id < module.first_function(); ++id) {
    if (info(module[id].op).role != OpRole::Constant ||
        module.decoration(id, Decoration::BuiltIn) != static_cast<Word>(BuiltIn::WorkgroupSize)) {
      continue;
    }
    for (uint32_t axis = 0; axis < 3; ++axis)
      launch.size[axis] = static_cast<uint32_t>(program.constant(id, axis).bits);
  }
}

void choose_lanes(const Program& program, Launch& launch) {
  launch.is_workgroup = true;
  read_execution_modes(program, launch);
  switch (launch.entry.model.value_or(ExecutionModel::Vertex)) {
    case ExecutionModel::TessellationControl: break;
    case ExecutionModel::Kernel:
    case ExecutionModel::GLCompute:
    case ExecutionModel::TaskNV:
    case ExecutionModel::MeshNV:
    case ExecutionModel::TaskEXT:
    case ExecutionModel::MeshEXT: apply_workgroup_size_constant(program, launch); break;
    default:
      launch.is_workgroup = false;
      launch.size = {launch.is(ExecutionModel::Fragment) ? fragment_lanes : independent_lanes, 1, 1};
  }
  uint64_t lanes = 1;
  for (const uint32_t extent : launch.size) lanes *= std::min(extent, max_lanes + 1);
  if (lanes == 0 || lanes > max_lanes) {
    throw CannotRun("its workgroup is empty or has over " + std::to_string(max_lanes) + " invocations");
  }
  launch.lanes = static_cast<unsigned>(lanes);
  launch.has_square_quads &= launch.size[0] % 2 == 0 && launch.size[1] % 2 == 0;
}

void make_argument_objects(Program& program, Launch& launch) {
  for (const Operand& parameter : launch.function.parameters) {
    ArgumentObject& object = launch.arguments.emplace_back();
    const StorageClass storage = parameter.type->storage;
    if (!parameter.type->is_pointer()) continue;
    if (storage == StorageClass::Function || storage == StorageClass::Private) {
      const auto cells = static_cast<uint32_t>(parameter.pointee->leaves().size());
      object.elements = program.module().is_kernel() ? 1 + cells_behind_kernel_pointer / std::max(cells, 1U) : 1;
      object.address = program.allocate_private(parameter.pointee->size * object.elements);
    } else if (storage == StorageClass::Workgroup && !launch.is_export()) {
      object.address = program.allocate_scratch();
    }
    launch.traits.has_effect |= launch.is_export();
  }
  launch.traits.has_effect |= launch.function.result_type->cells != 0;
}

}  // namespace

Launch::Launch(Program& program, const Entry& entry_point)
    : entry(entry_point), function(program.function(entry_point.function)) {
  if (function.blocks.empty()) throw CannotRun("\"" + entry.name + "\" has no body");
  collect_call_tree(program, *this);
  // A kernel's workgroup is chosen by the host, unless an execution mode fixes it.
  if (is(ExecutionModel::Kernel)) size = {4, 2, 1};
  choose_lanes(program, *this);
  collect_globals(program, *this);
  make_argument_objects(program, *this);
}

}  // namespace hone::check
