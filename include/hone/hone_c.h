/* hone's C API, for C99 and for bindings to other languages. No exception leaves it.
 *
 *   hone_result* result = hone_optimize(NULL, words, word_count, NULL);
 *   if (hone_result_error(result)) report(hone_result_error(result));
 *   hone_result_destroy(result);
 *
 * Only the library makes the structs below, so later releases can add members at their ends. Whatever a result hands
 * out lasts as long as the result. Every function takes null for any of the three handles.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "hone/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/** This library's version, as "major.minor.patch". */
HONE_API const char* hone_version(void);

/** What a run does. Threads can share options that nobody changes. */
typedef struct hone_options hone_options;

/** Options that ask for nothing, as an empty command line does. Null if memory is short. */
HONE_API hone_options* hone_options_create(void);
HONE_API void hone_options_destroy(hone_options* options);

/** Adds a flag of the command line, such as "-O" or "--switch-descriptorset=0:1". Returns null, or why it refuses the
 * flag; that text lasts until `options` is next changed. A refused flag has no effect. */
HONE_API const char* hone_options_add_flag(hone_options* options, const char* flag);

/** Keeps the memory that runs work in for the next run. It serves one thread at a time. */
typedef struct hone_context hone_context;

/** Null if memory is short. */
HONE_API hone_context* hone_context_create(void);
HONE_API void hone_context_destroy(hone_context* context);

typedef struct hone_result hone_result;

/** Optimizes a module given in the host's byte order. Null `options` mean "-O", and without a `context` the run has
 * one of its own. The result is null if memory is short, and then reads as one with that error. */
HONE_API hone_result* hone_optimize(hone_context* context, const uint32_t* words, size_t word_count,
                                    const hone_options* options);
HONE_API void hone_result_destroy(hone_result* result);

/** For the `flags` of `hone_optimize_pipeline`: move the varyings into as few locations as they fit. */
#define HONE_PIPELINE_PACK_LOCATIONS 1u

/** Optimizes `count` consecutive stages of a graphics pipeline together, given in any order. It stores a result for
 * each in `results`, for the caller to destroy. Returns 1, or else 0, and then every result has the error. */
HONE_API int hone_optimize_pipeline(const uint32_t* const* modules, const size_t* word_counts, size_t count,
                                    const hone_options* options, uint32_t flags, hone_result** results);

/** One line that names the place and the cause, or null after success. */
HONE_API const char* hone_result_error(const hone_result* result);

/* These return an array and store its length in `*count`. After an error each is empty. */

HONE_API const uint32_t* hone_result_words(const hone_result* result, size_t* count);
/** The bytes to bind at the slot of "--large-constants=SET:BINDING". If there are none, there is no such buffer. */
HONE_API const uint8_t* hone_result_constant_data(const hone_result* result, size_t* count);
/** What "--analyze-live-input" found, sorted. */
HONE_API const uint32_t* hone_result_live_locations(const hone_result* result, size_t* count);
HONE_API const uint32_t* hone_result_live_built_ins(const hone_result* result, size_t* count);

/** Where a table lies in the constant data, in bytes. */
typedef struct hone_constant_table {
  const char* name; /**< Of a variable that held it. Empty if that had none. */
  uint32_t offset;
  uint32_t size;
  uint32_t stride; /**< From one element to the next. Zero if the table is not an array. */
} hone_constant_table;

/** Stands for a number of `hone_interface_place` that does not apply. */
#define HONE_ABSENT UINT32_MAX
/** Stands in the path of a `hone_interface_entry` for a whole dimension of an array. */
#define HONE_EVERY_ELEMENT UINT32_MAX

/** How the application, or the next stage, addresses a variable. */
typedef struct hone_interface_place {
  const char* name; /**< Empty if the module has none. A part of a variable has a path: "lights[].shadow". */
  uint32_t set;
  uint32_t binding;
  uint32_t location;
  uint32_t component;
  uint32_t built_in; /**< A value of SPIR-V's BuiltIn. */
} hone_interface_place;

enum hone_interface_kind {
  HONE_INTERFACE_RESOURCE = 0,
  HONE_INTERFACE_IMAGE = 1,   /**< Half of a combined image and sampler. */
  HONE_INTERFACE_SAMPLER = 2, /**< The other half. */
  HONE_INTERFACE_INPUT = 3,
  HONE_INTERFACE_OUTPUT = 4,
  HONE_INTERFACE_DATA = 5 /**< A uniform that is now in a buffer: `first`, `count` and `strides` are in bytes. */
};

/** Says where a conversion has put a variable, or a part of one. The old element [i][j] is the new variable's element
 * `first + i * strides[0] + j * strides[1]`. */
typedef struct hone_interface_entry {
  const char* conversion;  /**< The name of the one that did it. */
  const char* entry_point; /**< Empty if this holds for all that use the variable. */
  const hone_interface_place* from;
  const hone_interface_place* to;
  const uint32_t* path; /**< From the old variable to the part: numbers of members and elements. */
  size_t path_length;
  const uint32_t* strides; /**< One for each HONE_EVERY_ELEMENT in the path. */
  size_t stride_count;
  uint32_t kind; /**< A `hone_interface_kind`. */
  uint32_t first;
  uint32_t count; /**< How many elements the part takes. Zero if that is set at run time. */
} hone_interface_entry;

/** How often a transformation or an algebraic rule changed something. */
typedef struct hone_statistic {
  const char* name;
  uint64_t count;
} hone_statistic;

/* These return the item at `index` of a list, or null past its end. */

HONE_API const char* hone_result_warning(const hone_result* result, size_t index);
/** By rising offset. */
HONE_API const hone_constant_table* hone_result_constant_table(const hone_result* result, size_t index);
/** In the order of the moves: one entry's `to` can be a later one's `from`. */
HONE_API const hone_interface_entry* hone_result_interface_entry(const hone_result* result, size_t index);
/** With "--stats". Sorted by name, without what never fired. */
HONE_API const hone_statistic* hone_result_statistic(const hone_result* result, size_t index);

#ifdef __cplusplus
}
#endif
