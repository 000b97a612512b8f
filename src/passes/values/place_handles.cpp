// Gives each block its own copy of the images and samplers that it uses.
//
//   h = load(t);  if (c) { sample(h, p); }      =>      if (c) { h = load(t);  sample(h, p); }
//
// SPIR-V wants a handle to be consumed in the block that loads or combines it. The other passes treat handles like
// any value, which lets them merge the samples that use them, and this one restores the rule at the end.
#include "ir/builder.h"
#include "ir/effects.h"
#include "ir/value_map.h"
#include "passes/debug/debug_values.h"
#include "passes/passes.h"

namespace hone {
namespace {

class HandlePlacer {
 public:
  explicit HandlePlacer(Function& function)
      : function_(function), module_(function.module()), latest_(module_), pending_(module_.arena()) {}

  void run() {
    for (const Block* block : function_.blocks()) {
      for (const Value value : function_.instructions(block)) {
        const Inst& inst = module_[value];
        const auto is_foreign = [&](Value operand) { return latest_[operand] && module_.block(operand) != block; };
        if (latest_.has_operand_of(module_, inst) && std::ranges::any_of(inst.ids(), is_foreign)) serve(value, block);
        if (module_[inst.type].has(Flag::Handle) && can_make_again(module_, value)) latest_.set(value, value);
      }
    }
    if (has_copied_) erase_unused_originals();
  }

 private:
  void serve(Value user, const Block* block) {
    if (is_debug(module_.op(user))) return lose_value(function_, user);
    if (module_.op(user) == Op::Phi) return;
    // A copy is placed only when those that it needs are, so that whatever finds it later finds it complete.
    pending_.push_back(user);
    while (!pending_.empty()) {
      const Value value = pending_.back();
      const std::span<const Value> operands = module_[value].ids();
      const auto missing =
          std::ranges::find_if(operands, [&](Value id) { return latest_[id] && module_.block(latest_[id]) != block; });
      if (missing != operands.end()) {
        pending_.push_back(*missing);
        continue;
      }
      pending_.pop_back();
      const Value served = value == user ? user : Builder::before(function_, user).clone(value);
      if (value != user) {
        latest_.set(value, served);
        latest_.set(served, served);
      }
      for (size_t i = 0; i < operands.size(); ++i) {
        if (latest_[operands[i]]) function_.set_operand(served, i, latest_[operands[i]]);
      }
    }
    has_copied_ = true;
  }

  void erase_unused_originals() {
    ValueSet used(module_);
    Vector<Value> debug(module_.arena());
    for (const Block* block : reversed(function_.blocks())) {
      for (const Value phi : function_.phis(block)) {
        for (const Value operand : module_[phi].ids()) used.insert(operand);
      }
    }
    for (const Block* block : reversed(function_.blocks())) {
      for (const Value value : function_.instructions_backward(block)) {
        if (latest_[value] && latest_[value] != value && !used.contains(value)) {
          function_.erase(value);
        } else if (is_debug(module_.op(value))) {
          debug.push_back(value);
        } else {
          for (const Value operand : module_[value].ids()) used.insert(operand);
        }
      }
    }
    const auto is_erased = [&](Value operand) { return module_[operand].has(Flag::Erased); };
    for (const Value value : debug) {
      if (std::ranges::any_of(module_[value].ids(), is_erased)) lose_value(function_, value);
    }
  }

  Function& function_;
  Module& module_;
  ValueMap<Value> latest_;  // for each handle that can be made again, itself or its latest copy
  Vector<Value> pending_;
  bool has_copied_ = false;
};

}  // namespace

void place_handles(Function& function) {
  if (function.module().has(Feature::HasHandles) && function.blocks().size() > 1) HandlePlacer(function).run();
}

}  // namespace hone
