#include "binary/reader.h"

#include "binary/annotation_reader.h"
#include "binary/function_reader.h"
#include "binary/memory_flags.h"
#include "ir/decorations.h"
#include "ir/function.h"
#include "ir/types.h"
#include "ir/value_map.h"

namespace hone {
namespace {

constexpr size_t max_module_words = size_t{1} << 26;

void check_header(std::span<const Word> words, Word max_id_bound) {
  constexpr Word swapped_magic = 0x03022307;
  if (words.empty()) throw InputError("word 0: the module is empty");
  if (words[0] == swapped_magic) throw InputError("word 0: the module is not in this machine's byte order");
  if (words[0] != spirv_magic) throw InputError("word 0: this is not SPIR-V: it does not start with the magic number");
  if (words.size() <= header_words) {
    throw InputError("word " + std::to_string(words.size()) + ": the module is cut short before its first instruction");
  }
  if (words.size() > max_module_words) throw InputError("word 0: the module is larger than the limit of 256 MiB");
  const Word version = words[1];
  if ((version & 0xFF0000FF) != 0 || version < spirv_version(1, 0) || version > spirv_version(1, 6)) {
    throw InputError("word 1: the version is " + std::to_string(version >> 16) + "." +
                     std::to_string(version >> 8 & 0xFF) + ", and hone reads SPIR-V 1.0 to 1.6");
  }
  const Word limit = std::max(max_id_bound, universal_id_bound);
  if (words[3] > limit) {
    throw InputError("word 3: the id bound, " + std::to_string(words[3]) + ", is above the limit of " +
                     std::to_string(limit));
  }
}

void note_capability(Module& module, spv::Capability capability) {
  using enum spv::Capability;
  switch (capability) {
    case VariablePointers: module.features.add(Feature::VariableWorkgroupPointers); [[fallthrough]];
    case VariablePointersStorageBuffer: module.features.add(Feature::VariableBufferPointers); break;
    case Int8: module.features.add(Feature::Int8); break;
    case Int16: module.features.add(Feature::Int16); break;
    case Float16: module.features.add(Feature::Float16); break;
    case RayTracingNV: module.features.add(Feature::PayloadsByLocation); break;
    case FunctionFloatControlINTEL: module.features.add(Feature::FloatModesByFunction); break;
    case Kernel: module.features.add(Feature::Kernel); break;
    default: break;
  }
}

/// The operands of a type that have to be types.
std::span<const Value> parts_of(const Inst& type) {
  switch (type.op) {
    case Op::TypeStruct:
    case Op::TypeFunction: return type.ids();
    case Op::TypeVector:
    case Op::TypeVectorIdEXT:
    case Op::TypeMatrix:
    case Op::TypeCooperativeMatrixKHR:
    case Op::TypeCooperativeMatrixNV:
    case Op::TypeArray:
    case Op::TypeRuntimeArray:
    case Op::TypePointer:
    case Op::TypeImage:
    case Op::TypeSampledImage: return type.ids().first(1);
    default: return {};
  }
}

class ModuleReader {
 public:
  ModuleReader(std::span<const Word> words, Module& module)
      : module_(module), decoder_(words, module), locations_(decoder_) {}

  void read() {
    while (!decoder_.at_end()) read_instruction(decoder_.advance());
    if (!has_memory_model_) decoder_.fail("the module ends without an OpMemoryModel");
    if (const Word id = decoder_.ids().find_undefined()) fail_at_first_mention(id);
    module_.id_bound = decoder_.ids().bound();
    check_entry_points();
    for (const Function* function : module_.functions()) check_function(*function);
    if (has_interludes_) check_that_no_function_needs_the_epilogue();
    if (has_groups_) drop_repeated_decorations(module_);
    mark_accesses_of_volatile_memory(module_);
  }

