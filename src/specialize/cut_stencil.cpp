// Says for each instruction what keeps it alive, and whether values can decide it.
#include "binary/reader.h"
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/names.h"
#include "passes/constants/operation.h"
#include "passes/globals/unused_globals.h"
#include "passes/module/spec_constants.h"
#include "passes/values/repair_indices.h"
#include "specialize/cut.h"

namespace hone::stencil {
namespace {

class NodeClassifier {
 public:
  NodeClassifier(Stencil& stencil, const Definitions& definitions, const Module& module)
      : stencil_(stencil), module_(module), values_(stencil.nodes.size()), varies_(stencil.nodes.size()) {
    for (Value value{1}; value.index < module.size(); ++value.index) {
      if (module.is_freed(value) || module[value].has(Flag::Erased) || module.source_id(value) == 0) continue;
      values_[definitions[module.source_id(value)]] = value;
    }
  }

  void run() {
    stencil_.facts.resize(stencil_.nodes.size());
    stencil_.facts[0].states.add(State::Live);  // so that marking none does nothing
    for (NodeIndex index = 1; index < stencil_.nodes.size(); ++index) {
      Node& node = stencil_.nodes[index];
      stencil_.facts[index].stand_in = index;
      node.width = width_of(node.type);
      node.block == 0 ? classify_global(index) : classify_code(index);
      if (node.op == Op::CompositeConstruct) varies_[index] = has_varying_operand(node);  // for a select's sake
      if (!can_be_decided(index)) continue;
      varies_[index] = true;
      (node.block == 0 ? stencil_.global_steps : stencil_.blocks[node.block].steps).push_back(index);
    }
    std::ranges::stable_sort(with_ids_, {}, [&](NodeIndex index) { return spec_id(module_, values_[index]); });
    for (const NodeIndex index : with_ids_) describe_constant(index);
  }

 private:
  /// An OpNop for what the IR has no record of: lines, scopes, instructions without a result, and repeated constants.
  const Inst& inst(NodeIndex index) const { return module_[values_[index]]; }

  uint8_t width_of(NodeIndex type) const {
    const Inst& scalar = inst(type);
    if (!is_scalar_type(scalar) || scalar.has(Flag::StorageOnly)) return 0;
    return scalar.op == Op::TypeBool ? 1 : static_cast<uint8_t>(scalar.literal(0));
  }

  void classify_global(NodeIndex index) {
    const Node& node = stencil_.nodes[index];
    const Op op = core_op(stencil_.words_of(node)[0] & 0xFFFF).value_or(Op::Nop);
    if (node.role == Role::Attachment || node.role == Role::Decoration) {
      for (const Use operand : stencil_.uses(node).subspan(1)) stencil_.global_roots.push_back(operand.node);
    } else if (op == Op::Function) {
      if (is_exported(module_, values_[index])) stencil_.global_roots.push_back(index);
    } else if (node.id == 0 ? op != Op::FunctionEnd : !goes_if_unused(op)) {
      stencil_.global_roots.push_back(index);
    }

    if (is_constant(op)) classify_constant(index);
    if (op == Op::SpecConstant || op == Op::SpecConstantTrue || op == Op::SpecConstantFalse) classify_default(index);
    if (values_[index] && spec_id(module_, values_[index])) with_ids_.push_back(index);
  }

  static bool goes_if_unused(Op op) {
    return info(op).role != OpRole::Other || is_variable(op) || op == Op::Undef || op == Op::FunctionParameter;
  }

  uint64_t bits_in(const Node& constant) const {
    if (constant.op == Op::ConstantTrue || constant.op == Op::SpecConstantTrue) return 1;
    const std::span<const Word> literals = stencil_.words_of(constant).subspan(3);
    return literals.empty() ? 0 : low_bits(uint64_t{literals.back()} << 32 | literals.front(), constant.width);
  }

  void classify_constant(NodeIndex index) {
    const Node& node = stencil_.nodes[index];
    Fact& fact = stencil_.facts[index];
    fact.states.add(State::Constant);
    if (node.width == 0 || node.op == Op::ConstantComposite) return;
    fact.states.add(State::Known);
    fact.bits = bits_in(node);
    const bool is_plain = !inst(index).flags.has_any(obligations | permissions | Flags{Flag::Decorated});
    // A null constant cannot stand wherever a number can.
    if (is_plain && node.op != Op::ConstantNull) stencil_.numbers.try_emplace({node.type, fact.bits}, index);
  }

