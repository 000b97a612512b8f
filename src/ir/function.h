// A function, and the calls that edit its instructions.
//
// Each edit moves an epoch. Cached analyses remember the epoch they were made at, so a pass declares nothing: one
// that changes nothing keeps them all, and one that leaves edges alone keeps those of control flow.
#pragma once

#include "ir/block.h"
#include "ir/effects.h"
#include "ir/module.h"

namespace hone {

struct AnalysisCache;

/// Walks part of a block's ring. The instruction at hand may be erased or moved; what is put after it is skipped.
template <bool Forward>
class InstRange {
 public:
  class Iterator {
   public:
    Iterator(const Pool& pool, Value at) : pool_(&pool), at_(at) {}
    /// Notes the way on before the loop's body can unlink the instruction.
    Value operator*() {
      following_ = Forward ? (*pool_)[at_].next() : (*pool_)[at_].previous();
      return at_;
    }
    void operator++() { at_ = following_; }
    bool operator!=(Value end) const { return at_ != end; }

   private:
    const Pool* pool_;
    Value at_;
    Value following_{};
  };

  InstRange(const Pool& pool, Value first, Value end) : pool_(pool), first_(first), end_(end) {}
  Iterator begin() const { return {pool_, first_}; }
  Value end() const { return end_; }

 private:
  const Pool& pool_;
  Value first_;
  Value end_;
};

class Function {
 public:
  Function(Module& module, Value declaration, uint32_t number);

  Module& module() const { return module_; }
  Arena& arena() const { return module_.arena(); }

  /// The OpFunction, whose result calls name. Its type is the return type, and its first literal the control mask.
  Value declaration() const { return declaration_; }
  /// Dense among the functions that the module has ever had.
  uint32_t number() const { return number_; }
  std::span<const Value> parameters() const { return parameters_; }
  bool is_erased() const { return is_erased_; }
  bool has_body() const { return !blocks_.empty(); }

  /// In structured order: each block follows its dominators, and each construct is one range that its merge ends.
  std::span<Block* const> blocks() const { return blocks_; }
  Block* entry() const { return blocks_.front(); }

  InstRange<true> instructions(const Block* block) const { return {module_, first(block), block->label}; }
  InstRange<false> instructions_backward(const Block* block) const {
    return {module_, terminator(block), block->label};
  }
  InstRange<true> phis(const Block* block) const { return {module_, first(block), body(block)}; }
  /// The local variables, which open the entry block.
  InstRange<true> variables() const { return {module_, first(entry()), body(entry())}; }

  Value first(const Block* block) const { return module_[block->label].next(); }
  /// The first instruction that is neither a phi nor a variable.
  Value body(const Block* block) const {
    Value at = first(block);
    while (module_.op(at) == Op::Phi || is_variable(module_.op(at))) at = module_[at].next();
    return at;
  }
  Value terminator(const Block* block) const { return module_[block->label].previous(); }
  bool has_phis(const Block* block) const { return module_.op(first(block)) == Op::Phi; }
  bool has_variables() const { return is_variable(module_.op(first(entry()))); }
  /// False only if there is no call, so that a pass with nothing to do costs no walk.
  bool may_call() const { return may_call_; }
  void note_no_calls() { may_call_ = false; }
  /// Instructions in blocks, without the labels. Budgets follow from this, so debug instructions do not count.
  uint32_t size() const { return size_; }

  // Editing instructions. Edges, and with them terminators, belong to `FlowEditor`.

  void add_parameter(Value parameter) { parameters_.push_back(parameter); }
  /// The function's type, its calls and the parameters that go are left to the caller.
  void set_parameters(std::span<const Value> parameters) {
    parameters_.assign(parameters);
    ++epoch_;
  }

  /// Puts an instruction that is in no block before `position`.
  void insert(Value position, Value value) { link(module_.block(position), position, value); }
  void append(Block* block, Value value) { link(block, block->label, value); }
  /// Gives `fill` a quicker way to append many instructions, none of which is a call or debug information.
  template <class Fill>
  HONE_ALWAYS_INLINE void append_plain_code(Block* block, Fill fill) {
    uint32_t count = 0;
    fill([&module = module_, &count, block, label = block->label](Value value) {
      module.link_before(label, value);
      module.set_block(value, block);
      ++count;
    });
    size_ += count;
    ++epoch_;
  }
  /// Takes an instruction out of its block, to be inserted elsewhere, in any function.
  void take(Value value) {
    module_.unlink(value);
    size_ -= !is_debug(module_.op(value));
    ++epoch_;
  }

