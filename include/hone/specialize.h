// Specializing at run time: a module is prepared once, and then given values for each pipeline.
//
//   const hone::PreparedModule shader(words);
//   hone::Result result = shader.specialize(hone::SpecializationInfo::from_vulkan(*stage.pSpecializationInfo));
//
// Later releases may add members at the end of `SpecializationConstant`.
#pragma once

#include "hone/hone.h"

namespace hone {

/// Laid out as `VkSpecializationMapEntry`.
struct SpecializationEntry {
  uint32_t id = 0;
  uint32_t offset = 0;  ///< In the data, in bytes. It needs no alignment.
  size_t size = 0;      ///< That of the constant's type. A boolean takes 4 bytes, and is true unless they are zero.
};

/// Laid out as `VkSpecializationInfo`. An entry whose id the module lacks is ignored.
struct SpecializationInfo {
  uint32_t entry_count = 0;
  const SpecializationEntry* entries = nullptr;
  size_t data_size = 0;
  const void* data = nullptr;

  /// A view of a `VkSpecializationInfo`. This is a template so that hone needs no Vulkan header.
  template <class VulkanInfo>
  static SpecializationInfo from_vulkan(const VulkanInfo& info) {
    static_assert(sizeof *info.pMapEntries == sizeof(SpecializationEntry));
    return {info.mapEntryCount, reinterpret_cast<const SpecializationEntry*>(info.pMapEntries), info.dataSize,
            info.pData};
  }
};

/// What becomes of the constants that are given no value.
enum class Unset : uint8_t {
  Stay,          ///< They can still be specialized, by hone or by the driver.
  TakeDefaults,  ///< They are fixed too, as when a pipeline is created.
};

struct SpecializationConstant {
  enum class Kind : uint8_t { Boolean, Unsigned, Signed, Float };

  uint32_t id = 0;
  std::string name{};  ///< Empty if the module has none.
  Kind kind = Kind::Boolean;
  uint32_t size = 0;  ///< What its entry must say.
  uint64_t default_bits = 0;
};

/// Never changes once it is made, so any number of threads can use it at once. Copies share their memory.
class PreparedModule {
 public:
  /// Optimizes a module as `Context::optimize` does, and keeps no view of either argument.
  HONE_API explicit PreparedModule(std::span<const uint32_t> words, const Options& options = {});

  /// The optimized module with its constants still open, or why there is none.
  [[nodiscard]] HONE_API const Result& preparation() const;

  /// The constants that are left after optimizing, by rising id. Several can share one.
  [[nodiscard]] HONE_API std::span<const SpecializationConstant> constants() const;

  /// Fixes constants, folds what follows, and removes what is then unused. Fills in the words or the error.
  [[nodiscard]] HONE_API Result specialize(const SpecializationInfo& values, Unset unset = Unset::Stay) const;

 private:
  struct Contents;
  std::shared_ptr<const Contents> contents_;  // null if memory was short
};

}  // namespace hone
