// Reads the source of a local copy in its place. The copy then has no reader, and is dead code.
//
//   T a[2];  a[0] = u.b[0];  a[1] = u.b[1];  x = a[i];      =>      x = u.b[i];
//
// Each store to the local must bring the matching part of one source, by whatever extracts, constructs and logical
// copies, and must dominate each load. Nothing may write the source on the way from where it was read to such a load.
#include "analysis/cache.h"
#include "analysis/memory_accesses.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "passes/memory/layout_twins.h"
#include "passes/passes.h"

namespace hone {
namespace {

// A value of another layout is rebuilt from at most this many parts.
constexpr unsigned max_parts_converted = 64;
// One long construct, or the end of one long row of copies, can be stored many times.
constexpr uint64_t max_pieces_per_instruction = 16;

/// A root, and the indices that lead from it to some part.
struct Address {
  explicit Address(Arena& arena) : operands(arena) {}

  void assign(const Module& module, Value pointer) {
    operands.clear();
    flags = {};
    for (; is_access_chain(module.op(pointer)); pointer = module.operand(pointer, 0)) {
      flags = flags | (module[pointer].flags & Flags{Flag::NonUniform});
      for (const Value index : reversed(module.operands(pointer).subspan(1))) operands.push_back(index);
    }
    operands.push_back(pointer);
    std::ranges::reverse(operands);
  }

  Value root() const { return operands[0]; }
  std::span<const Value> indices() const { return std::span<const Value>(operands).subspan(1); }

  /// Whether a run-time index selects a descriptor or a push constant, and so must be the same in all invocations.
  bool must_be_uniform(const Module& module) const {
    using enum spv::StorageClass;
    const Type pointer = module.type(root());
    const auto is_constant_index = [&](Value index) { return integer_value(module, index).has_value(); };
    if (is_pointer_to(module, pointer, PushConstant)) return !std::ranges::all_of(indices(), is_constant_index);
    const auto lies_in = [&](spv::StorageClass storage) { return is_pointer_to(module, pointer, storage); };
    if (flags.has(Flag::NonUniform) || !(lies_in(Uniform) || lies_in(StorageBuffer) || lies_in(UniformConstant)))
      return false;
    Type type = pointee(module, pointer);
    for (const Value index : indices()) {
      if (module.op(type) != Op::TypeArray && module.op(type) != Op::TypeRuntimeArray) break;
      if (!is_constant_index(index)) return true;
      type = module[type].id(0);
    }
    return false;
  }

  Vector<Value> operands;
  Flags flags;
};

class CopyPropagator {
 public:
  explicit CopyPropagator(Function& function)
      : function_(function),
        module_(function.module()),
        accesses_(function),
        places_(accesses_.places()),
        number_of_(module_),
        pieces_(function.arena()),
        path_(function.arena()),
        source_address_(function.arena()),
        address_(function.arena()) {
    for (const Access& access : accesses_.all()) {
      if (access.is_plain()) number_of_.set(access.instruction, accesses_.number(access) + 1);
    }
  }

  /// Takes all stores and loads of one local.
  void propagate(std::span<const LocalUse> stores, std::span<const LocalUse> loads) {
    source_ = Place::None;
    first_read_ = nullptr;
    reads_last_element_ = false;
    for (const LocalUse& store : stores) {
      if (!access_of(store.user) || !is_copy(*access_of(store.user))) return;
    }
    if (!stays_in_bounds()) return;
    const auto can_redirect = [&](const LocalUse& load) { return can_read_source(load.user); };
    if (!std::ranges::all_of(loads, can_redirect)) return;
    for (const LocalUse& load : loads) read_source(load.user);
    note_fired(module_, Transformation::CopyPropagateArrays);
  }

 private:
  struct Piece {
    Value value;
    Place target;
  };

  const Access* access_of(Value instruction) const {
    return number_of_[instruction] != 0 ? &accesses_.all()[number_of_[instruction] - 1] : nullptr;
  }

  bool can_afford(const Inst& piece) {
    if (piece.ids().size() > piece_budget_) return false;
    piece_budget_ -= piece.ids().size();
    return true;
  }

  bool is_copy(const Access& store) {
    pieces_.clear();
    pieces_.push_back({store.content, store.place});
    while (!pieces_.empty()) {
      const Piece piece = pieces_.pop_back();
      const Value value = module_.resolve(piece.value);
      const Inst& inst = module_[value];
      if (piece.target == Place::None || !can_afford(inst)) return false;
      if (inst.op == Op::CopyLogical) {
        pieces_.push_back({inst.id(0), piece.target});
      } else if (inst.op != Op::CompositeConstruct) {
        if (!comes_from_source(value, piece.target)) return false;
      } else if (inst.ids().empty() || inst.ids().size() != member_count(module_, inst.type)) {
        return false;
      } else {
        for (uint32_t i = inst.ids().size(); i-- > 0;) pieces_.push_back({inst.id(i), places_.member(piece.target, i)});
      }
    }
    return true;
  }

