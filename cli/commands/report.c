#include "cli/report/formats.h"

#include <string.h>

#include "cli/command.h"
#include "src/util/files.h"
#include "src/util/terminal.h"

/* By its name, or else by the output's extension; HTML if neither says. */
static const struct bf_report_format *choose_format(const char *name, const char *output)
{
	const char *extension = strrchr(output ?: "", '.') ?: "";

	for (const struct bf_report_format *format = bf_report_formats; format->name; format++)
		if (!strcasecmp(name ?: extension, name ? format->name : format->extension))
			return format;
	return name ? NULL : bf_report_formats;
}

static int write_report(const struct bf_report *report, const struct bf_strings *paths,
			const struct bf_report_format *format, const char *output,
			struct bf_error *error)
{
	const char *folder = paths->count == 1 ? paths->items[0] : ".";
	const char *usual = format->file ? BF_PATH("%s/%s", folder, format->file) : "-";
	const char *path = output ?: usual;

	if (bf_check_output(path, format->extension, error) ||
	    bf_report_write(report, format, path, error))
		return -1;
	if (strcmp(path, "-") != 0)
		bf_say(stdout, BF_PLAIN, "%s", path);
	return 0;
}

static int run(struct bf_command_line *line, struct bf_error *error)
{
	const char *name = NULL, *output = NULL;
	const struct bf_option options[] = {
		{ "output", 'o', BF_OPTION_TEXT, .value = &output },
		{ "format", 0, BF_OPTION_TEXT, .value = &name },
		{ 0 },
	};
	const struct bf_report_format *format;
	struct bf_report report;
	int status;

	if (bf_options_parse(line, options, BF_TAKES_OPERANDS, error))
		return -1;
	bf_drop_repeated_paths(&line->operands, NULL);
	format = choose_format(name, output);
	if (!format)
		return bf_fail(error, BF_EXIT_USAGE, "--format needs html, junit or tap, not '%s'",
			       name);
	if (bf_report_open(&report, &line->operands, error))
		return -1;
	status = write_report(&report, &line->operands, format, output, error);
	if (!status && !name && !output)
		status = write_report(&report, &line->operands, choose_format("junit", NULL), NULL,
				      error);
	bf_report_close(&report);
	return status;
}

const struct bf_command bf_command_report = {
	.name = "report",
	.summary = "write an HTML page, JUnit XML or TAP for one run or many",
	.help = "Usage: badflow report [OPTION]... RUN...\n"
		"\n"
		"Writes report.html and junit.xml into the run folder or, for several runs, into the\n"
		"current one. A run may still be going. If a sweep is there several times, the latest\n"
		"counts, and the page shows what changed. It exits 0 whatever the runs found.\n"
		"\n"
		"Options:\n"
		"  -o, --output FILE      write only this file; - is standard output\n"
		"      --format FORMAT    html, junit or tap (by the file's extension)\n"
		"\n"
		"Examples:\n"
		"  badflow report badflow-runs/latest\n"
		"  badflow report -o week.html nightly/*\n"
		"  badflow report --format tap out\n",
	.run = run,
};
