#include "harness/export/export.h"

#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/options.h"
#include "fuzz/minimizer/reproduction.h"
#include "src/util/files.h"

static int write_reproducer(FILE *trace, const char *path, const struct bf_finding *finding,
			    const struct bf_settings *settings, struct bf_error *error)
{
	struct bf_defect defect = { .title = finding->title, .profile = settings->target.profile };
	struct bf_violation violation;
	size_t length;
	char *text;
	FILE *out;
	int status;

	if (!trace)
		return bf_file_fail(error, "read", path);
	if (bf_finding_to_violation(finding, &violation))
		defect.violation = &violation;
	out = bf_text_open(&text, &length);
	status = bf_export(trace, path, &defect, out, error);
	bf_text_close(out);
	fclose(trace);
	status = status ?: bf_reproduction_write(settings->output, text, error);
	free(text);
	return status;
}

static int export(const struct bf_settings *settings, const struct bf_strings *paths,
		  struct bf_error *error)
{
	const char *trace = BF_PATH("%s/trace.txt", paths->count == 1 ? paths->items[0] : "");
	struct bf_reproduction reproduction = { 0 };
	int status;

	/* A finding's own trace needs no device, so a lab's finding can be exported anywhere. */
	if (paths->count == 1 && settings->has_default_devices && bf_file_exists(trace))
		return bf_finding_load(&reproduction.saved, paths->items[0], error)
			       ?: write_reproducer(fopen(trace, "re"), trace, &reproduction.saved,
						   settings, error);
	status = bf_reproduction_open(&reproduction, settings, paths, error)
			 ?: write_reproducer(fmemopen(reproduction.conclusion->trace,
						      strlen(reproduction.conclusion->trace), "r"),
					     paths->items[0], &reproduction.conclusion->finding,
					     settings, error);
	bf_reproduction_close(&reproduction);
	return status;
}

static int run(int argc, char **argv, struct bf_error *error)
{
	static const struct bf_option options[] = {
		BF_NO_EFFECT("on-fatal"),
		BF_NO_EFFECT("strict"),
		BF_NO_EFFECT("require"),
		BF_NO_EFFECT("record"),
		{ 0 },
	};
	struct bf_strings paths = { 0 };
	struct bf_settings settings;
	int status = bf_options_parse(argc, argv, options, &settings, &paths, error)
			     ?: bf_check_output(settings.output, ".c", error) ?: export(&settings, &paths, error);

	bf_strings_free(&paths);
	bf_settings_free(&settings);
	return status;
}

const struct bf_command bf_command_export = {
	.name = "export",
	.summary = "write a finding as one C file that needs only rdma-core",
	/* clang-format off */
	.help = "Usage: badflow export [-d DEV] [-o FILE] PATH\n"
		"\n"
		"PATH is a finding, or a program that shows one. The C program exits with 1, or crashes,\n"
		"where it meets the defect. It runs on hardware, and under `badflow exec`.\n"
		"\n"
		"  -o, --output FILE      where the C file goes (standard output)\n"
		"\n"
		"Examples:\n"
		"  badflow export -o repro.c out/findings/3f9a1c07be42\n"
		"  badflow export -d virt_efa mine.bf >repro.c\n",
	/* clang-format on */
	.run = run,
};
