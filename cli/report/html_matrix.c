/* The matrix of scenario by device, with a row for each case under its scenario. */
#include <string.h>

#include "cli/report/html.h"
#include "src/util/files.h"
#include "src/util/json.h"

static bool same_scenario(const char *a, const char *b)
{
	return bf_scenario_length(a) == bf_scenario_length(b) &&
	       !memcmp(a, b, bf_scenario_length(a));
}

static void print_bar(FILE *out, const struct bf_result *results, size_t count, const char *device)
{
	size_t tally[BF_RESULT_KINDS] = { 0 };

	bf_results_tally(results, count, device, tally);
	fputs("<td><div class=\"bar\">", out);
	for (size_t kind = 0; kind < BF_RESULT_KINDS; kind++)
		if (tally[kind])
			bf_markup(out, "<i class=\"%s\" style=\"flex:%zu\"></i>",
				  bf_result_names[kind], tally[kind]);
	fputs("</div>", out);
	bf_html_tally(out, tally);
	fputs("</td>", out);
}

static void print_cell(FILE *out, const struct bf_result *result)
{
	char id[BF_FINDING_ID_SIZE];

	fputs("<td>", out);
	if (result) {
		bf_markup(out, "<span class=\"%s\">%s</span>", bf_result_names[result->kind],
			  bf_result_names[result->kind]);
		for (const char *cursor = result->findings; bf_next_finding_id(&cursor, id);)
			bf_markup(out, " <a href=\"#finding-%s\">%s</a>", id, id);
		if (*result->reason && result->kind != BF_KNOWN)
			bf_markup(out, " <small>%s</small>", result->reason);
	}
	fputs("</td>", out);
}

static void print_scenario(FILE *out, const struct bf_results *group, json_t *devices)
{
	int length = bf_scenario_length(group->items[0].name);
	const char *device;
	json_t *unused;

	bf_markup(out, "<tbody><tr><td><button>%s</button></td>",
		  BF_PATH("%.*s", length, group->items[0].name));
	json_object_foreach(devices, device, unused)
		print_bar(out, group->items, group->count, device);
	fputs("</tr>\n", out);
	for (size_t i = 0; i < group->count; i++) {
		const char *name = group->items[i].name;

		if (i && !strcmp(name, group->items[i - 1].name))
			continue;
		bf_markup(out, "<tr class=\"case\"><td>%s </td>",
			  name[length] ? name + length + 1 : name);
		json_object_foreach(devices, device, unused)
			print_cell(out, bf_results_find(group, name, device));
		fputs("</tr>\n", out);
	}
	fputs("</tbody>\n", out);
}

static void print_filter(FILE *out, const struct bf_combined *combined)
{
	fputs("<div class=\"filter\"><input id=\"words\" type=\"search\" aria-label=\"Filter\" "
	      "placeholder=\"Filter by name or reason\">"
	      "<select id=\"result\" aria-label=\"Result\"><option value=\"\">any result</option>",
	      out);
	for (size_t kind = 0; kind < BF_RESULT_KINDS; kind++)
		if (combined->tally[kind])
			bf_markup(out, "<option>%s</option>", bf_result_names[kind]);
	fputs("</select><span id=\"shown\" class=\"soft\"></span></div>\n", out);
}

static void print_skips(FILE *out, const struct bf_results *results)
{
	json_t *counts = json_object(), *count;
	const char *reason;

	for (size_t i = 0; i < results->count; i++)
		if (results->items[i].kind == BF_SKIP)
			bf_json_tally(counts,
				      BF_PATH("%s: %s", results->items[i].device,
					      results->items[i].reason),
				      1);
	fputs("<details class=\"card\"><summary>Why cases were skipped</summary><table>\n", out);
	json_object_foreach(counts, reason, count)
		bf_markup(out, "<tr><td>%s</td><td><span class=\"skip\">%'zu</span></td></tr>\n",
			  reason, (size_t)json_integer_value(count));
	fputs("</table></details>\n", out);
	json_decref(counts);
}

void bf_html_matrix(FILE *out, const struct bf_combined *combined)
{
	const struct bf_results *results = &combined->results;
	json_t *devices, *unused;
	const char *device;

	if (!results->count)
		return;
	devices = json_object();
	for (size_t i = 0; i < results->count; i++)
		bf_json_tally(devices, results->items[i].device, 1);
	fputs("<h2 id=\"cases\">Cases</h2>\n", out);
	print_filter(out, combined);
	fputs("<div class=\"card scroll\"><table id=\"matrix\"><thead><tr><th>Scenario</th>", out);
	json_object_foreach(devices, device, unused)
		bf_markup(out, "<th>%s</th>", device);
	fputs("</tr></thead>\n", out);
	for (size_t first = 0, end = 0; first < results->count; first = end) {
		while (end < results->count &&
		       same_scenario(results->items[first].name, results->items[end].name))
			end++;
		print_scenario(out,
			       &(struct bf_results){ .items = results->items + first,
						     .count = end - first },
			       devices);
	}
	fputs("</table></div>\n", out);
	if (combined->tally[BF_SKIP])
		print_skips(out, results);
	json_decref(devices);
}
