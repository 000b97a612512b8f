// Lays constants out by the std430 rules, and makes the types that say so.
#pragma once

#include "ir/builder.h"
#include "ir/value_map.h"

namespace hone {

class BufferLayout {
 public:
  struct Extent {
    uint32_t size = 0;  // zero for a type that a buffer cannot hold without a further capability, or that is too large
    uint32_t alignment = 1;  // a power of two

    uint32_t stride() const { return align(size); }
    uint32_t align(uint32_t offset) const { return (offset + alignment - 1) & ~(alignment - 1); }
  };

  /// The least that Vulkan lets a device limit a storage buffer to.
  static constexpr uint32_t max_size = 1U << 27;

  explicit BufferLayout(Module& module) : module_(module), sizes_(module), alignments_(module), twins_(module) {}

  Extent extent(Type type, unsigned depth = 0);

  // All that follows takes only types that have a size.

  /// The type that stands for `type` in a buffer. It has offsets and strides, and an integer for each boolean.
  Type twin(Type type);
  /// A struct of the twins of `members`, each at the next offset that is aligned for it.
  Type make_struct(std::span<const Type> members);
  /// Converts a value of the twin of `type`.
  Value from_twin(Builder& builder, Value value, Type type);

  /// Puts a plain constant into bytes that start out zero, lowest byte first.
  void write(Value constant, std::span<uint8_t> bytes);

 private:
  Extent measure(Type type, unsigned depth);

  Module& module_;
  ValueMap<uint32_t> sizes_;
  ValueMap<uint32_t> alignments_;        // zero until the type is measured
  ValueMap<uint32_t> heights_{module_};  // how many levels a measured type has
  ValueMap<Type> twins_;
};

}  // namespace hone
