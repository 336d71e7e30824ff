#include "cli/report/changes.h"

#include <string.h>

#include "cli/report/document.h"
#include "src/util/json.h"
#include "src/util/terminal.h"

static void heading(FILE *out, const char *title, size_t count)
{
	if (!count)
		return;
	fputc('\n', out);
	bf_say(out, BF_BOLD, "%s", title);
}

static const char *standing(const struct bf_finding *finding)
{
	return finding->known ? "known" : "new";
}

static void print_finding(FILE *out, const struct bf_changes *changes,
			  const struct bf_finding_change *change)
{
	const struct bf_finding *before = change->before;
	const struct bf_finding *finding = change->after ?: before;
	enum bf_colour colour = change->after ? BF_YELLOW : BF_GREEN;

	bf_say(out, change->worse ? BF_RED : colour, "  %-9s %s [%s]",
	       bf_finding_change_name(change), finding->title, standing(finding));
	if (before && strcmp(before->key.observed, finding->key.observed) != 0)
		bf_say(out, BF_PLAIN, "            expected %s; observed %s -> %s",
		       finding->key.expected, before->key.observed, finding->key.observed);
	else if (before && before->known != finding->known)
		bf_say(out, BF_PLAIN, "            %s -> %s", standing(before), standing(finding));
	else
		bf_say(out, BF_PLAIN, "            expected %s; observed %s", finding->key.expected,
		       finding->key.observed);
	bf_say(out, BF_DIM, "            %s/findings/%s",
	       (change->after ? changes->after : changes->before)->path, finding->id);
}

static void print_group(FILE *out, const struct bf_case_change *group, size_t count, size_t most)
{
	bf_say(out, group->worse ? BF_RED : BF_YELLOW, "  %s: %zu case%s", group->transition, count,
	       bf_plural(count));
	for (size_t i = 0; i < BF_MIN(count, most); i++) {
		const struct bf_result *result = group[i].after ?: group[i].before;

		bf_say(out, BF_PLAIN, "      %s on %s", result->name, result->device);
	}
	if (count > most)
		bf_say(out, BF_DIM, "      and %zu more; --all names them", count - most);
}

void bf_changes_print(FILE *out, const struct bf_changes *changes, size_t most)
{
	bf_say(out, BF_BOLD, "%s -> %s", changes->before->path, changes->after->path);
	for (size_t i = 0; i < changes->fact_count; i++) {
		const struct bf_fact_change *fact = &changes->facts[i];

		bf_say(out, BF_PLAIN, "  %-9s %s -> %s", fact->name,
		       *fact->before ? fact->before : "none", *fact->after ? fact->after : "none");
	}
	heading(out, "Findings", changes->finding_count);
	for (size_t i = 0; i < changes->finding_count; i++)
		print_finding(out, changes, &changes->findings[i]);
	heading(out, "Cases", changes->case_count);
	for (size_t first = 0, count; first < changes->case_count; first += count) {
		count = bf_changes_group(changes, first);
		print_group(out, &changes->cases[first], count, most);
	}
	fprintf(out, "\n%zu finding%s and %zu case%s changed; %zu case%s did not. %s\n",
		changes->finding_count, bf_plural(changes->finding_count), changes->case_count,
		bf_plural(changes->case_count), changes->unchanged, bf_plural(changes->unchanged),
		changes->worse ? "The second run has new failures." : "Nothing newly fails.");
}

static json_t *finding_json(const struct bf_finding *finding)
{
	if (!finding)
		return json_null();
	return json_pack("{ss so sb so so}", "id", finding->id, "title",
			 bf_json_text(finding->title), "known", finding->known, "expected",
			 bf_json_text(finding->key.expected), "observed",
			 bf_json_text(finding->key.observed));
}

static json_t *result_json(const struct bf_result *result)
{
	return result ? bf_result_json(result) : json_null();
}

void bf_changes_print_json(FILE *out, const struct bf_changes *changes)
{
	for (size_t i = 0; i < changes->fact_count; i++) {
		const struct bf_fact_change *fact = &changes->facts[i];

		bf_print_json_line(out, json_pack("{ss ss ss ss}", "type", "environment", "name",
						  fact->name, "before", fact->before, "after",
						  fact->after));
	}
	for (size_t i = 0; i < changes->finding_count; i++) {
		const struct bf_finding_change *change = &changes->findings[i];

		bf_print_json_line(out,
				   json_pack("{ss sb so so}", "type", "finding", "worse",
					     change->worse, "before", finding_json(change->before),
					     "after", finding_json(change->after)));
	}
	for (size_t i = 0; i < changes->case_count; i++) {
		const struct bf_case_change *change = &changes->cases[i];

		bf_print_json_line(out,
				   json_pack("{ss sb so so}", "type", "case", "worse",
					     change->worse, "before", result_json(change->before),
					     "after", result_json(change->after)));
	}
}
