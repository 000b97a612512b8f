// What combining images with samplers and separating them have in common.
#pragma once

#include "ir/effects.h"
#include "ir/function.h"

namespace hone::descriptors {

/// Whether an instruction leads from a variable towards a handle in it, by way of its first operand.
inline bool derives_handle(Op op) {
  return is_access_chain(op) || op == Op::CopyObject || op == Op::Load || op == Op::CompositeExtract;
}

/// Whether Vulkan binds this type of image together with a sampler.
inline bool can_be_combined(const Inst& image) {
  if (image.op != Op::TypeImage) return false;
  const bool is_storage = image.literal(4) == 2;
  return !is_storage && image.literal_as<spv::Dim>(0) != spv::Dim::Buffer;
}

/// Erases those of `candidates` that only others of them, or debug instructions, use. Each follows its operands.
void erase_unused_handles(Function& function, std::span<const Value> candidates);

}  // namespace hone::descriptors
