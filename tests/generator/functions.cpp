// A callee is written when its first call is, so every function is reachable and gets a share of its caller's budget.

#include "generator/functions.h"

#include <algorithm>

#include "generator/edges.h"
#include "generator/expressions.h"
#include "generator/memory.h"
#include "generator/results.h"
#include "generator/statements.h"

namespace hone::generator {
namespace {

using Passing = Parameter::Passing;

void load_invocation_indices(Body& body) {
  const Globals& globals = body.program.globals;
  const TypeRef u32 = body.types.u32();
  if (globals.global_id != 0) {
    const Place id{globals.global_id, body.types.vector(u32, 3), spv::StorageClass::Input};
    body.global_index = load(body, part_of(body, id, {0})).id;
    mark_used(body.program, body.global_index);
  }
  if (globals.local_index != 0) body.local_index = load(body, {globals.local_index, u32}).id;
}

Id parameter_type(ModuleBuilder& module, const Parameter& parameter) {
  if (parameter.passing == Passing::ByValue) return module.type_id(parameter.type);
  return module.pointer_type(parameter.storage, parameter.type);
}

void add_function(Body& body, const Callee& function, spv::FunctionControl control, const Words& parameter_ids) {
  ModuleBuilder& module = body.module;
  Words signature{module.type_id(function.result)};
  for (const Parameter& parameter : function.parameters) signature.push_back(parameter_type(module, parameter));

  Words words;
  append_instruction(words, Op::Function, {signature[0], function.id, word(control), module.function_type(signature)});
  for (size_t i = 0; i < parameter_ids.size(); ++i) {
    append_instruction(words, Op::FunctionParameter, {signature[i + 1], parameter_ids[i]});
  }
  append(words, body.finish());
  append_instruction(words, Op::FunctionEnd, {});
  module.add_function(words, body.random.chance(50));
  if (body.profile.debug_info) module.name(function.id, body.is_entry_point ? "main" : "callee");
}

bool is_private_variable(const Place& place) { return place.storage == spv::StorageClass::Private && !place.is_chain; }

Callee draw_signature(Body& caller) {
  Random& random = caller.random;
  Callee callee{.id = caller.module.new_id(),
                .result = random.chance(25) ? caller.types.nothing() : random_type(caller),
                .aliased = random.chance(30)};
  for (unsigned count = random.below(4); count > 0; --count) {
    Parameter parameter{random_type(caller)};
    if (random.chance(std::max(caller.profile.through_memory, 20U))) {
      parameter.passing = random.chance(25) ? Passing::Out : Passing::InOut;
    }
    const Place global = random.pick(caller.program.globals.scope.places);
    if (callee.aliased && is_private_variable(global)) parameter = {global.type, Passing::InOut, global.storage};
    // Twins can be handed the same variable.
    if (!callee.parameters.empty() && random.chance(callee.aliased ? 50 : 15)) parameter = callee.parameters.back();
    callee.parameters.push_back(parameter);
  }
  return callee;
}

Words declare_parameters(Body& body, const Callee& callee) {
  Words ids;
  std::vector<Place> pointers;
  for (const Parameter& parameter : callee.parameters) {
    const Id id = ids.emplace_back(body.module.new_id());
    const bool is_ignored = body.random.chance(15);
    if (parameter.passing == Passing::ByValue) {
      if (!is_ignored) define(body, {id, parameter.type});
      continue;
    }
    if (callee.aliased) body.module.decorate(id, spv::Decoration::Aliased);
    Place place{id, parameter.type, parameter.storage};
    if (parameter.passing == Passing::Out) fill(body, place);
    place.writable = body.random.chance(60);
    if (!is_ignored) pointers.push_back(body.scope().places.emplace_back(place));
  }
  // Shows whether a write through one pointer is seen through the next.
  for (const Place& place : pointers) {
    if (body.random.chance(60)) observe_value(body, load_part(body, place));
    if (place.writable && body.random.chance(60)) store_part(body, place);
  }
  return ids;
}

const Callee& write_callee(Body& caller, unsigned budget) {
  Program& program = caller.program;
  Random& random = caller.random;
  Callee callee = draw_signature(caller);

  // Each function sees only some of the Private variables, so that some belong to one function alone.
  Scope visible = program.globals.scope;
  visible.places.clear();
  for (const Place& place : program.globals.scope.places) {
    if (!is_private_variable(place) || random.chance(65)) visible.places.push_back(place);
  }

  Body body(program, visible);
  body.result = callee.result;
  body.has_aliased_parameters = callee.aliased;
  body.quiet = random.chance(25);
  body.deepest_loop = body.loop_depth = caller.loop_depth;
  body.deepest_call = body.call_depth = caller.call_depth + 1;
  load_invocation_indices(body);
  const Words parameter_ids = declare_parameters(body, callee);
  statements(body, budget);
  if (body.is_open() && !body.quiet && random.chance(60)) observe(body);
  if (body.is_open()) leave_function(body);

  using Control = spv::FunctionControl;
  Control control = random.chance(5) ? Control::Inline : Control::None;
  if (random.chance(body.profile.kept_calls)) control = Control::DontInline;
  add_function(body, callee, control, parameter_ids);
  callee.loop_depth = body.deepest_loop - caller.loop_depth;
  callee.call_depth = body.deepest_call - caller.call_depth;
  return program.callees.emplace_back(callee);
}

// A pointer argument has to be a variable or a parameter.
Place pointer_argument(Body& body, const Callee& callee, const Parameter& parameter, const Words& earlier) {
  const bool is_global = parameter.storage == spv::StorageClass::Private;
  std::vector<Place> candidates;
  for (const Place& place : is_global ? body.program.globals.scope.places : body.scope().places) {
    if (place.type != parameter.type || place.storage != parameter.storage) continue;
    if (place.is_chain || place.external || !place.writable) continue;
    // Parameters that may overlap can be handed on together only to a callee that allows for it.
    const bool may_overlap = body.has_aliased_parameters || std::ranges::count(earlier, place.id) != 0;
    if (callee.aliased && std::ranges::count(earlier, place.id) != 0 && body.random.chance(60)) return place;
    if (callee.aliased || !may_overlap) candidates.push_back(place);
  }
  if (is_global || (!candidates.empty() && body.random.chance(65))) return body.random.pick(candidates);
  if (parameter.passing == Passing::InOut) return declare_variable(body, parameter.type);
  return new_variable(body, parameter.type);
}

void call(Body& body, const Callee& callee) {
  Words operands{callee.id};
  std::vector<Place> outputs;
  for (const Parameter& parameter : callee.parameters) {
    if (parameter.passing == Passing::ByValue) {
      operands.push_back(tame(body, foldable_operand(body, parameter.type), stored_bound).id);
    } else {
      operands.push_back(outputs.emplace_back(pointer_argument(body, callee, parameter, operands)).id);
    }
  }
  const Id result = body.emit(Op::FunctionCall, body.module.type_id(callee.result), operands);
  if (callee.result->kind != Kind::Void && body.random.chance(85)) define(body, {result, callee.result});
  for (const Place& output : outputs) {
    body.scope().places.push_back(output);
    if (body.random.chance(60)) load(body, output);
  }
  body.deepest_loop = std::max(body.deepest_loop, body.loop_depth + callee.loop_depth);
  body.deepest_call = std::max(body.deepest_call, body.call_depth + callee.call_depth);
}

}  // namespace

bool write_call(Body& body, unsigned budget) {
  const std::deque<Callee>& finished = body.program.callees;
  if (!finished.empty() && body.random.chance(50)) {
    const Callee& callee = finished[body.random.below(finished.size())];
    if (body.loop_depth + callee.loop_depth > max_loop_depth) return false;
    if (body.call_depth + callee.call_depth > max_call_depth) return false;
    call(body, callee);
    return true;
  }
  if (body.call_depth >= max_call_depth) return false;
  call(body, write_callee(body, body.random.below(budget * 3 / 4 + 12)));
  return true;
}

Id write_entry_function(Program& program, unsigned budget) {
  const Callee function{program.module.new_id(), program.types.nothing()};
  const Globals& globals = program.globals;
  Body body(program, globals.scope);
  body.is_entry_point = true;
  std::vector<Place>& places = body.scope().places;
  for (const Place& place : globals.uninitialized) {
    std::erase_if(places, [&](const Place& other) { return other.id == place.id; });
  }

  load_invocation_indices(body);
  clear_results(body);
  for (unsigned inputs = 2; inputs > 0; --inputs) load_of_type(body, program.types.u32());
  for (const Place& place : globals.uninitialized) {
    fill(body, place);
    body.scope().places.push_back(place);
  }
  statements(body, budget);
  if (body.is_open()) {
    for (unsigned loads = 2; loads > 0; --loads) load_something(body);
    observe(body);
    observe(body);
    leave_function(body);
  }
  add_function(body, function, spv::FunctionControl::None, {});
  return function.id;
}

}  // namespace hone::generator
