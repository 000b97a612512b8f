#include "generator/generator.h"

#include <string>

#include "generator/functions.h"
#include "generator/globals.h"
#include "generator/statements.h"

namespace hone::generator {
namespace {

void declare_entry_point(Program& program, Id function, const std::string& name) {
  const bool is_compute = program.profile.stage == Stage::Compute;
  Words operands{word(is_compute ? spv::ExecutionModel::GLCompute : spv::ExecutionModel::Fragment), function};
  append(operands, string_literal(name));
  append(operands, program.globals.interface);
  program.module.add(Section::EntryPoints, Op::EntryPoint, operands);

  Words mode{function, word(is_compute ? spv::ExecutionMode::LocalSize : spv::ExecutionMode::OriginUpperLeft)};
  if (is_compute) append(mode, {program.profile.workgroup_size, 1, 1});
  program.module.add(Section::Modes, Op::ExecutionMode, mode);
}

}  // namespace

std::vector<uint32_t> generate(uint64_t seed) {
  Program program(seed);
  program.statement_weights = draw_statement_weights(program.random);
  declare_globals(program);
  const unsigned count = program.profile.entry_points;
  for (unsigned i = 0; i < count; ++i) {
    const Id function = write_entry_function(program, program.profile.size / count);
    declare_entry_point(program, function, i == 0 ? "main" : "main" + std::to_string(i));
  }
  return program.module.finish();
}

}  // namespace hone::generator
