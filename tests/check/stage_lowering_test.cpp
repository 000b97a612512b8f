// What the conversions of inputs and outputs keep and report. The tables are read from the words, without hone.
#include <map>
#include <set>

#include "check/stages.h"
#include "grammar/grammar.h"

namespace hone::check::testing {
namespace {

using Decorations = std::map<spv::Decoration, uint32_t>;

/// A row for each location or built-in of the entry point, with its type and its decorations.
class InterfaceTable {
 public:
  InterfaceTable(const Binary& words, const std::string& stage) {
    for (size_t at = 5; at < words.size(); at += words[at] >> 16) {
      read(*core_op(words[at] & 0xFFFF), std::span(words).subspan(at + 1, (words[at] >> 16) - 1));
    }
    for (const uint32_t id : listed_) {
      const Declaration& pointer = declarations_.at(declarations_.at(id).operands[0]);
      const auto storage = static_cast<spv::StorageClass>(pointer.operands[0]);
      if (storage != spv::StorageClass::Input && storage != spv::StorageClass::Output) continue;
      const bool is_input = storage == spv::StorageClass::Input;
      prefix_ = is_input ? "in" : "out";
      uint32_t type = pointer.operands[1];
      const bool sees_many = stage == "tesc" || (is_input ? stage == "tese" || stage == "geom" : stage == "mesh");
      if (sees_many && declarations_.at(type).op == Op::TypeArray) {
        prefix_ += '[' + length_of(type) + ']';
        type = declarations_.at(type).operands[0];
      }
      add_rows(type, decorations_[{id, whole}]);
    }
  }

  std::set<std::string> rows;

 private:
  static constexpr uint32_t whole = UINT32_MAX;

  struct Declaration {
    Op op;
    std::vector<uint32_t> operands;
  };

  void read(Op op, std::span<const uint32_t> operands) {
    if (op == Op::EntryPoint) {
      listed_.assign(operands.begin() + 4, operands.end());  // "main" takes two words
    } else if (op == Op::Decorate) {
      decorations_[{operands[0], whole}][static_cast<spv::Decoration>(operands[1])] =
          operands.size() > 2 ? operands[2] : 0;
    } else if (op == Op::MemberDecorate) {
      decorations_[{operands[0], operands[1]}][static_cast<spv::Decoration>(operands[2])] =
          operands.size() > 3 ? operands[3] : 0;
    } else if (op == Op::Variable || op == Op::Constant) {
      declarations_[operands[1]] = {op, {operands[0], operands[2]}};
    } else if (info(op).role == OpRole::Type) {
      declarations_[operands[0]] = {op, {operands.begin() + 1, operands.end()}};
    }
  }

  uint32_t length(uint32_t array) const { return declarations_.at(declarations_.at(array).operands[1]).operands[1]; }
  std::string length_of(uint32_t array) const { return std::to_string(length(array)); }

  std::string spell(uint32_t type) const {
    const Declaration& it = declarations_.at(type);
    if (it.op == Op::TypeArray) return spell(it.operands[0]) + '[' + length_of(type) + ']';
    if (it.op == Op::TypeVector) return spell(it.operands[0]) + 'x' + std::to_string(it.operands[1]);
    return it.op == Op::TypeBool ? "bool" : (it.op == Op::TypeFloat ? 'f' : 'i') + std::to_string(it.operands[0]);
  }

