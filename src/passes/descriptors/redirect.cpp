// Follows each pointer into a variable that is taken apart, and each value loaded from it, until it reaches a leaf.
//
//   p = &s[i];  v = load p;  use(v.a[1])      =>      use(load &s.a[i * 3 + 1])
//
// What lies above the leaves has no counterpart, so it may only be indexed, copied and loaded.
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "passes/descriptors/parts.h"

namespace hone::descriptors {
namespace {

class Redirector {
 public:
  Redirector(Parts& parts, bool clamp) : parts_(parts), module_(parts.editor().module()), clamp_(clamp) {}

  void run() {
    for (const PartId root : parts_.roots()) remember(parts_[root].variable, {.part = root});
    for (Function* function : module_.functions()) redirect(*function);
  }

 private:
  /// Stands for a pointer to a part, or for its value.
  struct Reference {
    PartId part = 0;
    Value computed{};     // the linear index is the sum of this, if any,
    uint32_t offset = 0;  // and of this
    Value load{};         // of a value: where it was read
    bool is_non_uniform = false;
  };

  void remember(Value value, const Reference& reference) {
    numbers_.set(value, references_.size());
    references_.push_back(reference);
    if (module_.block(value)) obsolete_.push_back(value);
  }

  bool names_reference(Value user) const {
    return std::ranges::any_of(module_.operands(user), [&](Value operand) { return numbers_[operand] != 0; });
  }
  bool is_leaf(const Reference& reference) const { return parts_[reference.part].cut == Cut::Keep; }
  Value variable_of(const Reference& reference) const { return parts_[reference.part].variable; }

  void redirect(Function& function) {
    function_ = &function;
    for (const Block* block : function.blocks()) {
      for (const Value value : function.instructions(block)) {
        if (module_.op(value) != Op::Phi && names_reference(value)) visit(value);
      }
    }
    for (const Block* block : function.blocks()) {
      for (const Value phi : function.phis(block)) {
        for (const Value operand : module_.operands(phi)) {
          if (numbers_[operand]) refuse_use(module_, variable_of(references_[numbers_[operand]]), phi);
        }
      }
    }
    while (!obsolete_.empty()) function.erase(obsolete_.pop_back());
  }

  void visit(Value user) {
    const Inst& inst = module_[user];
    if (is_debug(inst.op)) return function_->erase(user);
    position_ = user;
    for (size_t i = 0; i < inst.ids().size(); ++i) {
      if (!numbers_[inst.id(i)]) continue;
      const Reference& named = references_[numbers_[inst.id(i)]];
      if (i > 0 && !is_leaf(named)) refuse_use(module_, variable_of(named), user);
      // A lone resource that has joined an array.
      if (is_leaf(named)) function_->set_operand(user, i, pointer_to(named));
    }
    if (!numbers_[inst.id(0)]) return;

    Reference reference = references_[numbers_[inst.id(0)]];
    reference.is_non_uniform |= inst.has(Flag::NonUniform);
    if (is_access_chain(inst.op) && !reference.load) return follow_chain(user, reference);
    if (inst.op == Op::CompositeExtract && reference.load) return follow_extract(user, reference);
    if (inst.op == Op::Load && !reference.load) {
      reference.load = user;
    } else if (inst.op != Op::CopyObject) {
      refuse_use(module_, variable_of(reference), user);
    }
    remember(user, reference);
  }

  void follow_chain(Value chain, Reference reference) {
    std::span<const Value> indices = module_[chain].ids().subspan(1);
    for (; !indices.empty() && !is_leaf(reference); indices = indices.subspan(1)) {
      const std::optional<uint64_t> constant = integer_value(module_, indices[0]);
      descend(reference, constant ? Value{} : indices[0], static_cast<uint32_t>(constant.value_or(0)));
    }
    if (!is_leaf(reference)) return remember(chain, reference);
    Vector<Value> operands = path_to(reference);
    operands.append(indices);
    if (operands.size() == 1 && module_.type(operands[0]) == module_.type(chain))
      return function_->replace(chain, operands[0]);
    function_->rewrite(chain, module_.op(chain), operands);
    mark(chain, reference);
  }

