#include "ir/decorations.h"

namespace hone {
namespace {

Vector<const Inst*> decorations_of(const Module& module, Value object) {
  Vector<const Inst*> found(module.arena());
  module.for_each_annotation(object, [&](Value annotation) {
    if (module.op(annotation) != Op::Name) found.push_back(&module[annotation]);
  });
  return found;
}

}  // namespace

const Inst* find_decoration(const Module& module, Value object, spv::Decoration decoration) {
  const Inst* found = nullptr;
  module.for_each_annotation(object, [&](Value annotation) {
    const Inst& inst = module[annotation];
    const bool is_own = inst.op == Op::Decorate || inst.op == Op::DecorateId || inst.op == Op::DecorateString;
    if (is_own && inst.literal_as<spv::Decoration>(0) == decoration) found = &inst;
  });
  return found;
}

bool any_member_has(const Module& module, Type type, spv::Decoration decoration) {
  bool found = false;
  module.for_each_annotation(type, [&](Value annotation) {
    const Inst& inst = module[annotation];
    found |= inst.op == Op::MemberDecorate && inst.literal_as<spv::Decoration>(1) == decoration;
  });
  return found;
}

bool all_members_have(const Module& module, Type type, spv::Decoration decoration) {
  if (module.op(type) != Op::TypeStruct) return false;
  Vector<bool> has(module.arena(), module[type].ids().size());
  module.for_each_annotation(type, [&](Value annotation) {
    const Inst& inst = module[annotation];
    const bool matches = inst.op == Op::MemberDecorate && inst.literal_as<spv::Decoration>(1) == decoration;
    if (matches && inst.literal(0) < has.size()) has[inst.literal(0)] = true;
  });
  return std::ranges::count(has, false) == 0;
}

std::optional<spv::BuiltIn> built_in(const Module& module, Value object) {
  if (!module[object].has(Flag::Decorated)) return std::nullopt;
  const Inst* const found = find_decoration(module, object, spv::Decoration::BuiltIn);
  return found ? std::optional(found->literal_as<spv::BuiltIn>(1)) : std::nullopt;
}

bool tells_placement(spv::BuiltIn which) {
  using enum spv::BuiltIn;
  return which == SMIDNV || which == WarpIDNV || which == SubgroupSize || which == SubgroupLocalInvocationId ||
         (which >= SubgroupEqMask && which <= SubgroupLtMask);
}

bool is_exported(const Module& module, Value object) {
  if (!module[object].has(Flag::Decorated)) return false;
  const Inst* const linkage = find_decoration(module, object, spv::Decoration::LinkageAttributes);
  return linkage && static_cast<spv::LinkageType>(linkage->literals().back()) != spv::LinkageType::Import;
}

bool same_decorations(const Module& module, Value a, Value b) {
  return std::ranges::equal(decorations_of(module, a), decorations_of(module, b),
                            [](const Inst* x, const Inst* y) { return same_instruction(*x, *y); });
}

void decorate(Module& module, Value object, spv::Decoration decoration) {
  module.annotate(object, module.create(Op::Decorate, {}, {}, {static_cast<Word>(decoration)}));
}

}  // namespace hone