  void add_rows(uint32_t type, Decorations said) {
    if (auto location = said.extract(spv::Decoration::Location)) next_ = location.mapped();
    const Declaration& it = declarations_.at(type);
    const bool is_built_in = said.contains(spv::Decoration::BuiltIn);
    if (it.op == Op::TypeStruct) {
      for (uint32_t member = 0; member < it.operands.size(); ++member) {
        Decorations own = decorations_[{type, member}];
        own.insert(said.begin(), said.end());
        add_rows(it.operands[member], own);
      }
    } else if (!is_built_in && (it.op == Op::TypeArray || it.op == Op::TypeMatrix)) {
      const uint32_t count = it.op == Op::TypeArray ? length(type) : it.operands[1];
      for (uint32_t i = 0; i < count; ++i) add_rows(it.operands[0], said);
    } else {
      std::string row = prefix_ + ' ' + (is_built_in ? "-" : std::to_string(next_++)) + ' ' + spell(type);
      for (const auto& [decoration, value] : said) {
        row += ' ' + std::string(name(*find_enumerant(OperandKind::Decoration, static_cast<Word>(decoration))));
        if (value != 0) row += '=' + std::to_string(value);
      }
      rows.insert(row);
    }
  }

  std::map<uint32_t, Declaration> declarations_;
  std::map<std::pair<uint32_t, uint32_t>, Decorations> decorations_;
  std::vector<uint32_t> listed_;
  std::string prefix_;
  uint32_t next_ = 0;
};

using Rows = std::set<std::string>;

std::string describe_entry(const InterfaceEntry& entry) {
  std::string text = entry.from.name + " -> " + entry.to.name;
  if (entry.to.location) text += " at " + std::to_string(*entry.to.location);
  return text + ": " + std::to_string(entry.count) + " from " + std::to_string(entry.first);
}

Rows map_rows(const Result& result, const std::string& part) {
  Rows rows;
  for (const InterfaceEntry& entry : result.interface_map) {
    if (describe_entry(entry).find(part) != std::string::npos) rows.insert(describe_entry(entry));
  }
  return rows;
}

class StageTable : public ::testing::TestWithParam<std::string> {};

TEST_P(StageTable, SplittingKeepsEachLocationWithItsTypeAndInterpolation) {
  const Binary original = compile_stage(GetParam());
  const Rows before = InterfaceTable(original, GetParam()).rows;
  ASSERT_GE(before.size(), 10U);
  const Result members = convert_stage(original, {"split-per-member-structs"});
  const Rows after = InterfaceTable(members.words, GetParam()).rows;
  for (const std::string& row : after) EXPECT_TRUE(before.contains(row)) << row;
  // Only built-ins that the shader does not use may go: PointSize, Layer, ViewportIndex and two of primitives.
  for (const std::string& row : before) {
    const auto is = [&](const char* number) {
      return (row + ' ').find(std::string("BuiltIn=") + number + ' ') != std::string::npos;
    };
    EXPECT_TRUE(after.contains(row) || is("1") || is("9") || is("10") || is("4432") || is("5299")) << row;
  }
  const Result elements = convert_stage(members.words, {"interface-variable-scalar-replacement"});
  EXPECT_EQ(InterfaceTable(elements.words, GetParam()).rows, after);
}

TEST_P(StageTable, VaryingsTakeThePlaceOfTheDistances) {
  const Result result = convert_stage(compile_stage(GetParam()), {"lower-clip-cull-distances=12"});
  size_t varyings = 0;
  for (const std::string& row : InterfaceTable(result.words, GetParam()).rows) {
    EXPECT_FALSE(row.ends_with("BuiltIn=3") || row.ends_with("BuiltIn=4")) << row;
    varyings += row.ends_with(" 12 f32x4") || row.ends_with(" 13 f32x4") ? 1 : 0;
  }
  const bool has_both_sides = GetParam() == "tesc" || GetParam() == "tese" || GetParam() == "geom";
  EXPECT_EQ(varyings, has_both_sides ? 4U : 2U);
}

INSTANTIATE_TEST_SUITE_P(Stages, StageTable, ::testing::Values("vert", "tesc", "tese", "geom", "frag", "mesh"),
                         [](const auto& row) { return row.param; });

TEST(StageTableRows, ShowWhatTheSourceSays) {
  const Rows rows =
      InterfaceTable(convert_stage(compile_stage("frag"), {"split-per-member-structs"}).words, "frag").rows;
  for (const char* row : {"in 1 i32 Flat", "in 3 f32x2 NoPerspective", "in 8 f32 Centroid", "in 9 f32x2 Component=2"}) {
    EXPECT_TRUE(rows.contains(row)) << row;
  }
}

TEST(StageMap, GivesBothSizesOfThePackedDistances) {
  const Binary control = compile_stage("tesc");
  EXPECT_EQ(map_rows(convert_stage(control, {"lower-clip-cull-distances"}), ""),
            (Rows{"gl_ClipDistance -> clip_cull_in: 3 from 0", "gl_CullDistance -> clip_cull_in: 2 from 3",
                  "gl_ClipDistance -> gl_ClipDistance: 3 from 0", "gl_CullDistance -> gl_CullDistance: 2 from 0"}));
  EXPECT_EQ(map_rows(convert_stage(control, {"lower-clip-cull-distances=12:4:4"}), "out_varying"),
            (Rows{"gl_out.gl_ClipDistance -> clip_cull_out_varying at 12: 3 from 0",
                  "gl_out.gl_CullDistance -> clip_cull_out_varying at 12: 2 from 4"}));
}

TEST(StageMap, NamesEachMemberWithItsLocation) {
  const Result result = convert_stage(compile_stage("geom"), {"split-per-member-structs"});
  EXPECT_EQ(map_rows(result, "placed_in"), (Rows{"placed_in[].high -> placed_in.high at 9: 3 from 0",
                                                 "placed_in[].low -> placed_in.low at 8: 3 from 0"}));
  for (const InterfaceEntry& entry : result.interface_map) {
    if (entry.to.name != "placed_in.high") continue;
    EXPECT_EQ(entry.kind, InterfaceEntry::Kind::Input);
    EXPECT_EQ(entry.path, (std::vector<uint32_t>{InterfaceEntry::every_element, 0}));
    EXPECT_EQ(entry.to.component, 2U);
  }
}

using Numbers = std::vector<uint32_t>;

TEST(LiveInput, FollowsConstantIndicesAndCountsWideVectorsTwice) {
  const Binary module = compile_glsl("frag", R"(
    layout(location = 0) in vec4 unread;
    layout(location = 1) in vec4 row[3];
    layout(location = 4) flat in dvec4 wide[2];
    in Block { layout(location = 12) float a; layout(location = 9) vec2 b[2]; layout(location = 11) flat int c; } block;
    layout(location = 0) out vec4 color;
    void main() { color = row[1] + float(wide[1].z) + block.b[block.c].x; })");
  const Result result = convert_stage(module, {"analyze-live-input"});
  EXPECT_EQ(result.live_inputs.locations, (Numbers{2, 7, 9, 10, 11}));
  EXPECT_EQ(result.live_inputs.built_ins, (Numbers{1, 3, 4}));
}

TEST(LiveInput, TheArrayOfVerticesTakesNoLocations) {
  const Binary module = compile_glsl("tese", R"(
    layout(triangles) in;
    layout(location = 0) in vec4 whole[];
    layout(location = 2) patch in vec4 each[3];
    in gl_PerVertex { vec4 gl_Position; float gl_PointSize; } gl_in[];
    void main() { vec4 copy[] = whole; gl_Position = copy[1] + each[2] + gl_in[0].gl_Position; })");
  const Result result = convert_stage(module, {"analyze-live-input"});
  EXPECT_EQ(result.live_inputs.locations, (Numbers{0, 4}));
  EXPECT_EQ(result.live_inputs.built_ins, Numbers{1});
}

TEST(StageFlags, RefuseMalformedValues) {
  for (const char* flag : {"--lower-clip-cull-distances=", "--lower-clip-cull-distances=1:2",
                           "--lower-clip-cull-distances=1:2:3:4", "--eliminate-dead-output-stores=1",
                           "--eliminate-dead-output-stores=1,:", "--eliminate-dead-input-components=all"}) {
    hone::Options options;
    EXPECT_TRUE(add_flag(options, flag).has_value()) << flag;
  }
}

}  // namespace
}  // namespace hone::check::testing