  void follow_extract(Value extract, Reference reference) {
    // A handle belongs beside its use, but a buffer may have changed since it was read.
    if (!module_[variable_of(reference)].has(Flag::ReadOnly)) position_ = reference.load;
    std::span<const Word> indices = module_[extract].literals();
    for (; !indices.empty() && !is_leaf(reference); indices = indices.subspan(1)) descend(reference, {}, indices[0]);
    if (!is_leaf(reference)) return remember(extract, reference);

    const Type type = parts_[reference.part].type;
    if (indices.empty() && type != module_.type(extract)) refuse_use(module_, variable_of(reference), extract);
    const Value pointer = pointer_to(reference);
    const Value load = mark(builder().clone(reference.load), reference);
    function_->set_type(load, type);
    function_->set_operand(load, 0, pointer);
    if (indices.empty()) return function_->replace(extract, load);
    function_->rewrite(extract, Op::CompositeExtract, {load}, indices);
  }

  /// Takes the step that `index` names, or else `constant`.
  void descend(Reference& reference, Value index, uint32_t constant) {
    const Part whole = parts_[reference.part];
    const uint32_t length = member_count(module_, whole.type);
    if (whole.cut == Cut::Split) {
      if (index) refuse(module_, whole.variable, "an index is not a constant");
      if (length == 0) refuse(module_, whole.variable, "a struct without members is indexed");
      // An index out of range is valid in code that never runs.
      reference.part = parts_.child(reference.part, std::min(constant, length - 1));
      return;
    }
    reference.part = parts_.child(reference.part, InterfaceEntry::every_element);
    reference.offset = reference.offset * length + constant;
    if (reference.computed && length != 1)
      reference.computed = compute(reference, Op::IMul, {reference.computed, word(length)});
    if (!index) return;
    reference.is_non_uniform |= module_[index].has(Flag::NonUniform);
    const Inst& type = module_[module_.type(index)];
    if (type.op != Op::TypeInt) refuse(module_, whole.variable, "an index is not an integer");
    if (type.literal(0) != 32) index = compute(reference, Op::SConvert, {index});
    reference.computed = reference.computed ? compute(reference, Op::IAdd, {reference.computed, index}) : index;
  }

  Value linear_index(const Reference& reference) {
    const Part& part = parts_[reference.part];
    if (!reference.computed && part.count() != 0)
      return word(part.first + std::min(reference.offset, part.count() - 1));
    const auto plus = [&](Value index, uint32_t addend) {
      if (!index) return word(addend);
      return addend == 0 ? index : compute(reference, Op::IAdd, {index, word(addend)});
    };
    const Value length = clamp_ ? parts_.length(reference.part) : Value{};
    if (!length) return plus(reference.computed, reference.offset + part.first);

    Value index = plus(reference.computed, reference.offset);
    if (module_.type(index) != uint_type(module_)) index = compute(reference, Op::Bitcast, {index});
    const Value last = part.count() != 0 ? word(part.count() - 1) : compute(reference, Op::ISub, {length, word(1)});
    const Value is_inside = builder().emit(Op::ULessThan, bool_type(module_), {index, length});
    return plus(compute(reference, Op::Select, {is_inside, index, last}), part.first);
  }

  /// The operands of a chain to a leaf.
  Vector<Value> path_to(const Reference& reference) {
    Vector<Value> path(module_.arena(), 1, parts_.home(reference.part));
    if (parts_[reference.part].is_indexed) path.push_back(linear_index(reference));
    return path;
  }

  Value pointer_to(const Reference& reference) {
    const Vector<Value> path = path_to(reference);
    if (path.size() == 1) return path[0];
    const Type type = parts_.editor().pointer_to(storage_of(module_, path[0]), parts_[reference.part].type);
    return mark(builder().emit(Op::AccessChain, type, path), reference);
  }

  Builder builder() const { return Builder::before(*function_, position_); }
  Value word(uint32_t number) { return scalar_constant(module_, uint_type(module_), number); }
  Value compute(const Reference& reference, Op op, Ids operands) {
    return mark(builder().emit(op, uint_type(module_), operands), reference);
  }
  Value mark(Value value, const Reference& reference) {
    if (reference.is_non_uniform) function_->set_flags(value, module_[value].flags | Flags{Flag::NonUniform});
    return value;
  }

  Parts& parts_;
  Module& module_;
  bool clamp_;
  Vector<Reference> references_{module_.arena(), 1};
  ValueMap<uint32_t> numbers_{module_};  // into `references_`
  Vector<Value> obsolete_{module_.arena()};
  Function* function_ = nullptr;
  Value position_{};  // new instructions go before this
};

}  // namespace

void redirect_to_parts(Parts& parts, bool clamp) { Redirector(parts, clamp).run(); }

}  // namespace hone::descriptors