 private:
  void read_instruction(Op op) {
    if (is_annotation(op)) {
      require_before_globals();
      has_groups_ |= op == Op::DecorationGroup;
      return read_annotation(decoder_);
    }
    switch (op) {
      case Op::Capability:
      case Op::Extension:
      case Op::ExtInstImport:
      case Op::MemoryModel:
      case Op::SamplerImageAddressingModeNV:
      case Op::EntryPoint:
      case Op::ExecutionMode:
      case Op::ExecutionModeId:
      case Op::String:
      case Op::Source:
      case Op::SourceContinued:
      case Op::SourceExtension: return read_preamble();
      case Op::ModuleProcessed: return module_.processes.push_back(decoder_.decode());
      case Op::Line:
      case Op::NoLine: return locations_.read_line();
      case Op::Function: return read_next_function();
      case Op::TypeStructContinuedINTEL:
      case Op::ConstantCompositeContinuedINTEL:
      case Op::SpecConstantCompositeContinuedINTEL:
      case Op::ConditionalExtensionINTEL:
      case Op::ConditionalEntryPointINTEL:
      case Op::ConditionalCapabilityINTEL: decoder_.give_up("hone does not model this instruction");
      default: return read_global(op);
    }
  }

  void read_next_function() {
    if (has_graphs_) decoder_.fail("the function comes after a graph");
    in_epilogue_ = has_globals_ = true;
    has_interludes_ = !module_.epilogue.empty();
    read_function(decoder_, locations_);
  }

  // What stands between functions is written after them all, where no function could use it.
  void check_that_no_function_needs_the_epilogue() {
    ValueSet epilogue(module_);
    for (const Value value : module_.epilogue) epilogue.insert(value);
    const auto check = [&](Value value) {
      if (epilogue.contains(value)) throw Unsupported("a function uses an instruction that stands between functions");
    };
    for (Location& location : module_.locations) location.for_each_value(check);
    for (const Function* function : module_.functions()) {
      check(module_[function->declaration()].id(0));
      for (const Block* block : function->blocks()) {
        for (const Value value : function->instructions(block)) std::ranges::for_each(module_.operands(value), check);
      }
    }
  }

  void require_before_globals() const {
    if (has_globals_) decoder_.fail("the instruction must come before all types, constants and functions");
  }

  void read_preamble() {
    require_before_globals();
    const Value value = decoder_.decode();
    const Inst& inst = module_[value];
    module_.preamble.push_back(value);
    switch (inst.op) {
      case Op::Capability:
        note_capability(module_, inst.literal_as<spv::Capability>(0));
        has_linkage_ |= inst.literal_as<spv::Capability>(0) == spv::Capability::Linkage;
        break;
      case Op::ExtInstImport: note_import(value); break;
      case Op::MemoryModel: note_memory_model(inst); break;
      case Op::EntryPoint: {
        const auto model = inst.literal_as<spv::ExecutionModel>(0);
        if (model >= spv::ExecutionModel::RayGenerationKHR && model <= spv::ExecutionModel::CallableKHR) {
          module_.features.add(Feature::RayTracingStage);
        }
        break;
      }
      default: break;
    }
  }

  void note_import(Value import) {
    const ExtendedSet set = module_.extended_set(import);
    if (set == ExtendedSet::Glsl && !module_.glsl_import) module_.glsl_import = import;
    if (set == ExtendedSet::Cl && !module_.cl_import) module_.cl_import = import;
    if (is_debug_info(set) && !module_.debug_import) module_.debug_import = import;
  }

  // The OpenCL memory model needs the Kernel capability, and each of the others needs Shader or implies it.
  void note_memory_model(const Inst& inst) {
    if (std::exchange(has_memory_model_, true)) decoder_.fail("the module has a second OpMemoryModel");
    const auto addressing = inst.literal_as<spv::AddressingModel>(0);
    if (addressing == spv::AddressingModel::Physical32 || addressing == spv::AddressingModel::Physical64) {
      module_.features.add(Feature::PhysicalPointers);
    }
    const auto declares_shader = [&](Value value) {
      return module_.op(value) == Op::Capability &&
             module_[value].literal_as<spv::Capability>(0) == spv::Capability::Shader;
    };
    if (inst.literal_as<spv::MemoryModel>(1) != spv::MemoryModel::OpenCL ||
        std::ranges::any_of(module_.preamble, declares_shader)) {
      module_.features.add(Feature::Structured);
    }
  }

