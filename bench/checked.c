/*
 * Runs programs from their text, parsed and judged each time, as a campaign does.
 *
 * usage: checked DEVICE SECONDS FILE...     prints programs a second, commands in one lap, peak KiB
 */
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "harness/executor/executor.h"
#include "src/util/files.h"

static int fail(const char *what)
{
	fprintf(stderr, "checked: %s\n", what);
	return 1;
}

static int run(struct bf_executor *executor, const char *text, unsigned long *commands)
{
	struct bf_breadcrumb breadcrumb = { 0 };
	struct bf_execution execution = { .breadcrumb = &breadcrumb };
	struct bf_program program = { 0 };
	struct bf_outcome outcome;
	struct bf_error error;

	if (bf_program_parse(&program, text, strlen(text), "program", &error))
		return fail(error.message);
	bf_execute(executor, &program, &execution, &outcome);
	bf_program_free(&program);
	*commands += outcome.commands;
	return outcome.skipped[0] || outcome.skipped_statements ? fail("a statement was skipped")
								: 0;
}

int main(int argc, char **argv)
{
	struct bf_target target = { .device = argv[1], .gid_index = -1, .pkey_index = -1 };
	unsigned long laps = 0, commands = 0;
	struct bf_executor *executor;
	struct bf_error error;
	struct rusage usage;
	uint64_t start;

	if (argc < 4)
		return fail("usage: checked DEVICE SECONDS FILE...");
	for (int i = 3; i < argc; i++)
		if (!(argv[i] = bf_file_read(argv[i], BF_MAX_FILE_BYTES, NULL, &error)))
			return fail(error.message);
	executor = bf_executor_open(&target, &error);
	if (!executor)
		return fail(error.message);
	for (start = bf_now(); bf_now() - start < strtod(argv[2], NULL) * 1e9; laps++)
		for (int i = 3; i < argc; i++)
			if (run(executor, argv[i], &commands))
				return 1;
	getrusage(RUSAGE_SELF, &usage);
	printf("%.0f %lu %ld\n", laps * (argc - 3) * 1e9 / (bf_now() - start),
	       commands / BF_MAX(laps, 1), usage.ru_maxrss);
	bf_executor_close(executor);
	return 0;
}
