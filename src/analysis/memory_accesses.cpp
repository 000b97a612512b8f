#include "analysis/memory_accesses.h"

#include "analysis/cache.h"
#include "ir/effects.h"
#include "ir/types.h"

namespace hone {
namespace {

// Each of these bounds the work for one question. Past it, the answer is the safe one.
constexpr unsigned max_accesses_compared = 32;
constexpr unsigned max_accesses_passed = 16;
constexpr unsigned max_arms_skipped = 8;
constexpr unsigned max_cycles_climbed = 32;

template <class Entry>
const Entry* first_from(std::span<const Entry> entries, uint32_t access) {
  return entries.data() + (std::ranges::lower_bound(entries, access, {}, &Entry::access) - entries.begin());
}

}  // namespace

bool is_plain_access(const Module& module, const Inst& inst) {
  constexpr Word hints =
      static_cast<Word>(spv::MemoryAccess::Aligned) | static_cast<Word>(spv::MemoryAccess::Nontemporal);
  const Type moved = inst.op == Op::Load ? inst.type : module.type(inst.id(1));
  return !inst.flags.has_any({Flag::Volatile, Flag::Decorated}) &&
         (inst.literals().empty() || (inst.literal(0) & ~hints) == 0) &&
         moved == pointee(module, module.type(inst.id(0)));
}

MemoryAccesses::MemoryAccesses(Function& function)
    : function_(function),
      module_(function.module()),
      places_(function),
      accesses_(function.arena()),
      block_starts_(function.arena()),
      plain_accesses_(function.arena()),
      stores_(function.arena()),
      reads_(function.arena()),
      writes_(function.arena()),
      cycles_(function.arena()),
      surroundings_(function.arena()) {
  block_starts_.reserve(function.blocks().size() + 1);
  for (Block* block : function.blocks()) {
    block_starts_.push_back(accesses_.size());
    for (const Value value : function.instructions(block)) {
      const Inst& inst = module_[value];
      if (effect(inst.op) != Effect::Pure) add(value, inst, block);
    }
  }
  block_starts_.push_back(accesses_.size());
}

void MemoryAccesses::add(Value value, const Inst& inst, Block* block) {
  const auto touch = [&](Place region, Access::Kind kind) { accesses_.push_back({block, value, {}, region, kind}); };
  switch (inst.op) {
    case Op::Load:
    case Op::Store: return add_load_or_store(value, inst, block);
    case Op::ImageRead:
    case Op::ImageSparseRead: return touch(Place::Unrestricted, Access::Reads);
    case Op::ImageWrite: return touch(Place::Unrestricted, Access::Writes);
    case Op::ClVloadn:
    case Op::ClVloadHalf:
    case Op::ClVloadHalfn:
    case Op::ClVloadaHalfn: return touch(Place::Exposed, Access::Reads);
    // An emit reads the outputs and leaves them undefined. A demotion mutes the stores that follow.
    case Op::ControlBarrier:
    case Op::MemoryBarrier:
    case Op::EmitVertex:
    case Op::EndPrimitive:
    case Op::DemoteToHelperInvocation: return touch(Place::External, Access::ReadsAndWrites);
    case Op::Unreachable: return;
    default:
      if (effect(inst.op) == Effect::Unknown) touch(Place::Exposed, Access::ReadsAndWrites);
      if (is_terminator(inst.op) && block->successors.empty()) touch(Place::Exposed, Access::Reads);
  }
}

void MemoryAccesses::add_load_or_store(Value value, const Inst& inst, Block* block) {
  const std::span<const Value> operands = module_.operands(inst);
  // Most loads are of inputs and uniforms, and need no place. One step will do: a longer way would be walked often.
  const Value base = is_access_chain(module_.op(operands[0])) ? module_.operand(operands[0], 0) : operands[0];
  if (module_[base].has(Flag::ReadOnly)) return;
  const Place place = places_.of(operands[0]);
  const Place region = places_.region(place);
  if (region == Place::None || region == Place::Constant) return;

  if (Places::is_region(place) || !is_plain_access(module_, inst)) {
    // Such a load can make the writes of others visible, and such a store is seen at once.
    return accesses_.push_back({block, value, {}, region, Access::ReadsAndWrites});
  }
  const bool is_load = inst.op == Op::Load;
  accesses_.push_back({block, value, is_load ? value : operands[1], place, is_load ? Access::Load : Access::Store});
  ++plain_count_;
}

// The indices.

std::span<const MemoryAccesses::Entry> MemoryAccesses::Index::operator[](Place place) const {
  const auto number = static_cast<uint32_t>(place);
  if (number + 1 >= starts.size()) return {};  // it was first named after the index was made
  return {entries.data() + starts[number], entries.data() + starts[number + 1]};
}

/// A counting sort. Each count turns into the end of its list, and moves to the start as the list fills from behind.
template <class Wanted>
void MemoryAccesses::fill(Index& index, bool with_ancestors, Wanted wanted) {
  const auto for_each_entry = [&](auto visit) {
    for (const Access& access : reversed(accesses_)) {
      if (!wanted(access.kind)) continue;
      uint32_t family = UINT32_MAX;  // of no place
      for (Place place = access.place; place != Place::None; place = places_.parent(place)) {
        visit(index.starts[static_cast<uint32_t>(place)], Entry{number(access), family, 0});
        if (!with_ancestors) break;
        family = places_.family(place);
      }
    }
  };
  index.starts.resize(places_.size() + 1);
  for_each_entry([](uint32_t& count, Entry /*entry*/) { ++count; });
  for (uint32_t i = 1; i < index.starts.size(); ++i) index.starts[i] += index.starts[i - 1];
  index.entries.extend(index.starts.back());
  for_each_entry([&](uint32_t& start, Entry entry) { index.entries[--start] = entry; });
}

const MemoryAccesses::Index& MemoryAccesses::plain_accesses() {
  Index& index = plain_accesses_;
  if (!index.starts.empty()) return index;
  fill(index, false, [](Access::Kind kind) { return kind == Access::Load || kind == Access::Store; });
  const Dominance& tree = dominance(function_);
  for (uint32_t place = 0; place + 1 < index.starts.size(); ++place) {
    const std::span<Entry> list(index.entries.data() + index.starts[place], index[Place{place}].size());
    // A jump is one more than a position in the list, and zero for none.
    for (uint32_t i = 1; i < list.size(); ++i) {
      uint32_t jump = i;
      while (jump != 0 && !tree.dominates(accesses_[list[jump - 1].access].block, accesses_[list[i].access].block))
        jump = list[jump - 1].jump;
      list[i].jump = jump;
    }
  }
  return index;
}

const MemoryAccesses::Index& MemoryAccesses::stores() {
  if (stores_.starts.empty()) fill(stores_, false, [](Access::Kind kind) { return kind == Access::Store; });
  return stores_;
}

const MemoryAccesses::Index& MemoryAccesses::log(Index& index, Access::Kind plain, Access::Kind other) {
  if (!index.starts.empty()) return index;
  fill(index, true,
       [&](Access::Kind kind) { return kind == plain || kind == other || kind == Access::ReadsAndWrites; });
  // A jump is a distance. One that runs on into the next list only ends a search, as the end of its own list would.
  Vector<Entry>& entries = index.entries;
  for (uint32_t i = entries.size(); i-- > 0;) {
    const bool goes_on = i + 1 < entries.size() && entries[i + 1].family == entries[i].family;
    entries[i].jump = goes_on ? entries[i + 1].jump + 1 : 1;
  }
  return index;
}

// Questions about ranges.

size_t MemoryAccesses::count_at(Place place) { return plain_accesses()[place].size(); }

const Access* MemoryAccesses::latest_at(Place place, Moment moment) {
  const std::span<const Entry> list = plain_accesses()[place];
  auto jump = static_cast<uint32_t>(first_from(list, moment.next) - list.data());
  for (unsigned passed = 0; jump != 0 && passed < max_accesses_passed; ++passed, jump = list[jump - 1].jump) {
    const Access& access = accesses_[list[jump - 1].access];
    if (dominance(function_).dominates(access.block, moment.block)) return &access;
  }
  return nullptr;
}

const Access* MemoryAccesses::first_overwrite(Place place, uint32_t from, uint32_t to) {
  const Access* first = nullptr;
  for (; place != Place::None; place = places_.whole(place)) {
    const std::span<const Entry> list = stores()[place];
    const Entry* const entry = first_from(list, from);
    if (entry == list.data() + list.size() || entry->access >= to) continue;
    to = entry->access;
    first = &accesses_[to];
  }
  return first;
}

bool MemoryAccesses::may_touch(const Index& log, Place place, uint32_t from, uint32_t to) const {
  if (from >= to) return false;
  unsigned compared = 0;
  for (Place at = place, child = Place::None; at != Place::None; child = std::exchange(at, places_.parent(at))) {
    const std::span<const Entry> list = log[at];
    for (size_t i = first_from(list, from) - list.data(); i < list.size() && list[i].access < to;) {
      if (at == place) return true;
      // These lie either below the child, where the search has been, or beside it.
      if (list[i].family == places_.family(child)) {
        i += list[i].jump;
      } else if (++compared > max_accesses_compared || places_.may_overlap(place, accesses_[list[i++].access].place)) {
        return true;
      }
    }
  }
  return false;
}

bool MemoryAccesses::may_read(Place place, uint32_t from, uint32_t to) {
  return from < to && may_touch(log(reads_, Access::Load, Access::Reads), place, from, to);
}

// Questions about paths.

void MemoryAccesses::find_cycles() {
  const std::span<Block* const> blocks = function_.blocks();
  cycles_.push_back({0, UINT32_MAX, 0, 0});
  Vector<uint32_t> outermost(function_.arena());  // of the cycles so far; the last starts first
  for (const Block* block : reversed(blocks)) {
    std::optional<uint32_t> last;
    for (const Edge edge : block->predecessors) {
      if (is_back_edge(edge.block, block)) last = std::max(last.value_or(0), edge.block->index);
    }
    if (!last) continue;
    while (!outermost.empty() && cycles_[outermost.back()].first <= *last) {
      Cycle& inner = cycles_[outermost.pop_back()];
      inner.outer = cycles_.size();
      last = std::max(*last, inner.last);
    }
    outermost.push_back(cycles_.size());
    cycles_.push_back({block->index, *last, 0, cycles_.size()});
  }
  for (Cycle& cycle : reversed(std::span<Cycle>(cycles_))) {
    if (cycle.outer != 0) cycle.outermost = cycles_[cycle.outer].outermost;
  }

  const Dominance& tree = dominance(function_);
  uint32_t cycle = 0;
  uint32_t next_cycle = cycles_.size() - 1;
  for (const Block* block : blocks) {
    while (cycles_[cycle].last < block->index) cycle = cycles_[cycle].outer;
    if (next_cycle != 0 && cycles_[next_cycle].first == block->index) cycle = next_cycle--;
    const Block* const above = tree.parent(block);
    const bool is_arm = above && block->predecessors.size() == 1 && above->index + 1 != block->index;
    surroundings_.push_back({cycle, is_arm ? block : above ? surroundings_[above->index].arm : nullptr});
  }
}

const MemoryAccesses::Surroundings& MemoryAccesses::surroundings(const Block* block) {
  if (cycles_.empty()) find_cycles();
  return surroundings_[block->index];
}

bool MemoryAccesses::is_unchanged(Place place, Moment from, Moment to) {
  if (from.block == to.block && from.next == to.next) return true;
  const Index& writes = log(writes_, Access::Store, Access::Writes);
  if (from.block == to.block) return !may_touch(writes, place, from.next, to.next);

  const auto starts_on_the_way = [&](uint32_t cycle) { return cycles_[cycle].first > from.block->index; };
  uint32_t last = to.next;
  for (uint32_t cycle = surroundings(to.block).cycle, climbed = 0; starts_on_the_way(cycle);
       cycle = cycles_[cycle].outer) {
    if (++climbed > max_cycles_climbed) cycle = cycles_[cycle].outermost;
    last = block_starts_[cycles_[cycle].last + 1];
  }

  // What lies between an arm and the branch into it is another arm, which leads here only around a loop.
  const Block* arm = surroundings(to.block).arm;
  for (unsigned skipped = 0; arm && arm->index > from.block->index && skipped < max_arms_skipped; ++skipped) {
    const Block* const branch = arm->predecessor(0);
    if (!starts_on_the_way(surroundings(branch).cycle)) {
      if (may_touch(writes, place, start(arm).next, last)) return false;
      last = end(branch).next;
    }
    arm = surroundings(branch).arm;
  }
  return !may_touch(writes, place, from.next, last);
}

bool MemoryAccesses::may_read_later(Place place, Moment moment) {
  const uint32_t cycle = surroundings(moment.block).cycle;
  if (cycle == 0) return may_read(place, moment.next, accesses_.size());
  const Cycle& outermost = cycles_[cycles_[cycle].outermost];
  // The next trip has other indices.
  return may_read(places_.fixed_around(place), block_starts_[outermost.first], accesses_.size());
}

}  // namespace hone
