// Takes a member from where it was put in, and finds composites that only rebuild another.
//
//   extract(construct(a, b), 1)  =>  b            construct(extract(s, 0), extract(s, 1))  =>  s
//   insert(b, insert(a, s, 0), 1)  =>  construct(a, b)       for a struct, array or matrix of two
#include "ir/builder.h"
#include "ir/constants.h"
#include "passes/values/fold.h"
#include "passes/values/member_search.h"

namespace hone {
namespace {

// A composite of at most this many members is rebuilt after each insert, if all of them are known.
constexpr uint32_t max_members_rebuilt = 16;
// A longer one only when inserts have filled all of it, and the last was at either end.
constexpr uint32_t max_members_gathered = 256;

/// Whether `member` is the extract of member `index` from the same place that `first` has member 0 from.
bool is_sibling(const Module& module, const Inst& first, Value member, Word index) {
  const Inst& inst = module[member];
  const std::span<const Word> path = inst.literals();
  return inst.op == Op::CompositeExtract && module.resolve(inst.id(0)) == module.resolve(first.id(0)) &&
         path.size() == first.literals().size() && path.back() == index &&
         std::ranges::equal(path.first(path.size() - 1), first.literals().first(path.size() - 1));
}

/// Gathers what a chain of inserts puts into the composite that its last one goes into. Returns the value that the
/// chain starts from. Members that it does not set stay none.
Value gather_inserted(const Module& module, Value insert, Vector<Value>& members) {
  const std::span<const Word> path = module[insert].literals();
  const auto is_next_to_it = [&](const Inst& other) {
    const std::span<const Word> indices = other.literals();
    return other.op == Op::CompositeInsert && indices.size() == path.size() && indices.back() < members.size() &&
           !members[indices.back()] && same_operands(indices.first(path.size() - 1), path.first(path.size() - 1));
  };
  for (; is_next_to_it(module[insert]); insert = module.operand(insert, 1))
    members[module[insert].literals().back()] = module.operand(insert, 0);
  return insert;
}

/// Takes the members that are still missing from a construct or a constant.
void gather_rest(Module& module, Value start, Vector<Value>& members) {
  const Inst& inst = module[start];
  const bool is_listed = inst.op == Op::CompositeConstruct && inst.ids().size() == members.size();
  for (uint32_t i = 0; i < members.size(); ++i) {
    if (!members[i]) members[i] = is_listed ? module.operand(start, i) : constant_member(module, start, i);
  }
}

/// Whether an insert puts back what was extracted from there.
bool changes_nothing(const Module& module, const Inst& insert) {
  const Inst& object = module[insert.id(0)];
  return object.op == Op::CompositeExtract && module.resolve(object.id(0)) == insert.id(1) &&
         same_operands(object.literals(), insert.literals());
}

}  // namespace

Value fold_extract(Function& function, Value extract) {
  Module& module = function.module();
  const Inst& inst = module[extract];
  if (!inst.literals().empty() && !MemberSearch::can_leave(module.op(inst.id(0)))) return {};
  const MemberSearch search(module, inst.id(0), inst.literals(), inst.type);
  if (search.path().empty()) return search.composite();
  if (search.has_moved()) function.rewrite(extract, Op::CompositeExtract, {search.composite()}, search.path());
  return {};
}

Value fold_insert(Function& function, Value insert) {
  Module& module = function.module();
  const Inst& inst = module[insert];
  if (changes_nothing(module, inst)) return inst.id(1);
  // Each round completes one level, which may complete the one around it.
  while (!inst.literals().empty()) {
    const std::span<const Word> outer = inst.literals().first(inst.literals().size() - 1);
    const Type type = type_at(module, inst.type, outer);
    const uint32_t count = member_count(module, type);
    const bool is_at_an_end = inst.literals().back() == 0 || inst.literals().back() + 1 == count;
    if (count == 0 || count > (is_at_an_end ? max_members_gathered : max_members_rebuilt) || !can_phi(module, type))
      break;

    Vector<Value> members(module.arena(), count);
    const Value start = gather_inserted(module, insert, members);
    if (outer.empty() && count <= max_members_rebuilt) gather_rest(module, start, members);
    if (std::ranges::count(members, Value{}) != 0) break;
    if (outer.empty()) {
      function.rewrite(insert, Op::CompositeConstruct, members);
      return fold_aggregate(function, insert);
    }
    if (count == 1) break;
    const Value filled = Builder::before(function, insert).emit(Op::CompositeConstruct, type, members);
    function.rewrite(insert, Op::CompositeInsert, {filled, start}, outer);
  }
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
  if (type_at(module, module.type(source), path) == inst.type)
    function.rewrite(construct, Op::CompositeExtract, {source}, path);
  return {};
}

}  // namespace hone
