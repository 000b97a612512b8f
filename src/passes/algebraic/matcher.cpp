#include "passes/algebraic/matcher.h"

#include "ir/constants.h"

namespace hone::algebra {

bool has_only_harmless_annotations(const Module& module, Value value) {
  bool is_harmless = true;
  module.for_each_annotation(value, [&](Value annotation) {
    const Inst& inst = module[annotation];
    is_harmless &= inst.op == Op::Name ||
                   (inst.op == Op::Decorate && inst.literal_as<spv::Decoration>(0) == spv::Decoration::FPFastMathMode);
  });
  return is_harmless;
}

HONE_ALWAYS_INLINE unsigned Matcher::key(const Inst& inst) const {
  const bool is_product = inst.op == Op::VectorTimesScalar && is_constant(module_.op(module_.resolve(inst.id(1))));
  const unsigned key = table_.keys[static_cast<unsigned>(is_product ? Op::FMul : inst.op)];
  return key == OtherConstant ? unsigned{constant_key(module_, inst)} : key;
}

std::span<const uint16_t> Matcher::candidates(Value root) const {
  const Inst& top = module_[root];
  const Root first = roots_[key(top)];
  const auto turn = [&](size_t position) {
    const Value operand = position < top.ids().size() ? module_.resolve(top.id(position)) : Value{};
    return table_.turns[first.turns[position] + key(module_[operand])];
  };
  NodeIndex node = table_.children[first.children + turn(0) * first.stride + turn(1)];
  while (node < leaf_bit) {
    const Fork fork = table_.forks[node];
    const Inst* inst = &top;
    unsigned path = fork.path;
    do {
      inst = &module_[(path & 3) < inst->ids().size() ? module_.resolve(inst->id(path & 3)) : Value{}];
    } while ((path >>= 2) != 1);
    node = table_.children[fork.children + table_.turns[fork.turns + key(*inst)]];
  }
  const uint16_t* const leaf = table_.leaves + (node - leaf_bit);
  return {leaf + 1, *leaf};
}

bool Matcher::bind_shapes(Match& match) const {
  const uint64_t* const choices = table_.choices + match.rule->choices;
  const auto is_scale = [&](Value value, const Term& term) {
    return term.op == Op::FMul && module_.op(value) == Op::VectorTimesScalar;
  };
  const bool scalars_stand_for_vectors =
      !match.all_operations([&](Value value, const Term& term) { return !is_scale(value, term); });
  for (size_t i = 0; i < match.terms.size(); ++i) {
    const Shape shape = shape_of(module_, module_.type(match.values[i]));
    if (kind_of(shape) == Kind::Other) return false;
    for (size_t part = 0; part < shape.size(); ++part) {
      const uint8_t slot = match.terms[i].unknowns[part];
      uint8_t& unknown = match.unknowns[slot];
      if (unknown == 0 && (choices[slot] >> (shape[part] - 1) & 1) != 0) unknown = shape[part];
      const bool is_spread = part == 2 && scalars_stand_for_vectors && unknown != 0 && rows_of(shape) == 1 &&
                             is_constant(module_.op(match.values[i]));
      if (unknown != shape[part] && !is_spread) return false;
    }
  }
  return true;
}

bool Matcher::is_literal(const Term& term, Value value, Shape shape) const {
  for (unsigned lane = 0; lane < rows_of(shape); ++lane) {
    const std::optional<uint64_t> bits = lane_bits(module_, value, lane);
    if (!bits || bits != bits_in_lane(table_.numbers[term.detail + (term.count > 1 ? lane : 0)], shape)) return false;
  }
  return true;
}

bool Matcher::is_identity(Value value, Shape shape) const {
  const Inst& matrix = module_[value];
  if (matrix.op != Op::ConstantComposite || matrix.ids().size() != columns_of(shape)) return false;
  for (unsigned column = 0; column < columns_of(shape); ++column) {
    for (unsigned row = 0; row < rows_of(shape); ++row) {
      const auto wanted = std::bit_cast<uint64_t>(row == column ? 1.0 : 0.0);
      if (lane_bits(module_, matrix.id(column), row) != bits_in_lane(wanted, shape)) return false;
    }
  }
  return true;
}

// A conversion has two widths, and both have to allow it.
bool Matcher::is_granted(Value value, Freedoms needs) const {
  const auto allows = [&](Value part) {
    const Shape shape = shape_of(module_, module_.type(part));
    return kind_of(shape) != Kind::Float || (needs - freedoms(module_, value, width_of(shape))).empty();
  };
  return allows(value) && allows(module_[value].id(0));
}

// The tree has checked the opcodes.
bool Matcher::bind(const Pattern& pattern, Value root, Match& match) const {
  match.terms = {table_.terms + pattern.terms, pattern.term_count};
  match.rule = table_.rules + pattern.rule;
  match.names = {root};
  for (size_t i = 0; i < match.terms.size(); ++i) {
    const Term& term = match.terms[i];
    const Value value = match.values[i] = i == 0 ? root : module_.operand(match.values[term.parent], term.position);
    if (term.name != 0) {
      Value& named = match.names[term.name];
      if (named && named != value) return false;
      named = value;
    }
    if (term.kind == TermKind::Operation && !has_operands_of(term, module_[value])) return false;
  }
  return true;
}

HONE_ALWAYS_INLINE bool Matcher::has_operands_of(const Term& term, const Inst& inst) const {
  const bool is_lane = inst.op == Op::CompositeExtract;
  if (inst.literals().size() != (is_lane ? 1 : 0) || (is_lane && inst.literal(0) != term.detail)) return false;
  if (inst.op != Op::CompositeConstruct) return inst.ids().size() == term.count;
  const std::span<const Value> parts = module_.operands(inst);
  return parts.size() > 1 && same_operands(parts.subspan(1), parts.first(parts.size() - 1));
}

bool Matcher::confirm(Match& match) const {
  match.unknowns = {};
  if (!bind_shapes(match)) return false;

  for (size_t i = 0; i < match.terms.size(); ++i) {
    const Term& term = match.terms[i];
    const Value value = match.values[i];
    if (term.kind == TermKind::Literal && !is_literal(term, value, match.shape(term))) return false;
    if (term.kind == TermKind::Identity && !is_identity(value, match.shape(term))) return false;
    if (term.kind == TermKind::Operation && !has_only_permissions(module_, value)) return false;
    if (term.has_floats && !match.rule->needs.empty() && !is_granted(value, match.rule->needs)) return false;
  }
  return true;
}

}  // namespace hone::algebra
