// The `spvOptimizer…` functions. No exception leaves them.
#include <algorithm>
#include <span>

#include "compat/abi.h"

struct spv_optimizer_t {
  spvtools::Optimizer optimizer;
  bool is_intact = true;  // false once a function that returns nothing has run out of memory
};

namespace {

template <class Change>
void change(spv_optimizer_t* handle, Change apply) {
  try {
    apply(handle->optimizer);
  } catch (...) {
    handle->is_intact = false;
  }
}

bool register_flags(spv_optimizer_t* handle, std::span<const char* const> flags, bool preserve_interface) {
  try {
    return handle->optimizer.RegisterPassesFromFlags({flags.begin(), flags.end()}, preserve_interface);
  } catch (...) {
    return false;
  }
}

/// Allocated as `spvBinaryDestroy` expects.
spv_binary_t* binary_of(const std::vector<uint32_t>& words) {
  auto binary = std::make_unique<spv_binary_t>();
  *binary = {new uint32_t[words.size()], words.size()};
  std::ranges::copy(words, binary->code);
  return binary.release();
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

spv_optimizer_t* spvOptimizerCreate(spv_target_env environment) {
  try {
    return new spv_optimizer_t{spvtools::Optimizer(environment)};
  } catch (...) {
    return nullptr;
  }
}

void spvOptimizerDestroy(spv_optimizer_t* handle) { delete handle; }

void spvOptimizerSetMessageConsumer(spv_optimizer_t* handle, void (*consumer)(spv_message_level_t, const char*,
                                                                              const spv_position_t*, const char*)) {
  const auto forward = [consumer](spv_message_level_t level, const char* source, const spv_position_t& position,
                                  const char* message) {
    if (consumer) consumer(level, source, &position, message);
  };
  change(handle, [&](spvtools::Optimizer& optimizer) { optimizer.SetMessageConsumer(forward); });
}

void spvOptimizerRegisterLegalizationPasses(spv_optimizer_t* handle) {
  change(handle, [](spvtools::Optimizer& optimizer) { optimizer.RegisterLegalizationPasses(); });
}

void spvOptimizerRegisterPerformancePasses(spv_optimizer_t* handle) {
  change(handle, [](spvtools::Optimizer& optimizer) { optimizer.RegisterPerformancePasses(); });
}

void spvOptimizerRegisterSizePasses(spv_optimizer_t* handle) {
  change(handle, [](spvtools::Optimizer& optimizer) { optimizer.RegisterSizePasses(); });
}

bool spvOptimizerRegisterPassFromFlag(spv_optimizer_t* handle, const char* flag) {
  return register_flags(handle, {&flag, 1}, false);
}

bool spvOptimizerRegisterPassesFromFlags(spv_optimizer_t* handle, const char** flags, size_t count) {
  return register_flags(handle, {flags, count}, false);
}

bool spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface(spv_optimizer_t* handle, const char** flags,
                                                                    size_t count) {
  return register_flags(handle, {flags, count}, true);
}

spv_result_t spvOptimizerRun(spv_optimizer_t* handle, const uint32_t* words, size_t count, spv_binary_t** output,
                             spv_optimizer_options_t* options) {
  if (!handle->is_intact) return SPV_ERROR_OUT_OF_MEMORY;
  try {
    std::vector<uint32_t> optimized;
    if (!handle->optimizer.Run(words, count, &optimized, options)) return SPV_ERROR_INTERNAL;
    *output = binary_of(optimized);
    return SPV_SUCCESS;
  } catch (const std::bad_alloc&) {
    return SPV_ERROR_OUT_OF_MEMORY;
  } catch (...) {
    return SPV_ERROR_INTERNAL;
  }
}

}  // extern "C"
#pragma GCC visibility pop
