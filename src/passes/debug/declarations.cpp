#include "passes/debug/declarations.h"

#include "ir/constants.h"
#include "ir/effects.h"

namespace hone {
namespace {

// Each store is described once for each declaration. A variable beyond these gets no values.
constexpr unsigned max_declarations_of_memory = 16;
// In calls that are nested deeper, a variable is taken to be alive. That costs an idle DebugValue at worst.
constexpr unsigned max_frames_searched = 32;

Value written_variable(const Module& module, Value write) { return root_pointer(module, module.operand(write, 0)); }

}  // namespace

Declarations::Declarations(Module& module)
    : module_(module),
      first_(module),
      entries_(module.arena(), 1),
      declarations_(module.arena()),
      made_(module.arena()),
      path_(module.arena()) {}

bool Declarations::add(Value debug) {
  const Value variable = declared_memory(module_, debug);
  if (module_.op(variable) != Op::Variable || module_[debug].id(debug_operand::set) != module_.debug_import)
    return false;
  declarations_.push_back(debug);
  unsigned count = 0;
  for (uint32_t at = first_[variable]; at != 0; at = entries_[at].next, ++count) {
    // Unrolling copies declarations.
    if (says_the_same(entries_[at].debug, debug)) return true;
  }
  if (count == max_declarations_of_memory) return false;
  entries_.push_back({debug, first_[variable]});
  first_.set(variable, entries_.size() - 1);
  return true;
}

bool Declarations::says_the_same(Value a, Value b) const {
  return frame_of(module_, a) == frame_of(module_, b) && same_operands(module_.operands(a), module_.operands(b));
}

bool Declarations::is_alive_at(Value declaration, Value position) const {
  if (module_.block(declaration)->function != module_.block(position)->function) return false;
  const Value own = frame_of(module_, declaration);
  const Location& place = module_.locations[module_.location(position)];
  if (!own || !place.scope) return true;
  Value frame = place.inlined_at;
  for (unsigned searched = 0; frame != own && searched < max_frames_searched; ++searched) {
    // The last operand is the next link, or else the scope of the outermost call.
    if (!is_debug_global(module_[frame], spv::DebugOp::InlinedAt)) return false;
    frame = module_[frame].ids().back();
  }
  return true;
}

// The scope of a DebugValue says which call's variable is meant.
LocationId Declarations::location_for(Value declaration, Value position) {
  const Location& declared = module_.locations[module_.location(declaration)];
  Location place = module_.locations[module_.location(position)];
  if (!place.scope) return module_.location(declared.scope ? declaration : position);
  if (!declared.scope || place.inlined_at == declared.inlined_at) return module_.location(position);
  place.scope = declared.scope;
  place.inlined_at = declared.inlined_at;
  return module_.add_location(place);
}

Value Declarations::describe(Value declaration, Value position, Value value, Ids path) {
  const Inst& declared = module_[declaration];
  const std::span<const Value> model = module_.operands(declared);
  if (model.size() + path.size() > debug_operand::indices + max_indices) {
    path = {};
    value = {};
  }
  if (!value) value = lost_value(module_, declared, {});
  const Value expression = declared.op == Op::DebugDeclare
                               ? model[debug_operand::expression]
                               : module_.intern(Op::DebugInfo, declared.type, {model[debug_operand::set]},
                                                {static_cast<Word>(spv::DebugOp::Expression)});

  const Value debug = module_.allocate(Op::DebugValue, declared.type, model.size() + path.size(), 1);
  const std::span<Value> ids = module_.ids_to_fill(debug);
  std::copy(path.begin(), path.end(), std::copy(model.begin(), model.end(), ids.begin()));
  ids[debug_operand::described] = value;
  ids[debug_operand::expression] = expression;
  module_.literals_to_fill(debug)[0] = static_cast<Word>(spv::DebugOp::Value);
  module_.block(position)->function->insert(position, debug);
  module_.set_location(debug, location_for(declaration, position));
  made_.push_back(debug);
  return debug;
}

void Declarations::describe_write(Value write) {
  Value pointer = module_.operand(write, 0);
  const Value variable = written_variable(module_, write);
  if (!has(variable)) return;
  bool is_known = module_.op(write) == Op::Store;
  path_.clear();
  for (; pointer != variable; pointer = module_.operand(pointer, 0)) {
    for (const Value index : reversed(module_.operands(pointer).subspan(1))) {
      if (const std::optional<uint64_t> position = integer_value(module_, index)) {
        path_.push_back(module_.op(index) == Op::Constant ? index
                                                          : scalar_constant(module_, module_.type(index), *position));
      } else {
        // Any element may have changed.
        path_.clear();
        is_known = false;
      }
    }
  }
  std::ranges::reverse(path_);
  for_each(variable, [&](Value declaration) {
    if (is_alive_at(declaration, write))
      describe(declaration, write, is_known ? module_.operand(write, 1) : Value{}, path_);
  });
}

void Declarations::describe_writes(std::span<const Value> writes) {
  ValueSet written(module_);
  for (const Value write : writes) {
    written.insert(written_variable(module_, write));
    describe_write(write);
  }
  for (const Value declaration : declarations_) {
    const Value variable = declared_memory(module_, declaration);
    if (!written.contains(variable)) continue;
    // An initializer is a write too, and outdates what an earlier call left.
    if (misses_stores(module_, declaration) || !module_[variable].ids().empty()) describe(declaration, declaration, {});
    module_.block(declaration)->function->erase(declaration);
  }
}

void describe_outdated_locals(Function& function, std::span<const Value> stores) {
  Module& module = function.module();
  if (stores.empty() || !can_describe_values(module)) return;
  ValueSet outdated(module);
  for (const Value store : stores) outdated.insert(written_variable(module, store));
  Declarations declarations(module);
  Vector<Value> writes(module.arena());
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      const Op op = module.op(value);
      if (is_debug(op)) declarations.add(value);
      if ((op == Op::Store || op == Op::CopyMemory) && outdated.contains(written_variable(module, value)))
        writes.push_back(value);
    }
  }
  declarations.describe_writes(writes);
}

}  // namespace hone
