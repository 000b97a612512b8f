// The boundary between hone and the module that holds the Khronos validator and assembler. Only plain data crosses it,
// since each side has its own copy of the C++ runtime.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hone::validator {

/// Each field means what spirv-val's option of that name does.
struct Rules {
  const char* target_env = "spv1.6";
  uint32_t max_id_bound = 0x3FFFFF;
  bool before_hlsl_legalization = false;
  bool relax_logical_pointer = false;
  bool relax_struct_store = false;
  bool relax_block_layout = false;
  bool uniform_buffer_standard_layout = false;
  bool scalar_block_layout = false;
  bool workgroup_scalar_block_layout = false;
  bool skip_block_layout = false;
  bool allow_localsizeid = false;
};

enum class Outcome : uint8_t { Valid, Invalid, UnknownEnvironment, OutOfMemory };

struct Verdict {
  Outcome outcome = Outcome::Valid;
  size_t place = 0;  // an instruction, or a line of assembly, counted from 1; 0 if the fault lies in no single one
  char message[1024] = "";  // may have several lines
};

/// Memory of the caller's, for a result. `allocate` returns null if there is none.
struct Destination {
  void* owner;
  void* (*allocate)(void* owner, size_t bytes) noexcept;
};

using Validate = void(const Rules* rules, const uint32_t* words, size_t word_count, Verdict* verdict);
using Assemble = void(const char* target_env, const char* text, size_t size, Destination words, Verdict* verdict);
using Disassemble = void(const char* target_env, const uint32_t* words, size_t word_count, Destination text,
                         Verdict* verdict);

/// The exported functions. Their numbers change with anything above, so that a stale module fails to load.
inline constexpr const char* validate_symbol = "hone_validate_1";
inline constexpr const char* assemble_symbol = "hone_assemble_1";
inline constexpr const char* disassemble_symbol = "hone_disassemble_1";

}  // namespace hone::validator
