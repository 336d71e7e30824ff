/* Findings as cards: the program, expected beside observed, the evidence and the replay command. */
#include <stdlib.h>
#include <string.h>

#include "cli/report/html.h"
#include "harness/results/explain.h"
#include "src/util/files.h"

#define LINES_AROUND 40

static void print_program(FILE *out, const char *folder, unsigned marked)
{
	struct bf_error ignored;
	char *text =
		bf_file_read(BF_PATH("%s/program.bf", folder), BF_MAX_FILE_BYTES, NULL, &ignored);
	char *rest = text;

	if (!text)
		return;
	fputs("<h3>Program</h3><pre>", out);
	for (size_t number = 1; rest && *rest; number++) {
		const char *line = strsep(&rest, "\n");

		if (number + LINES_AROUND < marked)
			continue;
		if (number > marked + LINES_AROUND && rest && *rest) {
			fputs("<span class=\"number\">     the rest is in program.bf</span>\n",
			      out);
			break;
		}
		fprintf(out, "%s<span class=\"number\">%3zu  </span>",
			number == marked ? "<mark>" : "", number);
		bf_markup(out, "%s", line);
		fputs(number == marked ? "</mark>\n" : "\n", out);
	}
	fputs("</pre>\n", out);
	free(text);
}

static void print_block(FILE *out, const char *heading, const char *text)
{
	if (*text)
		bf_markup(out, "<h3>%s</h3><pre>%s</pre>\n", heading, text);
}

static void print_terms(FILE *out, const struct bf_merged_defect *defect)
{
	const struct bf_finding *finding = defect->finding;
	const struct bf_explanation *meaning = bf_explain_finding(finding);
	char *hosts = bf_join_keys(defect->hosts, ", ");

	fputs("<dl>\n", out);
	bf_html_term(out, "Known", finding->reason);
	bf_html_term(out, "Detail", finding->detail);
	if (meaning)
		bf_html_term(out, "Meaning", BF_PATH("%s: %s", meaning->name, meaning->meaning));
	bf_html_term(out, "Rule", finding->basis);
	bf_html_term(out, "Case", finding->name);
	bf_html_term(out, "Source", finding->source);
	bf_html_term(out, "Seen on",
		     BF_PATH("%s%s%s", finding->device, *hosts ? " of " : "", hosts));
	if (finding->library[0])
		bf_html_term(out, "Found with",
			     BF_PATH("rdma-core %s, kernel %s, firmware %s", finding->library,
				     finding->kernel, finding->firmware));
	if (finding->model[0])
		bf_html_term(
			out, "Model",
			BF_PATH("Unconfirmed on hardware. It depends on the virtual NIC for %s.",
				finding->model));
	fputs("</dl>\n", out);
	free(hosts);
}

static void print_card(FILE *out, const struct bf_merged_defect *defect)
{
	const struct bf_finding *finding = defect->finding;
	char *folder = bf_defect_folder(defect);
	char *command = bf_finding_replay_command(finding, folder);

	bf_markup(out, "<details class=\"card finding %s\" id=\"finding-%s\"%s>\n",
		  finding->known ? "known" : "fail", finding->id, finding->known ? "" : " open");
	bf_markup(out,
		  "<summary><b>%s: %s</b> <span class=\"tag\">%s</span>"
		  "<span class=\"tag\">layer: %s</span><span class=\"tag\">met %'zu time%s</span>",
		  finding->key.provider, finding->title, finding->kind,
		  bf_layer_name(finding->layer), defect->count, bf_plural(defect->count));
	if (finding->tries > 1)
		bf_markup(out, "<span class=\"tag\">reproduces %zu/%zu</span>",
			  (size_t)finding->reproduced, (size_t)finding->tries);
	bf_markup(out,
		  "</summary>\n<div class=\"versus\"><div "
		  "class=\"pass\">Expected<code>%s</code></div>"
		  "<div class=\"fail\">Observed<code>%s</code></div></div>\n",
		  finding->key.expected, finding->key.observed);
	print_terms(out, defect);
	print_program(out, folder, finding->line);
	print_block(out, "Stack", finding->stack);
	print_block(out, "Kernel and library log", finding->log);
	bf_markup(out, "<h3>Replay</h3><pre class=\"command\">%s</pre>\n</details>\n", command);
	free(command);
	free(folder);
}

void bf_html_findings(FILE *out, const struct bf_combined *combined, bool known)
{
	size_t first = known ? combined->new_count : 0;
	size_t end = known ? combined->defect_count : combined->new_count;

	if (first < end)
		fputs(known ? "<h2 id=\"known\">Known findings</h2>\n"
			    : "<h2 id=\"new\">New findings</h2>\n",
		      out);
	for (size_t i = first; i < end; i++)
		print_card(out, &combined->defects[i]);
}

void bf_html_gone_findings(FILE *out, const struct bf_combined *combined)
{
	size_t count = 0;

	for (size_t i = 0; i < combined->run_count; i++) {
		const struct bf_loaded_run *run = combined->runs[i];

		for (size_t at = 0; at < run->gone.count; at++) {
			const struct bf_finding *finding = &run->gone.items[at];

			if (!count++)
				fputs("<h2 id=\"gone\">Findings that have gone</h2>\n", out);
			bf_markup(out,
				  "<p class=\"card\"><b>%s: %s</b><br>Found with rdma-core %s; %s. "
				  "It is kept in <code>%s/" BF_GONE_FOLDER "/%s</code>.</p>\n",
				  finding->key.provider, finding->title, finding->library,
				  finding->gone, run->path, finding->id);
		}
	}
}
