// Uses what a place is known to hold, because an earlier access saw it there and nothing has written it since.
//
//   a[i] = x;  y = a[i];                       =>  a[i] = x;  y = x;
//   if (c) v = a; else v = b;  y = v;          =>  ...  y = phi(a, b);
//   x = a[i];  a[i] = x;                       =>  x = a[i];
//   out = v;  out.w = 1;                       =>  out = v;  out = insert(1, v, 3);    and the first is then dead
//
// Plain accesses that race are undefined, so between two barriers or atomics no other invocation writes the place.
#include "analysis/cache.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/effects.h"
#include "passes/memory/accesses.h"

namespace hone {
namespace {

constexpr uint32_t max_assembled_lanes = 4;
// A phi is looked for this many dominators up, and with this many operands.
constexpr unsigned max_blocks_to_join = 8;
constexpr unsigned max_ways_joined = 8;

class ContentForwarder {
 public:
  ContentForwarder(Function& function, MemoryAccesses& accesses)
      : function_(function),
        module_(function.module()),
        accesses_(accesses),
        places_(accesses.places()),
        path_(function.arena()),
        phis_(function.arena(), 0) {}

  void run(Transformations permitted) {
    for (const Access& access : accesses_.all()) {
      if (access.kind == Access::Load && permitted.has(Transformation::ForwardLoads)) forward(access);
      if (access.kind == Access::Store && permitted.has(Transformation::DeadStores)) simplify_store(access);
    }
  }

 private:
  using Lanes = std::array<const Access*, max_assembled_lanes>;

  struct JoinedContent {
    Value phi;
    Place place;

    explicit operator bool() const { return bool(phi); }
  };

  Value content(const Access& access) const { return module_.resolve(access.content); }

  bool has_stage(std::initializer_list<spv::ExecutionModel> models) const {
    for (const Value value : module_.preamble) {
      const Inst& inst = module_[value];
      if (inst.op == Op::String) break;
      if (inst.op == Op::EntryPoint && std::ranges::count(models, inst.literal_as<spv::ExecutionModel>(0)) != 0)
        return true;
    }
    return false;
  }

  /// A helper invocation's stores to buffers do not happen.
  bool may_be_muted(const Access& store) {
    const Place region = places_.region(store.place);
    if (region != Place::Buffers && region != Place::Unrestricted) return false;
    if (!has_helpers_) has_helpers_ = has_stage({spv::ExecutionModel::Fragment});
    return *has_helpers_;
  }

  /// Whether no other invocation can write the place.
  bool is_unshared(Place place) {
    using enum spv::ExecutionModel;
    const Place region = places_.region(place);
    if (region != Place::Outputs) return region == Place::Sealed || region == Place::Locals || region == Place::Private;
    if (!shares_outputs_) shares_outputs_ = has_stage({TessellationControl, MeshNV, MeshEXT, TaskNV});
    return !*shares_outputs_;
  }

  bool is_precise_enough(Value loaded, const Access& user) const {
    return !module_[loaded].has(Flag::RelaxedPrecision) || module_[user.instruction].has(Flag::RelaxedPrecision);
  }

  /// Whether the content of `source` may stand for what `user` reads.
  bool can_serve(const Access& source, const Access& user) {
    if (source.kind == Access::Load) return is_precise_enough(source.instruction, user);
    // A conversion with a rounding mode may feed nothing but stores.
    return !has_decoration(module_, content(source), spv::Decoration::FPRoundingMode) && !may_be_muted(source);
  }

  /// The access that tells what `place` holds at `moment`: one of the place, or of another that it is a member of.
  const Access* find_source(Place place, Moment moment, const Access& user) {
    const Access* latest = accesses_.latest_at(place, moment);
    for (Place part = place; places_.position(part);) {
      part = places_.whole(part);
      if (!can_phi(module_, places_.type(part))) break;
      const Access* const around = accesses_.latest_at(part, moment);
      if (around && (!latest || around > latest)) latest = around;
    }
    return latest && accesses_.is_unchanged(place, accesses_.after(*latest), moment) && can_serve(*latest, user)
               ? latest
               : nullptr;
  }

