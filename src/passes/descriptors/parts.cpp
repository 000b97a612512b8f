#include "passes/descriptors/parts.h"

#include "ir/constants.h"

namespace hone::descriptors {
namespace {

std::string member_suffix(const Module& module, Type type, uint32_t member) {
  const std::string name = member_name(module, type, member);
  return "." + (name.empty() ? std::to_string(member) : name);
}

bool describes_layout(spv::Decoration decoration) {
  using enum spv::Decoration;
  return decoration == Offset || decoration == MatrixStride || decoration == RowMajor || decoration == ColMajor;
}

bool is_specialized_word(const Module& module, Value length) {
  const Inst& type = module[module.type(length)];
  return !is_constant(module.op(length)) && type.op == Op::TypeInt && type.literal(0) == 32;
}

}  // namespace

void Parts::spend(size_t work, Value variable) {
  if (work > budget_) refuse(module_, variable, "it has too many parts");
  budget_ -= work;
}

PartId Parts::add(Part part) {
  constexpr size_t cost_of_a_record = 16;
  spend(cost_of_a_record + part.depth, part.variable);
  part.cut = rule_(module_, part.variable, part.type);
  if (part.cut == Cut::Split && module_.op(part.type) != Op::TypeStruct && member_count(module_, part.type) == 0)
    refuse(module_, part.variable, "the length of an array is not a constant");
  parts_.push_back(part);
  return parts_.size() - 1;
}

void Parts::add_root(Value variable) {
  editor_.retire(variable);
  roots_.push_back(add({.variable = variable, .type = content_type(module_, variable)}));
}

PartId Parts::child(PartId parent, uint32_t step) {
  PartId& known = children_.find(mix_hash(mix_hash(0, parent), step),
                                 [&](PartId id) { return parts_[id].parent == parent && parts_[id].step == step; });
  if (known) return known;
  Part part = parts_[parent];
  const Inst& whole = module_[part.type];
  if (part.cut == Cut::Merge) {
    const uint64_t length = member_count(module_, part.type);
    if (length == 0 && (part.is_indexed || (whole.op == Op::TypeArray && !is_specialized_word(module_, whole.id(1)))))
      refuse(module_, part.variable, "the length of an array is not a constant, and it is not the outermost");
    if (length * part.scale > INT32_MAX) refuse(module_, part.variable, "it has too many elements");
    if (length == 0) part.open_array = part.type;
    part.scale *= static_cast<uint32_t>(std::max<uint64_t>(length, 1));
    part.is_indexed = true;
  }
  part.type = whole.id(whole.op == Op::TypeStruct ? step : 0);
  part.parent = parent;
  part.step = step;
  ++part.depth;
  return known = add(part);
}

Vector<PartId> Parts::all_leaves() {
  Vector<PartId> leaves(module_.arena());
  Vector<PartId> pending(module_.arena());
  for (const PartId root : reversed(roots_)) pending.push_back(root);
  while (!pending.empty()) {
    const PartId id = pending.pop_back();
    const Part part = parts_[id];
    if (part.cut == Cut::Keep) leaves.push_back(id);
    if (part.cut == Cut::Merge) pending.push_back(child(id, InterfaceEntry::every_element));
    if (part.cut != Cut::Split) continue;
    for (uint32_t step = member_count(module_, part.type); step-- > 0;) pending.push_back(child(id, step));
  }
  return leaves;
}

Vector<PartId> Parts::lineage(PartId id) const {
  Vector<PartId> line(module_.arena());
  for (; parts_[id].parent; id = parts_[id].parent) line.push_back(id);
  std::ranges::reverse(line);
  return line;
}

std::string Parts::path_name(PartId leaf, std::string_view merged_dimension) {
  std::string name = name_of(module_, parts_[leaf].variable);
  if (name.empty()) return name;
  size_t end = name.size();
  for (const PartId id : lineage(leaf)) {
    const Part& whole = parts_[parts_[id].parent];
    if (whole.cut == Cut::Merge) {
      name += merged_dimension;
      continue;
    }
    const uint32_t step = parts_[id].step;
    const bool is_member = module_.op(whole.type) == Op::TypeStruct;
    name += is_member ? member_suffix(module_, whole.type, step) : "[" + std::to_string(step) + "]";
    end = name.size();
  }
  name.resize(end);
  spend(end / sizeof(Word), parts_[leaf].variable);
  return name;
}

Value Parts::length(PartId leaf) {
  const Part& part = parts_[leaf];
  if (module_.op(part.open_array) == Op::TypeRuntimeArray) return {};
  const Value outermost = part.open_array ? module_[part.open_array].id(1) : Value{};
  if (outermost && part.scale == 1) return outermost;
  const Type word = uint_type(module_);
  const Value scale = scalar_constant(module_, word, part.scale);
  return outermost ? module_.intern(Op::SpecConstantOp, word, {outermost, scale}, {info(Op::IMul).code}) : scale;
}

void Parts::inherit_member_decorations(PartId leaf, Value variable) {
  for (const PartId id : lineage(leaf)) {
    module_.for_each_annotation(parts_[parts_[id].parent].type, [&](Value annotation) {
      const Inst& inst = module_[annotation];
      if (inst.op != Op::MemberDecorate && inst.op != Op::MemberDecorateString) return;
      const auto decoration = inst.literal_as<spv::Decoration>(1);
      if (inst.literal(0) != parts_[id].step || describes_layout(decoration)) return;
      if (decoration == spv::Decoration::RelaxedPrecision) return module_.add_flags(variable, {Flag::RelaxedPrecision});
      if (has_decoration(module_, variable, decoration)) return;
      const Op op = inst.op == Op::MemberDecorate ? Op::Decorate : Op::DecorateString;
      module_.annotate(variable, module_.create(op, {}, {}, inst.literals().subspan(1)));
    });
  }
}

Value Parts::home(PartId leaf) {
  Part& part = parts_[leaf];
  if (part.home) return part.home;
  part.home =
      editor_.add_variable(part.variable, part.is_indexed ? editor_.array_of(part.type, length(leaf)) : part.type);
  rename(module_, part.home, path_name(leaf, ""));
  inherit_member_decorations(leaf, part.home);
  editor_.add_successor(part.variable, part.home);
  const auto is_merged = [&](PartId id) { return parts_[id].step == InterfaceEntry::every_element; };
  if (std::ranges::all_of(lineage(leaf), is_merged)) editor_.set_heir(part.variable, part.home);
  housed_.push_back(leaf);
  return part.home;
}

void Parts::house_in_array(PartId leaf, Value array, uint32_t first) {
  Part& part = parts_[leaf];
  part.home = array;
  part.first = first;
  part.is_indexed = true;
  editor_.add_successor(part.variable, array);
  housed_.push_back(leaf);
}

InterfaceEntry Parts::entry(PartId leaf, std::string_view conversion) {
  const Part& part = parts_[leaf];
  InterfaceEntry entry{
      .conversion = std::string(conversion), .from = place_of(module_, part.variable), .first = part.first};
  entry.from.name = path_name(leaf, "[]");
  Vector<uint32_t> lengths(module_.arena());
  for (const PartId id : lineage(leaf)) {
    const Part& whole = parts_[parts_[id].parent];
    entry.path.push_back(parts_[id].step);
    if (whole.cut == Cut::Merge) lengths.push_back(member_count(module_, whole.type));
  }
  locate(module_, entry, part.home, std::move(lengths), part.type);
  return entry;
}

bool may_span_parts(const Module& module, Value variable, Type argument) {
  const Type target = pointee(module, argument);
  const Type type = target ? target : argument;
  if (storage_of(module, variable) != spv::StorageClass::UniformConstant)
    return is_array_type(module, type) && without_arrays(module, type) == element_type(module, variable);
  // Plain data among the handles can move to another storage class.
  if (!module[type].has(Flag::Opaque)) return bool(target);
  return is_array_type(module, type) || module.op(type) == Op::TypeStruct;
}

}  // namespace hone::descriptors
