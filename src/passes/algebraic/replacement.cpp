#include "passes/algebraic/replacement.h"

#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/preamble.h"

namespace hone::algebra {
namespace {

/// Whether an operand must have the result's signedness too.
bool has_type_of_result(Op op, unsigned position) {
  switch (op) {
    case Op::UDiv:
    case Op::UMod:
    case Op::BitReverse:
    case Op::CompositeConstruct:
    case Op::CompositeExtract: return true;
    case Op::Select: return position > 0;
    case Op::BitFieldInsert: return position < 2;
    case Op::BitFieldSExtract:
    case Op::BitFieldUExtract: return position == 0;
    default: return false;
  }
}

bool gives_unsigned(Op op) { return op == Op::UDiv || op == Op::UMod || op == Op::UConvert || op == Op::ConvertFToU; }

class Replacement {
 public:
  Replacement(Function& function, const RuleTable& table, const Match& match, Calculator& calculator)
      : function_(function),
        module_(function.module()),
        table_(table),
        match_(match),
        calculator_(calculator),
        terms_(table.terms + match.rule->result),
        root_(match.root()) {}

  bool plan() {
    const Type type = module_.type(root_);
    if (terms_[0].kind == TermKind::Variable && !is_constant(module_.op(named(terms_[0])))) {
      parts_[0].value = named(terms_[0]);
      return module_.type(parts_[0].value) == type || kind_of(match_.shape(terms_[0])) == Kind::Int;
    }
    return plan_term(type) && (terms_[0].kind != TermKind::Operation || can_keep_decorations());
  }

  void carry_out(Vector<Value>& built) {
    if (terms_[0].kind != TermKind::Operation) {
      const Value value = leaf(0);
      if (module_.type(value) == module_.type(root_)) return function_.replace(root_, value);
      function_.set_flags(root_, module_[root_].flags - Flags{Flag::NoSignedWrap, Flag::NoUnsignedWrap});
      function_.rewrite(root_, Op::Bitcast, {value});
      return built.push_back(root_);
    }
    const Flags flags = common_flags();
    built.push_back(root_);
    const uint32_t first_new = built.size();
    // Backward through the preorder, each operation finds its operands on top of the stack.
    std::array<Value, max_terms> stack{};
    Value* top = stack.end();
    for (size_t index = count_; index-- > 0;) {
      const Term& term = terms_[index];
      const bool is_operation = term.kind == TermKind::Operation;
      const Value value = is_operation ? emit(index, top, flags) : leaf(index);
      if (is_operation) top += term.count;
      if (is_operation && index != 0) built.push_back(value);
      *--top = value;
    }
    std::reverse(built.begin() + first_new, built.end());
  }

 private:
  /// What one term of the result will be: an existing value, or else a constant or an instruction of this type.
  struct Part {
    Value value;
    Type type;
    std::array<uint64_t, max_lanes> lanes;
  };

  Value named(const Term& term) const { return match_.names[term.name]; }

  bool is_signed(Type type) const {
    const Inst& scalar = module_[scalar_type(module_, type)];
    return scalar.op == Op::TypeInt && scalar.literal(1) != 0;
  }

  /// Integers take the signedness of `like`, if that is given, and else of the first that matched.
  Type type_of_shape(Shape shape, Type like = {}) const {
    const bool is_bound = like && kind_of(shape) == Kind::Int;
    Type scalar = is_bound ? scalar_type(module_, like) : Type{};
    for (const Value value : std::span(match_.values).first(match_.terms.size())) {
      const Type type = module_.type(value);
      const Shape other = shape_of(module_, type);
      if (other == shape && (!is_bound || scalar_type(module_, type) == scalar)) return type;
      if (!scalar && kind_of(other) == kind_of(shape) && width_of(other) == width_of(shape) && columns_of(other) == 1)
        scalar = scalar_type(module_, type);
    }
    if (!scalar && kind_of(shape) == Kind::Bool) scalar = bool_type(module_);
    if (!scalar || columns_of(shape) != 1) return {};
    return rows_of(shape) == 1 ? scalar : module_.intern(Op::TypeVector, {}, {scalar}, {rows_of(shape)});
  }

  /// Plans the next term and its operands. `demanded` is the very type that it must have, if there is one.
  // NOLINTNEXTLINE(misc-no-recursion): the rule's text bounds the depth.
  bool plan_term(Type demanded) {
    const Term& term = terms_[count_];
    Part& part = parts_[count_++];
    const Shape shape = match_.shape(term);
    part.value = {};
    if (term.kind == TermKind::Variable) {
      const Type type = module_.type(named(term));
      if (demanded ? type == demanded : shape_of(module_, type) == shape) return bool(part.value = named(term));
    }
    part.type = demanded ? demanded : type_of_shape(shape);
    if (!part.type) return false;
    if (term.kind != TermKind::Operation) return plan_constant(term, shape, part);

    if (gives_unsigned(term.op) && is_signed(part.type)) return false;
    if (info(term.op).group == OpGroup::Glsl && module_.has(Feature::Kernel)) return false;
    for (unsigned position = 0; position < term.count; ++position) {
      const bool is_bound = has_type_of_result(term.op, position);
      const Type type = is_bound ? type_of_shape(match_.shape(terms_[count_]), part.type) : Type{};
      if ((is_bound && !type) || !plan_term(type)) return false;
    }
    return true;
  }