  /// The record stays readable until the next sweep, so a worklist may still name it.
  void erase(Value value) {
    take(value);
    retire(value);
  }

  /// Erases `value`, and has its users see `replacement`.
  void replace(Value value, Value replacement) {
    redirect_uses(value, replacement);
    erase(value);
  }

  void redirect_uses(Value value, Value replacement) {
    replacement = module_.resolve(replacement);
    expect(value != replacement, "a value is replaced by itself");
    module_.set_replacement(value, replacement);
    pass_on_non_uniform(value, replacement);
    has_stale_operands_ = true;
    ++epoch_;
  }

  /// NonUniform must be on the very value that an access consumes, so what stands in for a value takes it over.
  void pass_on_non_uniform(Value from, Value to) {
    if (module_[from].has(Flag::NonUniform) && module_.block(to))
      set_flags(to, module_[to].flags | Flags{Flag::NonUniform});
  }

  /// For a function whose code has moved here, and may still name its parameters or what was erased from it.
  void inherit_leftovers(Function& donor);

  void set_operand(Value value, size_t index, Value operand) {
    module_.ids_to_fill(value)[index] = operand;
    ++epoch_;
  }
  void set_type(Value value, Type type) {
    module_.set_type(value, type);
    ++epoch_;
  }
  void set_flags(Value value, Flags flags) {
    if (module_[value].flags == flags) return;
    module_.set_flags(value, flags);
    ++epoch_;
  }
  /// Turns an instruction into another in place. It keeps its users, type, flags and location.
  void rewrite(Value value, Op op, Ids ids, Literals literals = {}) {
    module_.rewrite(value, op, ids, literals);
    ++epoch_;
  }

  /// Brings every operand up to date, and then frees what was erased.
  void sweep();
  /// The second half of `sweep`, for a pass that has just read all operands itself.
  void free_erased();

  /// Moves at every edit.
  uint64_t epoch() const { return epoch_ + flow_epoch_; }
  /// Moves when a block, an edge or the structure changes.
  uint64_t flow_epoch() const { return flow_epoch_; }

  /// What a call does, beyond giving its result. Optimizing the body never makes that more.
  Effect call_effect = Effect::Unknown;

  /// Owned by the analysis layer.
  AnalysisCache* analyses = nullptr;

 private:
  friend class FlowEditor;
  friend class Module;

  void link(Block* block, Value position, Value value) {
    module_.link_before(position, value);
    module_.set_block(value, block);
    may_call_ |= module_.op(value) == Op::FunctionCall;
    size_ += !is_debug(module_.op(value));
    ++epoch_;
  }

  void retire(Value value) {
    expect(!module_[value].has(Flag::Erased), "an instruction is erased twice");
    module_.add_flags(value, {Flag::Erased});
    erased_.push_back(value);
    ++module_.unswept_count_;
  }

  void free_body();
  void renumber(std::span<const Value> moved);

  Module& module_;
  Value declaration_;
  uint32_t number_;
  Vector<Value> parameters_;
  Vector<Block*> blocks_;
  Vector<Value> erased_;
  uint32_t size_ = 0;
  uint64_t epoch_ = 1;
  uint64_t flow_epoch_ = 1;
  bool has_stale_operands_ = false;
  bool may_call_ = false;
  bool is_erased_ = false;
};

/// That of the opcode, or of a call's callee.
inline Effect effect(const Module& module, const Inst& inst) {
  return inst.op == Op::FunctionCall ? module.function(inst.id(0))->call_effect : effect(inst.op);
}

/// The instructions and labels in all functions. Unlike the pool's count, it owes nothing to debug information.
inline uint64_t code_size(Module& module) {
  uint64_t size = 0;
  for (const Function* function : module.functions()) size += function->size() + function->blocks().size();
  return size;
}

/// How many literals each case of a switch takes: its value, then the position of its successor.
inline size_t switch_case_words(const Module& module, Value branch) {
  const Inst& selector_type = module[module.type(module.operand(branch, 0))];
  return selector_type.literal(0) > 32 ? 3 : 2;
}

}  // namespace hone
