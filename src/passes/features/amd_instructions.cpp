// The number of an invocation is counted from a ballot, so that the entry points need no further input.
#include "passes/features/amd_instructions.h"

#include "grammar/operand_walk.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/preamble.h"
#include "passes/constants/float_format.h"

namespace hone {
namespace {

// The numbers of the extended instructions.
enum class AmdBallot : Word { Swizzle = 1, SwizzleMasked, WriteInvocation, Mbcnt };
enum class AmdGcn : Word { CubeFaceIndex = 1, CubeFaceCoord, Time };

/// Builds what one extended instruction computes.
class AmdExpander {
 public:
  AmdExpander(Function& function, Value value)
      : function_(function), module_(function.module()), value_(value), type_(module_.type(value)) {}

  Value expand() {
    const Value result = by_set();
    if (result && module_.type(result) != type_) refuse();
    return result;
  }

 private:
  Value by_set() {
    const std::string set = decode_string(module_[module_[value_].id(0)].literals());
    const Word number = module_[value_].literal(0);
    if (set == amd_trinary) return trinary(number);
    if (set == amd_ballot) return ballot(static_cast<AmdBallot>(number));
    return set == amd_gcn ? gcn(static_cast<AmdGcn>(number)) : Value{};
  }

  [[noreturn]] void refuse() const {
    throw InputError("id %" + std::to_string(module_.source_id(value_)) + " is no valid instruction of AMD's set");
  }

  Value argument(size_t position) const {
    if (position + 1 >= module_[value_].ids().size()) refuse();
    return module_.operand(value_, position + 1);
  }

  Value emit(Op op, Type type, Ids ids, Literals literals = {}) {
    if (!type) refuse();
    if (info(op).group == OpGroup::Glsl) import_glsl(module_);
    const Value made = Builder::before(function_, value_).emit(op, type, ids, literals);
    // The precision of the result says nothing about the numbers of invocations.
    const Flags kept = type == type_ && type != uint_type(module_) ? Flags{Flag::RelaxedPrecision} : Flags{};
    function_.set_flags(made, module_[value_].flags & (obligations | kept));
    return made;
  }

  Value component(Value vector, Word index) {
    return emit(Op::CompositeExtract, member_type(module_, module_.type(vector), index), {vector}, {index});
  }
  Type vector_of(Type scalar, Word count) { return module_.intern(Op::TypeVector, {}, {scalar}, {count}); }
  Value word(Word bits) { return scalar_constant(module_, uint_type(module_), bits); }
  Value on_words(Op op, Value a, Value b) { return emit(op, uint_type(module_), {a, b}); }
  Value subgroup() { return word(static_cast<Word>(spv::Scope::Subgroup)); }

  Value select(Value condition, Value if_true, Value if_false) {
    const Type type = module_.type(if_true);
    if (is_vector(module_, type) && module_.version < spirv_version(1, 4)) {
      const Vector<Value> copies(module_.arena(), std::min<Word>(member_count(module_, type), max_members), condition);
      condition = emit(Op::CompositeConstruct, vector_of(bool_type(module_), copies.size()), copies);
    }
    return emit(Op::Select, type, {condition, if_true, if_false});
  }

  /// The set has min, max and mid, in this order, each for floats, unsigned and signed integers.
  Value trinary(Word number) {
    static constexpr std::array minima = {Op::GlslFMin, Op::GlslUMin, Op::GlslSMin};
    static constexpr std::array maxima = {Op::GlslFMax, Op::GlslUMax, Op::GlslSMax};
    static constexpr std::array clamps = {Op::GlslFClamp, Op::GlslUClamp, Op::GlslSClamp};
    if (number < 1 || number > 9) refuse();
    const Word kind = (number - 1) % 3;
    if (number <= 6) {
      const Op op = number <= 3 ? minima[kind] : maxima[kind];
      return emit(op, type_, {emit(op, type_, {argument(0), argument(1)}), argument(2)});
    }
    const Value low = emit(minima[kind], type_, {argument(1), argument(2)});
    const Value high = emit(maxima[kind], type_, {argument(1), argument(2)});
    return emit(clamps[kind], type_, {argument(0), low, high});
  }

  Type ballot_type() { return vector_of(uint_type(module_), 4); }

  Value bits_below_invocation(Value mask) {
    return emit(Op::GroupNonUniformBallotBitCount, uint_type(module_), {subgroup(), mask},
                {static_cast<Word>(spv::GroupOperation::ExclusiveScan)});
  }
  Value invocation() { return bits_below_invocation(splat_constant(module_, ballot_type(), UINT32_MAX)); }

  /// The data of another invocation, or zero if that is not active.
  Value read_invocation(Value source) {
    use_subgroups(module_, spv::Capability::GroupNonUniformShuffle);
    const Type boolean = bool_type(module_);
    const Value active =
        emit(Op::GroupNonUniformBallot, ballot_type(), {subgroup(), scalar_constant(module_, boolean, 1)});
    const Value is_active = emit(Op::GroupNonUniformBallotBitExtract, boolean, {subgroup(), active, source});
    const Value data = emit(Op::GroupNonUniformShuffle, type_, {subgroup(), argument(0), source});
    return select(is_active, data, module_.intern(Op::ConstantNull, type_));
  }

