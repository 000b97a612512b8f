#include "stages/link_editor.h"

#include "ir/constants.h"
#include "passes/interface/entry_points.h"
#include "passes/interface/relocator.h"
#include "stages/moves.h"

namespace hone::stages {
namespace {

/// Where a lane is now: in a variable, in a constant, or nowhere.
struct Home {
  Value variable{};
  uint32_t lane = 0;
  Value constant{};
};

using Homes = std::array<Home, max_lanes>;

class ToPrivate final : public Relocation {
 public:
  ToPrivate(Module& module, Value variable) : module_(module), variable_(variable) {}

  NewPlace find(Builder& builder, Ids path, Type type) override {
    return {.pointer = chain_into(module_, builder, variable_, path, type)};
  }

 private:
  Module& module_;
  Value variable_;
};

class SideEditor {
 public:
  SideEditor(const Side& side, Result& result)
      : side_(side), module_(side.module()), result_(result), relocator_(module_, side.surveyed(), "link") {}

  /// Declares what takes the place of a varying that is narrowed.
  Homes narrow(const Varying& varying, const Link& link) {
    const StageVariable& old = *varying.variable;
    const auto count = static_cast<Word>(std::popcount(link.kept));
    Type type = scalar_type(module_, old.per_vertex);
    if (count > 1) type = module_.intern(Op::TypeVector, {}, {type}, {count});
    if (old.is_arrayed) type = array_of(module_, type, module_[old.type].id(1));
    const Value variable = declare_like(old, type, old.storage());
    module_.copy_annotations(old.value, variable);
    relocator_.retire(old, {&variable, 1});

    Homes homes{};
    for (uint32_t lane = 0; lane < max_lanes; ++lane) {
      if ((link.kept >> lane & 1) == 0) continue;
      homes[lane] = {variable, link.narrowed(lane)};
      if (link.narrowed(lane) == lane) continue;
      const Leaf& leaf = varying.leaf();
      InterfaceEntry entry = moved(link_conversion, side_, varying, leaf.slot_of(lane), leaf.slot_of(homes[lane].lane));
      entry.path.push_back(lane);
      result_.interface_map.push_back(std::move(entry));
    }
    return homes;
  }

  void make_private(const Varying& varying) {
    const StageVariable& old = *varying.variable;
    const Value variable = declare_like(old, old.type, spv::StorageClass::Private);
    set_name(module_, variable, hone::name_of(module_, old.value));
    ToPrivate relocation(module_, variable);
    relocator_.relocate(old, relocation);
    relocator_.retire(old, {&variable, must_be_listed(module_, variable) ? 1U : 0U});
  }

  void retire(const Varying& varying) { relocator_.retire(*varying.variable, {}); }

  /// Replaces every access. Only a plain varying can have reads, or lanes with a home.
  void redirect(const Varying& varying, const Homes& homes) {
    for (const StageAccess& access : side_.accesses(varying)) {
      if (module_[access.user].has(Flag::Erased)) continue;
      Function& function = *module_.block(access.user)->function;
      Builder builder = Builder::before(function, access.user);
      if (access.kind == StageAccess::Read)
        function.redirect_uses(access.user, gather(builder, varying, access, homes));
      if (access.kind == StageAccess::Write) scatter(builder, varying, access, homes);
      function.erase(access.user);
    }
  }

 private:
  Value declare_like(const StageVariable& old, Type type, spv::StorageClass storage) {
    const Value variable = add_stage_variable(module_, type, storage, old.initializer);
    module_.add_flags(variable, module_[old.value].flags & Flags{Flag::RelaxedPrecision});
    module_.set_location(variable, module_.location(old.value));
    return variable;
  }

  /// To what `variable` holds for the vertex that the access is about.
  Value pointer_into(Builder& builder, Value variable, const Varying& varying, const StageAccess& access) {
    if (!varying.variable->is_arrayed) return variable;
    const Value vertex = module_.resolve(side_.surveyed().path(access).front());
    return chain_into(module_, builder, variable, {vertex}, module_[pointee(module_, module_.type(variable))].id(0));
  }

  /// The same load, interpolation or store, with its memory operands and decorations, through another pointer.
  Value repeat(Builder& builder, const StageAccess& access, Value pointer) {
    const Value copy = builder.clone(access.user);
    module_.block(copy)->function->set_operand(copy, 0, pointer);
    return copy;
  }

