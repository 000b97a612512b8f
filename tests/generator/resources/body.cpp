// Functions as an HLSL front end writes them: every value lives in a variable, and each is set where it is declared.
#include <algorithm>
#include <bit>
#include <utility>

#include "generator/resources/shader.h"

namespace hone::generator::resources {
namespace {

using Class = spv::StorageClass;

class Body {
 public:
  Body(Shader& shader, const Shape* result)
      : s_(shader), random_(shader.random), result_(result), holders_(shader.statics) {}

  Callee write_callee() {
    Callee callee = {0, result_, {}, !s_.is_from_dxc && random_.chance(50)};
    for (unsigned count = random_.below(3); count > 0; --count) {
      const Shape* const shape = callee.parameters.emplace_back(s_.any_shape());
      const Id id = parameter(callee.takes_values ? shape->type : s_.pointer(Class::Function, shape->type));
      holders_.push_back({callee.takes_values ? copy(shape->type, id) : id, shape, Class::Function});
    }
    hash_ = s_.is_from_dxc ? parameter(s_.pointer(Class::Function, s_.uint_type)) : s_.hash;
    statements(random_.between(1, 4));
    leave();
    callee.function = finish(random_.chance(20) ? word(spv::FunctionControl::DontInline) : 0);
    return callee;
  }

  Id write_main() {
    is_main_ = true;
    hash_ = s_.hash;
    effect(Op::Store, {s_.hash, s_.number(1)});
    effect(Op::Store, {s_.sum, s_.module.constant(Op::ConstantNull, s_.types.vector(s_.types.f32(), 4))});
    holders_.clear();
    calls_left_ = 0;  // a callee may read any static
    for (const Holder& holder : s_.statics) {
      effect(Op::Store, {holder.pointer, value(holder.shape)});
      holders_.push_back(holder);
    }
    calls_left_ = 3;
    statements(random_.between(4, 9));
    for (unsigned count = 0; count < 3; ++count) access();
    effect(Op::Store, {s_.sum_output, emit(Op::Load, s_.vec4_type, {s_.sum})});
    effect(Op::Store, {s_.hash_output, emit(Op::Load, s_.uint_type, {s_.hash})});
    effect(Op::Return, {});
    return finish(0);
  }

 private:
  struct Counter {
    Id variable;
    bool has_constant_bound;
  };

  void effect(Op op, const Words& operands) { append_instruction(code_, op, operands); }

  Id emit(Op op, Id type, const Words& operands) {
    Words words{type, s_.module.new_id()};
    append(words, operands);
    effect(op, words);
    return words[1];
  }

  Id parameter(Id type) {
    const Id id = s_.module.new_id();
    append_instruction(parameters_, Op::FunctionParameter, {type, id});
    parameter_types_.push_back(type);
    return id;
  }

  Id copy(Id type, Id initial) {
    const Words operands{s_.pointer(Class::Function, type), s_.module.new_id(), word(Class::Function)};
    append_instruction(variables_, Op::Variable, operands);
    effect(Op::Store, {operands[1], initial});
    return operands[1];
  }

  Id finish(Word control) {
    Words signature{result_ ? result_->type : s_.void_type};
    append(signature, parameter_types_);
    const Words head{signature[0], s_.module.new_id(), control, s_.type(Op::TypeFunction, signature)};
    Words words;
    append_instruction(words, Op::Function, head);
    append(words, parameters_);
    append_instruction(words, Op::Label, {s_.module.new_id()});
    append(words, variables_);
    append(words, code_);
    append_instruction(words, Op::FunctionEnd, {});
    s_.module.add_function(words, false);
    return head[1];
  }

  Id uniform_number() {
    const Id pointer =
        emit(Op::AccessChain, s_.pointer(Class::PushConstant, s_.uint_type), {s_.parameters, s_.number(0)});
    return emit(Op::Load, s_.uint_type, {pointer});
  }