  bool plan_constant(const Term& term, Shape shape, Part& part) {
    if (columns_of(shape) != 1) return false;
    for (unsigned lane = 0; lane < rows_of(shape); ++lane) {
      std::optional<uint64_t> bits;
      if (term.kind == TermKind::Variable) {
        bits = lane_bits(module_, named(term), lane);
      } else {
        const std::optional<uint64_t> number = term.kind == TermKind::Computed
                                                   ? calculator_.calculate(match_, term.detail, lane)
                                                   : table_.numbers[term.detail + (term.count > 1 ? lane : 0)];
        if (number) bits = bits_in_lane(*number, shape);
      }
      if (!bits) return false;
      part.lanes[lane] = *bits;
    }
    return true;
  }

  /// A fast-math mode has to be the same on all that goes, so that it is right for all that comes.
  bool can_keep_decorations() const {
    const bool is_decorated = module_[root_].has(Flag::Decorated);
    const auto agrees = [&](Value value, const Term& /*term*/) {
      return is_decorated ? same_decorations(module_, root_, value) : !module_[value].has(Flag::Decorated);
    };
    const auto can_take_mode = [](const Term& term) { return term.kind != TermKind::Operation || term.has_floats; };
    return match_.all_operations(agrees) && (!is_decorated || std::all_of(terms_, terms_ + count_, can_take_mode));
  }

  /// No promise about wrapping survives, since the new instructions compute other things.
  Flags common_flags() const {
    Flags kept;
    const bool is_relaxed = match_.all_operations(
        [&](Value value, const Term& /*term*/) { return module_[value].has(Flag::RelaxedPrecision); });
    for (size_t i = 0; i < match_.terms.size(); ++i) {
      if (match_.terms[i].kind == TermKind::Operation) kept = kept | (module_[match_.values[i]].flags & obligations);
    }
    return is_relaxed && constants_survive_relaxing() ? kept | Flags{Flag::RelaxedPrecision} : kept;
  }

  /// Constants that each fit 16 bits can make one that does not.
  bool constants_survive_relaxing() const {
    constexpr unsigned relaxed_width = 16;
    const auto is_shift = [](const Term& term) {
      return term.op >= Op::ShiftRightLogical && term.op <= Op::ShiftLeftLogical;
    };
    const int64_t limit = std::any_of(terms_, terms_ + count_, is_shift) ? relaxed_width : 1 << (relaxed_width - 1);
    for (size_t index = 0; index < count_; ++index) {
      const Shape shape = match_.shape(terms_[index]);
      for (unsigned lane = 0; terms_[index].kind == TermKind::Computed && lane < rows_of(shape); ++lane) {
        const uint64_t bits = parts_[index].lanes[lane];
        if (kind_of(shape) == Kind::Float) {
          const auto number = std::bit_cast<uint64_t>(ordinary_float(bits, width_of(shape)).value_or(0));
          if (!bits_in_lane(number, {shape[0], relaxed_width, 1, 1})) return false;
        } else if (const int64_t number = sign_extend(bits, width_of(shape)); number < -limit || number >= limit) {
          return false;
        }
      }
    }
    return true;
  }

  Value leaf(size_t index) const {
    const Part& part = parts_[index];
    if (part.value) return part.value;
    const Type scalar = scalar_type(module_, part.type);
    if (scalar == part.type) return scalar_constant(module_, scalar, part.lanes[0]);
    std::array<Value, max_lanes> components{};
    const uint32_t count = member_count(module_, part.type);
    for (uint32_t lane = 0; lane < count; ++lane) components[lane] = scalar_constant(module_, scalar, part.lanes[lane]);
    return module_.intern(Op::ConstantComposite, part.type, Ids(components.data(), count));
  }

  Value emit(size_t index, const Value* operands, Flags flags) {
    const Term& term = terms_[index];
    const Type type = parts_[index].type;
    std::array<Value, max_lanes> copies{};
    copies.fill(operands[0]);
    const Ids ids =
        term.op == Op::CompositeConstruct ? Ids(copies.data(), member_count(module_, type)) : Ids(operands, term.count);
    const Word lane = term.detail;
    const Literals literals(&lane, term.op == Op::CompositeExtract ? 1 : 0);
    if (info(term.op).group == OpGroup::Glsl) import_glsl(module_);

    Value value = root_;
    if (index == 0) {
      function_.rewrite(root_, term.op, ids, literals);
    } else {
      value = Builder::before(function_, root_).emit(term.op, type, ids, literals);
      if (const Inst* const mode = find_decoration(module_, root_, spv::Decoration::FPFastMathMode))
        module_.annotate(value, module_.create(Op::Decorate, {}, {}, mode->literals()));
    }
    const Kind kind = kind_of(match_.shape(term));
    if (kind == Kind::Bool) flags.remove(Flag::RelaxedPrecision);
    if (kind != Kind::Float) flags.remove(Flag::NoContraction);
    function_.set_flags(value, (module_[value].flags - permissions) | flags);
    return value;
  }

  Function& function_;
  Module& module_;
  const RuleTable& table_;
  const Match& match_;
  Calculator& calculator_;
  const Term* terms_;
  Value root_;
  std::array<Part, max_terms> parts_;
  size_t count_ = 0;
};

}  // namespace

bool replace_match(Function& function, const RuleTable& table, const Match& match, Calculator& calculator,
                   Vector<Value>& built) {
  Replacement replacement(function, table, match, calculator);
  if (!replacement.plan()) return false;
  replacement.carry_out(built);
  return true;
}

}  // namespace hone::algebra
