// Splits the levels of a variable that only constants index, and keeps those with a run-time index.
//
//   float a[64][3];  a[i][0] = x;  use(a[j][2])      =>      float a0[64], a2[64];  a0[i] = x;  use(a2[j])
//
// A piece is named by its key: the positions at the levels that are split, outermost first. Its type is what lies
// below them, inside the arrays that are kept. A piece that nothing touches gets no variable. Variables that copies
// join are split alike, so a copy becomes one for each piece.
#include "ir/builder.h"
#include "ir/effects.h"
#include "passes/debug/debug_values.h"
#include "passes/passes.h"
#include "passes/variables/split_plan.h"
#include "passes/variables/variable_editor.h"

namespace hone {
namespace {

using PieceKey = std::span<const Word>;

class ArraySplitter {
 public:
  ArraySplitter(Module& module, const ModuleVariables& variables, Shapes& shapes, const SplitPlan& plan)
      : module_(module),
        variables_(variables),
        shapes_(shapes),
        plan_(plan),
        editor_(module, variables),
        pieces_(module.arena(), 0),
        piece_keys_(module.arena()),
        key_(module.arena()),
        kept_indices_(module.arena()),
        loaded_pieces_(module.arena(), 1),
        first_loaded_piece_(module),
        spent_loads_(module.arena()) {}

  void run() {
    Vector<const SurveyedVariable*> wholes(module_.arena());
    for (uint32_t i = 0; i < variables_.all().size(); ++i) {
      if (plan_.has_split(shapes_.root(i))) wholes.push_back(&variables_.all()[i]);
    }
    editor_.describe_writes(wholes);
    for (const VariableAccess::Kind kind : {VariableAccess::Read, VariableAccess::Write}) {
      for (const VariableAccess& access : variables_.accesses()) {
        if (access.kind == kind && plan_.has_split(shapes_.root(access.variable))) rewrite(access);
      }
    }
    for (const Value load : spent_loads_) editor_.function_of(load).erase(load);
    for (const LoadedUse& use : variables_.loaded_uses()) {
      const bool dangles = is_debug(module_.op(use.user)) && module_[use.value].has(Flag::Erased);
      if (dangles) lose_value(editor_.function_of(use.user), use.user);
    }
    for (const SurveyedVariable* whole : wholes) {
      editor_.retire(*whole);
      note_fired(module_, Transformation::SplitArrays);
    }
    editor_.finish();
  }

 private:
  struct Piece {
    Value value;
    uint32_t variable;
    uint32_t key_start;  // in `piece_keys_`
    uint32_t key_size;

    explicit operator bool() const { return bool(value); }
  };

  uint32_t width(uint32_t node) const { return member_count(module_, shapes_[node].type); }

  Type piece_type(uint32_t node, PieceKey key) {
    if (!plan_.has_split(node)) return shapes_[node].type;
    if (plan_.is_split(node)) return piece_type(shapes_.child(node, key[0]), key.subspan(1));
    return module_.intern(Op::TypeArray, {}, {piece_type(node + 1, key), module_[shapes_[node].type].id(1)});
  }

  Value piece_of_constant(Value constant, uint32_t node, PieceKey key) {
    if (!plan_.has_split(node)) return constant;
    const Inst& inst = module_[constant];
    if (inst.op == Op::Undef) return undef(module_, piece_type(node, key));
    if (inst.op == Op::ConstantNull) return zero_of(module_, piece_type(node, key));
    if (plan_.is_split(node)) return piece_of_constant(inst.id(key[0]), shapes_.child(node, key[0]), key.subspan(1));
    Vector<Value> elements(module_.arena());
    for (const Value element : inst.ids()) elements.push_back(piece_of_constant(element, node + 1, key));
    return module_.intern(Op::ConstantComposite, piece_type(node, key), elements);
  }

  bool lies_in_relaxed_member(uint32_t node, PieceKey key) const {
    bool is_relaxed = false;
    while (plan_.has_split(node)) {
      const Word position = plan_.is_split(node) ? key[0] : 0;
      module_.for_each_annotation(shapes_[node].type, [&](Value annotation) {
        const Inst& inst = module_[annotation];
        is_relaxed |= inst.op == Op::MemberDecorate && inst.literal(0) == position &&
                      inst.literal_as<spv::Decoration>(1) == spv::Decoration::RelaxedPrecision;
      });
      if (plan_.is_split(node)) key = key.subspan(1);
      node = shapes_.child(node, position);
    }
    return is_relaxed;
  }

  /// The variable for the piece that `key_` names.
  Value piece_variable(uint32_t variable) {
    uint64_t hash = mix_hash(0, variable);
    for (const Word position : key_) hash = mix_hash(hash, position);
    Piece& piece = pieces_.find(hash, [&](const Piece& other) {
      const PieceKey key = PieceKey(piece_keys_).subspan(other.key_start, other.key_size);
      return other.variable == variable && std::ranges::equal(key, key_);
    });
    if (piece) return piece.value;

    const SurveyedVariable& whole = variables_.all()[variable];
    const uint32_t root = shapes_.root(variable);
    const Value initializer = whole.initializer ? piece_of_constant(whole.initializer, root, key_) : Value{};
    piece = {editor_.add_beside(whole, piece_type(root, key_), initializer), variable, piece_keys_.size(), key_.size()};
    piece_keys_.append(key_);
    if (lies_in_relaxed_member(root, key_)) module_.add_flags(piece.value, {Flag::RelaxedPrecision});
    return piece.value;
  }

