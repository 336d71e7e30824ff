/* The report as one page that needs no network: its frame, its head and the environment. */
#include <stdlib.h>

#include "cli/report/formats.h"
#include "cli/report/html.h"
#include "cli/report/verdict.h"
#include "src/util/files.h"
#include "src/util/json.h"
#include "src/util/resource.h"
#include "src/util/terminal.h"

#define MAX_ASSET_BYTES (1 << 20)

static const struct {
	const char *member, *label;
} facts[] = {
	{ "host", "Host" },	  { "system", "System" },	{ "kernel", "Kernel" },
	{ "machine", "Machine" }, { "rdma-core", "rdma-core" }, { "firmware", "Firmware" },
	{ "badflow", "badflow" },
};

static int print_asset(FILE *out, const char *element, const char *name, struct bf_error *error)
{
	char *path = bf_resource_path(name, error);
	char *text = path ? bf_file_read(path, MAX_ASSET_BYTES, NULL, error) : NULL;
	int status = text ? 0 : -1;

	if (text)
		fprintf(out, "<%s>\n%s</%s>\n", element, text, element);
	free(text);
	free(path);
	return status;
}

static void print_tiles(FILE *out, const struct bf_combined *combined)
{
	double requests = bf_combined_sum(combined, "requests");
	char duration[32];

	fputs("<div class=\"tiles\">\n", out);
	for (size_t kind = 0; kind < BF_RESULT_KINDS; kind++)
		if (combined->tally[kind])
			bf_markup(out, "<div class=\"tile %s\"><b>%'zu</b>%s</div>\n",
				  bf_result_names[kind], combined->tally[kind],
				  bf_result_names[kind]);
	bf_markup(out, "<div class=\"tile\"><b>%'.0f</b>programs run</div>\n",
		  bf_combined_sum(combined, "executions"));
	bf_markup(out, "<div class=\"tile\"><b>%s</b>run time</div>\n",
		  bf_duration_text(combined->seconds, duration, sizeof(duration)));
	if (requests > 0)
		bf_markup(out,
			  "<div class=\"tile\"><b>%.1f%%</b>of requests judged exactly</div>\n",
			  100 * bf_combined_sum(combined, "exact_requests") / requests);
	fputs("</div>\n", out);
}

static void print_head(FILE *out, const struct bf_report *report, const char *headline)
{
	static const char *const tones[] = { [BF_EXIT_OK] = "pass",
					     [BF_EXIT_FINDINGS] = "fail",
					     [BF_EXIT_ENVIRONMENT] = "incomplete" };
	const struct bf_combined *combined = &report->current;
	char *commands = bf_combined_text(combined, "command");
	char *devices = bf_combined_text(combined, "device");
	json_t *problem;
	size_t index;

	bf_markup(out, "<p class=\"soft\">badflow %s &middot; %s &middot; %s</p>\n", commands,
		  devices, bf_run_text(combined->runs[0], "started"));
	bf_markup(out, "<h1 class=\"%s\">%s</h1>\n", tones[bf_combined_status(combined)], headline);
	json_array_foreach(combined->problems, index, problem)
		bf_markup(out, "<p class=\"card problem incomplete\">%s</p>\n",
			  json_string_value(problem));
	print_tiles(out, combined);
	fputs("<nav>", out);
	if (combined->new_count)
		fputs("<a href=\"#new\">New findings</a>", out);
	if (report->runs.count > combined->run_count)
		fputs("<a href=\"#changes\">Changes</a>", out);
	if (combined->defect_count > combined->new_count)
		fputs("<a href=\"#known\">Known findings</a>", out);
	if (combined->results.count)
		fputs("<a href=\"#cases\">Cases</a>", out);
	fputs("<a href=\"#environment\">Environment</a></nav>\n", out);
	free(devices);
	free(commands);
}

/* Enters a line for each leaf under a value, named by its path. */
static void add_leaves(json_t *lines, const char *path, json_t *value, unsigned depth)
{
	const char *name;
	json_t *member;

	if (json_is_string(value))
		json_object_set_nocheck(lines, BF_PATH("%s: %s", path, json_string_value(value)),
					json_true());
	if (json_is_integer(value))
		json_object_set_nocheck(lines, BF_PATH("%s: %lld", path, json_integer_value(value)),
					json_true());
	json_object_foreach(value, name, member)
		add_leaves(lines, depth ? BF_PATH("%s %s", path, name) : name, member, depth + 1);
}

/* Takes the set of lines. */
static void print_lines(FILE *out, const char *label, json_t *lines)
{
	char *text = bf_join_keys(lines, "\n");

	bf_html_term(out, label, text);
	free(text);
	json_decref(lines);
}

static void print_leaves(FILE *out, const struct bf_combined *combined, const char *label,
			 const char *member)
{
	json_t *lines = json_object();

	for (size_t i = 0; i < combined->run_count; i++)
		add_leaves(lines, "", json_object_get(combined->runs[i]->facts, member), 0);
	print_lines(out, label, lines);
}

static void print_devices(FILE *out, const struct bf_combined *combined)
{
	json_t *lines = json_object(), *device;
	size_t index;

	for (size_t i = 0; i < combined->run_count; i++)
		json_array_foreach(json_object_get(combined->runs[i]->facts, "devices"), index,
				   device)
			add_leaves(lines, bf_json_string(device, "name"),
				   json_object_get(device, "summary"), 0);
	print_lines(out, "Devices", lines);
}

static void print_commands(FILE *out, const struct bf_combined *combined)
{
	json_t *word;
	size_t index;

	fputs("<dt>Runs</dt><dd>", out);
	for (size_t i = 0; i < combined->run_count; i++) {
		bf_markup(out, "%s: <code>badflow", combined->runs[i]->path);
		json_array_foreach(json_object_get(combined->runs[i]->facts, "arguments"), index,
				   word)
			bf_markup(out, " %s", json_string_value(word) ?: "");
		fputs("</code>\n", out);
	}
	fputs("</dd>\n", out);
}

static void print_environment(FILE *out, const struct bf_combined *combined)
{
	fputs("<h2 id=\"environment\">Environment</h2>\n<div class=\"card\"><dl>\n", out);
	for (size_t i = 0; i < BF_COUNT(facts); i++) {
		char *text = bf_combined_text(combined, facts[i].member);

		bf_html_term(out, facts[i].label, text);
		free(text);
	}
	print_devices(out, combined);
	print_leaves(out, combined, "Variables", "environment");
	print_leaves(out, combined, "Not watched", "unwatched");
	print_leaves(out, combined, "Counters", "counters");
	print_commands(out, combined);
	fputs("</dl></div>\n", out);
}

int bf_html_print(FILE *out, const struct bf_report *report, struct bf_error *error)
{
	const struct bf_combined *combined = &report->current;
	char *headline = bf_combined_headline(combined);
	int status;

	bf_markup(out,
		  "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
		  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		  "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
		  "<title>badflow: %s</title>\n",
		  headline);
	status = print_asset(out, "style", "page/style.css", error);
	fputs("</head>\n<body>\n<main>\n", out);
	print_head(out, report, headline);
	bf_html_findings(out, combined, false);
	bf_html_changes(out, report);
	bf_html_findings(out, combined, true);
	bf_html_gone_findings(out, combined);
	bf_html_matrix(out, combined);
	bf_html_plots(out, &combined->timeline);
	print_environment(out, combined);
	fputs("</main>\n", out);
	status = status ?: print_asset(out, "script", "page/script.js", error);
	fputs("</body>\n</html>\n", out);
	free(headline);
	return status;
}
