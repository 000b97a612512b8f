#include "cli/optimize/optimize_request.h"

#include <algorithm>

#include "api/flags.h"
#include "cli/common/messages.h"
#include "cli/common/paths.h"
#include "cli/files/flag_file.h"
#include "cli/files/source_kinds.h"
#include "cli/files/text.h"
#include "cli/optimize/help.h"
#include "cli/optimize/validation.h"
#include "support/parse_number.h"

namespace hone::cli {
namespace {

using Action = OptimizeRequest::Action;

constexpr std::string_view flag_file_prefix = "-Oconfig=";

const char* target_environment(std::string_view name) {
  const auto* const found = std::ranges::find(target_environments, name);
  if (found != std::end(target_environments)) return *found;
  std::string message = "unknown target environment " + in_quotes(name) + "; choose from";
  for (const char* known : target_environments) message.append(" ").append(known);
  throw Failure(message);
}

void set_path(std::string& path, const std::string& flag, std::string_view value) {
  if (!path.empty()) throw Failure(flag + " is given more than once");
  if (value.empty()) throw Failure(flag + " needs a value");
  path = value;
}

std::string two_inputs(std::span<const std::string> sources) {
  return "more than one input: " + in_quotes(sources[0]) + " and " + in_quotes(sources[1]);
}

/// A file that is written beside the module must not replace it, nor the input, nor another such file.
void check_companions(const OptimizeRequest& request) {
  std::vector<std::pair<std::string, std::string>> companions = {{"--constant-data", request.constant_data},
                                                                 {"--interface-map", request.interface_map},
                                                                 {"--report", request.reports.json},
                                                                 {"--report", request.reports.html}};
  std::erase_if(companions, [](const auto& companion) { return companion.second.empty(); });
  for (size_t position = 0; const auto& [flag, path] : companions) {
    if (name_one_file(path, request.output)) throw Failure(flag + " and -o name the same file");
    if (path != "-" && name_one_file(path, request.input)) throw Failure(flag + " names the input");
    for (const auto& [other_flag, other_path] : std::span(companions).subspan(++position)) {
      if (name_one_file(path, other_path)) throw Failure(flag + " and " + other_flag + " name the same file");
    }
  }
}

void check_suffix(const std::string& flag, const std::string& value) {
  const bool is_suffix = value.starts_with('.') && value.find_first_of("/\\") == std::string::npos;
  if (value.empty() || (is_suffix && !has_module_suffix(value))) return;
  throw Failure("with many modules, " + flag + " takes a suffix to add to each output's name, such as '.map.json'");
}

void check_build_output(const OptimizeRequest& request) {
  check_suffix("--constant-data", request.constant_data);
  check_suffix("--interface-map", request.interface_map);
  const std::string& output = request.output;
  if (output.empty()) throw Failure("no output: give -o FOLDER; see hone --help");
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(to_path(output), error);
  const bool is_file = exists(status) ? !is_directory(status) : has_module_suffix(output);
  if (output != "-" && !is_file) return;
  const std::vector<std::string>& sources = request.sources;
  const std::string cause = sources.size() > 1 ? two_inputs(sources) : in_quotes(sources[0]) + " holds many modules";
  throw Failure(cause + ", so -o must name a folder, and " + in_quotes(output) + " is none");
}

void check_outputs(const OptimizeRequest& request) {
  if (request.action == Action::Build) check_build_output(request);
  if (request.output.empty()) throw Failure("no output: give -o FILE, or -o - for standard output; see hone --help");
  check_companions(request);
  if (!request.constant_data.empty() && !request.options.constant_buffer)
    throw Failure("--constant-data needs --large-constants=SET:BINDING");
}

/// "-j N", "-jN" or "--jobs=N".
std::optional<std::string_view> take_jobs(Arguments& arguments) {
  if (arguments.word().size() > 2 && arguments.word().starts_with("-j")) return arguments.word().substr(2);
  return arguments.take_value(arguments.word() == "-j" ? "-j" : "--jobs");
}

class RequestParser {
 public:
  OptimizeRequest parse(Words words, Persona persona) {
    for (Arguments arguments(words); !is_done() && arguments.next();) {
      if (arguments.is_file()) {
        request_.sources.emplace_back(arguments.word());
      } else if (arguments.word().starts_with(flag_file_prefix)) {
        parse_flag_file(std::string(arguments.word().substr(flag_file_prefix.size())));
      } else {
        parse_flag(arguments);
      }
    }
    if (is_done()) return std::move(request_);
    choose_action(persona);
    check_outputs(request_);
    const bool validates_by_default = persona == Persona::SpirvOpt || request_.validate_after_all;
    request_.validation = validation_.value_or(validates_by_default ? Validation::InputIfPossible : Validation::None);
    request_.rules.max_id_bound = request_.options.max_id_bound;
    return std::move(request_);
  }

