// The types of SPIRV-Tools that appear in the symbols of its optimizer library.
//
// They are declared here, and not taken from its headers, so that the library has the same symbols whichever release
// is installed where it is built, or none. Only names, parameter types and layouts have to agree with the originals,
// and tests/compat checks that they do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

#pragma GCC visibility push(default)

enum spv_target_env : unsigned {};
enum spv_message_level_t : unsigned { SPV_MSG_ERROR = 2, SPV_MSG_WARNING = 3 };
enum spv_result_t : int { SPV_SUCCESS = 0, SPV_ERROR_INTERNAL = -1, SPV_ERROR_OUT_OF_MEMORY = -2 };

struct spv_position_t {
  size_t line;
  size_t column;
  size_t index;
};

struct spv_binary_t {
  uint32_t* code;
  size_t word_count;
};

struct spv_optimizer_options_t;
struct spv_validator_options_t;

namespace spvtools {

using MessageConsumer =
    std::function<void(spv_message_level_t, const char* source, const spv_position_t&, const char* message)>;

class ValidatorOptions {
 public:
  spv_validator_options_t* options;
};

namespace opt {
struct DescriptorSetAndBinding {
  uint32_t set;
  uint32_t binding;
};
}  // namespace opt

class Optimizer {
 public:
  struct PassToken {
    struct Impl;
    explicit PassToken(std::unique_ptr<Impl> contents);
    PassToken(PassToken&& other) noexcept;
    PassToken& operator=(PassToken&& other) noexcept;
    ~PassToken();

    std::unique_ptr<Impl> impl;
  };

  explicit Optimizer(spv_target_env environment);
  ~Optimizer();
  Optimizer(const Optimizer&) = delete;
  Optimizer& operator=(const Optimizer&) = delete;

  void SetTargetEnv(spv_target_env environment);
  void SetMessageConsumer(MessageConsumer consumer);
  const MessageConsumer& consumer() const;
  Optimizer& SetPrintAll(std::ostream* stream);
  Optimizer& SetTimeReport(std::ostream* stream);
  Optimizer& SetValidateAfterAll(bool validate);

  Optimizer& RegisterPass(PassToken&& token);
  Optimizer& RegisterPerformancePasses();
  Optimizer& RegisterPerformancePasses(bool preserve_interface);
  Optimizer& RegisterSizePasses();
  Optimizer& RegisterSizePasses(bool preserve_interface);
  Optimizer& RegisterLegalizationPasses();
  Optimizer& RegisterLegalizationPasses(bool preserve_interface);
  bool RegisterPassFromFlag(const std::string& flag);
  bool RegisterPassFromFlag(const std::string& flag, bool preserve_interface);
  bool RegisterPassesFromFlags(const std::vector<std::string>& flags);
  bool RegisterPassesFromFlags(const std::vector<std::string>& flags, bool preserve_interface);
  bool FlagHasValidForm(const std::string& flag) const;
  std::vector<const char*> GetPassNames() const;

  bool Run(const uint32_t* words, size_t count, std::vector<uint32_t>* output) const;
  bool Run(const uint32_t* words, size_t count, std::vector<uint32_t>* output, const ValidatorOptions& options,
           bool skip_validation) const;
  bool Run(const uint32_t* words, size_t count, std::vector<uint32_t>* output, spv_optimizer_options_t* options) const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace spvtools

#pragma GCC visibility pop
