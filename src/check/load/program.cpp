#include "check/load/program.h"

#include <algorithm>
#include <string>

#include "check/load/decode.h"
#include "check/load/translate.h"

namespace hone::check {
namespace {

constexpr uint32_t max_registers = 1 << 22;

bool is_variable(Op op) { return op == Op::Variable || op == Op::UntypedVariableKHR; }

bool is_logical_pointer(const Type& type) {
  return type.is_pointer() && type.storage != StorageClass::PhysicalStorageBuffer;
}

bool shares_outputs(const Entry& entry) {
  return entry.model == ExecutionModel::TessellationControl || entry.model == ExecutionModel::MeshEXT ||
         entry.model == ExecutionModel::MeshNV || entry.model == ExecutionModel::TaskNV;
}

const Type& without_arrays(const Type& type) {
  const Type* element = &type;
  while (element->is_array()) element = element->element;
  return *element;
}

std::string binding_of(const Module& module, Id variable) {
  const auto number = [&](Decoration kind) { return std::to_string(module.decoration(variable, kind).value_or(0)); };
  if (module.has(variable, Decoration::Location)) return " at location " + number(Decoration::Location);
  return " at set " + number(Decoration::DescriptorSet) + ", binding " + number(Decoration::Binding);
}

}  // namespace

uint64_t literal_bits(const Statement& constant) {
  if (constant.op == Op::ConstantTrue || constant.op == Op::SpecConstantTrue) return 1;
  return constant[0] | uint64_t{constant[1]} << 32;
}

Program::Program(const Module& module, const Specialization& specialization, Regions& regions)
    : module_(module), regions_(regions), types_(module), values_(module.size()) {
  constants_.registers = {undefined_cell};
  constants_.active = {0};
  for (const Entry& entry : module.entries()) {
    if (shares_outputs(entry))
      shared_outputs_.insert(shared_outputs_.end(), entry.interface.begin(), entry.interface.end());
  }
  std::ranges::sort(shared_outputs_);

  const Types::ConstantReader read_constant = [&](Id id) { return constant(id).bits; };
  for (Id id = 1; id < module.first_function(); ++id) {
    const Op op = module[id].op;
    if (info(op).role == OpRole::Type) {
      types_.declare(id, read_constant);
    } else if (is_variable(op)) {
      declare_variable(id);
    } else if (module[id].type != 0) {
      declare_constant(id, specialization);
    }
    if (module[id].type == 0) continue;
    for (const Word& word : module[id].words) {
      if (module.is_id(word) && is_variable(module[word].op)) variables_in_constants_.push_back(word);
    }
  }
}

Program::~Program() = default;

const Function& Program::function(Id id) {
  std::unique_ptr<Function>& function = functions_[id];
  if (!function) function = std::make_unique<Function>(translate_function(*this, id));
  return *function;
}

Cell Program::constant(Id id, uint32_t component) const {
  const Operand& operand = value(id);
  const size_t slot = size_t{operand.slot} + component;
  return component < operand.cells && slot < constants().size() ? constants()[slot] : undefined_cell;
}

Variable Program::variable(Id id) const {
  const Statement& s = module_[id];
  if (s.op == Op::UntypedVariableKHR) return {id, StorageClass(s[0]), &types_[s[1]], s[2]};
  if (s.op != Op::Variable || !types_[s.type].is_pointer()) throw CannotRun(module_.describe(id) + " is no variable");
  return {id, StorageClass(s[0]), types_[s.type].element, s[1]};
}

Operand& Program::define(Id id, const Type& type, uint32_t slot) {
  return values_[id] = {.slot = slot,
                        .cells = type.cells,
                        .type = &type,
                        .pointee = type.is_pointer() ? type.element : &void_type,
                        .word = id};
}

uint32_t Program::allocate_registers(uint32_t count) {
  if (count > max_value_cells) throw CannotRun("a value has over " + std::to_string(max_value_cells) + " scalars");
  if (register_count_ + count >= max_registers) throw CannotRun("its values take too much memory");
  const uint32_t first = register_count_;
  register_count_ += std::max(count, 1U);
  return first;
}

Address Program::allocate_private(uint64_t size) {
  if (size >= private_limit || private_objects_.size() + 1 >= private_limit) {
    throw CannotRun("its variables take too much memory");
  }
  private_objects_.push_back({private_size_, size});
  private_size_ += size;
  return private_address(private_objects_.size() - 1);
}

Address Program::allocate_scratch() {
  if (scratch_count_ == scratch_region_count) throw CannotRun("it has too many shared variables");
  return (first_scratch_region + scratch_count_++) << region_shift;
}

std::span<Cell> Program::define_constant(Id id) {
  const Type& type = types_[module_[id].type];
  const Operand& operand = define(id, type, allocate_registers(type.cells));
  constants_.registers.resize(register_count_);
  return std::span(constants_.registers).subspan(operand.slot);
}

void Program::declare_constant(Id id, const Specialization& specialization) {
  const Statement& s = module_[id];
  const std::span<Cell> cells = define_constant(id);
  switch (s.op) {
    case Op::ConstantNull:
      if (is_logical_pointer(types_[s.type]) && !module_.is_kernel()) cells[0].bits = null_address;
      return;
    case Op::Undef: std::ranges::fill(cells, undefined_cell); return;
    case Op::PoisonKHR: std::ranges::fill(cells, Cell{0, State::Poison}); return;
    case Op::ConstantSampler: cells[0].bits = hash(s[0], s[1], s[2]); return;
    case Op::ConstantTrue:
    case Op::ConstantFalse:
    case Op::Constant:
    case Op::SpecConstantTrue:
    case Op::SpecConstantFalse:
    case Op::SpecConstant: {
      const std::optional<Word> spec_id = module_.decoration(id, Decoration::SpecId);
      const auto given = spec_id ? specialization.find(*spec_id) : specialization.end();
      const uint64_t bits = given == specialization.end() ? literal_bits(s) : given->second;
      cells[0].bits = value(id).scalar() == Scalar::Bool ? uint64_t{bits != 0} : bits & low_bits(value(id).width());
      return;
    }
    default: break;
  }

  const Instruction instruction = decode(*this, id);
  if (instruction.calculation) {
    instruction.calculation(constants_, instruction);
    constants_.losses.clear();  // A constant that is undefined does no harm until it is used.
  } else {
    std::ranges::fill(cells, Cell{0, State::Unsettled});
  }
}

void Program::declare_variable(Id id) {
  const Variable declared = variable(id);
  define_constant(id)[0].bits = place(declared);
  values_[id].pointee = declared.type;
}

Address Program::place(const Variable& variable) {
  const Id block = without_arrays(*variable.type).id;
  const auto bound = [&](const char* kind, Purpose purpose) {
    return regions_.address_of(kind + binding_of(module_, variable.id), purpose);
  };
  const bool is_built_in = module_.has(variable.id, Decoration::BuiltIn);
  if (is_built_in && variable.storage != StorageClass::Output && variable.type->cells != 0) {
    return allocate_private(variable.type->size);
  }
  const std::optional<Linkage> linkage = module_.linkage(variable.id);
  if (linkage && variable.storage != StorageClass::Private) {
    return regions_.address_of("the variable \"" + linkage->name + '"', Purpose::Data);
  }

  switch (variable.storage) {
    case StorageClass::Uniform:
      if (!module_.has(block, Decoration::BufferBlock)) return bound("the uniform buffer", Purpose::Parameter);
      [[fallthrough]];
    case StorageClass::StorageBuffer: return bound("the buffer", Purpose::Data);
    case StorageClass::UniformConstant:
      return module_.is_kernel() ? allocate_scratch() : bound("the resource", Purpose::Parameter);
    case StorageClass::AtomicCounter:
      return bound("the counters", Purpose::Data) + module_.decoration(variable.id, Decoration::Offset).value_or(0);
    case StorageClass::PushConstant: return regions_.address_of("the push constants", Purpose::Parameter);
    case StorageClass::ShaderRecordBufferKHR: return regions_.address_of("the shader record", Purpose::Parameter);
    case StorageClass::Workgroup:
      if (!module_.has(block, Decoration::Block)) return allocate_scratch();
      if (workgroup_blocks_ == 0) workgroup_blocks_ = allocate_scratch();
      return workgroup_blocks_;
    case StorageClass::CrossWorkgroup:
    case StorageClass::TaskPayloadWorkgroupEXT: return allocate_scratch();
    case StorageClass::Output:
      if (std::ranges::binary_search(shared_outputs_, variable.id)) return allocate_scratch();
      [[fallthrough]];
    default: return allocate_private(variable.type->size);
  }
}

}  // namespace hone::check
