/* Optimizes a SPIR-V file through the C API, with flags of the command line.
 *
 *   hone-c-example in.spv out.spv -O --preserve-bindings
 */
#include <hone/hone_c.h>
#include <stdio.h>
#include <stdlib.h>

static int fail(const char* subject, const char* cause) {
  fprintf(stderr, "%s: %s\n", subject, cause);
  return EXIT_FAILURE;
}

/* The caller frees the words. Null if the file cannot be read. */
static uint32_t* read_words(const char* path, size_t* count) {
  FILE* file = fopen(path, "rb");
  if (!file) return NULL;
  const long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  uint32_t* words = size > 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)size) : NULL;
  if (words) *count = fread(words, sizeof *words, (size_t)size / sizeof *words, file);
  fclose(file);
  return words;
}

static int write_words(const char* path, const uint32_t* words, size_t count) {
  FILE* file = fopen(path, "wb");
  if (!file) return fail(path, "cannot write");
  const size_t written = fwrite(words, sizeof *words, count, file);
  return fclose(file) == 0 && written == count ? EXIT_SUCCESS : fail(path, "cannot write");
}

static int optimize(const char* input, const char* output, const hone_options* options) {
  size_t old_count = 0;
  uint32_t* old_words = read_words(input, &old_count);
  if (!old_words) return fail(input, "cannot read");
  /* With more modules, a hone_context in place of the null would save allocating for each. */
  hone_result* result = hone_optimize(NULL, old_words, old_count, options);
  free(old_words);

  const char* warning;
  for (size_t i = 0; (warning = hone_result_warning(result, i)) != NULL; ++i) {
    fprintf(stderr, "%s: warning: %s\n", input, warning);
  }
  const hone_interface_entry* move;
  for (size_t i = 0; (move = hone_result_interface_entry(result, i)) != NULL; ++i) {
    printf("%s moved '%s' to '%s'\n", move->conversion, move->from->name, move->to->name);
  }

  size_t count = 0;
  const uint32_t* words = hone_result_words(result, &count);
  const char* error = hone_result_error(result);
  const int status = error ? fail(input, error) : write_words(output, words, count);
  if (status == EXIT_SUCCESS) printf("%zu words became %zu\n", old_count, count);
  hone_result_destroy(result);
  return status;
}

int main(int argc, char** argv) {
  if (argc < 4) return fail("usage", "hone-c-example IN.spv OUT.spv FLAG...");

  hone_options* options = hone_options_create();
  int status = EXIT_SUCCESS;
  for (int i = 3; i < argc && status == EXIT_SUCCESS; ++i) {
    const char* refusal = hone_options_add_flag(options, argv[i]);
    if (refusal) status = fail(argv[i], refusal);
  }
  if (status == EXIT_SUCCESS) status = optimize(argv[1], argv[2], options);
  hone_options_destroy(options);
  return status;
}
