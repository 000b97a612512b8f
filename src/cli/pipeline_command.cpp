#include "cli/pipeline_command.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <utility>

#include "api/flags.h"
#include "cli/common/messages.h"
#include "cli/common/paths.h"
#include "cli/files/text.h"
#include "cli/optimize/interface_map.h"
#include "cli/optimize/optimize_module.h"
#include "cli/optimize/validation.h"
#include "cli/optimize/watcher.h"
#include "hone/pipeline.h"

namespace hone::cli {
namespace {

constexpr std::string_view pipeline_help = R"(Usage: hone pipeline [FLAGS] STAGE... -o OUTDIR

Optimizes the stages of one graphics pipeline together: vertex, tessellation, geometry, task, mesh and fragment, in any
order. It removes the varyings that the next stage never reads, passes constants across, and merges equal varyings.
The outputs keep the inputs' file names, and fit only each other. Nothing is written unless all succeed.

  -o OUTDIR             The folder for the outputs. It is made if need be.
  -O, -Os               Optimize for speed, which is the default, or for size.
  --pack-locations      Move the varyings into as few locations as they fit.
  --interface-map FILE  Write where varyings have moved, as JSON.
  --preserve-interface  Keep every input and output declared, with its type. Only the code behind them goes.
  --check               Run the pipeline before and after, and write nothing if they differ.
  --validate            Run the Khronos validator on each input and output.
  --stats               Print the number of varyings before and after, and what fired in each stage.
  -h, --help            Print a summary of the flags.

The other flags of hone --help apply to each stage, except --report.

Exit status: 0, or 1 for any error.
)";

struct PipelineRequest {
  bool wants_help = false;
  bool packs_locations = false;
  std::vector<std::string> files;
  OptimizeRequest common;  // its output is the folder
};

PipelineRequest parse_pipeline_request(Words words) {
  constexpr std::string_view flags_with_values[] = {"-o",       "--target-env", "--interface-map", "--constant-data",
                                                    "--report", "-j",           "--jobs"};
  PipelineRequest request;
  std::vector<const char*> rest;
  for (Arguments arguments(words); arguments.next();) {
    const std::string_view flag = arguments.flag();
    if (arguments.is_file()) {
      request.files.emplace_back(arguments.word());
    } else if (arguments.is_switch("--pack-locations")) {
      request.packs_locations = true;
    } else if (arguments.is_switch("--help") || arguments.is_switch("-h")) {
      request.wants_help = true;
      return request;
    } else {
      rest.push_back(arguments.word().data());
      const bool has_value = std::ranges::count(flags_with_values, flag) != 0 || flag_needs_value(flag);
      if (has_value && !arguments.attached_value()) rest.push_back(arguments.take_value(flag)->data());
    }
  }
  if (request.files.size() < 2) throw Failure("give at least two stages; see hone pipeline --help");
  request.common = parse_optimize_request(rest, Persona::Hone);
  if (request.common.action != OptimizeRequest::Action::Optimize) request.wants_help = true;
  if (!request.common.reports.empty()) throw Failure("--report is for modules on their own; --stats counts varyings");
  if (request.common.options.preset == Preset::None) request.common.options.preset = Preset::Performance;
  return request;
}

class PipelineCommand {
 public:
  explicit PipelineCommand(const PipelineRequest& request) : request_(request), common_(request.common) {}

  void run() {
    choose_paths();
    for (const std::string& file : request_.files) {
      validate_input(common_, inputs_.emplace_back(read_module_file(file, common_.rules.target_env)));
    }
    PipelineResult result = optimize_stages();
    for (size_t i = 0; i < inputs_.size(); ++i) validate_output(common_, inputs_[i], result.stages[i].words);
    if (common_.check) check_stages(result);
    // Last, so that no failure touches the outputs.
    write(std::move(result));
  }

 private:
  using Views = std::vector<std::span<const uint32_t>>;

  template <class Module>
  static Views words_of(const std::vector<Module>& modules) {
    Views views;
    for (const Module& module : modules) views.emplace_back(module.words);
    return views;
  }

