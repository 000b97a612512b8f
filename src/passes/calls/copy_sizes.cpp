#include "passes/calls/copy_sizes.h"

#include "analysis/cache.h"
#include "ir/branches.h"
#include "ir/types.h"
#include "passes/calls/parameter_uses.h"
#include "passes/constants/fold_constants.h"

namespace hone {
namespace {

constexpr int64_t words_of_frame = 11;     // OpFunction, its type, the first label and OpFunctionEnd
constexpr int64_t words_of_parameter = 4;  // with its place in the type
constexpr int64_t words_of_label = 2;
constexpr int64_t words_of_branch = 2;
constexpr int64_t words_of_extract = 5;
constexpr int64_t words_of_decoration = 3;
constexpr int64_t words_of_folded_value = 2;  // about every other needs a new constant
constexpr int64_t words_of_merged_return = 6;

int64_t written_words(const Inst& inst) {
  const OpGroup group = info(inst.op).group;
  auto words = static_cast<int64_t>(inst.ids().size() * (inst.op == Op::Phi ? 2 : 1) + inst.literals().size());
  words += 1 + (inst.type ? 2 : 0) + (group == OpGroup::Glsl || group == OpGroup::Cl ? 2 : 0);
  for (const FlagDecoration& decoration : flag_decorations)
    words += inst.has(decoration.flag) ? words_of_decoration : 0;
  return words;
}

bool packs(Op op) { return op == Op::CompositeConstruct || op == Op::VectorShuffle; }

}  // namespace

CopySizes::CopySizes(Function& function, bool folds)
    : function_(function),
      module_(function.module()),
      folds_(folds),
      is_promoted_(module_),
      is_used_whole_(module_),
      is_unpacked_(module_),
      computations_(function.arena(), 0),
      code_(function.arena()),
      starts_(function.arena()),
      fact_index_(module_),
      facts_(function.arena()),
      arrivals_(function.arena()) {
  list_code();
  if (!folds) return;
  const ParameterUses uses(function);
  for (uint32_t i = 0; i < uses.parameters.size(); ++i) {
    const Value parameter = function.parameters()[i];
    const bool is_local = is_pointer_to(module_, module_.type(parameter), spv::StorageClass::Function);
    if (is_local && !uses.parameters[i].escapes && !uses.parameters[i].is_dynamic) is_promoted_.set(parameter, 1);
  }
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) note_uses(module_[value]);
  }
}

void CopySizes::list_code() {
  for (const Block* block : function_.blocks()) {
    starts_.push_back(code_.size());
    for (const Value value : function_.instructions(block)) {
      const Inst& inst = module_[value];
      if (is_debug(inst.op)) continue;
      operand_count_ += inst.ids().size() + inst.literals().size();
      if (!is_terminator(inst.op)) code_.push_back(value);
    }
  }
  starts_.push_back(code_.size());
}

void CopySizes::note_uses(const Inst& user) {
  if (is_debug(user.op) || user.op == Op::CompositeExtract || user.op == Op::VectorShuffle) return;
  for (const Value operand : module_.operands(user)) {
    if (module_.op(operand) == Op::FunctionParameter) is_used_whole_.set(operand, 1);
    if (user.op == Op::ReturnValue && packs(module_.op(operand)) && is_aggregate(module_, module_.type(operand)))
      is_unpacked_.set(operand, 1);
  }
}

int64_t CopySizes::whole_function() {
  call_ = {};
  walk();
  return words_of_frame + words_of_parameter * std::ssize(function_.parameters()) + site_.copy;
}

CopySizes::Site CopySizes::at(Value call) {
  call_ = call;
  walk();
  site_.call += written_words(module_[call]);
  if (returns_ > 1) site_.copy += words_of_merged_return * returns_;
  for (size_t i = 0; folds_ && i < function_.parameters().size(); ++i) {
    const Value argument = module_.operand(call, i + 1);
    if (packs(module_.op(argument)) && is_used_whole_[function_.parameters()[i]] == 0 &&
        !earlier_site_of(fact(argument).number))
      site_.call += written_words(module_[argument]);
  }
  return site_;
}

CopySizes::Fact CopySizes::fact(Value value) const {
  const Block* const home = module_.block(value);
  if (home && home->function == &function_) return facts_[fact_index_[value]];
  return {value, mix_hash(1, value.index), is_constant(module_.op(value))};
}

void CopySizes::learn(Value value, Fact learned) {
  fact_index_.set(value, facts_.size());
  facts_.push_back(learned);
}

void CopySizes::walk() {
  site_ = {};
  returns_ = 0;
  fact_index_.clear();
  facts_.assign(std::array{Fact{}});
  arrivals_.clear();
  arrivals_.resize(function_.blocks().size());
  for (size_t i = 0; call_ && folds_ && i < function_.parameters().size(); ++i)
    learn(function_.parameters()[i], fact(module_.operand(call_, i + 1)));

  for (const Block* block : function_.blocks()) {
    if (block != function_.entry()) {
      const Arrivals arrivals = arrivals_[block->index];
      if (arrivals.count == 0) continue;
      const bool is_absorbed = arrivals.count == 1 && !arrivals.has_fork && !block->is_loop();
      site_.copy += is_absorbed ? -words_of_branch : words_of_label;
    }
    for (uint32_t i = starts_[block->index]; i < starts_[block->index + 1]; ++i)
      site_.copy += words_left_of(code_[i], block);
    site_.copy += words_of_exit(block);
  }
}

