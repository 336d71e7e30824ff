
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "fuzz/minimizer/reproduction.h"
#include "src/util/files.h"

static int write_reproducer(FILE *trace, const char *path, const struct bf_finding *finding,
			    const struct bf_settings *settings, bool has_two_hosts,
			    struct bf_error *error)
{
	char *text = bf_finding_export(finding, trace, path, settings->target.profile,
				       has_two_hosts, error);
	int status = text ? bf_reproduction_write(settings->output, text, error) : -1;

	free(text);
	return status;
}

static int export(const struct bf_settings *settings, const struct bf_strings *paths,
		  bool has_two_hosts, struct bf_error *error)
{
	const char *trace = BF_PATH("%s/trace.txt", paths->count == 1 ? paths->items[0] : "");
	struct bf_reproduction reproduction = { 0 };
	int status;

	/* A finding's own trace needs no device, so a lab's finding can be exported anywhere. */
	if (paths->count == 1 && settings->has_default_devices && bf_file_exists(trace))
		return bf_finding_load(&reproduction.saved, paths->items[0], error)
			       ?: write_reproducer(fopen(trace, "re"), trace, &reproduction.saved,
						   settings, has_two_hosts, error);
	status = bf_reproduction_open(&reproduction, settings, paths, error)
			 ?: write_reproducer(fmemopen(reproduction.conclusion->trace,
						      strlen(reproduction.conclusion->trace), "r"),
					     paths->items[0], &reproduction.conclusion->finding,
					     settings, has_two_hosts, error);
	bf_reproduction_close(&reproduction);
	return status;
}

static int run(struct bf_command_line *line, struct bf_error *error)
{
	bool has_two_hosts = false;
	const struct bf_option options[] = {
		{ "two-hosts", 0, BF_OPTION_FLAG, .value = &has_two_hosts },
		{ 0 },
	};

	if (bf_options_parse(line, options, BF_TAKES_SHARED | BF_TAKES_OPERANDS, error) ||
	    bf_check_output(line->settings.output, ".c", error))
		return -1;
	return export(&line->settings, &line->operands, has_two_hosts, error);
}

const struct bf_command bf_command_export = {
	.name = "export",
	.summary = "write a finding as one C file that needs only rdma-core",
	.help = "Usage: badflow export [-d DEV] [-o FILE] PATH\n"
		"\n"
		"PATH is a finding, or a program that shows one. The C program exits with 1, or crashes,\n"
		"where it meets the defect. It runs under `badflow exec`, and on hardware if that is safe.\n"
		"\n"
		"  -o, --output FILE      where the C file goes (standard output)\n"
		"      --two-hosts        as a server and a client, for a finding from two hosts\n"
		"\n"
		"Examples:\n"
		"  badflow export -o repro.c out/findings/3f9a1c07be42\n"
		"  badflow export -d virt_efa mine.bf >repro.c\n",
	.without_effect = { "on-fatal", "strict", "require", "record" },
	.run = run,
};
