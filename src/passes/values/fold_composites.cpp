// Takes a member from where it was put in, and finds composites that only rebuild another.
//
//   extract(construct(a, b), 1)  =>  b            construct(extract(s, 0), extract(s, 1))  =>  s
#include "ir/constants.h"
#include "ir/types.h"
#include "passes/values/fold.h"

namespace hone {
namespace {

// Each extract may search past this many inserts of other members. Without a bound, reading back all of a long chain
// of inserts would take quadratic time.
constexpr unsigned max_inserts_skipped = 256;

/// Follows one member back through the instructions that only pass it along.
class MemberSearch {
 public:
  MemberSearch(Module& module, Value composite, std::span<const Word> path)
      : module_(module), composite_(composite), reversed_path_(module.arena()) {
    for (const Word index : reversed(path)) reversed_path_.push_back(index);
  }

  /// Returns whether it got any further.
  bool run() {
    bool has_moved = false;
    while (!reversed_path_.empty() && step()) has_moved = true;
    std::ranges::reverse(reversed_path_);
    return has_moved;
  }

  Value composite() const { return composite_; }
  std::span<const Word> path() const { return reversed_path_; }

 private:
  bool step() {
    const Inst& inst = module_[composite_];
    switch (inst.op) {
      case Op::CompositeConstruct:
        return is_vector(module_, inst.type) ? step_into_vector(inst) : step_into_aggregate(inst);
      case Op::CompositeInsert: return step_past_insert(inst);
      case Op::VectorShuffle: return step_through_shuffle(inst);
      case Op::CompositeExtract:
        if (reversed_path_.size() + inst.literals().size() > max_indices) return false;
        for (const Word index : reversed(inst.literals())) reversed_path_.push_back(index);
        return move_to(inst.id(0), 0);
      default: {
        const Value member = constant_member(module_, composite_, reversed_path_.back());
        return member && move_to(member, 1);
      }
    }
  }

  bool move_to(Value value, size_t indices_used) {
    composite_ = module_.resolve(value);
    reversed_path_.truncate(reversed_path_.size() - indices_used);
    return true;
  }

  bool step_into_aggregate(const Inst& inst) {
    const Word index = reversed_path_.back();
    return is_aggregate(module_, inst.type) && index < inst.ids().size() && move_to(inst.id(index), 1);
  }

  bool step_into_vector(const Inst& inst) { return step_into_parts(inst.ids(), reversed_path_.back()); }

  bool step_through_shuffle(const Inst& inst) {
    const Word index = reversed_path_.back();
    return index < inst.literals().size() && step_into_parts(inst.ids(), inst.literal(index));
  }

  /// Goes to component `index` of scalars and vectors laid end to end.
  bool step_into_parts(std::span<const Value> parts, Word index) {
    for (const Value part : parts) {
      const Type type = module_.type(part);
      if (module_.op(type) == Op::TypeVectorIdEXT) return false;
      const uint32_t count = is_vector(module_, type) ? member_count(module_, type) : 1;
      if (index < count) {
        reversed_path_.back() = index;
        return move_to(part, is_vector(module_, type) ? 0 : 1);
      }
      index -= count;
    }
    return false;
  }

  bool step_past_insert(const Inst& inst) {
    const std::span<const Word> inserted = inst.literals();
    const size_t depth = reversed_path_.size();
    for (size_t i = 0; i < std::min(inserted.size(), depth); ++i) {
      if (inserted[i] != reversed_path_[depth - 1 - i])
        return ++inserts_skipped_ <= max_inserts_skipped && move_to(inst.id(1), 0);
    }
    // If the insert goes deeper, it changes only a part of the member.
    return inserted.size() <= depth && move_to(inst.id(0), inserted.size());
  }

  Module& module_;
  Value composite_;
  Vector<Word> reversed_path_;  // in its own order again once the search has run
  unsigned inserts_skipped_ = 0;
};

/// Whether `member` is the extract of member `index` from the same place that `first` has member 0 from.
bool is_sibling(const Module& module, const Inst& first, Value member, Word index) {
  const Inst& inst = module[member];
  const std::span<const Word> path = inst.literals();
  return inst.op == Op::CompositeExtract && module.resolve(inst.id(0)) == module.resolve(first.id(0)) &&
         path.size() == first.literals().size() && path.back() == index &&
         std::ranges::equal(path.first(path.size() - 1), first.literals().first(path.size() - 1));
}

}  // namespace

Value fold_extract(Function& function, Value extract) {
  Module& module = function.module();
  const Inst& inst = module[extract];
  const Op source = module.op(inst.id(0));
  if (source == Op::Load || source == Op::Phi) return {};
  MemberSearch search(module, inst.id(0), inst.literals());
  const bool has_moved = search.run();
  if (search.path().empty()) return search.composite();
  if (has_moved) function.rewrite(extract, Op::CompositeExtract, {search.composite()}, search.path());
  return {};
}

Value fold_aggregate(Function& function, Value construct) {
  Module& module = function.module();
  const Inst& inst = module[construct];
  const std::span<const Value> members = inst.ids();
  if (members.empty() || members.size() != member_count(module, inst.type)) return {};
  if (std::ranges::all_of(members, [&](Value member) { return is_constant(module.op(member)); })) {
    // A constant can hold no address but the null one, and a device address not even that.
    return module[inst.type].has(Flag::Opaque) ? Value{} : module.intern(Op::ConstantComposite, inst.type, members);
  }

  const Inst& first = module[members[0]];
  if (first.op != Op::CompositeExtract || first.literals().empty()) return {};
  for (Word i = 0; i < members.size(); ++i) {
    if (!is_sibling(module, first, members[i], i)) return {};
  }
  const Value source = module.resolve(first.id(0));
  const std::span<const Word> path = first.literals().first(first.literals().size() - 1);
  if (path.empty()) return source;
  Type type = module.type(source);
  for (const Word index : path) type = member_type(module, type, index);
  if (type == inst.type) function.rewrite(construct, Op::CompositeExtract, {source}, path);
  return {};
}

}  // namespace hone
