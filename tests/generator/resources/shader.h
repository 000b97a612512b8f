// What the functions of a program with resources share: its types, its descriptors and its statics.
#pragma once

#include <deque>

#include "generator/module_builder.h"
#include "generator/random.h"

namespace hone::generator::resources {

/// A resource, or an array or struct with some inside. A struct ends in a number, which is not among its parts.
struct Shape {
  enum Kind : uint8_t { Texture, Sampler, Counters, Buffer, Array, Struct };

  Kind kind;
  Id type;
  std::vector<const Shape*> parts{};

  [[nodiscard]] bool contains(const Shape* other) const;
};

/// A variable that holds a shape, or a descriptor.
struct Holder {
  Id pointer;
  const Shape* shape;
  spv::StorageClass storage;
};

/// An array of descriptors has `Shader::array_length` of them.
struct Descriptor {
  Id variable;
  const Shape* shape;
  bool is_array;
};

struct Callee {
  Id function;
  const Shape* result;  // null for none
  std::vector<const Shape*> parameters;
  bool takes_values;
};

struct Shader {
  static constexpr unsigned array_length = 3;

  explicit Shader(uint64_t seed);

  /// Declares each type once.
  Id type(Op op, const Words& operands);
  Id pointer(spv::StorageClass storage, Id pointee) { return type(Op::TypePointer, {word(storage), pointee}); }
  Id number(Word value) { return module.constant(Op::Constant, types.u32(), {value}); }
  Id variable(spv::StorageClass storage, Id pointee);
  const Shape* resource(Shape::Kind kind) const { return &shapes[kind]; }
  const Shape* any_shape() { return &shapes[random.below(shapes.size())]; }
  std::vector<uint32_t> finish(Id main);

  Random random;
  /// DXC holds a buffer as a pointer, and types each pointer parameter as one to a local. glslang does neither.
  bool is_from_dxc = random.chance(50);
  Word version = spirv_version(1, random.pick({0U, 3U, 5U}));
  TypeTable types;
  ModuleBuilder module{types, version};

  Id void_type = module.type_id(types.nothing());
  Id bool_type = module.type_id(types.boolean());
  Id uint_type = module.type_id(types.u32());
  Id float_type = module.type_id(types.f32());
  Id uvec2_type = module.type_id(types.vector(types.u32(), 2));
  Id vec2_type = module.type_id(types.vector(types.f32(), 2));
  Id vec4_type = module.type_id(types.vector(types.f32(), 4));
  spv::StorageClass buffer_storage =
      version < spirv_version(1, 3) ? spv::StorageClass::Uniform : spv::StorageClass::StorageBuffer;

  std::deque<Shape> shapes;  // the resources first, in the order of their kinds
  std::vector<Descriptor> descriptors;
  std::vector<Holder> statics;
  std::vector<Callee> callees;

  Id position = 0, varying = 0, parameters = 0, option = 0;  // what a program reads
  Id sum = 0, hash = 0;                                      // the Private variables that collect its results
  Id sum_output = 0, hash_output = 0;

 private:
  void declare_resources();
  void declare_descriptors(const Shape* shape, spv::StorageClass storage, Id pointee);
  void declare_interface();
  void add_aggregate();

  std::map<Words, Id> declared_;
  Words interface_;
};

/// Adds a function to `callees`.
void write_callee(Shader& shader);
Id write_main(Shader& shader);

}  // namespace hone::generator::resources