  /// Whether `value` was read from the part of the source that `target` is of the local. The first call picks the
  /// source.
  bool comes_from_source(Value value, Place target) {
    path_.clear();
    for (; module_.op(value) == Op::CompositeExtract || module_.op(value) == Op::CopyLogical;
         value = module_.operand(value, 0)) {
      if (!can_afford(module_[value])) return false;
      for (const Word index : reversed(module_[value].literals())) path_.push_back(index);
    }
    const Inst& load = module_[value];
    if (load.op != Op::Load || !load.literals().empty() || !is_plain_access(module_, load)) return false;
    Place place = places_.of(module_.operand(value, 0));
    for (const Word index : reversed(path_)) place = places_.member(place, index);
    if (Places::is_region(place)) return false;

    uint32_t levels = 0;
    for (; places_.parent(target) != Place::Sealed; ++levels) {
      const std::optional<uint32_t> position = places_.position(target);
      target = places_.whole(target);
      if (!position || !places_.is_member(place, *position)) return false;
      place = places_.whole(place);
      reads_last_element_ |=
          places_.parent(target) == Place::Sealed && *position + 1 == member_count(module_, places_.type(target));
    }
    if (source_ == Place::None) choose_source(place, target, value, levels);
    if (places_.region(place) == Place::Constant) return place == source_;
    const Access* const read = access_of(value);
    if (read && (!first_read_ || read < first_read_)) first_read_ = read;
    return read && place == source_;
  }

  void choose_source(Place source, Place local, Value read, uint32_t levels_below) {
    source_ = source;
    local_ = local;
    source_address_.assign(module_, module_.operand(read, 0));
    for (const Word index : reversed(path_))
      source_address_.operands.push_back(scalar_constant(module_, uint_type(module_), index));
    source_address_.operands.truncate(source_address_.operands.size() - levels_below);
    uniform_within_ =
        source_address_.must_be_uniform(module_) ? constructs(function_).loop_around(module_.block(read)) : nullptr;
  }

  /// Only the outermost array may be longer in the source. One of unknown length must be seen to be long enough.
  bool stays_in_bounds() const {
    const Type from = places_.type(source_);
    const Type to = places_.type(local_);
    if (source_ == local_ || places_.holds_blocks(source_)) return false;
    if (module_.op(from) == Op::TypeRuntimeArray) return module_.op(to) == Op::TypeArray && reads_last_element_;
    return from == to || (member_count(module_, to) != 0 && member_count(module_, from) >= member_count(module_, to));
  }

  /// Sets `address_` to that of the load, and returns what the same indices lead to in the source. Or none.
  Type type_in_source(Value load) {
    address_.assign(module_, module_.operand(load, 0));
    const bool is_pushed =
        is_pointer_to(module_, module_.type(source_address_.root()), spv::StorageClass::PushConstant);
    Type from = places_.type(source_);
    Type to = places_.type(local_);
    for (const Value& index : address_.indices()) {
      const bool is_outermost = &index == address_.indices().data();
      const bool is_struct = module_.op(to) == Op::TypeStruct;
      if (is_struct != (module_.op(from) == Op::TypeStruct) || module_[from].ids().empty() ||
          (!is_outermost && from != to &&
           (member_count(module_, to) == 0 || member_count(module_, from) != member_count(module_, to))))
        return {};
      // An index into push constants must be the same in all invocations.
      if (is_pushed && !integer_value(module_, index)) return {};
      const uint64_t member = is_struct ? integer_value(module_, index).value_or(UINT64_MAX) : 0;
      from = is_struct ? member_type(module_, from, member) : module_[from].id(0);
      to = is_struct ? member_type(module_, to, member) : module_[to].id(0);
    }
    return from;
  }

  bool can_read_source(Value load) {
    const Access* const access = access_of(load);
    if (!access || !module_[load].literals().empty()) return false;
    // Invocations that left the loop in different trips meet again, each with its own index.
    if (uniform_within_ && is_past(uniform_within_, access->block)) return false;
    unsigned budget = max_parts_converted;
    return can_convert_layout(module_, type_in_source(load), module_.type(load), budget) &&
           (!first_read_ || accesses_.is_unchanged(source_, accesses_.after(*first_read_), accesses_.before(*access)));
  }

