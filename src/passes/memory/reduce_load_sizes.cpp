// Loads the members that are used, where that is at most half of a struct, array or matrix.
//
//   s = load(p);  x = extract(s, 3);      =>      x = load(chain(p, 3));
//
// The new loads take the place of the old one, so they see the same memory.
#include "analysis/cache.h"
#include "analysis/memory_accesses.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "passes/passes.h"
#include "passes/values/member_search.h"

namespace hone {
namespace {

constexpr double max_share_used = 0.5;

class LoadReducer {
 public:
  explicit LoadReducer(Function& function)
      : function_(function),
        module_(function.module()),
        number_of_(module_),
        loads_(function.arena()),
        parts_(function.arena()) {}

  void run() {
    for (const Block* block : function_.blocks()) {
      for (const Value value : function_.instructions(block)) {
        const Inst& inst = module_[value];
        if (inst.op == Op::Load && is_aggregate(module_, inst.type) && can_split(inst)) {
          loads_.push_back(value);
          number_of_.set(value, loads_.size());
        } else if (!loads_.empty() && number_of_.has_operand_of(module_, inst) && inst.op != Op::Phi) {
          note_uses(value, inst);
        }
      }
    }
    if (parts_.empty()) return;
    // A phi can name a load that comes later.
    for (const Block* block : function_.blocks()) {
      for (const Value phi : function_.phis(block)) note_uses(phi, module_[phi]);
    }
    spare_promotable_locals();
    parts_.erase_if([&](const Part& part) { return !loads_[part.load]; });
    std::ranges::sort(parts_, [&](const Part& a, const Part& b) {
      return a.load != b.load ? a.load < b.load : is_in_path_order(module_, a.extract, b.extract);
    });
    for (Part* first = parts_.begin(); first != parts_.end();) {
      Part* const last = std::find_if(first, parts_.end(), [&](const Part& part) { return part.load != first->load; });
      reduce(loads_[first->load], {first, last});
      first = last;
    }
  }

 private:
  struct Part {
    uint32_t load;
    Value extract;
    uint32_t depth;  // how many of the extract's indices go into the address; zero if it shares the last part's load
  };

  std::span<const Word> path(const Part& part) const { return module_[part.extract].literals(); }

  /// Of all memory operands, only the alignment of a device address can be worked out for a member.
  bool can_split(const Inst& load) const {
    if (!is_plain_access(module_, load) || module_[load.type].has(Flag::StorageOnly)) return false;
    return load.literals().empty() ||
           (load.literal_as<spv::MemoryAccess>(0) == spv::MemoryAccess::Aligned &&
            is_pointer_to(module_, module_.type(load.id(0)), spv::StorageClass::PhysicalStorageBuffer));
  }

  void note_uses(Value user, const Inst& inst) {
    module_.for_each_operand(inst, [&](Value operand, uint32_t /*position*/) {
      const uint32_t number = number_of_[operand];
      if (number == 0 || is_debug(inst.op)) return;
      if (inst.op == Op::CompositeExtract && !inst.literals().empty()) return parts_.push_back({number - 1, user, 0});
      loads_[number - 1] = {};
    });
  }

  /// These are better off as values, and `convert-local-access-chains` would undo the work.
  void spare_promotable_locals() {
    if (!function_.has_variables()) return;
    const LocalUses& uses = local_uses(function_);
    for (const LocalUse& use : uses.uses) {
      const Local& local = uses.locals[use.local];
      if (number_of_[use.user] != 0 && !local.escapes && !local.is_dynamic) loads_[number_of_[use.user] - 1] = {};
    }
  }

  /// Decides what to load for each part, and returns the share of the whole that this comes to.
  double plan(Value load, std::span<Part> parts) const {
    double total = 0;
    std::span<const Word> loaded;
    const auto lies_in = [](std::span<const Word> inner, std::span<const Word> outer) {
      return !outer.empty() && inner.size() >= outer.size() && same_operands(inner.first(outer.size()), outer);
    };
    for (size_t i = 0; i < parts.size(); ++i) {
      const std::span<const Word> indices = path(parts[i]);
      if (lies_in(indices, loaded)) continue;
      double share = 1;
      Type type = module_.type(load);
      uint32_t depth = 0;
      for (; depth < indices.size(); ++depth) {
        // A vector is loaded whole if that serves another part too.
        if (is_vector(module_, type) && i + 1 < parts.size() && lies_in(path(parts[i + 1]), indices.first(depth)))
          break;
        const Type member = member_type(module_, type, indices[depth]);
        if (!member) return 1;
        share /= member_count(module_, type);
        type = member;
      }
      const bool is_whole_part = depth == indices.size();
      if ((is_whole_part && type != module_.type(parts[i].extract)) ||
          (!module_[load].literals().empty() && !alignment(type)))
        return 1;
      parts[i].depth = depth;
      loaded = indices.first(depth);
      total += share;
    }
    return total;
  }

  /// What every layout grants a member. Zero unless it is a number, a vector of them or an address.
  Word alignment(Type type) const {
    const Inst& scalar = module_[scalar_type(module_, type)];
    if (scalar.op == Op::TypePointer) return sizeof(uint64_t);
    return scalar.op == Op::TypeInt || scalar.op == Op::TypeFloat ? scalar.literal(0) / 8 : 0;
  }

  Value load_member(Value load, std::span<const Word> indices) {
    const Inst& whole = module_[load];
    const Value base = module_.operand(load, 0);
    Vector<Value> operands(module_.arena(), 1, base);
    // Shader compilers index with signed constants, and equal chains should be found equal.
    const Type index_type = module_.intern(Op::TypeInt, {}, {}, {32, 1});
    Type type = whole.type;
    for (const Word index : indices) {
      operands.push_back(scalar_constant(module_, index_type, index));
      type = member_type(module_, type, index);
    }
    Builder builder = Builder::before(function_, load);
    const Type pointer_type = module_.intern(Op::TypePointer, {}, {type}, module_[module_.type(base)].literals());
    const Value pointer = builder.emit(Op::AccessChain, pointer_type, operands);
    function_.pass_on_non_uniform(base, pointer);
    const Value member = builder.load(pointer);
    function_.set_flags(member, whole.flags & Flags{Flag::NonUniform, Flag::RelaxedPrecision});
    if (!whole.literals().empty())
      function_.rewrite(member, Op::Load, {pointer}, {whole.literal(0), std::min(whole.literal(1), alignment(type))});
    return member;
  }

  void reduce(Value load, std::span<Part> parts) {
    if (plan(load, parts) > max_share_used) return;
    Value member{};
    uint32_t depth = 0;
    for (const Part& part : parts) {
      if (part.depth != 0) {
        depth = part.depth;
        member = load_member(load, path(part).first(depth));
      }
      if (path(part).size() > depth) {
        function_.rewrite(part.extract, Op::CompositeExtract, {member}, path(part).subspan(depth));
      } else if (module_.type(part.extract) == module_.type(member)) {
        function_.replace(part.extract, member);
      }
    }
    note_fired(module_, Transformation::ReduceLoadSize);
  }

  Function& function_;
  Module& module_;
  ValueMap<uint32_t> number_of_;  // one more than the position in `loads_`
  Vector<Value> loads_;           // none where a load must stay whole
  Vector<Part> parts_;
};

}  // namespace

void reduce_load_sizes(Function& function) {
  // In a kernel a struct may be packed, so that its members are not aligned.
  if (!function.module().has(Feature::Kernel)) LoadReducer(function).run();
}

}  // namespace hone