  Value gather(Builder& builder, const Varying& varying, const StageAccess& access, const Homes& homes) {
    const Flags precision = module_[access.user].flags & Flags{Flag::RelaxedPrecision};
    const auto as_precise = [&](Value value) {
      module_.add_flags(value, precision);
      return value;
    };
    std::map<uint32_t, Value> reads;  // by variable
    const auto lane_at = [&](const Home& home) {
      if (!home.variable) return home.constant ? home.constant : undef(module_, scalar_type(module_, access.type));
      Value& read = reads[home.variable.index];
      if (!read) {
        const Value pointer = pointer_into(builder, home.variable, varying, access);
        read = repeat(builder, access, pointer);
        module_.block(read)->function->set_type(read, pointee(module_, module_.type(pointer)));
      }
      return is_vector(module_, module_.type(read)) ? as_precise(builder.extract(read, home.lane)) : read;
    };
    if (!is_vector(module_, access.type)) return lane_at(homes[side_.single_lane(varying, access).value_or(0)]);
    Vector<Value> lanes(module_.arena());
    for (uint32_t lane = 0; lane < varying.leaf().lanes; ++lane) lanes.push_back(lane_at(homes[lane]));
    return as_precise(builder.emit(Op::CompositeConstruct, access.type, lanes));
  }

  /// The lanes of an output that have a home have the same one, in their old order.
  void scatter(Builder& builder, const Varying& varying, const StageAccess& access, const Homes& homes) {
    Vector<Word> lanes(module_.arena());
    for (uint32_t lane = 0; lane < max_lanes; ++lane) {
      if (homes[lane].variable && side_.single_lane(varying, access).value_or(lane) == lane) lanes.push_back(lane);
    }
    if (lanes.empty()) return;
    const Home& home = homes[lanes.front()];
    Value pointer = pointer_into(builder, home.variable, varying, access);
    const Type type = pointee(module_, module_.type(pointer));
    Value stored = module_.operand(access.user, 1);
    if (lanes.size() > 1) {
      stored = builder.emit(Op::VectorShuffle, type, {stored, stored}, lanes);
    } else if (is_vector(module_, access.type)) {
      stored = builder.extract(stored, lanes.front());
    } else if (is_vector(module_, type)) {
      pointer = chain_into(module_, builder, pointer, {index_constant(module_, home.lane)}, access.type);
    }
    const Value store = repeat(builder, access, pointer);
    module_.block(store)->function->set_operand(store, 1, stored);
  }

  const Side& side_;
  Module& module_;
  Result& result_;
  Relocator relocator_;
};

Homes own_lanes(const Varying& varying) {
  Homes homes{};
  for (uint32_t lane = 0; lane < varying.leaf().lanes; ++lane) homes[lane] = {varying.variable->value, lane};
  return homes;
}

}  // namespace

void edit_outputs(const Side& outputs, std::span<const Link> links, Result& result) {
  SideEditor editor(outputs, result);
  for (const Link& link : links) {
    const Varying& output = *link.output;
    if (link.output_change == Change::Narrow) {
      editor.redirect(output, editor.narrow(output, link));
    } else if (link.output_change == Change::MakePrivate) {
      editor.make_private(output);
    } else if (link.changes_output()) {
      editor.redirect(output, {});
      if (link.output_change == Change::Remove) editor.retire(output);
    }
  }
}

void edit_inputs(const Side& inputs, std::span<const Link> links, Result& result) {
  SideEditor editor(inputs, result);
  std::vector<Homes> carriers;
  for (const Link& link : links) {
    if (link.input_change == Change::Remove) editor.retire(*link.input);
    carriers.push_back(link.input_change == Change::Narrow ? editor.narrow(*link.input, link)
                       : link.input                        ? own_lanes(*link.input)
                                                           : Homes{});
  }
  Module& module = inputs.module();
  for (size_t number = 0; number < links.size(); ++number) {
    const Link& link = links[number];
    if (!link.changes_input()) continue;
    const Type scalar = scalar_type(module, link.input->variable->per_vertex);
    Homes homes{};
    for (uint32_t lane = 0; lane < max_lanes; ++lane) {
      const LaneSource& source = link.sources[lane];
      if (source.kind == LaneSource::Carried) homes[lane] = carriers[number][lane];
      if (source.kind == LaneSource::Twin) homes[lane] = carriers[source.link][source.lane];
      if (source.kind == LaneSource::Constant) homes[lane].constant = scalar_constant(module, scalar, source.bits);
    }
    editor.redirect(*link.input, homes);
  }
}

}  // namespace hone::stages