  Id any_number() {
    if (!counters_.empty() && random_.chance(60))
      return emit(Op::Load, s_.uint_type, {random_.pick(counters_).variable});
    const Id whole = random_.chance(40) ? uniform_number() : emit(Op::Load, s_.uint_type, {s_.varying});
    return emit(Op::ShiftRightLogical, s_.uint_type, {whole, s_.number(random_.below(3))});
  }

  Id wrapped(Id number, size_t limit) {
    return emit(Op::UMod, s_.uint_type, {number, s_.number(static_cast<Word>(limit))});
  }
  Id index_below(size_t limit) {
    return random_.chance(55) ? s_.number(random_.below(limit)) : wrapped(any_number(), limit);
  }

  Id condition() {
    if (random_.chance(20)) return s_.option;
    const Id bit = wrapped(any_number(), 2);
    return emit(Op::IEqual, s_.bool_type, {bit, s_.number(random_.below(2))});
  }

  /// A pointer to some place of this shape, or 0 if no variable has one.
  Id place(const Shape* shape) {
    std::vector<Holder> fitting;
    std::ranges::copy_if(holders_, std::back_inserter(fitting),
                         [&](const Holder& each) { return each.shape->contains(shape); });
    if (fitting.empty()) return 0;
    const Holder holder = fitting[random_.recent(fitting.size())];
    Words chain{holder.pointer};
    for (const Shape* at = holder.shape; at != shape;) {
      unsigned part = random_.below(at->parts.size());
      while (!at->parts[part]->contains(shape)) part = (part + 1) % at->parts.size();
      chain.push_back(at->kind == Shape::Array ? index_below(at->parts.size()) : s_.number(part));
      at = at->parts[part];
    }
    return chain.size() == 1 ? chain[0] : emit(Op::AccessChain, s_.pointer(holder.storage, shape->type), chain);
  }

  Id descriptor(const Shape* shape) {
    Descriptor chosen = random_.pick(s_.descriptors);
    while (chosen.shape != shape) chosen = random_.pick(s_.descriptors);
    const bool is_handle = shape->kind != Shape::Buffer;
    Id pointer = chosen.variable;
    if (chosen.is_array) {
      const Id index = random_.chance(50) ? s_.number(random_.below(Shader::array_length))
                                          : wrapped(uniform_number(), Shader::array_length);
      pointer = emit(Op::AccessChain, is_handle ? s_.pointer(Class::UniformConstant, shape->type) : shape->type,
                     {pointer, index});
    }
    return is_handle ? emit(Op::Load, shape->type, {pointer}) : pointer;
  }

  Id value(const Shape* shape) {
    for (const Callee& callee : s_.callees) {
      if (callee.result == shape && calls_left_ > 0 && random_.chance(40)) return call(callee);
    }
    if (const Id pointer = random_.chance(70) ? place(shape) : 0) return emit(Op::Load, shape->type, {pointer});
    if (shape->parts.empty()) return descriptor(shape);
    for (const Descriptor& each : s_.descriptors) {
      const bool fits = shape->kind == Shape::Array && shape->parts.size() == Shader::array_length && each.is_array &&
                        each.shape == shape->parts[0] && each.shape->kind != Shape::Buffer;
      if (fits && random_.chance(70)) return emit(Op::Load, shape->type, {each.variable});
    }
    Words members;
    for (const Shape* part : shape->parts) members.push_back(value(part));
    if (shape->kind == Shape::Struct) members.push_back(any_number());
    return emit(Op::CompositeConstruct, shape->type, members);
  }

  Id call(const Callee& callee) {
    --calls_left_;
    Words operands{callee.function};
    for (const Shape* shape : callee.parameters) {
      const Id argument = value(shape);
      operands.push_back(callee.takes_values ? argument : copy(shape->type, argument));
      // What the callee stores to it can be seen, as with `inout`.
      if (!callee.takes_values) holders_.push_back({operands.back(), shape, Class::Function});
    }
    if (s_.is_from_dxc) operands.push_back(hash_);
    return emit(Op::FunctionCall, callee.result ? callee.result->type : s_.void_type, operands);
  }