  Value read(const Access& source, Place place, Builder& builder) {
    path_.clear();
    for (Place part = place; part != source.place; part = places_.whole(part)) path_.push_back(*places_.position(part));
    if (path_.empty()) return content(source);
    std::ranges::reverse(path_);
    return builder.emit(Op::CompositeExtract, places_.type(place), {content(source)}, path_);
  }

  /// A source for each component of a vector, if some were stored alone.
  std::optional<Lanes> find_lanes(Place vector, Moment moment, const Access& user) {
    const Type type = places_.type(vector);
    const uint32_t count = member_count(module_, type);
    if (!is_vector(module_, type) || count > max_assembled_lanes || !can_phi(module_, type)) return std::nullopt;
    Lanes lanes{};
    bool has_store = false;
    for (uint32_t i = 0; i < count; ++i) {
      const Place lane = places_.member(vector, i);
      lanes[i] = lane == Place::None ? nullptr : find_source(lane, moment, user);
      if (!lanes[i]) return std::nullopt;
      has_store |= lanes[i]->place == lane && lanes[i]->kind == Access::Store;
    }
    return has_store ? std::optional(lanes) : std::nullopt;
  }

  Value assemble(Place vector, const Lanes& lanes, Builder& builder) {
    const Type type = places_.type(vector);
    const auto is_alone = [&](const Access* source) { return places_.parent(source->place) == vector; };
    const auto whole = std::ranges::find_if(lanes, [&](const Access* source) { return source && !is_alone(source); });
    if (whole == lanes.end()) {
      std::array<Value, max_assembled_lanes> scalars{};
      const uint32_t count = member_count(module_, type);
      for (uint32_t i = 0; i < count; ++i) scalars[i] = content(*lanes[i]);
      return builder.emit(Op::CompositeConstruct, type, Ids(scalars.data(), count));
    }
    Value value = read(**whole, vector, builder);
    for (uint32_t i = 0; i < lanes.size() && lanes[i]; ++i) {
      if (is_alone(lanes[i])) value = builder.emit(Op::CompositeInsert, type, {content(*lanes[i]), value}, {i});
    }
    return value;
  }

  JoinedContent& phi_slot(Place place, const Block* join) {
    const uint64_t key = uint64_t{join->index} << 32 | static_cast<uint32_t>(place);
    return phis_.find(mix_hash(0, key),
                      [&](JoinedContent other) { return other.place == place && module_.block(other.phi) == join; });
  }

  /// The first value that `find` gives for a join above `moment`, since which the load's place is unchanged.
  template <class Find>
  Value search_joins(const Access& load, Block* block, Moment moment, Find find) {
    for (unsigned up = 0; block && up < max_blocks_to_join; ++up, block = dominance(function_).parent(block)) {
      if (block->predecessors.size() < 2) continue;
      if (!accesses_.is_unchanged(load.place, accesses_.start(block), moment)) break;
      if (const Value found = find(block)) return found;
    }
    return {};
  }

  Value existing_phi(const Access& load, const Block* join) {
    const Value phi = phi_slot(load.place, join).phi;
    return is_precise_enough(phi, load) ? phi : Value{};
  }

  /// A new phi at `join`, if each way into it knows what the load's place holds.
  Value make_phi(const Access& load, Block* join) {
    std::array<Value, max_ways_joined> incoming{};
    const uint32_t count = join->predecessors.size();
    if (count > max_ways_joined) return {};
    for (uint32_t i = 0; i < count; ++i) {
      Block* const way = join->predecessor(i);
      const Access* const source = find_source(load.place, accesses_.end(way), load);
      incoming[i] =
          source && source->place == load.place
              ? content(*source)
              : search_joins(load, way, accesses_.end(way), [&](Block* above) { return existing_phi(load, above); });
      if (!incoming[i]) return {};
    }
    const Value phi = add_phi(function_, join, places_.type(load.place), {});
    for (uint32_t i = 0; i < count; ++i) function_.set_operand(phi, i, incoming[i]);
    function_.set_flags(phi, module_[load.instruction].flags & Flags{Flag::RelaxedPrecision});
    phi_slot(load.place, join) = {phi, load.place};
    return phi;
  }