  bool can_stand_outside_functions(Op op) const {
    switch (op) {
      case Op::Variable:
      case Op::UntypedVariableKHR:
      case Op::TypeForwardPointer:
      case Op::Undef:
      case Op::PoisonKHR:
      case Op::GraphConstantARM:
      case Op::AsmTargetINTEL:
      case Op::AsmINTEL:
      case Op::AliasDomainDeclINTEL:
      case Op::AliasScopeDeclINTEL:
      case Op::AliasScopeListDeclINTEL: return !in_epilogue_;
      case Op::DebugInfo:
      case Op::ExtInst:
      case Op::ExtInstWithForwardRefsKHR: return true;
      default: return info(op).role != OpRole::Other && !in_epilogue_;
    }
  }

  void read_global(Op op) {
    if (!has_memory_model_) decoder_.fail("the instruction comes before the OpMemoryModel");
    has_globals_ = true;
    // hone carries the graphs of SPV_ARM_graph along without looking into them.
    has_graphs_ |= op == Op::GraphARM || op == Op::GraphEntryPointARM;
    in_epilogue_ |= has_graphs_;
    if (!has_graphs_ && !can_stand_outside_functions(op))
      decoder_.fail("the instruction cannot stand here, outside a function");

    const Value value = decoder_.decode();
    if (in_epilogue_) return module_.epilogue.push_back(value);
    if (info(op).role == OpRole::Type) check_parts_are_types(module_[value]);
    // Passes take such a constant for a scalar without a look at its type.
    if ((op == Op::ConstantTrue || op == Op::ConstantFalse) && module_.op(module_.type(value)) != Op::TypeBool)
      decoder_.fail("the constant's type is not a boolean");
    if (op == Op::Variable) classify_variable(module_, value);
    if (add_decoded_global(decoder_, value) == value) locations_.apply(value);
  }

  // Passes make values of a composite's members, and of what a pointer points to.
  void check_parts_are_types(const Inst& type) const {
    for (const Value part : parts_of(type)) {
      const bool is_forward_pointer = module_.op(part) == Op::Pending;
      if (!is_forward_pointer && info(module_.op(part)).role != OpRole::Type)
        decoder_.fail_id(module_.source_id(part), "is not a type");
    }
  }

  /// Goes back for the place, which is not worth remembering for every id.
  [[noreturn]] void fail_at_first_mention(Word id) {
    decoder_.rewind();
    do {
      decoder_.advance();
    } while (!decoder_.at_end() && std::ranges::find(decoder_.operands(), id) == decoder_.operands().end());
    decoder_.fail_id(id, "is not defined");
  }

  void check_entry_points() const {
    bool has_entry_point = false;
    for (const Value value : module_.preamble) {
      if (module_.op(value) != Op::EntryPoint) continue;
      has_entry_point = true;
      const Value named = module_[value].id(0);
      if (!module_.function(named)) fail_at(named, "is named by OpEntryPoint, but is not a function");
    }
    if (!has_entry_point && !has_linkage_ && !has_graphs_) {
      decoder_.fail("the module ends without an entry point, and lacks the Linkage capability");
    }
  }

  void check_function(const Function& function) const {
    if (!function.has_body() && !has_decoration(module_, function.declaration(), spv::Decoration::LinkageAttributes)) {
      fail_at(function.declaration(), "is a function that has no body and is not imported");
    }
  }

  [[noreturn]] void fail_at(Value value, const char* cause) const {
    throw InputError("id %" + std::to_string(module_.source_id(value)) + " " + cause);
  }

  Module& module_;
  Decoder decoder_;
  LocationReader locations_;
  bool has_memory_model_ = false;
  bool has_linkage_ = false;
  bool has_globals_ = false;
  bool has_groups_ = false;
  bool has_graphs_ = false;
  bool has_interludes_ = false;
  bool in_epilogue_ = false;
};

}  // namespace

void read_module(std::span<const Word> words, Module& module, Word max_id_bound) {
  check_header(words, max_id_bound);
  module.version = words[1];
  module.generator = words[2];
  module.note_change();
  ModuleReader(words, module).read();
}

}  // namespace hone