  /// Extends `key_` to each piece below `node` in turn.
  template <class Visit>
  void for_each_piece(uint32_t node, const Visit& visit) {
    if (!plan_.has_split(node)) return visit();
    if (!plan_.is_split(node)) return for_each_piece(node + 1, visit);
    for (uint32_t position = 0; position < width(node); ++position) {
      key_.push_back(position);
      for_each_piece(shapes_.child(node, position), visit);
      key_.pop_back();
    }
  }

  /// Deals the path out to `key_` and `kept_indices_`. Returns the node that it ends at, if that is several pieces.
  uint32_t follow_path(const VariableAccess& access) {
    key_.clear();
    kept_indices_.clear();
    uint32_t node = shapes_.root(access.variable);
    for (const Value index : variables_.path(access)) {
      if (plan_.is_split(node)) {
        key_.push_back(*constant_position(module_, shapes_[node].type, index));
        node = shapes_.child(node, key_.back());
      } else {
        kept_indices_.push_back(index);
        node = plan_.has_split(node) ? node + 1 : 0;
      }
    }
    return plan_.has_split(node) ? node : 0;
  }

  Value piece_pointer(Value position, uint32_t variable, Type type) {
    return editor_.pointer(position, piece_variable(variable), kept_indices_, type);
  }

  void rewrite(const VariableAccess& access) {
    const uint32_t node = follow_path(access);
    if (node == 0) {
      const Type type = pointee(module_, module_.type(module_.operand(access.user, access.operand)));
      const Value pointer = piece_pointer(access.user, access.variable, type);
      return editor_.function_of(access.user).set_operand(access.user, access.operand, pointer);
    }
    const Value lowered = module_.op(access.user) == Op::CopyMemory ? editor_.lower_copy(access.user) : Value{};
    if (access.kind == VariableAccess::Write) return split_store(access.user, access.variable, node);
    split_load(lowered ? lowered : access.user, access.variable, node, shapes_.needs_whole(access.user));
  }

  /// A copy of `access`, with its memory operands and its precision, for one piece.
  Value access_piece(Value access, Value pointer) {
    Function& function = editor_.function_of(access);
    const Value copy = Builder::before(function, access).clone(access);
    function.set_operand(copy, 0, pointer);
    return copy;
  }

  void split_load(Value load, uint32_t variable, uint32_t node, bool needs_whole) {
    Function& function = editor_.function_of(load);
    const uint32_t depth = key_.size();
    uint32_t next = loaded_pieces_.size();
    first_loaded_piece_.set(load, next);
    for_each_piece(node, [&] {
      const Type type = piece_type(node, PieceKey(key_).subspan(depth));
      loaded_pieces_.push_back(access_piece(load, piece_pointer(load, variable, type)));
      function.set_type(loaded_pieces_.back(), type);
    });
    if (!needs_whole) return spent_loads_.push_back(load);
    Builder builder = Builder::before(function, load);
    function.rewrite(load, Op::CompositeConstruct, assemble_members(builder, node, next));
  }

  Vector<Value> assemble_members(Builder& builder, uint32_t node, uint32_t& next_piece) {
    Vector<Value> members(module_.arena());
    for (uint32_t position = 0; position < width(node); ++position) {
      const uint32_t member = shapes_.child(node, position);
      members.push_back(plan_.has_split(member) ? builder.emit(Op::CompositeConstruct, shapes_[member].type,
                                                               assemble_members(builder, member, next_piece))
                                                : loaded_pieces_[next_piece++]);
    }
    return members;
  }

  void split_store(Value store, uint32_t variable, uint32_t node) {
    Function& function = editor_.function_of(store);
    const uint32_t depth = key_.size();
    const Value whole = module_.operand(store, 1);
    uint32_t next = first_loaded_piece_[whole];
    for_each_piece(node, [&] {
      const PieceKey key = PieceKey(key_).subspan(depth);
      const Type type = piece_type(node, key);
      const Value part = next != 0 ? loaded_pieces_[next++]
                         : shapes_.is_plain_constant(whole)
                             ? piece_of_constant(whole, node, key)
                             : Builder::before(function, store).emit(Op::CompositeExtract, type, {whole}, key);
      function.set_operand(access_piece(store, piece_pointer(store, variable, type)), 1, part);
    });
    function.erase(store);
  }

  Module& module_;
  const ModuleVariables& variables_;
  Shapes& shapes_;
  const SplitPlan& plan_;
  VariableEditor editor_;
  HashTable<Piece> pieces_;
  Vector<Word> piece_keys_;

  // Of the access at hand.
  Vector<Word> key_;
  Vector<Value> kept_indices_;

  Vector<Value> loaded_pieces_;  // a run for each load that was split; the first is not used
  ValueMap<uint32_t> first_loaded_piece_;
  Vector<Value> spent_loads_;  // that only copies used
};

bool may_hold_arrays(const Module& module, const SurveyedVariable& variable) {
  return module.op(variable.type) == Op::TypeArray || module.op(variable.type) == Op::TypeStruct;
}

}  // namespace

void split_array_variables(Module& module, ModuleVariables& variables) {
  if (!variables.refresh()) return;
  Shapes shapes(module, variables, Shapes::Extracts::NeedTheWhole, may_hold_arrays);
  if (shapes.empty()) return;
  const SplitPlan plan(module, variables, shapes);
  if (plan.splits_anything()) ArraySplitter(module, variables, shapes, plan).run();
}

}  // namespace hone
