#include "cli/report/changes.h"

#include <stdlib.h>
#include <string.h>

#include "cli/report/combined.h"

static const char *const fact_names[] = {
	"host", "machine", "kernel", "rdma-core", "device", "firmware", "badflow", "state",
};

_Static_assert(BF_COUNT(fact_names) == BF_COUNT(((struct bf_changes *)0)->facts), "room for each");

static void find_fact_changes(struct bf_changes *changes)
{
	for (size_t i = 0; i < BF_COUNT(fact_names); i++) {
		struct bf_fact_change change = {
			.name = fact_names[i],
			.before = bf_run_text(changes->before, fact_names[i]),
			.after = bf_run_text(changes->after, fact_names[i]),
		};

		if (strcmp(change.before, change.after) != 0)
			changes->facts[changes->fact_count++] = change;
	}
}

static bool same_check(const struct bf_changes *changes, const struct bf_key *a,
		       const struct bf_key *b)
{
	return (changes->across_devices || !strcmp(a->provider, b->provider)) &&
	       !strcmp(a->operation, b->operation) && !strcmp(a->check, b->check) &&
	       !strcmp(a->fault, b->fault) && !strcmp(a->expected, b->expected);
}

static bool same_defect(const struct bf_changes *changes, const struct bf_finding *a,
			const struct bf_finding *b)
{
	if (same_check(changes, &a->key, &b->key) && !strcmp(a->key.observed, b->key.observed))
		return true;
	return bf_key_is_crash(&a->key) && !a->known && !b->known &&
	       (bf_finding_repeats(a, b) || bf_finding_repeats(b, a));
}

static const struct bf_finding *counterpart(const struct bf_changes *changes,
					    const struct bf_finding *finding,
					    const struct bf_findings *others)
{
	for (size_t i = 0; i < others->count; i++)
		if (same_defect(changes, finding, &others->items[i]))
			return &others->items[i];
	return NULL;
}

static bool fails(const struct bf_loaded_run *run, const struct bf_finding *finding)
{
	return !finding->known || bf_run_is_strict(run);
}

/* A finding that takes the place of one that is gone shares its entry. */
static struct bf_finding_change *entry_for(struct bf_changes *changes,
					   const struct bf_finding *appeared)
{
	for (size_t i = 0; i < changes->finding_count; i++) {
		struct bf_finding_change *change = &changes->findings[i];

		if (!change->after && same_check(changes, &change->before->key, &appeared->key))
			return change;
	}
	return &changes->findings[changes->finding_count++];
}

static int compare_finding_changes(const void *left, const void *right)
{
	const struct bf_finding_change *a = left;
	const struct bf_finding_change *b = right;
	int order = b->worse - a->worse;

	assert((a->after || a->before) && (b->after || b->before));
	if (!order)
		order = strcmp(bf_finding_change_name(a), bf_finding_change_name(b));
	return order ? order : strcmp((a->after ?: a->before)->id, (b->after ?: b->before)->id);
}

static void find_finding_changes(struct bf_changes *changes)
{
	const struct bf_findings *before = &changes->before->findings;
	const struct bf_findings *after = &changes->after->findings;

	changes->findings = bf_alloc(before->count + after->count, sizeof(*changes->findings));
	for (size_t i = 0; i < before->count; i++)
		if (!counterpart(changes, &before->items[i], after))
			changes->findings[changes->finding_count++].before = &before->items[i];
	for (size_t i = 0; i < after->count; i++) {
		const struct bf_finding *finding = &after->items[i];
		const struct bf_finding *earlier = counterpart(changes, finding, before);
		struct bf_finding_change *change;

		if (earlier && earlier->known == finding->known)
			continue;
		change = earlier ? &changes->findings[changes->finding_count++]
				 : entry_for(changes, finding);
		change->before = earlier ?: change->before;
		change->after = finding;
		change->worse = fails(changes->after, finding) &&
				!(earlier && fails(changes->before, earlier));
		changes->worse |= change->worse;
	}
	qsort(changes->findings, changes->finding_count, sizeof(*changes->findings),
	      compare_finding_changes);
}

static bool has_defect(const struct bf_changes *changes, const struct bf_loaded_run *run,
		       const struct bf_result *result, const struct bf_finding *finding)
{
	char id[BF_FINDING_ID_SIZE];

	for (const char *cursor = result ? result->findings : "";
	     bf_next_finding_id(&cursor, id);) {
		const struct bf_finding *own = bf_findings_find(&run->findings, id);

		if (own && same_defect(changes, own, finding))
			return true;
	}
	return false;
}