int64_t CopySizes::words_of_exit(const Block* block) {
  const Value last = function_.terminator(block);
  const Inst& inst = module_[last];
  if (is_return(inst.op) && call_) {
    ++returns_;
    return 0;
  }
  const bool is_fork = block->successors.size() > 1;
  if (is_fork && scalar_bits(module_, fact(module_.operand(last, 0)).equal)) {
    const uint64_t bits = *scalar_bits(module_, fact(module_.operand(last, 0)).equal);
    ++arrivals_[block->successor(successor_taken(module_, last, bits))->index].count;
    return words_of_branch;
  }
  for (const Edge edge : block->successors) {
    Arrivals& arrivals = arrivals_[edge.block->index];
    arrivals = {arrivals.count + 1, arrivals.has_fork || is_fork || block->is_header()};
  }
  const int64_t words_of_merge = block->is_loop() ? 4 : block->is_header() ? 3 : 0;
  return written_words(inst) + (inst.op == Op::Switch ? 1 : block->successors.size()) + words_of_merge;
}

int64_t CopySizes::words_left_of(Value value, const Block* block) {
  const Inst& inst = module_[value];
  const std::span<const Value> operands = module_.operands(inst);
  if (is_promoted_access(inst)) return 0;
  if (!call_ || !folds_) return written_words(inst);

  if (inst.op == Op::Phi && arrivals_[block->index].count == 1 && !block->is_loop()) return 0;
  if (inst.op == Op::Select && fact(operands[0]).is_constant) return 0;
  if (inst.op == Op::CompositeExtract && folds_extract(value)) return 0;
  if (is_unpacked_[value] != 0) {
    site_.call = std::max(site_.call, words_of_extract * std::ssize(operands));
    return 0;
  }
  const uint64_t number = number_of(inst);
  if (number == 0) return written_words(inst);
  const auto is_known = [&](Value operand) { return fact(operand).is_constant; };
  if (std::ranges::all_of(operands, is_known)) {
    learn(value, {evaluate(inst), number, true});
    return words_of_folded_value;
  }
  learn(value, {.number = number});
  if (constructs(function_)[block].depth == 0) site_.shared += words_shared(inst, number);
  return written_words(inst);
}

/// An access of a part counts, for the extract or insert that takes its place.
bool CopySizes::is_promoted_access(const Inst& inst) const {
  if (is_access_chain(inst.op)) return is_promoted_[root_pointer(module_, inst.id(0))] != 0;
  return (inst.op == Op::Load || inst.op == Op::Store) && is_promoted_[inst.id(0)] != 0;
}

bool CopySizes::folds_extract(Value extract) {
  const Inst& inst = module_[extract];
  Value part = fact(inst.id(0)).equal;
  for (const Word index : inst.literals()) {
    if (module_.op(part) == Op::CompositeConstruct && index < module_[part].ids().size() &&
        module_[part].ids().size() == member_count(module_, module_.type(part))) {
      part = module_.operand(part, index);
    } else if (module_.op(part) == Op::ConstantComposite && index < module_[part].ids().size()) {
      part = module_[part].id(index);
    } else {
      return false;
    }
  }
  if (part) learn(extract, fact(part));
  return bool(part);
}

/// The value of an operation on constants, if it is a scalar and so may decide a branch.
Value CopySizes::evaluate(const Inst& inst) {
  const Inst& type = module_[inst.type];
  if (effect(inst.op) != Effect::Pure || !is_scalar_type(type) || type.has(Flag::StorageOnly) ||
      inst.op == Op::CompositeExtract || inst.op == Op::CopyObject)
    return {};
  Vector<Value> constants(module_.arena());
  for (const Value operand : inst.ids()) constants.push_back(fact(operand).equal);
  if (std::ranges::count(constants, Value{}) != 0) return {};
  const Value trial = module_.create(inst.op, inst.type, constants, inst.literals());
  const Value result = fold_constants(module_, trial);
  module_.free(trial);
  return result;
}

uint64_t CopySizes::number_of(const Inst& inst) const {
  const Effect kind = effect(module_, inst);
  const bool reads_fixed = inst.op == Op::Load && module_[root_pointer(module_, inst.id(0))].has(Flag::ReadOnly);
  if (kind != Effect::Pure && kind != Effect::Derivative && !reads_fixed) return 0;
  uint64_t number = hash_instruction(inst.op, inst.type, {}, inst.literals());
  for (const Value operand : inst.ids()) {
    if (fact(operand).number == 0) return 0;
    number = mix_hash(number, fact(operand).number);
  }
  return number;
}

/// The block of the last call in the same caller at which the value was met, if there is one.
const Block* CopySizes::earlier_site_of(uint64_t number) {
  const Block* const here = module_.block(call_);
  number = mix_hash(number, here->function->number());
  Computation& known = computations_.find(number, [&](Computation other) { return other.number == number; });
  return std::exchange(known, {number, here}).site;
}

/// Equal work at two sites is sure to become one if either dominates the other. Code motion finds some of the rest.
int64_t CopySizes::words_shared(const Inst& inst, uint64_t number) {
  const Block* const here = module_.block(call_);
  const Block* const there = earlier_site_of(number);
  if (!there) return 0;
  const Dominance& tree = dominance(*here->function);
  return tree.dominates(here, there) || tree.dominates(there, here) ? written_words(inst) : written_words(inst) * 3 / 4;
}

}  // namespace hone
