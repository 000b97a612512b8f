/* Specializing at run time, in C: a module is prepared once, and then given values for each pipeline.
 *
 *   hone_prepared* shader = hone_prepare(words, word_count, NULL);
 *   hone_result* result =
 *       hone_specialize(shader, (const hone_specialization_info*)stage->pSpecializationInfo, HONE_UNSET_TAKE_DEFAULTS);
 */
#pragma once

#include "hone/hone_c.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Laid out as VkSpecializationMapEntry. */
typedef struct hone_specialization_entry {
  uint32_t id;
  uint32_t offset; /**< In the data, in bytes. It needs no alignment. */
  size_t size;     /**< That of the constant's type. A boolean takes 4 bytes, and is true unless they are zero. */
} hone_specialization_entry;

/** Laid out as VkSpecializationInfo. An entry whose id the module lacks is ignored. */
typedef struct hone_specialization_info {
  uint32_t entry_count;
  const hone_specialization_entry* entries;
  size_t data_size;
  const void* data;
} hone_specialization_info;

/** What becomes of the constants that are given no value. */
enum hone_unset {
  HONE_UNSET_STAY = 0,         /**< They can still be specialized, by hone or by the driver. */
  HONE_UNSET_TAKE_DEFAULTS = 1 /**< They are fixed too, as when a pipeline is created. */
};

/** Never changes once it is made, so any number of threads can use it at once. */
typedef struct hone_prepared hone_prepared;

/** Optimizes a module as `hone_optimize` does. Null if memory is short, which reads as a module with that error. */
HONE_API hone_prepared* hone_prepare(const uint32_t* words, size_t word_count, const hone_options* options);
HONE_API void hone_prepared_destroy(hone_prepared* prepared);

/** The optimized module with its constants still open, or why there is none. It belongs to `prepared`. */
HONE_API const hone_result* hone_prepared_result(const hone_prepared* prepared);

/** Fixes constants, folds what follows, and removes what is then unused. Null `values` give none. `unset` is a
 * `hone_unset`. The caller destroys the result. */
HONE_API hone_result* hone_specialize(const hone_prepared* prepared, const hone_specialization_info* values,
                                      uint32_t unset);

#ifdef __cplusplus
}
#endif
