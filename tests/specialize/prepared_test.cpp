// Prepared modules, in C++ and in C.
#include <random>
#include <thread>

#include "api/scarce_memory.h"
#include "hone/specialize_c.h"
#include "samples/samples.h"
#include "specialize/values.h"

namespace hone::contract {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

Values material(uint32_t has_texture, int32_t lights, uint32_t tone_map, float fog) {
  return Values().set(0, has_texture).set(1, lights).set(2, tone_map).set(3, fog);
}

std::string error_for(const std::string& shader, const SpecializationInfo& values) {
  const Result result = PreparedModule(Spirv::compiled(shader).words()).specialize(values);
  EXPECT_EQ(result.words.empty(), !result.ok());
  return result.error;
}

TEST(Prepared, RemovesTheCodeAndInterfaceOfWhatIsSwitchedOff) {
  const Spirv plain = checked_variant(Spirv::compiled("material"), material(0, 0, 0, 0));
  EXPECT_EQ(plain.count("OpLabel"), 1);
  EXPECT_EQ(open_constants(plain), 0);
  EXPECT_THAT(plain.interface_of("main"), ::testing::ElementsAre("result"));
  EXPECT_EQ(plain.count("OpVariable"), 1);
}

TEST(Prepared, KeepsWhatIsSwitchedOn) {
  const Spirv rich = checked_variant(Spirv::compiled("material"), material(1, 3, 2, 0.5F));
  for (const char* kept : {"OpImageSampleImplicitLod", "OpLoopMerge", "Exp", "Sqrt"})
    EXPECT_EQ(rich.count(kept), 1) << kept;
  for (const char* gone : {"OpSelectionMerge", "OpSelect", "OpFDiv"}) EXPECT_EQ(rich.count(gone), 0) << gone;
}

TEST(Prepared, ConstantsWithoutAValueStayOrTakeTheirDefaults) {
  const Spirv module = Spirv::compiled("material");
  const Values values = Values().set(0, 0U);
  const Spirv partial = checked_variant(module, values);
  EXPECT_EQ(open_constants(partial), 3);
  EXPECT_THAT(partial.decorations(partial.id_named("LIGHT_COUNT")), Contains("SpecId 1"));
  EXPECT_EQ(checked_variant(partial, Values().set(1, 0)).count("OpDot"), 0);
  EXPECT_EQ(open_constants(checked_variant(module, values, Unset::TakeDefaults)), 0);
}

TEST(Prepared, WithoutValuesGivesThePreparedModule) {
  const PreparedModule prepared(Spirv::compiled("material").words());
  EXPECT_EQ(prepared.specialize({}).words, prepared.preparation().words);
}

TEST(Prepared, ObeysTheOptionsThatPreserve) {
  const Spirv module = Spirv::compiled("material");
  const auto names = [&](const Options& options) {
    return checked_variant(module, material(0, 0, 0, 0), Unset::Stay, options).names();
  };
  EXPECT_THAT(names({.preserve_bindings = true}), ::testing::AllOf(Contains("albedo"), Not(Contains("uv"))));
  EXPECT_THAT(names({.preserve_interface = true}), ::testing::AllOf(Contains("uv"), Not(Contains("albedo"))));
}

TEST(Prepared, NeedsNoOptimizing) {
  const Spirv plain =
      checked_variant(Spirv::compiled("material"), material(0, 1, 1, 0), Unset::Stay, {.preset = Preset::None});
  EXPECT_EQ(plain.count("OpSelectionMerge"), 0);
  EXPECT_EQ(plain.count("OpFunctionCall"), 1);
  EXPECT_EQ(plain.count("OpImageSampleImplicitLod"), 0);
}

TEST(Prepared, DebugInformationChangesNoCode) {
  for (const Values& values : {material(0, 0, 0, 0), material(1, 2, 1, 0.5F)}) {
    const Spirv plain = checked_variant(Spirv::compiled("material"), values);
    const Spirv with_lines = checked_variant(Spirv::compiled("material_with_lines"), values);
    EXPECT_GT(with_lines.count("OpLine"), 0);
    EXPECT_EQ(with_lines.count("OpLoad"), plain.count("OpLoad"));
    if (!HONE_CURRENT_TOOLS) continue;
    const Spirv described = checked_variant(Spirv::compiled("material_with_debug_info"), values);
    EXPECT_GT(described.count("DebugLine"), 0);
    for (const char* op : {"OpLoad", "OpLabel", "OpPhi"}) EXPECT_EQ(described.count(op), plain.count(op)) << op;
  }
}

TEST(Prepared, FixesArrayLengthsAndWorkgroupSizes) {
  const Spirv tiles = checked_variant(Spirv::compiled("tiles"), Values().set(0, 8U).set(1, 3), Unset::TakeDefaults);
  EXPECT_EQ(number_of(tiles, tiles.only("OpTypeArray").operands[1]), "12");
  EXPECT_EQ(number_of(tiles, tiles.only("OpConstantComposite").operands[1]), "8");
  EXPECT_EQ(tiles.count("OpSpecConstantOp"), 0);
}

TEST(Prepared, TakesNarrowAndWideNumbersAndEachCaseOfASwitch) {
  for (const uint64_t which : {0U, 1U, 2U}) {
    const Values values = Values().set(0, 4U).set(2, int16_t{-3}).set(3, which << 32 | 5);
    const Spirv tiles = checked_variant(Spirv::compiled("tiles"), values, Unset::TakeDefaults);
    EXPECT_EQ(tiles.count("OpBitwiseXor"), which == 0 ? 1 : 0);
  }
}

TEST(Prepared, ANegativeIndexInCodeThatNeverRunsStaysValid) {
  const PreparedModule prepared(Spirv::compiled("tiles").words());
  const Spirv tiles(prepared.specialize(Values().set(4, -1).info()).words);
  for (const Instruction& chain : tiles.all("OpAccessChain")) EXPECT_NE(number_of(tiles, chain.operands.back()), "-1");
}

TEST(Prepared, ALiteralIndexPastAShortenedArrayStaysValid) {
  const Spirv module = Spirv::assembled(R"(
    OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450
    OpDecorate %n SpecId 0 OpDecorate %f LinkageAttributes "f" Export
    %uint = OpTypeInt 32 0 %n = OpSpecConstant %uint 4
    %array = OpTypeArray %uint %n %holder = OpTypeStruct %uint %array %signature = OpTypeFunction %array %holder %array
    %f = OpFunction %array None %signature %h = OpFunctionParameter %holder %a = OpFunctionParameter %array
    %entry = OpLabel %x = OpCompositeExtract %uint %h 1 3 %b = OpCompositeInsert %array %x %a 2
    OpReturnValue %b OpFunctionEnd)");
  const Spirv variant(PreparedModule(module.words()).specialize(Values().set(0, 2U).info()).words);
  for (const Spirv& shortened : {variant, module.optimized(converting("specialize=0=2"))}) {
    EXPECT_EQ(shortened.only("OpCompositeExtract").operands.back(), "0");
    EXPECT_EQ(shortened.only("OpCompositeInsert").operands.back(), "0");
  }
}

TEST(Prepared, AnEmptyArrayIsAnErrorOnlyWhereItIsUsed) {
  EXPECT_THAT(error_for("tiles", Values().set(1, 0).info()), HasSubstr("has no elements"));
  EXPECT_THAT(error_for("tiles", Values().set(1, -2).info()), HasSubstr("has no elements"));
  EXPECT_EQ(error_for("tiles", Values().set(1, -1).info()), "");
}

TEST(Prepared, ChecksEntriesAsVulkanDoes) {
  EXPECT_EQ(error_for("material", Values().set(77, 1.0).info()), "");
  EXPECT_EQ(error_for("material", Values().set(0, uint8_t{1}).info()),
            "specialization constant 0 (HAS_TEXTURE) takes 4 bytes, not 1");
  EXPECT_EQ(error_for("material", Values().set(1, 1).set(1, 2).info()),
            "specialization constant 1 (LIGHT_COUNT) has two entries");
  const uint32_t data = 0;
  for (const SpecializationEntry entry : {SpecializationEntry{1, 1, 4}, {1, UINT32_MAX, 4}, {1, 2, SIZE_MAX}})
    EXPECT_THAT(error_for("material", {1, &entry, sizeof data, &data}), HasSubstr("but the data ends at 4"));
  EXPECT_THAT(error_for("material", {1, nullptr, sizeof data, &data}), HasSubstr("entries are null"));
  EXPECT_THAT(error_for("material", {0, nullptr, sizeof data, nullptr}), HasSubstr("data is null"));
}

TEST(Prepared, ListsItsConstants) {
  const PreparedModule prepared(Spirv::compiled("material").words());
  ASSERT_EQ(prepared.constants().size(), 4);
  const SpecializationConstant& count = prepared.constants()[1];
  EXPECT_EQ(std::tuple(count.id, count.name, count.kind, count.size, count.default_bits),
            std::tuple(1U, "LIGHT_COUNT", SpecializationConstant::Kind::Signed, 4U, 4U));
}

TEST(Prepared, AModuleThatCannotBePreparedSaysWhyAtEachCall) {
  const PreparedModule garbage(std::vector<uint32_t>{1, 2, 3});
  EXPECT_THAT(garbage.preparation().error, HasSubstr("not SPIR-V"));
  EXPECT_EQ(garbage.specialize({}).error, garbage.preparation().error);
  EXPECT_THAT(PreparedModule(samples::shader_from_the_future()).specialize({}).error, HasSubstr("cannot be prepared"));
}

TEST(Prepared, DamagedModulesAreRefusedOrSpecialized) {
  const std::vector<uint32_t> intact = Spirv::compiled("material").words();
  const Values values = material(0, 2, 1, 0.5F);
  std::mt19937 random(1);
  int specialized = 0;
  for (int round = 0; round < 300; ++round) {
    std::vector<uint32_t> words = intact;
    const size_t place = 5 + random() % (words.size() - 5);
    words[place] = static_cast<uint32_t>(random() % intact[3]);
    const Result result = PreparedModule(words, {.preset = Preset::None}).specialize(values.info());
    EXPECT_THAT(result.error, Not(HasSubstr("internal error"))) << "word " << place;
    specialized += result.ok() ? 1 : 0;
  }
  EXPECT_GT(specialized, 20);
}

TEST(Prepared, LackOfMemoryIsAnError) {
  const Spirv module = Spirv::compiled("material");
  const Values values = material(1, 2, 1, 0.5F);
  const Result expected = PreparedModule(module.words()).specialize(values.info());
  Result result;
  size_t allocations = 0;
  do {
    {
      const hone::testing::ScarceMemory scarce(allocations++);
      result = PreparedModule(module.words()).specialize(values.info());
    }
    ASSERT_THAT(result.error, ::testing::AnyOf("", "out of memory"));
  } while (!result.ok());
  EXPECT_GT(allocations, 1);
  EXPECT_EQ(result.words, expected.words);
}

TEST(Prepared, ServesManyThreadsAtOnce) {
  const PreparedModule prepared(Spirv::compiled("material").words());
  const auto variants = [&] {
    std::vector<std::vector<uint32_t>> all;
    for (uint32_t i = 0; i < 120; ++i)
      all.push_back(prepared.specialize(material(i % 2, static_cast<int32_t>(i % 5), i % 3, 0).info()).words);
    return all;
  };
  const auto expected = variants();
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) threads.emplace_back([&] { EXPECT_EQ(variants(), expected); });
  for (std::thread& thread : threads) thread.join();
}