  void add_to_hash(Id number) {
    const Id scaled = emit(Op::IMul, s_.uint_type, {emit(Op::Load, s_.uint_type, {hash_}), s_.number(31)});
    effect(Op::Store, {hash_, emit(Op::IAdd, s_.uint_type, {scaled, number})});
  }

  void add_to_sum(Id texel) {
    effect(Op::Store, {s_.sum, emit(Op::FAdd, s_.vec4_type, {emit(Op::Load, s_.vec4_type, {s_.sum}), texel})});
  }

  Id real(float number) { return s_.module.constant(Op::Constant, s_.types.f32(), {std::bit_cast<Word>(number)}); }

  void sample() {
    using enum spv::ImageOperands;
    const Id texture = value(s_.resource(Shape::Texture));
    const Id sampler = value(s_.resource(Shape::Sampler));
    const Id position = emit(Op::Load, s_.vec2_type, {s_.position});
    const Id both =
        emit(Op::SampledImage, s_.type(Op::TypeSampledImage, {s_.resource(Shape::Texture)->type}), {texture, sampler});
    // Only here are all invocations sure to be together.
    if (is_main_ && depth_ == 0 && random_.chance(70)) {
      if (random_.chance(15)) {
        const Id levels = emit(Op::ImageQueryLod, s_.vec2_type, {both, position});
        return add_to_sum(emit(Op::CompositeConstruct, s_.vec4_type, {levels, levels}));
      }
      const Words operands = random_.chance(30) ? Words{both, position, word(Bias), real(1)} : Words{both, position};
      return add_to_sum(emit(Op::ImageSampleImplicitLod, s_.vec4_type, operands));
    }
    Words operands{both, position, word(Lod), real(0)};
    if (!counters_.empty() && counters_.back().has_constant_bound && random_.chance(30)) {
      const Id step = emit(Op::Load, s_.uint_type, {counters_.back().variable});
      operands[2] |= word(Offset);
      operands.push_back(emit(Op::CompositeConstruct, s_.uvec2_type, {step, step}));
    }
    add_to_sum(emit(Op::ImageSampleExplicitLod, s_.vec4_type, operands));
  }

  // Sums do not depend on the order of the invocations.
  void add_atomically(Id pointer) {
    emit(Op::AtomicIAdd, s_.uint_type, {pointer, s_.number(word(spv::Scope::Device)), s_.number(0), any_number()});
  }

  Id texel() {
    const Id x = wrapped(any_number(), 4);
    return emit(Op::CompositeConstruct, s_.uvec2_type, {x, s_.number(random_.below(4))});
  }

  void access() {
    const unsigned kind = random_.below(s_.is_from_dxc ? 7 : 4);
    if (kind < 3) return sample();
    if (kind == 3) {
      const Id texture = value(s_.resource(Shape::Texture));
      return add_to_sum(emit(Op::ImageFetch, s_.vec4_type, {texture, texel()}));
    }
    if (kind == 4) {
      const Shape* const shape = s_.resource(Shape::Counters);
      const Id image = copy(shape->type, value(shape));
      return add_atomically(
          emit(Op::ImageTexelPointer, s_.pointer(Class::Image, s_.uint_type), {image, texel(), s_.number(0)}));
    }
    // The first four numbers of a buffer are read, and the next four written.
    const bool writes = kind == 5;
    const Id buffer = value(s_.resource(Shape::Buffer));
    const Id index = emit(Op::IAdd, s_.uint_type, {index_below(4), s_.number(writes ? 4 : 0)});
    const Id pointer =
        emit(Op::AccessChain, s_.pointer(s_.buffer_storage, s_.uint_type), {buffer, s_.number(0), index});
    writes ? add_atomically(pointer) : add_to_hash(emit(Op::Load, s_.uint_type, {pointer}));
  }

  void leave() { result_ ? effect(Op::ReturnValue, {value(result_)}) : effect(Op::Return, {}); }

