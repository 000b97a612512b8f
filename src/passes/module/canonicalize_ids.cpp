// Chooses each id from what it names, so that similar modules have long runs of equal words and compress together.
//
//   %7 = OpTypeFloat 32      =>      %13 = OpTypeFloat 32      in every module, and nothing else changes
//
// An id is the place that a hash points to. A global's hash covers all that it is made of. That of an instruction in a
// function covers its operands but not theirs, so an edit changes a few ids, and not those of all that follows from it.
#include "ir/value_map.h"
#include "passes/module/conversions.h"

namespace hone {
namespace {

/// Hands out each of a range of numbers once, at the place that a hash asks for if that is free.
class HashedSlots {
 public:
  /// The size changes in large steps only, since modules share ids only if they share it.
  HashedSlots(Arena& arena, size_t wanted, size_t least_size) : requests_(arena) {
    size_t size = least_size;
    while (size < 2 * wanted) size *= 4;
    requests_.resize(size);
  }

  uint32_t size() const { return requests_.size(); }

  uint32_t take(uint64_t hash) {
    while (true) {
      const uint32_t slot = static_cast<uint32_t>(hash >> 32) & (size() - 1);
      const uint32_t earlier = requests_[slot]++;
      if (earlier == 0) return slot;
      // Each repeat of one hash goes its own way, so many of them cost no more than few.
      hash = mix_hash(hash, earlier);
    }
  }

 private:
  Vector<uint32_t> requests_;
};

class IdChooser {
 public:
  explicit IdChooser(Module& module) : module_(module), hashes_(module) {}

  void run() {
    module_.id_bound = 1;
    std::ranges::for_each(module_.preamble, [&](Value global) { add_global(global); });
    std::ranges::for_each(module_.globals, [&](Value global) { add_global(global); });
    for (const Function* function : module_.functions()) add_global(function->declaration());
    std::ranges::for_each(module_.epilogue, [&](Value global) { add_global(global); });
    // Globals have a range of their own, where no edit of code can take their places.
    number_results(4096);

    for (const Function* function : module_.functions()) {
      for (const Value parameter : function->parameters()) add_local(parameter);
      for (const Block* block : function->blocks()) {
        add_local(block->label);
        for (const Value value : function->instructions(block)) add_local(value);
      }
    }
    number_results(16384);
  }

 private:
  struct Unnumbered {
    Value value;
    uint32_t hash;
  };

  static uint32_t shorten(uint64_t hash) { return static_cast<uint32_t>(hash >> 32); }

  /// Leaves out the operands that are made in a function.
  uint64_t own_hash(const Inst& inst) const {
    uint64_t hash = mix_hash(static_cast<uint64_t>(inst.op), hashes_[inst.type]);
    module_.for_each_operand(inst, [&](Value operand, uint32_t /*position*/) {
      hash = mix_hash(hash, module_.block(operand) ? static_cast<uint32_t>(module_.op(operand)) : hashes_[operand]);
    });
    for (const Word literal : inst.literals()) hash = mix_hash(hash, literal);
    return hash;
  }

  void add_global(Value global) {
    const Inst& inst = module_[global];
    if (!info(inst.op).has_result) return;
    uint64_t name = 0;
    uint64_t decorations = 0;
    module_.for_each_annotation(global, [&](Value annotation) {
      const Inst& note = module_[annotation];
      (note.op == Op::Name && note.literal(0) != 0 ? name : decorations) += own_hash(note);
    });
    // A name tells which object of another module this is better than its content, which may have been edited.
    // A function's last literal is only its position.
    const uint64_t content = name != 0                 ? name
                             : inst.op == Op::Function ? hashes_[inst.id(0)]
                                                       : own_hash(inst) + decorations;
    hashes_.set(global, shorten(mix_hash(content, static_cast<uint64_t>(inst.op))));
    unnumbered_.push_back({global, hashes_[global]});
  }

  void add_local(Value value) {
    const Inst& inst = module_[value];
    if (!info(inst.op).has_result) return;
    uint64_t hash = own_hash(inst);
    hashes_.set(value, shorten(hash));
    for (const Value operand : inst.ids()) hash = mix_hash(hash, hashes_[operand]);
    unnumbered_.push_back({value, shorten(hash)});
  }

  void number_results(size_t least_range) {
    HashedSlots slots(module_.arena(), unnumbered_.size(), least_range);
    const Word first = module_.id_bound;
    for (const Unnumbered& result : unnumbered_)
      module_.set_source_id(result.value, first + slots.take(mix_hash(0, result.hash)));
    module_.id_bound = first + slots.size();
    unnumbered_.clear();
  }

  Module& module_;
  ValueMap<uint32_t> hashes_;
  Vector<Unnumbered> unnumbered_{module_.arena()};
};

}  // namespace

void canonicalize_ids(Module& module, const Request& /*request*/) { IdChooser(module).run(); }

}  // namespace hone