  void choose_paths() {
    if (common_.output == "-") throw Failure("-o needs a folder, since there are several outputs");
    std::map<std::string, std::string> inputs_by_name;
    for (const std::string& file : request_.files) {
      if (file == "-") throw Failure("a stage cannot come from standard input, since its output needs a name");
      const std::string name = to_text(to_path(file).filename());
      paths_.push_back(joined(common_.output, name));
      // Some file systems have no regard for case.
      if (const auto [earlier, is_new] = inputs_by_name.emplace(lower_case(name), file); !is_new) {
        throw Failure(in_quotes(earlier->second) + " and " + in_quotes(file) + " would share the output " +
                      in_quotes(paths_.back()));
      }
      if (name_one_file(common_.interface_map, file) || name_one_file(common_.interface_map, paths_.back())) {
        throw Failure("--interface-map names a stage's file");
      }
    }
  }

  PipelineResult optimize_stages() const {
    Watcher watcher(common_);
    const PipelineOptions options{watcher.options(), request_.packs_locations};
    PipelineResult result = optimize_pipeline(words_of(inputs_), options);
    if (result.faulty_module) throw Failure(inputs_[*result.faulty_module].name, result.error);
    if (!result.ok()) throw Failure(result.error);
    for (size_t i = 0; i < inputs_.size(); ++i) {
      for (const std::string& warning : result.stages[i].warnings) print_warning(inputs_[i].name, warning);
    }
    watcher.print_times();
    if (options.stage.collect_statistics) print_counts(result);
    return result;
  }

  static void print_counts(const PipelineResult& result) {
    for (const StageResult& stage : result.stages) {
      print(stderr, std::string(stage.stage) + ":\n");
      print_statistics(stage.statistics);
    }
    const VaryingCount& before = result.varyings_before;
    const VaryingCount& after = result.varyings_after;
    std::fprintf(stderr, "varyings: %u to %u; components: %u to %u; locations: %u to %u\n", before.variables,
                 after.variables, before.components, after.components, before.locations, after.locations);
  }

  /// In two steps, since only the first knows what each conversion changes on purpose: the input against the stage
  /// optimized on its own, and then those stages against the linked ones.
  void check_stages(const PipelineResult& linked) const {
    std::vector<Result> alone;
    for (const ModuleFile& input : inputs_) {
      const Result& output = alone.emplace_back(Context().optimize(input.words, common_.options));
      if (!output.ok()) throw Failure(input.name, output.error);
      check_result(input, output, common_.options);
    }
    heed(check::compare_pipelines(words_of(alone), words_of(linked.stages), check::Options::thorough()),
         "the linked pipeline");
  }

  static std::string map_of_stages(const PipelineResult& result) {
    std::string text = "{\n\"version\": 1,\n\"stages\": {";
    for (const char* separator = "\n"; const StageResult& stage : result.stages) {
      if (stage.stage.empty()) continue;
      text.append(std::exchange(separator, ",\n")).append("\"").append(stage.stage).append("\": ");
      text += interface_map_file(stage.interface_map);
      text.pop_back();
    }
    return text + "\n}\n}\n";
  }

  void write(PipelineResult result) const {
    const std::string map = map_of_stages(result);
    std::vector<os::OutputFile> companions;
    if (!common_.interface_map.empty()) companions.push_back({common_.interface_map, std::as_bytes(std::span(map))});
    std::vector<ModuleOutput> outputs;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      outputs.push_back({paths_[i], std::move(result.stages[i].words), inputs_[i].stored_order});
    }
    make_folder(to_path(common_.output));
    write_module_files(outputs, std::move(companions));
  }

  const PipelineRequest& request_;
  const OptimizeRequest& common_;
  std::vector<std::string> paths_;  // of the outputs
  std::vector<ModuleFile> inputs_;
};

}  // namespace

int pipeline_command(Words words) {
  const PipelineRequest request = parse_pipeline_request(words);
  request.wants_help ? print(stdout, pipeline_help) : PipelineCommand(request).run();
  return EXIT_SUCCESS;
}

}  // namespace hone::cli