  void nested_statements() {
    const size_t visible = holders_.size();
    ++depth_;
    statements(random_.between(1, 3));
    --depth_;
    holders_.resize(visible);
  }

  void selection() {
    const Words labels{s_.module.new_id(), s_.module.new_id(), s_.module.new_id()};
    const Id test = condition();
    effect(Op::SelectionMerge, {labels[2], 0});
    effect(Op::BranchConditional, {test, labels[0], labels[1]});
    effect(Op::Label, {labels[0]});
    nested_statements();
    const size_t visible = holders_.size();
    if (!is_main_ && random_.chance(40)) {
      leave();
    } else {
      effect(Op::Branch, {!exits_.empty() && random_.chance(30) ? random_.pick(exits_) : labels[2]});
    }
    holders_.resize(visible);
    effect(Op::Label, {labels[1]});
    if (random_.chance(50)) nested_statements();
    effect(Op::Branch, {labels[2]});
    effect(Op::Label, {labels[2]});
  }

  void loop() {
    const Counter counter = {copy(s_.uint_type, s_.number(0)), random_.chance(65)};
    const Id bound = counter.has_constant_bound ? s_.number(random_.between(1, 3)) : wrapped(any_number(), 4);
    const Id header = s_.module.new_id(), test = s_.module.new_id(), body = s_.module.new_id();
    const Id next = s_.module.new_id(), merge = s_.module.new_id();
    const Word hint = random_.pick({0U, 0U, word(spv::LoopControl::Unroll), word(spv::LoopControl::DontUnroll)});
    effect(Op::Branch, {header});
    effect(Op::Label, {header});
    effect(Op::LoopMerge, {merge, next, hint});
    effect(Op::Branch, {test});
    effect(Op::Label, {test});
    const Id count = emit(Op::Load, s_.uint_type, {counter.variable});
    effect(Op::BranchConditional, {emit(Op::ULessThan, s_.bool_type, {count, bound}), body, merge});

    effect(Op::Label, {body});
    const Words outer_exits = std::exchange(exits_, {next, merge});
    counters_.push_back(counter);
    nested_statements();
    counters_.pop_back();
    exits_ = outer_exits;
    effect(Op::Branch, {next});
    effect(Op::Label, {next});
    effect(Op::Store, {counter.variable, emit(Op::IAdd, s_.uint_type, {count, s_.number(1)})});
    effect(Op::Branch, {header});
    effect(Op::Label, {merge});
  }

  void assignment(bool declares) {
    const Shape* const shape = s_.any_shape();
    const Id assigned = value(shape);
    const Id pointer = declares ? 0 : place(shape);
    if (pointer != 0) return effect(Op::Store, {pointer, assigned});
    holders_.push_back({copy(shape->type, assigned), shape, Class::Function});
  }

  void statements(unsigned count) {
    for (; count > 0; --count) {
      const unsigned kind = random_.below(depth_ < 2 ? 12 : 8);
      if (kind < 5) {
        assignment(depth_ == 0 && kind < 3);
      } else if (kind == 5 && calls_left_ > 0 && !s_.callees.empty()) {
        call(random_.pick(s_.callees));
      } else if (kind < 8) {
        access();
      } else {
        kind < 10 ? selection() : loop();
      }
    }
  }

  Shader& s_;
  Random& random_;
  const Shape* result_;
  std::vector<Holder> holders_;  // those in scope
  std::vector<Counter> counters_;
  Words exits_;  // the continue target and merge of the innermost loop
  Words parameters_, parameter_types_, variables_, code_;
  Id hash_ = 0;
  unsigned depth_ = 0;
  unsigned calls_left_ = 2;
  bool is_main_ = false;
};

}  // namespace

void write_callee(Shader& shader) {
  const Shape* const result = shader.random.chance(70) ? shader.any_shape() : nullptr;
  shader.callees.push_back(Body(shader, result).write_callee());
}

Id write_main(Shader& shader) { return Body(shader, nullptr).write_main(); }

}  // namespace hone::generator::resources
