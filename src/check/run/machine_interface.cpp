// What goes into the machine before a run, and what is taken down during and after it.
#include <algorithm>

#include "check/run/machine.h"
#include "check/run/stage_inputs.h"

namespace hone::check {
namespace {

bool may_alias(const Module& module, Id parameter) {
  if (!module.is_kernel()) return module.has(parameter, Decoration::Aliased);
  return !module.has(parameter, Decoration::Restrict) &&
         !module.has_attribute(parameter, FunctionParameterAttribute::NoAlias) &&
         !module.has_attribute(parameter, FunctionParameterAttribute::ByVal) &&
         !module.has_attribute(parameter, FunctionParameterAttribute::Sret);
}

}  // namespace

void Machine::start_lanes(const RunSettings& settings) {
  lanes_.assign(lane_count, {});
  active.clear();
  const uint64_t draw = inputs_->choice(Op::EntryPoint);
  const size_t soloist = draw % 2 == 0 ? 0 : draw / 2 % lane_count;
  for (Lane lane = 0; lane < static_cast<Lane>(lane_count); ++lane) {
    if (lane < settings.skipped.size() && settings.skipped[lane]) {
      outcome_->lost[lane] = true;
      continue;
    }
    const bool is_helper = solo_ && lane != soloist;
    if (is_helper && !(launch_->is(ExecutionModel::Fragment) && lane / quad_size == soloist / quad_size)) continue;
    lanes_[lane] = {.target = 0, .is_started = true, .is_helper = is_helper};
    active.push_back(lane);
  }
}

void Machine::initialize_globals() {
  for (const Variable& variable : launch_->globals) {
    const Address address = program_.constant(variable.id).bits;
    if (is_private(address)) {
      charge(active.size() * (1 + variable.type->size / 64));
      for (const Lane lane : active) {
        make_undefined(lane, private_object(address));
        if (variable.initializer != 0) store(lane, address, *variable.type, program_.value(variable.initializer));
      }
    } else if (variable.initializer != 0 && !shared_memory().is_full()) {
      uint32_t component = 0;
      for (const Leaf& leaf : variable.type->leaves()) {
        const Cell cell = program_.constant(variable.initializer, component++);
        shared_memory().poke(address + leaf.offset, leaf.scalar,
                             is_external(address) ? seen_from_outside(cell, leaf.scalar) : cell);
      }
      charge(component);
    }
  }
}

void Machine::feed_inputs(const Feed* feed) {
  even_inputs_.clear();
  for (const Port& port : launch_->inputs) {
    if (!is_private(port.address)) {
      shared_memory().poke(port.address, port.scalar, {stage_input(*launch_, *inputs_, port, 0, false)});
      continue;
    }
    charge(active.size());
    for (const Lane lane : active) {
      const Feed::Input input = feed && port.place.kind == Place::Location
                                    ? feed->input(*launch_, *inputs_, port, lane)
                                    : Feed::Input{{stage_input(*launch_, *inputs_, port, lane, is_helper(lane))}};
      store(lane, port.address, port.scalar, input.cell);
      if (input.is_even) even_inputs_.emplace(lane, port.address);
    }
  }
}

void Machine::pass_arguments(uint32_t call_number) {
  const Purpose purpose = launch_->is_export() ? Purpose::Data : Purpose::Parameter;
  const std::vector<Operand>& parameters = launch_->function.parameters;
  for (size_t index = 0; index < parameters.size(); ++index) {
    const Operand& parameter = parameters[index];
    for (const Lane lane : active) {
      const uint64_t key = hash(Place::Argument, index, call_number, launch_->is_export() ? lane : 0);
      if (parameter.type->is_pointer()) {
        at(parameter, 0, lane) = {pointer_argument(index, lane, key)};
        continue;
      }
      size_t component = 0;
      for (const Leaf& leaf : parameter.type->leaves()) {
        at(parameter, component, lane) = {inputs_->value(hash(key, component), leaf.scalar, purpose)};
        ++component;
      }
      charge(component);
    }
  }
}

Address Machine::pointer_argument(size_t index, Lane lane, uint64_t key) {
  const std::vector<Operand>& parameters = launch_->function.parameters;
  const Type& pointee = *parameters[index].pointee;
  const ArgumentObject& object = launch_->arguments[index];
  for (uint64_t element = 0; element < object.elements; ++element) {
    uint64_t component = 0;
    for (const Leaf& leaf : pointee.leaves()) {
      const Cell cell{inputs_->value(hash(key, element, component++), leaf.scalar, Purpose::Data)};
      store(lane, object.address + element * pointee.size + leaf.offset, leaf.scalar, cell);
    }
    charge(component);
  }

  // Where the signature allows it, some runs pass the same pointer twice.
  if (inputs_->choice(key, Decoration::Aliased) % 3 == 0) {
    const Module& module = program_.module();
    for (size_t earlier = index - std::min<size_t>(index, 8); earlier < index; ++earlier) {
      const bool allowed = parameters[earlier].type == parameters[index].type &&
                           may_alias(module, parameters[earlier].word) && may_alias(module, parameters[index].word);
      if (inputs_->agree(hash(Decoration::Aliased, earlier, index), allowed))
        return at(parameters[earlier], 0, lane).bits;
    }
  }
  if (object.address != 0) return object.address;
  // Low enough to survive as a 32-bit integer.
  return (1 + index * 16 + (launch_->is_export() ? lane : 0)) << 22;
}

void Machine::observe(const Place& place, Scalar scalar, Cell cell, bool is_still_input) {
  charge(4);
  if (!outcome_->is_full())
    outcome_->observations.push_back({place, scalar, seen_from_outside(cell, scalar), is_still_input});
}

void Machine::record_effect(Lane lane, uint64_t kind) {
  ++lanes_[lane].effects;
  lanes_[lane].effect_operands = 0;
  record_operand(lane, Scalar::Handle, {kind});
}

void Machine::record_operand(Lane lane, Scalar scalar, Cell cell) {
  LaneState& state = lanes_[lane];
  observe({.lane = lane, .effect = state.effects, .kind = Place::Effect, .index = state.effect_operands++}, scalar,
          cell);
}

void Machine::observe_call(const Operand& result, uint32_t call_number) {
  if (!launch_->is_export()) return;
  for (const Lane lane : active) {
    Place place{.lane = lane, .kind = Place::Result, .element = call_number};
    for (const Leaf& leaf : result.type->leaves()) {
      observe(place, leaf.scalar, at(result, place.index, lane));
      ++place.index;
    }
    for (uint32_t index = 0; index < launch_->arguments.size(); ++index) {
      const Operand& parameter = launch_->function.parameters[index];
      const ArgumentObject& object = launch_->arguments[index];
      if (program_.module().has_attribute(parameter.word, FunctionParameterAttribute::ByVal)) continue;
      place = {.lane = lane, .kind = Place::Argument, .number = index, .element = call_number};
      for (uint64_t element = 0; element < object.elements; ++element) {
        for (const Leaf& leaf : parameter.pointee->leaves()) {
          const Address address = object.address + element * parameter.pointee->size + leaf.offset;
          observe(place, leaf.scalar, load(lane, address, leaf.scalar));
          ++place.index;
        }
      }
    }
  }
}

void Machine::observe_outputs(Lane lane, uint32_t effect) {
  for (const Port& port : launch_->outputs) {
    if (!is_private(port.address)) continue;
    Place place = port.place;
    place.lane = lane;
    place.effect = effect;
    const Cell cell = load(lane, port.address, port.scalar);
    const bool is_input = place.kind == Place::Payload || place.kind == Place::Linked;
    observe(place, port.scalar, cell, is_input && cell.bits == stage_input(*launch_, *inputs_, port, lane, false));
  }
}

void Machine::observe_end() {
  if (outcome_->is_void) return;
  // These stages hand over their outputs in effects.
  const bool leaves_outputs = !launch_->is(ExecutionModel::Geometry) && !launch_->is(ExecutionModel::IntersectionKHR);
  for (Lane lane = 0; lane < static_cast<Lane>(lane_count); ++lane) {
    const LaneState& state = lanes_[lane];
    if (!state.is_started || outcome_->lost[lane]) continue;
    observe({.lane = lane, .kind = Place::Discarded}, Scalar::Bool, {state.is_discarded ? 1U : 0U});
    observe({.lane = lane, .kind = Place::EffectCount}, Scalar::I32, {state.effects});
    if (leaves_outputs && !state.is_helper) observe_outputs(lane, 0);
  }
  for (const Port& port : launch_->outputs) {
    if (!is_private(port.address)) observe(port.place, port.scalar, shared_memory().peek(port.address, port.scalar));
  }
  if (outcome_->is_full()) return lose_everything("has more output than the interpreter allows");
  std::vector<Observation>& observations = outcome_->observations;
  if (!std::ranges::is_sorted(observations, {}, &Observation::place)) {
    std::ranges::sort(observations, {}, &Observation::place);
  }
}

}  // namespace hone::check
