// A reference names a resource: it is an image, a sampler, an acceleration structure or a logical pointer. Vulkan wants
// each to be derived from a variable where it is used, and never held: in memory, in a composite or in a phi.
#pragma once

#include <string>

#include "ir/function.h"
#include "ir/value_map.h"

namespace hone {

class ReferenceTypes {
 public:
  enum class BufferPointers : uint8_t { AsCapabilitiesSay, AreReferences };

  explicit ReferenceTypes(Module& module, BufferPointers buffer_pointers = BufferPointers::AsCapabilitiesSay);

  /// False for what the module's capabilities allow to be held.
  bool is_reference(Type type) const;
  /// Whether the type is a reference, or an aggregate with one inside.
  bool has_reference(Type type);
  /// Whether the type is a pointer to a local or Private variable that has a reference.
  bool is_holder(Type type);

 private:
  enum class Answer : uint32_t { None, No, Yes };

  Module& module_;
  ValueMap<Answer> answers_;
  uint32_t globals_seen_ = 0;
  bool handles_are_data_;
  bool buffer_pointers_are_data_;
};

/// Whether an instruction makes a pointer or handle from its operands alone, and so may be repeated wherever they
/// reach.
bool is_derivation(const Module& module, Value value);

/// Turns each load of an array or struct of descriptors into loads of its members, as far as they are used.
void load_descriptors_singly(Function& function, ReferenceTypes& types);

/// Throws an `InputError` that reads "the resource 'map' `fault` (at file:line)". The name is the one nearest to
/// `value`.
[[noreturn]] void refuse_resource(Module& module, Value value, std::string_view fault);

}  // namespace hone
