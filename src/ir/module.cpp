#include "ir/module.h"

#include "grammar/operand_walk.h"
#include "ir/function.h"
#include "ir/types.h"

namespace hone {
namespace {

// Structs and arrays are not here: two with equal operands are distinct types.
bool can_intern(const Inst& inst) {
  if (inst.flags.has_any(obligations | permissions | Flags{Flag::Decorated})) return false;
  switch (inst.op) {
    case Op::TypeVoid:
    case Op::TypeBool:
    case Op::TypeInt:
    case Op::TypeFloat:
    case Op::TypeVector:
    case Op::TypePointer:
    case Op::Undef:
    case Op::ConstantTrue:
    case Op::ConstantFalse:
    case Op::Constant:
    case Op::ConstantComposite:
    case Op::ConstantNull: return true;
    default: return false;
  }
}

}  // namespace

Module::Module(Arena& arena, size_t expected_size)
    : Pool(arena, expected_size),
      preamble(arena),
      processes(arena),
      globals(arena),
      epilogue(arena),
      locations(arena, 1),
      interned_(arena, std::min<size_t>(expected_size / 8, 500)),
      functions_(arena),
      function_table_(arena),
      erased_globals_(arena) {}

LocationId Module::add_location(const Location& location) {
  if (!has_locations()) locations.reserve(capacity() / 4);  // so that it seldom moves
  locations.push_back(location);
  return locations.size() - 1;
}

ExtendedSet Module::extended_set(Value import) const {
  return extended_set_named(decode_string((*this)[import].literals()));
}

Value& Module::interned_slot(Op op, Type type, Ids ids, Literals literals) {
  return interned_.find(hash_instruction(op, type, ids, literals), [&](Value candidate) {
    const Inst& inst = (*this)[candidate];
    return inst.op == op && inst.type == type && same_operands(inst.ids(), ids) &&
           same_operands(inst.literals(), literals);
  });
}

Value Module::intern(Op op, Type type, Ids ids, Literals literals) {
  if (interned_is_stale_) reintern_globals();
  Value& slot = interned_slot(op, type, ids, literals);
  if (!slot) {
    slot = create(op, type, ids, literals);
    add_global(slot);
  }
  return slot;
}

Value Module::offer(Value global) {
  const Inst& inst = (*this)[global];
  if (!can_intern(inst)) return global;
  Value& slot = interned_slot(inst.op, inst.type, inst.ids(), inst.literals());
  if (!slot) slot = global;
  return slot;
}

void Module::reintern_globals() {
  interned_is_stale_ = false;
  interned_.clear();
  for (const Value global : globals) offer(global);
}

void Module::add_global(Value global) {
  if (info(op(global)).role == OpRole::Type) classify_type(*this, global);
  globals.push_back(global);
  note_change();
}

std::span<Function* const> Module::functions() {
  if (std::exchange(has_erased_functions_, false)) {
    functions_.erase_if([](const Function* function) { return function->is_erased(); });
  }
  return functions_;
}

Function& Module::add_function(Value declaration) {
  const Inst& inst = (*this)[declaration];
  rewrite(declaration, Op::Function, inst.ids(), {inst.literal(0), function_table_.size()});
  Function* const function = arena().create<Function>(*this, declaration, function_table_.size());
  functions_.push_back(function);
  function_table_.push_back(function);
  return *function;
}

Function* Module::function(Value value) const {
  const Inst& inst = (*this)[value];
  return inst.op == Op::Function && !inst.has(Flag::Erased) ? function_table_[inst.literal(1)] : nullptr;
}

void Module::erase_function(Function& function) {
  erase_global(function.declaration());
  function.free_body();
  has_erased_functions_ = true;
}

void Module::erase_global(Value global) {
  add_flags(global, {Flag::Erased});
  erased_globals_.push_back(global);
  note_change();
}

void Module::sweep_globals() {
  if (erased_globals_.empty()) return;
  const auto is_erased = [&](Value value) { return (*this)[value].has(Flag::Erased); };
  for (Vector<Value>* list : {&preamble, &processes, &globals, &epilogue}) list->erase_if(is_erased);
  for (Value* shortcut : {&glsl_import, &cl_import, &debug_import, &debug_void}) {
    if (is_erased(*shortcut)) *shortcut = {};
  }
  prune_interfaces();
  if (debug_import) mark_lost_debug_operands();
  for (const Value global : erased_globals_) free(global);
  erased_globals_.clear();
  interned_is_stale_ = true;
  note_change();
}

void Module::prune_interfaces() {
  Vector<Value> kept(arena());
  for (const Value value : preamble) {
    const Inst& inst = (*this)[value];
    if (inst.op != Op::EntryPoint) continue;
    kept.assign(inst.ids());
    kept.erase_if([&](Value variable) { return (*this)[variable].has(Flag::Erased); });
    rewrite(value, Op::EntryPoint, kept, inst.literals());
  }
}

void Module::mark_lost_debug_operands() {
  Value none{};
  Vector<Value> patched(arena());
  for (Vector<Value>* list : {&globals, &epilogue}) {
    patched.clear();
    for (const Value value : *list) {
      const Inst& inst = (*this)[value];
      if (inst.op == Op::DebugInfo) {
        if (!none && inst.literal_as<spv::DebugOp>(0) == spv::DebugOp::InfoNone) none = value;
        for (Value& operand : ids_to_fill(value)) {
          if (!(*this)[operand].has(Flag::Erased)) continue;
          if (!none) {
            none = create(Op::DebugInfo, inst.type, {inst.id(0)}, {static_cast<Word>(spv::DebugOp::InfoNone)});
            patched.push_back(none);
          }
          operand = none;
        }
      }
      patched.push_back(value);
    }
    list->swap(patched);
  }
}

void Module::compact() {
  for (Function* function : functions()) function->sweep();
  sweep_globals();
  const Vector<Value> moved = close_holes();
  const auto update = [&](Value& value) { value = moved[value.index]; };
  for (Vector<Value>* list : {&preamble, &processes, &globals, &epilogue}) std::ranges::for_each(*list, update);
  for (Value* shortcut : {&glsl_import, &cl_import, &debug_import, &debug_void}) update(*shortcut);
  for (Location& location : locations) location.for_each_value(update);
  for (Function* function : functions_) function->renumber(moved);
  interned_is_stale_ = true;
  note_change();
}

size_t Module::instruction_count() const { return live_count() - unswept_count_ - erased_globals_.size(); }

}  // namespace hone
