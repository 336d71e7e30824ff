#include "harness/worker/stack.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fnmatch.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "src/util/files.h"
#include "src/util/json.h"
#include "src/util/process.h"

#define HANDLER_FRAMES 8
#define SHOWN_FRAMES 14
#define SYMBOLIZER_SECONDS 60
#define NEWEST_LLVM 25
#define OLDEST_LLVM 13 /* the first that prints JSON */

static const char *const rdma_core_modules[] = {
	"libibverbs.so*", "librdmacm.so*", "libmlx[45].so*", "libefa.so*",
	"libhns.so*",	  "libmana.so*",   "lib*-rdmav*.so", NULL,
};

static const char *const runtime_modules[] = {
	"libc.so*",	"libc-*.so",	 "libpthread*", "libasan.so*",
	"libubsan.so*", "libclang_rt.*", NULL,
};

static void describe(struct bf_frame *frame, const char *address)
{
	struct link_map *map;
	Dl_info symbol;

	if (!dladdr1(address, &symbol, (void **)&map, RTLD_DL_LINKMAP)) {
		*frame = (struct bf_frame){ .module = "?" };
		return;
	}
	BF_SET_TEXT(frame->module, map->l_name);
	frame->offset = (uintptr_t)address - map->l_addr;
	frame->is_ours = symbol.dli_sname && !strncmp(symbol.dli_sname, "bf_", strlen("bf_"));
}

void bf_stack_capture(struct bf_stack *stack, const void *above)
{
	void *addresses[BF_STACK_FRAMES + HANDLER_FRAMES];
	int count = backtrace(addresses, BF_COUNT(addresses));
	const void *last_skipped = above ?: __builtin_return_address(0);
	int first = 0;

	while (first < count && addresses[first++] != last_skipped)
		continue;
	stack->count = 0;
	for (int i = first; i < count && stack->count < BF_STACK_FRAMES; i++) {
		/* A return address belongs to the line after the call. */
		bool is_return = i > first || !above;

		describe(&stack->frames[stack->count], (char *)addresses[i] - is_return);
		stack->count++;
	}
}

static bool is_among(const char *module, const char *const *patterns)
{
	while (*patterns && fnmatch(*patterns, basename(module), 0))
		patterns++;
	return *patterns;
}

static bool is_in_program(const struct bf_frame *frame)
{
	return !frame->module[0] || !strcmp(frame->module, BF_FAR_PROGRAM);
}

/* clang links a sanitizer into the program, where its frames come before any of ours. */
static unsigned first_relevant_frame(const struct bf_stack *stack, unsigned count,
				     bool by_sanitizer)
{
	unsigned index = 0;

	while (index < count && (is_among(stack->frames[index].module, runtime_modules) ||
				 (by_sanitizer && is_in_program(&stack->frames[index]) &&
				  !stack->frames[index].is_ours)))
		index++;
	return index;
}

bool bf_stack_attach(const struct bf_stack *stack, struct bf_finding *finding)
{
	bool by_sanitizer = !strcmp(finding->kind, "sanitizer");
	unsigned count = BF_MIN(stack->count, BF_STACK_FRAMES);
	unsigned entry = first_relevant_frame(stack, count, by_sanitizer);
	bool in_library = entry < count && is_among(stack->frames[entry].module, rdma_core_modules);
	unsigned first = by_sanitizer && in_library ? entry : 0;
	char program[PATH_MAX];
	size_t used = 0;

	if (!realpath("/proc/self/exe", program))
		strcpy(program, "?");
	for (unsigned i = first;
	     i < count && i < first + SHOWN_FRAMES && used < sizeof(finding->stack); i++)
		used += snprintf(finding->stack + used, sizeof(finding->stack) - used,
				 "%s+0x%llx\n",
				 stack->frames[i].module[0] ? stack->frames[i].module : program,
				 (unsigned long long)stack->frames[i].offset);
	if (in_library)
		snprintf(finding->site, sizeof(finding->site), "%.64s+0x%llx",
			 basename(stack->frames[entry].module),
			 (unsigned long long)stack->frames[entry].offset);
	return in_library;
}

