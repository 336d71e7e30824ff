/* A card for each likely cause, which holds its findings: what happened, the evidence and the
 * replay. */
#include <stdlib.h>
#include <string.h>

#include "cli/report/groups.h"
#include "cli/report/html.h"
#include "harness/results/account.h"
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

static void print_terms(FILE *out, const struct bf_group_member *member,
			const struct bf_account *account)
{
	const struct bf_finding *finding = member->defect->finding;
	char *hosts = bf_join_keys(member->defect->hosts, ", ");
	char *scenarios = bf_join_keys(member->scenarios, ", ");

	fputs("<dl>\n", out);
	bf_html_term(out, "Known", finding->reason);
	bf_html_term(out, "Why grouped", member->link ?: "");
	bf_html_term(out, "Rule", account->rule);
	bf_html_term(out, "Seen on", account->seen_on);
	if (finding->model[0])
		bf_html_term(out, "Model",
			     BF_PATH("unconfirmed on hardware; depends on the virtual NIC for %s",
				     finding->model));
	bf_html_term(out, "Hosts", hosts);
	bf_html_term(out, "Scenarios", scenarios);
	bf_html_term(out, "First case", finding->name);
	bf_html_term(out, "Source", finding->source);
	bf_html_term(out, "Finding",
		     BF_PATH("%s; kind %s, layer %s", finding->id, finding->kind,
			     bf_layer_name(finding->layer)));
	fputs("</dl>\n", out);
	free(scenarios);
	free(hosts);
}

static void print_tags(FILE *out, const struct bf_merged_defect *defect,
		       const struct bf_account *account)
{
	const struct bf_finding *finding = defect->finding;

	bf_markup(out, "<span class=\"tags\"><span class=\"tag\">%s, a %s</span>", finding->device,
		  account->device);
	if (*account->standing)
		bf_markup(out, "<span class=\"tag%s\">%s</span>",
			  account->is_doubtful ? " doubtful" : "", account->standing);
	bf_markup(out, "<span class=\"tag\">met %'zu time%s</span>", defect->count,
		  bf_plural(defect->count));
	if (finding->tries > 1)
		bf_markup(out, "<span class=\"tag\">reproduces %zu/%zu</span>",
			  (size_t)finding->reproduced, (size_t)finding->tries);
	fputs("</span>", out);
}

static void print_finding(FILE *out, const struct bf_group_member *member, bool open)
{
	const struct bf_finding *finding = member->defect->finding;
	char *folder = bf_defect_folder(member->defect);
	char *command = bf_finding_replay_command(finding, folder);
	struct bf_account account;

	bf_finding_account(finding, &account);
	bf_markup(out, "<details class=\"finding\" id=\"finding-%s\"%s>\n<summary><b>%s: %s</b>",
		  finding->id, open ? " open" : "", finding->key.provider, account.headline);
	print_tags(out, member->defect, &account);
	bf_markup(out,
		  "<span class=\"versus\"><span class=\"pass\"><i>Expected:</i> %s</span>"
		  "<span class=\"fail\"><i>Observed:</i> %s</span></span></summary>\n",
		  account.expected, account.observed);
	print_terms(out, member, &account);
	print_program(out, folder, finding->line);
	print_block(out, "Stack", finding->stack);
	print_block(out, "Kernel and library log", finding->log);
	bf_markup(out, "<h3>Replay</h3><pre class=\"command\">%s</pre>\n</details>\n", command);
	free(command);
	free(folder);
}

static void print_group(FILE *out, const struct bf_group *group, size_t number, bool open)
{
	bf_markup(out, "<section class=\"card cause %s\"><h3>%zu. %s",
		  group->members[0].defect->finding->known ? "known" : "fail", number,
		  bf_harm_name(group->members[0].harm));
	if (group->count > 1)
		bf_markup(out, " <small>%zu findings, likely one cause</small>", group->count);
	fputs("</h3>\n", out);
	for (size_t i = 0; i < group->count; i++)
		print_finding(out, &group->members[i], open && !i);
	fputs("</section>\n", out);
}

void bf_html_findings(FILE *out, const struct bf_combined *combined, bool known)
{
	size_t count = known ? combined->defect_count - combined->new_count : combined->new_count;
	struct bf_groups groups;

	if (!count)
		return;
	bf_groups_fill(&groups, combined, known);
	fputs(known ? "<h2 id=\"known\">Known findings</h2>\n"
		    : "<h2 id=\"new\">New findings</h2>\n",
	      out);
	if (count > 1)
		bf_markup(out,
			  "<p class=\"soft\">%zu findings with %zu %scause%s, the worst first. "
			  "Open one for its program and its replay.</p>\n",
			  count, groups.count, known ? "" : "likely ", bf_plural(groups.count));
	for (size_t i = 0; i < groups.count; i++)
		print_group(out, &groups.items[i], i + 1, !known && groups.count == 1);
	bf_groups_free(&groups);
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
