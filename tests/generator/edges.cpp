#include "generator/edges.h"

#include <algorithm>

#include "generator/constants.h"
#include "generator/expressions.h"
#include "generator/memory.h"
#include "generator/results.h"

namespace hone::generator {
namespace {

std::vector<Target*> open_exits(const Exits& exits) {
  std::vector<Target*> targets{exits.selection_merge, exits.switch_merge, exits.loop_merge, exits.loop_continue};
  std::erase(targets, nullptr);
  return targets;
}

struct Phi {
  Value result;
  Words operands;
};

Phi phi_of_predecessors(Body& body, Target& target) {
  Phi phi{{body.module.new_id(), random_type(body)}, {}};
  for (const Cursor& predecessor : target.predecessors) {
    body.resume(predecessor);
    const bool is_undefined = !predecessor.reachable && body.random.chance(50);
    const TypeRef type = phi.result.type;
    const Value value =
        is_undefined ? undefined(body.program, type) : tame(body, foldable_operand(body, type), stored_bound);
    append(phi.operands, {value.id, body.label(predecessor)});
  }
  return phi;
}

Place variable_of_predecessors(Body& body, Target& target) {
  const Place variable = new_variable(body, random_type(body));
  for (const Cursor& predecessor : target.predecessors) {
    body.resume(predecessor);
    fill(body, variable);
  }
  return variable;
}

}  // namespace

void declare_selection(Body& body, const Target& merge) {
  using Control = spv::SelectionControl;
  const Control hint = body.random.chance(body.profile.hints)
                           ? body.random.pick({Control::Flatten, Control::DontFlatten})
                           : Control::None;
  body.declare_merge(Op::SelectionMerge, {merge.label, word(hint)});
}

void declare_loop(Body& body, const Target& merge, Id continue_label) {
  using Control = spv::LoopControl;
  const Control hint = body.random.chance(body.profile.hints)
                           ? body.random.pick({Control::Unroll, Control::Unroll, Control::DontUnroll})
                           : Control::None;
  body.declare_merge(Op::LoopMerge, {merge.label, continue_label, word(hint)});
}

void branch(Body& body, Target& target) { body.terminate(Op::Branch, {target.label}, {&target}); }

void branch_if(Body& body, const Value& test, Target& if_true, Target& if_false) {
  mark_used(body.program, test.id);
  Words operands{test.id, if_true.label, if_false.label};
  if (body.random.chance(3)) append(operands, {1, 7});  // branch weights
  body.terminate(Op::BranchConditional, operands, {&if_true, &if_false});
}

void enter(Body& body, Target& target) {
  Scope scope = common_scope(target.predecessors);
  std::vector<Phi> phis;
  const unsigned percent = target.predecessors.size() > 1 ? 45 : 3;
  while (phis.size() < 3 && body.random.chance(percent)) {
    if (body.random.chance(body.profile.through_memory)) {
      scope.places.push_back(variable_of_predecessors(body, target));
      break;
    }
    phis.push_back(phi_of_predecessors(body, target));
    scope.values.push_back(phis.back().result);
  }
  body.begin(target.label, std::move(scope), std::ranges::any_of(target.predecessors, &Cursor::reachable));
  for (const Phi& phi : phis) body.add_phi(body.cursor().block, phi.result, phi.operands);
}

void enter_plainly(Body& body, Target& target) {
  body.begin(target.label, common_scope(target.predecessors),
             std::ranges::any_of(target.predecessors, &Cursor::reachable));
}

void enter_declared(Body& body, Target& target, const Cursor& header) {
  if (target.predecessors.empty()) {
    body.begin(target.label, header.scope, false);
  } else {
    enter(body, target);
  }
}

void enter_merge(Body& body, Target& merge, const Cursor& header) {
  enter_declared(body, merge, header);
  // Where a return is not allowed, as in a continue construct, no other dead end is.
  if (merge.predecessors.empty() && body.exits.may_return && body.random.chance(70)) {
    body.terminate(Op::Unreachable, {});
  }
}

void leave_function(Body& body) {
  body.has_returned = true;
  if (body.is_entry_point) publish_results(body);
  if (body.result->kind == Kind::Void) {
    body.terminate(Op::Return, {});
  } else {
    body.terminate(Op::ReturnValue, {bounded_operand(body, body.result).id});
  }
}

void write_kill(Body& body) {
  body.program.may_kill = true;
  body.terminate(body.profile.at_least(6) && body.random.chance(60) ? Op::TerminateInvocation : Op::Kill, {});
}

void take_exit(Body& body) {
  Exits exits = body.exits;
  exits.selection_merge = nullptr;  // where the arm goes anyway
  const std::vector<Target*> targets = open_exits(exits);
  if (!targets.empty() && (!exits.may_return || body.random.chance(body.is_entry_point ? 85 : 50))) {
    branch(body, *body.random.pick(targets));
  } else if (!exits.may_return) {
    return;
  } else if (body.profile.stage == Stage::Fragment && body.construct_depth > 0 && body.random.chance(30)) {
    write_kill(body);
  } else if (!body.is_entry_point || body.random.chance(50)) {
    // An entry point returns early less often, as that skips the rest of the program.
    leave_function(body);
  }
}

bool exit_conditionally(Body& body) {
  const std::vector<Target*> targets = open_exits(body.exits);
  if (targets.empty()) return false;
  const Value test = condition(body);
  Target* const taken = body.random.pick(targets);
  if (Target* const other = body.random.pick(targets); other != taken && body.random.chance(20)) {
    branch_if(body, test, *taken, *other);
    return true;
  }
  Target next = body.new_target();
  if (body.random.chance(50)) {
    branch_if(body, test, *taken, next);
  } else {
    branch_if(body, test, next, *taken);
  }
  enter(body, next);
  return true;
}

}  // namespace hone::generator