  void read_source(Value load) {
    const Type type = type_in_source(load);
    const Flags flags = source_address_.flags | address_.flags;
    Vector<Value> operands(module_.arena());
    operands.append(source_address_.operands);
    operands.append(address_.indices());
    Builder builder = Builder::before(function_, load);
    Value pointer = operands[0];
    if (operands.size() > 1) {
      const Literals storage = module_[module_.type(pointer)].literals();
      pointer = builder.emit(Op::AccessChain, module_.intern(Op::TypePointer, {}, {type}, storage), operands);
      function_.set_flags(pointer, flags);
    }
    if (type != module_.type(load))
      return function_.replace(load, convert_layout(module_, builder, builder.load(pointer), module_.type(load)));
    function_.set_operand(load, 0, pointer);
    if (module_[type].has(Flag::Handle)) function_.set_flags(load, module_[load].flags | flags);
  }

  Function& function_;
  Module& module_;
  MemoryAccesses accesses_;
  Places& places_;
  ValueMap<uint32_t> number_of_;  // one more than that of each plain access
  Vector<Piece> pieces_;
  uint64_t piece_budget_ = max_pieces_per_instruction * function_.size();
  Vector<Word> path_;  // of the extracts at hand, innermost index first

  // Of the local at hand.
  Place local_ = Place::None;
  Place source_ = Place::None;
  const Access* first_read_ = nullptr;     // null if the source is constant
  const Block* uniform_within_ = nullptr;  // the loop that no read of the source may leave
  bool reads_last_element_ = false;
  Address source_address_;
  Address address_;
};

/// What the uses of a local show, without a look at memory.
struct CopyCandidate {
  const Block* last_store = nullptr;
  uint32_t rank = 0;  // of the first store among all uses
  bool is_read = false;
  bool is_ruled_out = false;
};

bool may_be_loaded_value(Op op) {
  return op == Op::Load || op == Op::CompositeExtract || op == Op::CompositeConstruct || op == Op::CopyLogical;
}

/// The loads and stores of each local whose stores all dominate its loads. A copy comes after what it is a copy of.
Vector<LocalUse> uses_of_possible_copies(Function& function) {
  const Module& module = function.module();
  const LocalUses& uses = local_uses(function);
  const Dominance& tree = dominance(function);
  Vector<CopyCandidate> candidates(function.arena(), uses.locals.size());
  Vector<const LocalUse*> found(function.arena());
  for (const LocalUse& use : uses.uses) {
    CopyCandidate& candidate = candidates[use.local];
    if (candidate.is_ruled_out || (use.kind != LocalUse::Load && use.kind != LocalUse::Store)) continue;
    const Block* const block = module.block(use.user);
    const bool is_dominated = candidate.last_store && tree.dominates(candidate.last_store, block);
    if (use.kind == LocalUse::Load) {
      candidate.is_read = true;
      candidate.is_ruled_out = !is_dominated;
    } else {
      candidate.is_ruled_out = candidate.is_read || (candidate.last_store && !is_dominated) ||
                               !may_be_loaded_value(module.op(module.operand(use.user, 1)));
      if (!std::exchange(candidate.last_store, block)) candidate.rank = found.size();
    }
    found.push_back(&use);
  }
  found.erase_if([&](const LocalUse* use) {
    const Local& local = uses.locals[use->local];
    const CopyCandidate& candidate = candidates[use->local];
    return candidate.is_ruled_out || !candidate.is_read || local.escapes || !module[local.variable].ids().empty() ||
           !local.has_chains;
  });
  // Each local's stores come before its loads already.
  std::ranges::sort(
      found, {}, [&](const LocalUse* use) { return std::pair(candidates[use->local].rank, use - uses.uses.begin()); });
  Vector<LocalUse> sorted(function.arena());
  for (const LocalUse* use : found) sorted.push_back(*use);
  return sorted;
}

}  // namespace

void copy_propagate_arrays(Function& function) {
  // A kernel's indices may leave their array.
  if (!function.has_variables() || function.module().has(Feature::PhysicalPointers)) return;
  const Vector<LocalUse> uses = uses_of_possible_copies(function);
  if (uses.empty()) return;
  CopyPropagator propagator(function);
  for (const LocalUse* first = uses.begin(); first != uses.end();) {
    const LocalUse* const last =
        std::find_if(first, uses.end(), [&](const LocalUse& use) { return use.local != first->local; });
    const LocalUse* const loads =
        std::find_if(first, last, [](const LocalUse& use) { return use.kind == LocalUse::Load; });
    propagator.propagate({first, loads}, {loads, last});
    first = last;
  }
}

}  // namespace hone