  void classify_default(NodeIndex index) {
    if (stencil_.nodes[index].width == 0) return;
    stencil_.facts[index].bits = bits_in(stencil_.nodes[index]);
    stencil_.defaults.push_back(index);
    varies_[index] = true;
  }

  void describe_constant(NodeIndex index) {
    using enum SpecializationConstant::Kind;
    const Node& node = stencil_.nodes[index];
    const Word id = spec_id(module_, values_[index]).value_or(0);
    if (!varies_[index]) return stencil_.other_constant_ids.push_back(id);
    const Op type = stencil_.nodes[node.type].op;
    const auto kind = type == Op::TypeBool            ? Boolean
                      : type == Op::TypeFloat         ? Float
                      : stencil_.is_signed(node.type) ? Signed
                                                      : Unsigned;
    const uint32_t size = kind == Boolean ? 4 : std::bit_ceil((node.width + 7U) / 8);
    stencil_.constants.push_back({id, name_of(module_, values_[index]), kind, size, stencil_.facts[index].bits});
    stencil_.constant_nodes.push_back(index);
  }

  void classify_code(NodeIndex index) {
    Node& node = stencil_.nodes[index];
    Block& block = stencil_.blocks[node.block];
    // An instruction of a debug set that others can name.
    if (node.role == Role::Debug && inst(index).op == Op::DebugInfo) node.role = Role::Code;
    if (inst(node.type).has(Flag::Opaque)) node.first_index = static_cast<uint8_t>(first_index_position(node.op));

    if (node.role == Role::Debug) return keep_descriptions(node);
    const bool is_structure =
        node.role == Role::Branch || node.op == Op::Label || node.op == Op::SelectionMerge || node.op == Op::LoopMerge;
    const bool has_effect = node.role != Role::Phi && (!values_[index] || !is_removable_if_unused(inst(index)));
    if (is_structure ? block.is_rigid : has_effect) block.roots.push_back(index);
  }

  void keep_descriptions(const Node& debug) {
    stencil_.global_roots.push_back(debug.type);
    for (const Use use : stencil_.uses(debug)) {
      const Node& operand = stencil_.nodes[use.node];
      const bool is_description = use.node < stencil_.routines.front().declaration && !is_variable(operand.op);
      if (is_description) stencil_.global_roots.push_back(use.node);
    }
  }

  bool has_varying_operand(const Node& node) const {
    return std::ranges::any_of(stencil_.uses(node), [&](Use use) { return varies_[use.node]; });
  }

  bool can_be_decided(NodeIndex index) const {
    const Node& node = stencil_.nodes[index];
    if (node.op == Op::SpecConstantComposite) return true;
    // NonUniform must stay on the very value that an access consumes.
    if (!values_[index] || inst(index).flags.has_any({Flag::NonUniform, Flag::Decorated})) return false;
    if (node.role == Role::Phi) return !stencil_.blocks[node.block].is_rigid;
    if (effect(node.op) != Effect::Pure || !has_varying_operand(node)) return false;
    if (node.op == Op::Select || node.op == Op::CompositeExtract) return true;
    return node.width != 0 && node.use_count <= ConstantOperation::max_operands;
  }

  Stencil& stencil_;
  const Module& module_;
  std::vector<Value> values_;
  std::vector<bool> varies_;  // whether some values may fold a node, or give it a stand-in
  std::vector<NodeIndex> with_ids_;
};

}  // namespace

Stencil cut_stencil(Arena& arena, std::span<const Word> words, Preserve preserve, Word max_id_bound) {
  Module module(arena, expected_instructions(words));
  read_module(words, module, max_id_bound);

  Stencil stencil;
  stencil.words.assign(words.begin(), words.end());
  stencil.max_id_bound = max_id_bound;
  const Definitions definitions = cut_words(stencil);
  plan_branches(stencil, definitions, module);
  NodeClassifier(stencil, definitions, module).run();
  for (const Value global : globals_needed_without_use(module, preserve))
    stencil.global_roots.push_back(definitions[module.source_id(global)]);

  std::vector<NodeIndex>& roots = stencil.global_roots;
  std::ranges::sort(roots);
  roots.erase(std::unique(roots.begin(), roots.end()), roots.end());
  return stencil;
}

}  // namespace hone::stencil
