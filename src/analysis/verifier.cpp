#include "analysis/verifier.h"

#include <string>

#include "analysis/cache.h"
#include "analysis/soundness.h"
#include "ir/effects.h"
#include "ir/value_map.h"

namespace hone {
namespace {

void require(bool condition, const char* fault) {
  if (!condition) throw InternalError(fault);
}

void verify_edges(const Function& function, const Block* block) {
  const auto is_mirrored = [&](const Vector<Edge>& edges, Vector<Edge> Block::* opposite) {
    for (uint32_t i = 0; i < edges.size(); ++i) {
      const Vector<Edge>& other = edges[i].block->*opposite;
      const uint32_t at = edges[i].position;
      if (at >= other.size() || other[at].block != block || other[at].position != i) return false;
    }
    return true;
  };
  require(is_mirrored(block->successors, &Block::predecessors) && is_mirrored(block->predecessors, &Block::successors),
          "the two ends of an edge disagree");
  require(block->predecessors.empty() == (block == function.entry()),
          "a block is unreachable, or the entry is a target");
  require(!block->merge || block->merge->merge_of == block, "a merge does not know its header");
  require(!block->continue_target || block->continue_target->continue_of == block,
          "a continue target does not know its loop");

  const Op terminator = function.module().op(function.terminator(block));
  const uint32_t count = block->successors.size();
  const bool fits = terminator == Op::Branch              ? count == 1
                    : terminator == Op::BranchConditional ? count == 1 || count == 2
                    : terminator == Op::Switch            ? count >= 1
                                                          : count == 0;
  require(fits, "a terminator does not fit its edges");
  require(block->header != Header::Selection || (count > 0 && terminator != Op::Branch), "a selection selects nothing");
  require(!block->is_loop() || (count > 0 && terminator != Op::Switch), "a loop header does not end in a branch");
}

void verify_operand(const Module& module, Value operand) {
  require(bool(operand), "an operand is missing");
  require(!module.is_freed(operand), "an operand has been freed");
}

uint32_t verify_instructions(const Function& function, const Block* block, ValueSet& defined) {
  const Module& module = function.module();
  uint32_t count = 0;
  Value previous = block->label;
  for (const Value value : function.instructions(block)) {
    const Inst& inst = module[value];
    require(inst.previous() == previous && module.block(value) == block, "a block's list is broken");
    require(!inst.has(Flag::Erased) && !module.is_replaced(value), "an erased instruction is still in a block");
    require(is_terminator(inst.op) == (inst.next() == block->label), "a block does not end at its terminator");
    const bool is_first = previous == block->label;
    require(inst.op != Op::Phi || is_first || module.op(previous) == Op::Phi, "a phi is not at the start of its block");
    require(inst.op != Op::Phi || inst.ids().size() == block->predecessors.size(), "a phi does not fit its block");
    require(!is_variable(inst.op) || (block == function.entry() && (is_first || is_variable(module.op(previous)))),
            "a variable is not at the start of the entry block");
    if (inst.type) verify_operand(module, inst.type);
    for (const Value operand : inst.ids()) verify_operand(module, operand);
    for (const Value operand : module.operands(inst)) {
      require(!module[operand].has(Flag::Erased), "an operand has been erased");
      const Block* const home = module.block(operand);
      require(!home || home->function == &function, "an operand belongs to another function");
      require(home != block || inst.op == Op::Phi || defined.contains(operand), "a value is used before it is made");
    }
    defined.insert(value);
    previous = value;
    count += !is_debug(inst.op);
  }
  require(count > 0, "a block is empty");
  return count;
}

uint64_t hash_record(const Module& module, uint64_t hash, Value value) {
  const Inst& inst = module[value];
  hash = mix_hash(hash, hash_instruction(inst.op, inst.type, module.operands(inst), inst.literals()));
  return mix_hash(mix_hash(hash, value.index), inst.flags.bits());
}

}  // namespace

void verify_function(const Function& function) {
  if (!function.has_body()) return;
  ValueSet defined(function.module());
  for (const Value parameter : function.parameters()) defined.insert(parameter);
  uint32_t index = 0;
  uint32_t size = 0;
  for (const Block* block : function.blocks()) {
    require(block->index == index++ && block->function == &function, "a block is misfiled");
    verify_edges(function, block);
    size += verify_instructions(function, block, defined);
  }
  require(size == function.size(), "a function's size is miscounted");
  verify_kept_analyses(function);
  if (const auto fault = find_structure_fault(function, Constructs(function))) {
    throw InternalError("block " + std::to_string(fault->block->index) + " " + fault->cause);
  }
  require(!find_dominance_fault(function, Dominance(function)), "a definition does not dominate its use");
}

void verify_module(Module& module) {
  for (const Vector<Value>* list : {&module.preamble, &module.globals, &module.epilogue}) {
    for (const Value value : *list) {
      verify_operand(module, value);
      if (module.type(value)) verify_operand(module, module.type(value));
      for (const Value operand : module[value].ids()) verify_operand(module, operand);
    }
  }
  for (const Function* function : module.functions()) verify_function(*function);
}

Fingerprint fingerprint(const Function& function) {
  Fingerprint print{.epoch = function.epoch(), .flow_epoch = function.flow_epoch()};
  const auto name = [](const Block* block) { return block ? block->index + 1 : 0; };
  for (const Block* block : function.blocks()) {
    print.flow = mix_hash(print.flow, static_cast<uint64_t>(block->header) + 1);
    print.flow = mix_hash(mix_hash(print.flow, name(block->merge)), name(block->continue_target));
    for (const Edge edge : block->successors) print.flow = mix_hash(print.flow, name(edge.block));
    for (const Value value : function.instructions(block))
      print.code = hash_record(function.module(), print.code, value);
  }
  return print;
}

Fingerprint fingerprint(Module& module) {
  Fingerprint print{.epoch = module.epoch(), .flow_epoch = module.epoch()};
  for (const Vector<Value>* list : {&module.preamble, &module.processes, &module.globals, &module.epilogue}) {
    for (const Value value : *list) print.code = hash_record(module, print.code, value);
  }
  for (const Function* function : module.functions()) {
    const Fingerprint part = fingerprint(*function);
    print = {mix_hash(print.epoch, part.epoch), mix_hash(print.flow_epoch, part.flow_epoch),
             mix_hash(print.code, part.code), mix_hash(print.flow, part.flow)};
  }
  return print;
}

void verify_changes_were_recorded(const Fingerprint& before, const Fingerprint& after) {
  require(before.flow == after.flow || before.flow_epoch != after.flow_epoch, "control flow changed without a record");
  require(before.code == after.code || before.epoch != after.epoch, "code changed without a record");
}

}  // namespace hone
