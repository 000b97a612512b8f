// Merges declarations that say the same.
//
//   %a = Constant u32 1   %b = Constant u32 1   =>   %a = Constant u32 1
//
// The first one stays, with its names. The reader has merged the plain constants that have none.
#include "binary/annotation_reader.h"
#include "ir/constants.h"
#include "ir/value_map.h"
#include "passes/globals/merge_globals.h"
#include "passes/module/conversions.h"

namespace hone {
namespace {

class DuplicateFinder {
 public:
  explicit DuplicateFinder(Module& module) : module_(module), seen_(module.arena(), 0) {}

  /// Call it for globals in their order, so that equal parts are one by the time that the wholes are compared.
  void merge_if_seen(Value global) {
    const Inst& inst = module_[global];
    const Vector<const Inst*> decorations = sorted_decorations(global);
    uint64_t hash = hash_instruction(inst.op, inst.type, module_.operands(inst), inst.literals());
    for (const Inst* decoration : decorations) hash = mix_hash(hash, hash_of(decoration));
    const auto same = [](const Inst* a, const Inst* b) { return same_instruction(*a, *b); };
    Value& first = seen_.find(hash, [&](Value other) {
      const Flags decorating = obligations | permissions;
      return same_instruction(module_[other], inst) &&
             (module_[other].flags & decorating) == (inst.flags & decorating) &&
             std::ranges::equal(sorted_decorations(other), decorations, same);
    });
    if (first) return merge_global(module_, global, first);
    first = global;
  }

 private:
  static uint64_t hash_of(const Inst* inst) { return hash_instruction(inst->op, {}, inst->ids(), inst->literals()); }

  Vector<const Inst*> sorted_decorations(Value global) const {
    Vector<const Inst*> found(module_.arena());
    module_.for_each_annotation(global, [&](Value annotation) {
      const Inst& inst = module_[annotation];
      if (inst.op != Op::Name && inst.op != Op::MemberName) found.push_back(&inst);
    });
    std::ranges::sort(found, {}, hash_of);
    return found;
  }

  Module& module_;
  HashTable<Value> seen_;
};

/// OpCopyLogical demands two types.
void simplify_logical_copies(Function& function) {
  const Module& module = function.module();
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      const Inst& inst = module[value];
      if (inst.op == Op::CopyLogical && inst.type == module.type(inst.id(0)))
        function.rewrite(value, Op::CopyObject, inst.ids());
    }
  }
}

}  // namespace

void unify_constants(Module& module, const Request& /*request*/) {
  module.sweep_globals();
  DuplicateFinder finder(module);
  for (const Value global : module.globals) {
    const Inst& inst = module[global];
    // Two specialization constants differ whatever their defaults, but equal expressions over them do not.
    const bool is_derived = inst.op == Op::SpecConstantOp || inst.op == Op::SpecConstantComposite;
    if ((is_constant(inst.op) || is_derived) && !inst.has(Flag::Decorated)) finder.merge_if_seen(global);
  }
  finish_merging_globals(module);
  merge_twin_types(module);
}

void remove_duplicates(Module& module, const Request& /*request*/) {
  module.sweep_globals();
  drop_repeated_decorations(module);
  module.note_change();
  DuplicateFinder finder(module);
  for (const Value value : module.preamble) {
    const Op op = module.op(value);
    if (op == Op::Capability || op == Op::Extension || op == Op::ExtInstImport) finder.merge_if_seen(value);
  }
  ValueSet declared_ahead(module);
  for (const Value global : module.globals) {
    const Inst& inst = module[global];
    if (inst.op == Op::TypeForwardPointer) {
      declared_ahead.insert(inst.id(0));
      finder.merge_if_seen(global);
    } else if (info(inst.op).role == OpRole::Type && !declared_ahead.contains(global)) {
      finder.merge_if_seen(global);
    }
  }
  finish_merging_globals(module);
  for (Function* function : module.functions()) simplify_logical_copies(*function);
}

}  // namespace hone