TEST(Prepared, TakesVulkansStructsInBothLanguages) {
  struct MapEntry {
    uint32_t constantID, offset;  // NOLINT(readability-identifier-naming)
    size_t size;
  };
  struct Info {
    // NOLINTBEGIN(readability-identifier-naming)
    uint32_t mapEntryCount;
    const MapEntry* pMapEntries;
    size_t dataSize;
    const void* pData;
    // NOLINTEND(readability-identifier-naming)
  };
  const std::array<int32_t, 2> data = {0, 7};
  const MapEntry entry = {1, 4, 4};
  const Info info = {1, &entry, sizeof data, data.data()};
  const std::vector<uint32_t> words = Spirv::compiled("material").words();
  const PreparedModule prepared(words);
  const Result expected = prepared.specialize(Values().set(1, 7).info(), Unset::TakeDefaults);
  EXPECT_EQ(prepared.specialize(SpecializationInfo::from_vulkan(info), Unset::TakeDefaults).words, expected.words);

  hone_prepared* const shader = hone_prepare(words.data(), words.size(), nullptr);
  EXPECT_EQ(hone_result_error(hone_prepared_result(shader)), nullptr);
  hone_result* const result =
      hone_specialize(shader, reinterpret_cast<const hone_specialization_info*>(&info), HONE_UNSET_TAKE_DEFAULTS);
  hone_prepared_destroy(shader);
  size_t count = 0;
  const uint32_t* const first = hone_result_words(result, &count);
  EXPECT_EQ(std::vector(first, first + count), expected.words);
  hone_result_destroy(result);
}

TEST(Prepared, InCTakesNullForEverything) {
  EXPECT_STREQ(hone_result_error(hone_specialize(nullptr, nullptr, HONE_UNSET_STAY)), "out of memory");
  EXPECT_STREQ(hone_result_error(hone_prepared_result(nullptr)), "out of memory");
  hone_prepared* const empty = hone_prepare(nullptr, 5, nullptr);
  hone_result* const result = hone_specialize(empty, nullptr, HONE_UNSET_STAY);
  EXPECT_THAT(hone_result_error(result), HasSubstr("the module is empty"));
  hone_result_destroy(result);
  hone_prepared_destroy(empty);
}

}  // namespace
}  // namespace hone::contract