/* Returns its answers, a line of JSON for each frame, or NULL. */
static char *ask_symbolizer(const char *questions)
{
	for (int version = NEWEST_LLVM + 1; version >= OLDEST_LLVM; version--) {
		const char *name = version > NEWEST_LLVM ? "llvm-symbolizer"
							 : BF_PATH("llvm-symbolizer-%d", version);
		/* With no environment it asks no debuginfod server. */
		struct bf_process process = {
			.arguments = (const char *[]){ name, "--output-style=JSON", NULL },
			.environment = (const char *[]){ NULL },
			.input = questions,
			.seconds = SYMBOLIZER_SECONDS,
		};
		struct bf_error error;
		char *answers = NULL;

		if (bf_process_run(&process, &answers, &error) != BF_PROCESS_MISSING)
			return answers;
	}
	return NULL;
}

/* A frame has several symbols where functions were inlined. Returns whether it was bf_execute. */
static bool print_frame(FILE *out, const json_t *answer)
{
	const json_t *symbols = json_object_get(answer, "Symbol");
	bool is_last = false;

	for (size_t i = 0; i < BF_MAX(json_array_size(symbols), 1); i++) {
		const json_t *symbol = json_array_get(symbols, i);
		const char *function = bf_json_string(symbol, "FunctionName");

		fprintf(out, "%s%s", function, *function ? " " : "");
		if (bf_json_count(symbol, "Line"))
			fprintf(out, "%s:%llu\n", basename(bf_json_string(symbol, "FileName")),
				(unsigned long long)bf_json_count(symbol, "Line"));
		else
			fprintf(out, "%s+%s\n", basename(bf_json_string(answer, "ModuleName")),
				bf_json_string(answer, "Address"));
		is_last |= !strcmp(function, "bf_execute");
	}
	return is_last;
}

/* Returns how many frames it has asked about. */
static size_t print_questions(FILE *out, const char *stack)
{
	char *copy = bf_strdup(stack), *rest = NULL;
	size_t count = 0;

	for (char *line = strtok_r(copy, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		const char *plus = strrchr(line, '+');

		if (plus)
			fprintf(out, "\"%.*s\" %s\n", (int)(plus - line), line, plus + 1);
		count += !!plus;
	}
	free(copy);
	return count;
}

/* Moves `answers` past those for the finding's frames. Any other line is a warning. */
static void take_answers(struct bf_finding *finding, size_t frames, char **answers)
{
	bool is_last = false;
	size_t length;
	char *text;
	FILE *out = bf_text_open(&text, &length);

	for (char *line; frames && (line = strsep(answers, "\n"));) {
		json_t *answer = json_loads(line, 0, NULL);

		frames -= !!answer;
		is_last = is_last || (answer && print_frame(out, answer));
		json_decref(answer);
	}
	fclose(out);
	if (length)
		BF_SET_TEXT(finding->stack, text);
	free(text);
}

void bf_findings_symbolize(struct bf_finding *findings, size_t count)
{
	size_t length, *frames = bf_alloc(count, sizeof(*frames));
	char *questions, *answers, *rest;
	FILE *out = bf_text_open(&questions, &length);

	for (size_t i = 0; i < count; i++)
		frames[i] = print_questions(out, findings[i].stack);
	bf_text_close(out);
	rest = answers = length ? ask_symbolizer(questions) : NULL;
	for (size_t i = 0; i < count; i++)
		take_answers(&findings[i], frames[i], &rest);
	free(answers);
	free(questions);
	free(frames);
}

/* The symbols come with the names of files, and without their folders. */
bool bf_finding_has_addresses(const struct bf_finding *finding)
{
	return strchr(finding->stack, '/');
}