/* A case's result, with what was observed there and not in the other run, or why it skipped. */
static char *describe(const struct bf_changes *changes, const struct bf_case_change *change,
		      bool after)
{
	const struct bf_result *own = after ? change->after : change->before;
	const struct bf_result *other = after ? change->before : change->after;
	const struct bf_loaded_run *own_run = after ? changes->after : changes->before;
	const struct bf_loaded_run *other_run = after ? changes->before : changes->after;
	char id[BF_FINDING_ID_SIZE];
	char *details, *text;
	json_t *observed;

	if (!own)
		return bf_strdup("absent");
	observed = json_object();
	if (own->kind == BF_SKIP && other && other->kind != BF_SKIP)
		json_object_set_new(observed, own->reason, json_true());
	for (const char *cursor = own->findings; bf_next_finding_id(&cursor, id);) {
		const struct bf_finding *finding = bf_findings_find(&own_run->findings, id);

		if (finding && !has_defect(changes, other_run, other, finding))
			json_object_set_new(observed, finding->key.observed, json_true());
	}
	details = bf_join_keys(observed, ", ");
	text = bf_format(*details ? "%s (%s)" : "%s%s", bf_result_names[own->kind], details);
	free(details);
	json_decref(observed);
	return text;
}

static void compare_case(struct bf_changes *changes, const struct bf_result *before,
			 const struct bf_result *after)
{
	struct bf_case_change change = { .before = before, .after = after };
	char *from = describe(changes, &change, false);
	char *to = describe(changes, &change, true);

	if (!strcmp(from, to) && !strchr(to, '(')) {
		changes->unchanged++;
	} else {
		change.transition = bf_format("%s -> %s", from, to);
		change.worse = after && after->kind == BF_FAIL &&
			       (!before || before->kind != BF_FAIL || strchr(to, '('));
		changes->worse |= change.worse;
		changes->cases[changes->case_count++] = change;
	}
	free(from);
	free(to);
}

static int compare_case_changes(const void *left, const void *right)
{
	const struct bf_case_change *a = left;
	const struct bf_case_change *b = right;
	int order = b->worse - a->worse ?: strcmp(a->transition, b->transition);

	return order ? order : bf_result_order(a->after ?: a->before, b->after ?: b->before);
}

static void find_case_changes(struct bf_changes *changes)
{
	const struct bf_results *before = &changes->before->results;
	const struct bf_results *after = &changes->after->results;
	size_t left = 0, right = 0;

	changes->cases = bf_alloc(before->count + after->count, sizeof(*changes->cases));
	while (left < before->count || right < after->count) {
		const struct bf_result *a = left < before->count ? &before->items[left] : NULL;
		const struct bf_result *b = right < after->count ? &after->items[right] : NULL;
		int order = a ? -1 : 1;

		if (a && b)
			order = changes->across_devices ? strcmp(a->name, b->name)
							: bf_result_order(a, b);
		compare_case(changes, order <= 0 ? a : NULL, order >= 0 ? b : NULL);
		left += order <= 0;
		right += order >= 0;
	}
	qsort(changes->cases, changes->case_count, sizeof(*changes->cases), compare_case_changes);
}

void bf_changes_find(struct bf_changes *changes, const struct bf_loaded_run *before,
		     const struct bf_loaded_run *after)
{
	const char *first = bf_run_text(before, "device");
	const char *second = bf_run_text(after, "device");

	*changes = (struct bf_changes){
		.before = before,
		.after = after,
		.across_devices = !strchr(first, ',') && !strchr(second, ','),
	};
	find_fact_changes(changes);
	find_finding_changes(changes);
	find_case_changes(changes);
}

void bf_changes_free(struct bf_changes *changes)
{
	for (size_t i = 0; i < changes->case_count; i++)
		free(changes->cases[i].transition);
	free(changes->cases);
	free(changes->findings);
}

const char *bf_finding_change_name(const struct bf_finding_change *change)
{
	if (!change->before)
		return "appeared";
	return change->after ? "changed" : "gone";
}

size_t bf_changes_group(const struct bf_changes *changes, size_t first)
{
	size_t end = first + 1;

	while (end < changes->case_count &&
	       !strcmp(changes->cases[first].transition, changes->cases[end].transition))
		end++;
	return end - first;
}