 private:
  bool is_done() const { return request_.action != Action::Optimize; }

  void choose_action(Persona persona) {
    const std::vector<std::string>& sources = request_.sources;
    if (sources.empty()) return;
    if (persona == Persona::SpirvOpt && sources.size() > 1) throw Failure(two_inputs(sources));
    // A pattern of the shell's may match one file, so a slash after the folder's name asks for a build too.
    const bool wants_folder = !request_.output.empty() && !to_path(request_.output).has_filename();
    if (persona == Persona::Hone && (sources.size() > 1 || wants_folder || names_many_modules(sources[0]))) {
      request_.action = Action::Build;
    } else {
      request_.input = sources[0];
    }
  }

  void parse_flag_file(const std::string& path) {
    if (path.empty()) throw Failure("-Oconfig= needs a file");
    const std::vector<FlagFileWord> words = read_flag_file(path);
    std::vector<const char*> texts;
    for (const FlagFileWord& word : words) texts.push_back(word.text.c_str());
    for (Arguments arguments(texts); !is_done() && arguments.next();) {
      const size_t line = words[words.size() - arguments.words_left() - 1].line;
      try {
        if (arguments.is_file()) throw Failure(why_not_a_flag(arguments.word()));
        if (arguments.word().starts_with(flag_file_prefix)) throw Failure("a flag file cannot name another");
        parse_flag(arguments);
      } catch (const Failure& failure) {
        throw Failure(input_name(path), at_line(line, failure.what()));
      }
    }
  }

  static std::string why_not_a_flag(std::string_view word) {
    if (word.find(':') == std::string_view::npos) return unknown_flag(word, all_flag_names());
    return in_quotes(word) + " is no flag; a value with blanks needs quotes";
  }

  void parse_flag(Arguments& arguments) {
    if (const auto output = arguments.take_value("-o")) {
      set_path(request_.output, "-o", *output);
    } else if (const auto data = arguments.take_value("--constant-data")) {
      set_path(request_.constant_data, "--constant-data", *data);
    } else if (const auto map = arguments.take_value("--interface-map")) {
      set_path(request_.interface_map, "--interface-map", *map);
    } else if (const auto jobs = take_jobs(arguments)) {
      request_.jobs = parse_number(*jobs).value_or(0);
      if (request_.jobs == 0) throw Failure("-j needs a number above 0, not " + in_quotes(*jobs));
    } else if (const auto report = arguments.take_value("--report")) {
      request_.reports.add(*report);
    } else if (arguments.is_switch("--check")) {
      request_.check = true;
    } else if (arguments.is_switch("--time-report")) {
      request_.time_report = true;
    } else if (arguments.is_switch("--help") || arguments.is_switch("-h")) {
      request_.action = Action::PrintHelp;
    } else if (arguments.is_switch("--version")) {
      request_.action = Action::PrintVersion;
    } else if (arguments.word() == "-Oconfig") {
      throw Failure("-Oconfig needs a file, as in -Oconfig=FILE");
    } else if (!parse_validation_flag(arguments)) {
      parse_library_flag(arguments);
    }
  }

  bool parse_validation_flag(Arguments& arguments) {
    const auto row = std::ranges::find_if(validator_switches, [&](auto& one) { return arguments.is_switch(one.flag); });
    if (row != validator_switches.end()) {
      request_.rules.*row->member = true;
    } else if (const auto environment = arguments.take_value("--target-env")) {
      request_.rules.target_env = target_environment(*environment);
    } else if (arguments.is_switch("--validate")) {
      validation_ = Validation::Required;
    } else if (arguments.is_switch("--skip-validation")) {
      validation_ = Validation::None;
    } else if (arguments.is_switch("--validate-after-all")) {
      request_.validate_after_all = true;
    } else {
      return false;
    }
    return true;
  }

  void parse_library_flag(Arguments& arguments) {
    const std::string_view flag = arguments.flag();
    std::string word(arguments.word());
    if (word == flag && flag_needs_value(flag)) word.append("=").append(*arguments.take_value(flag));
    const std::optional<std::string> refusal = add_flag(request_.options, word);
    if (!refusal) return;
    // The library cannot suggest the flags that only the command has.
    const std::vector<std::string> known = all_flag_names();
    throw Failure(std::ranges::count(known, flag) != 0 ? *refusal : unknown_flag(word, known));
  }

  OptimizeRequest request_;
  std::optional<Validation> validation_;  // as the last flag on the matter says
};

}  // namespace

OptimizeRequest parse_optimize_request(Words words, Persona persona) { return RequestParser().parse(words, persona); }

}  // namespace hone::cli