  Value find_phi(const Access& load) {
    if (accesses_.count_at(load.place) < 3 || !can_phi(module_, places_.type(load.place))) return {};
    return search_joins(load, load.block, accesses_.before(load), [&](Block* join) {
      const Value phi = existing_phi(load, join);
      return phi ? phi : make_phi(load, join);
    });
  }

  void forward(const Access& load) {
    if (module_[places_.type(load.place)].has(Flag::Opaque)) return;
    Builder builder = Builder::before(function_, load.instruction);
    Value known{};
    if (const Access* const source = find_source(load.place, accesses_.before(load), load)) {
      known = read(*source, load.place, builder);
    } else if (const std::optional<Lanes> lanes = find_lanes(load.place, accesses_.before(load), load)) {
      known = assemble(load.place, *lanes, builder);
    } else {
      known = find_phi(load);
    }
    if (!known) return;
    function_.replace(load.instruction, known);
    note_fired(module_, Transformation::ForwardLoads);
  }

  void simplify_store(const Access& store) {
    const Access* const source = accesses_.latest_at(store.place, accesses_.before(store));
    if (source && content(*source) == content(store) &&
        accesses_.is_unchanged(store.place, accesses_.after(*source), accesses_.before(store))) {
      function_.erase(store.instruction);
      note_fired(module_, Transformation::DeadStores);
    } else if (places_.position(store.place) && is_vector(module_, places_.type(places_.whole(store.place)))) {
      widen(store, places_.whole(store.place));
    }
  }

  /// Where its block has stored all the other components, the last store of one can do the work of all.
  void widen(const Access& store, Place vector) {
    const uint32_t next = accesses_.after(store).next;
    if (next != accesses_.end(store.block).next) {
      const Access& follower = accesses_.all()[next];
      if (follower.kind == Access::Store && places_.whole(follower.place) == vector) return;
    }
    const Inst& inst = module_[store.instruction];
    const Inst& chain = module_[module_.operand(store.instruction, 0)];
    if (!inst.literals().empty() || !is_access_chain(chain.op) || chain.ids().size() < 2 || !is_unshared(vector))
      return;
    const std::optional<Lanes> lanes = find_lanes(vector, accesses_.after(store), store);
    const auto dies = [&](const Access* source) {
      return !source || (source->kind == Access::Store && source->block == store.block &&
                         (source->place == vector || places_.whole(source->place) == vector));
    };
    if (!lanes || !std::ranges::all_of(*lanes, dies)) return;

    Builder builder = Builder::before(function_, store.instruction);
    const std::span<const Value> operands = module_.operands(chain);
    Value pointer = operands[0];
    if (operands.size() > 2) {
      const Type type = module_.intern(Op::TypePointer, {}, {places_.type(vector)}, module_[chain.type].literals());
      pointer = builder.emit(chain.op, type, operands.first(operands.size() - 1));
    }
    function_.rewrite(store.instruction, Op::Store, {pointer, assemble(vector, *lanes, builder)});
    note_fired(module_, Transformation::DeadStores);
  }

  Function& function_;
  Module& module_;
  MemoryAccesses& accesses_;
  Places& places_;
  Vector<Word> path_;
  HashTable<JoinedContent> phis_;  // those that this pass has made
  std::optional<bool> has_helpers_;
  std::optional<bool> shares_outputs_;
};

}  // namespace

void forward_contents(Function& function, MemoryAccesses& accesses, Transformations permitted) {
  ContentForwarder(function, accesses).run(permitted);
}

}  // namespace hone
