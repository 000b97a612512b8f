// Hands out bindings. They follow from the declarations alone, so they are the same with any optimization.
#pragma once

#include "passes/descriptors/resources.h"

namespace hone::descriptors {

/// Whether it is one of OpenGL's uniforms outside any block, for which Vulkan has no descriptor.
bool is_loose_data(const Module& module, Value variable);

class Slots {
 public:
  Slots(Module& module, std::span<const Value> resources);

  /// For what takes the place of all of `variable`: its own slot, unless it has none or another kind of descriptor has
  /// that. OpenGL counts textures, images and buffers separately.
  DescriptorSlot for_whole(Value variable);
  /// For something new that holds a part of `variable`: its slot if nothing else has that, or else a free one.
  DescriptorSlot for_part(Value variable);
  /// Above all others in the variable's set.
  DescriptorSlot fresh(Value variable);

 private:
  enum class Kind : uint8_t {
    None,
    Sampled,
    UniformTexels,
    StorageImage,
    StorageTexels,
    Attachment,
    UniformBuffer,
    StorageBuffer,
    Other,
  };

  struct Claim {
    DescriptorSlot slot;
    uint32_t variables;
    Kind kind;  // of the first that has one

    explicit operator bool() const { return variables != 0; }
  };

  struct Set {
    Word number;
    uint64_t end;  // above all its bindings

    explicit operator bool() const { return end != 0; }
  };

  Kind kind_of(Value variable) const;
  std::optional<DescriptorSlot> declared_slot(Value variable) const;
  Claim& claim_on(DescriptorSlot slot);
  Set& set_numbered(Word number);

  Module& module_;
  HashTable<Claim> claims_;
  HashTable<Set> sets_;
};

}  // namespace hone::descriptors