  Value ballot(AmdBallot instruction) {
    use_subgroups(module_, spv::Capability::GroupNonUniformBallot);
    switch (instruction) {
      case AmdBallot::Swizzle: {
        const Value own = invocation();
        const Value place = on_words(Op::BitwiseAnd, own, word(3));
        const Type offset_type = member_type(module_, module_.type(argument(1)), 0);
        const Value offset = emit(Op::VectorExtractDynamic, offset_type, {argument(1), place});
        return read_invocation(on_words(Op::IAdd, on_words(Op::BitwiseXor, own, place), offset));
      }
      case AmdBallot::SwizzleMasked: {
        // The masks apply within each 32 invocations.
        const Value kept = on_words(Op::BitwiseOr, component(argument(1), 0), word(~Word{31}));
        Value source = on_words(Op::BitwiseAnd, invocation(), kept);
        source = on_words(Op::BitwiseOr, source, component(argument(1), 1));
        return read_invocation(on_words(Op::BitwiseXor, source, component(argument(1), 2)));
      }
      case AmdBallot::WriteInvocation:
        return select(emit(Op::IEqual, bool_type(module_), {invocation(), argument(2)}), argument(1), argument(0));
      case AmdBallot::Mbcnt: return bits_below_invocation(as_ballot(argument(0)));
    }
    refuse();
  }

  Value as_ballot(Value mask) {
    const Value zero = word(0);
    if (module_.type(mask) == uint_type(module_))
      return emit(Op::CompositeConstruct, ballot_type(), {mask, zero, zero, zero});
    const Value halves = emit(Op::Bitcast, vector_of(uint_type(module_), 2), {mask});
    return emit(Op::CompositeConstruct, ballot_type(), {halves, zero, zero});
  }

  Value gcn(AmdGcn instruction) {
    switch (instruction) {
      case AmdGcn::CubeFaceIndex: return cube_face_index(direction());
      case AmdGcn::CubeFaceCoord: return cube_face_coordinates(direction());
      case AmdGcn::Time:
        add_capability(module_, spv::Capability::ShaderClockKHR);
        add_extension(module_, "SPV_KHR_shader_clock");
        return emit(Op::ReadClockKHR, type_, {subgroup()});
    }
    refuse();
  }

  /// A vector from the centre of a cube. Where axes tie, z wins over y, and y over x.
  struct CubeDirection {
    std::array<Value, 3> axes;
    std::array<Value, 3> sizes;
    std::array<Value, 3> is_negative;
    Value y_wins;  // over x
    Value z_wins;  // over both
  };

  Value number(double value) {
    const Type scalar = scalar_type(module_, type_);
    if (module_.op(scalar) != Op::TypeFloat || !FloatFormat::exists(module_[scalar].literal(0))) refuse();
    return scalar_constant(module_, scalar, FloatFormat(module_[scalar].literal(0)).encode(value));
  }

  CubeDirection direction() {
    const Type scalar = scalar_type(module_, type_);
    const Type boolean = bool_type(module_);
    CubeDirection d{};
    for (Word i = 0; i < 3; ++i) {
      d.axes[i] = component(argument(0), i);
      d.sizes[i] = emit(Op::GlslFAbs, scalar, {d.axes[i]});
      d.is_negative[i] = emit(Op::FOrdLessThan, boolean, {d.axes[i], number(0)});
    }
    d.y_wins = emit(Op::FOrdGreaterThanEqual, boolean, {d.sizes[1], d.sizes[0]});
    d.z_wins = emit(Op::FOrdGreaterThanEqual, boolean, {d.sizes[2], select(d.y_wins, d.sizes[1], d.sizes[0])});
    return d;
  }

  Value by_major_axis(const CubeDirection& d, const std::array<Value, 3>& choices) {
    return select(d.z_wins, choices[2], select(d.y_wins, choices[1], choices[0]));
  }

  Value cube_face_index(const CubeDirection& d) {
    std::array<Value, 3> faces{};
    for (Word i = 0; i < 3; ++i) faces[i] = select(d.is_negative[i], number(2 * i + 1), number(2 * i));
    return by_major_axis(d, faces);
  }

  /// By the table for cube map face selection in the Vulkan specification.
  Value cube_face_coordinates(const CubeDirection& d) {
    const Type scalar = scalar_type(module_, type_);
    const auto [x, y, z] = d.axes;
    const Value minus_x = emit(Op::FNegate, scalar, {x});
    const Value minus_y = emit(Op::FNegate, scalar, {y});
    const Value minus_z = emit(Op::FNegate, scalar, {z});
    const Value s = by_major_axis(d, {select(d.is_negative[0], z, minus_z), x, select(d.is_negative[2], minus_x, x)});
    const Value t = by_major_axis(d, {minus_y, select(d.is_negative[1], minus_z, z), minus_y});
    const Value side = emit(Op::FMul, scalar, {by_major_axis(d, d.sizes), number(2)});
    const auto on_face = [&](Value axis) {
      return emit(Op::FAdd, scalar, {emit(Op::FDiv, scalar, {axis, side}), number(0.5)});
    };
    return emit(Op::CompositeConstruct, type_, {on_face(s), on_face(t)});
  }

  Function& function_;
  Module& module_;
  Value value_;
  Type type_;
};

}  // namespace

void use_subgroups(Module& module, spv::Capability capability) {
  module.version = std::max(module.version, spirv_version(1, 3));
  add_capability(module, capability);
}

Value expand_amd_instruction(Function& function, Value value) { return AmdExpander(function, value).expand(); }

}  // namespace hone
