/* Two causes in one group would hide one of them, so each rule asks for more than a likeness. */
#include "cli/report/groups.h"

#include <stdlib.h>
#include <string.h>

#include "src/util/files.h"

#define SAME(a, b, member) (!strcmp((a)->member, (b)->member))

static bool is_crash(const struct bf_finding *finding)
{
	return bf_key_is_crash(&finding->key);
}

static bool crash_alike(const struct bf_finding *a, const struct bf_finding *b)
{
	return is_crash(a) && is_crash(b) && SAME(a, b, key.operation) &&
	       ((a->site[0] && SAME(a, b, site)) ||
		(bf_key_has_fault(&a->key) && SAME(a, b, key.fault)));
}

static bool is_request(const struct bf_finding *finding)
{
	return !strncmp(finding->key.operation, "post", strlen("post"));
}

/* A completion that is lost shows as missing, or as overtaken if a later one comes. */
static bool is_lost(const struct bf_finding *finding)
{
	return bf_key_is_of(&finding->key, "completion.missing") ||
	       bf_key_is_of(&finding->key, "completion.order");
}

static bool have_one_symptom(const struct bf_finding *a, const struct bf_finding *b)
{
	return (is_lost(a) && is_lost(b)) ||
	       (SAME(a, b, key.check) && SAME(a, b, key.expected) && SAME(a, b, key.observed));
}

/* One fault that is mishandled in one way, whatever the opcode; or a QP's receives and an SRQ's. */
static bool differ_in_operation(const struct bf_finding *a, const struct bf_finding *b)
{
	return !is_crash(a) && is_request(a) && is_request(b) && SAME(a, b, key.fault) &&
	       have_one_symptom(a, b) &&
	       (bf_key_has_fault(&a->key) ||
		(bf_key_is_of_receive(&a->key) && bf_key_is_of_receive(&b->key) &&
		 !SAME(a, b, key.operation)));
}

static bool meet_in_a_scenario(const struct bf_group_member *a, const struct bf_group_member *b)
{
	const char *name;
	json_t *unused;

	json_object_foreach(a->scenarios, name, unused)
		if (json_object_get(b->scenarios, name))
			return true;
	return false;
}

/* Any defect may lose a completion or fail a request, but few spoil the same bytes or field. */
static bool spoil_alike(const struct bf_group_member *earlier, const struct bf_group_member *later)
{
	const struct bf_finding *a = earlier->defect->finding, *b = later->defect->finding;

	return (earlier->harm == BF_HARM_FIELD || !strcmp(a->kind, "memory")) &&
	       have_one_symptom(a, b) && meet_in_a_scenario(earlier, later);
}

static bool is_expectation(const struct bf_finding *finding)
{
	return bf_key_is_of(&finding->key, "expect");
}

static bool restates(const struct bf_group_member *earlier, const struct bf_group_member *later)
{
	const struct bf_finding *a = earlier->defect->finding, *b = later->defect->finding;

	return is_expectation(a) != is_expectation(b) && earlier->harm == later->harm &&
	       SAME(a, b, key.operation) && meet_in_a_scenario(earlier, later);
}

/* A driver that has one error for all faults. A missing check is a cause for each fault. */
static bool give_one_error(const struct bf_finding *a, const struct bf_finding *b)
{
	bool is_status = bf_key_is_of(&a->key, "completion.status");

	if (!SAME(a, b, key.check) || !SAME(a, b, key.observed))
		return false;
	if (is_status)
		return bf_key_has_fault(&a->key) && bf_key_has_fault(&b->key) &&
		       strcmp(a->key.observed, "success") != 0 &&
		       bf_key_is_of_receive(&a->key) == bf_key_is_of_receive(&b->key);
	return (bf_key_is_of(&a->key, "call.errno") || bf_key_is_of(&a->key, "call.bad_wr")) &&
	       SAME(a, b, key.operation);
}

/*
 * Whether it shows only that traffic went wrong, which one defect does in many ways. The answer to
 * a deliberate fault, or a single wrong value, points at its own piece of code.
 */
static bool is_aftermath(const struct bf_group_member *member)
{
	const struct bf_finding *finding = member->defect->finding;

	if (member->harm == BF_HARM_CRASH || bf_key_is_of(&finding->key, "completion.extra"))
		return true;
	return member->harm >= BF_HARM_BYTES && member->harm <= BF_HARM_STATUS &&
	       !bf_key_has_fault(&finding->key);
}

static bool crashes_on_fault(const struct bf_finding *crash, const struct bf_finding *other)
{
	return is_crash(crash) && bf_key_has_fault(&other->key) &&
	       strstr(BF_PATH(",%s,", crash->key.fault), BF_PATH(",%s,", other->key.fault));
}

/* Crashes have better evidence than their scenarios: their sites and circumstances. */
static bool share_scenarios(const struct bf_group_member *earlier,
			    const struct bf_group_member *later)
{
	const struct bf_finding *a = earlier->defect->finding, *b = later->defect->finding;

	return json_equal(earlier->scenarios, later->scenarios) && !(is_crash(a) && is_crash(b)) &&
	       ((is_aftermath(earlier) && is_aftermath(later)) || crashes_on_fault(a, b));
}

/* A missing lock lets many pairs of functions race. */
static bool race_alike(const struct bf_finding *a, const struct bf_finding *b)
{
	return bf_key_is_of(&a->key, "threads.race") && SAME(a, b, key.check) &&
	       ((SAME(a, b, key.operation) && SAME(a, b, key.fault)) ||
		(!strcmp(a->key.operation, b->key.fault) &&
		 !strcmp(a->key.fault, b->key.operation)));
}

/* Why the two likely have one cause, or NULL. */
static const char *find_link(const struct bf_group_member *earlier,
			     const struct bf_group_member *later)
{
	const struct bf_finding *a = earlier->defect->finding, *b = later->defect->finding;

	if (!SAME(a, b, key.provider))
		return NULL;
	if (a->known)
		return a->defect[0] && SAME(a, b, defect) ? "the same entry of the baseline" : NULL;
	if (crash_alike(a, b))
		return "the same call fails at the same place or in the same circumstances";
	if (race_alike(a, b))
		return "the same two calls race, in other functions";
	if (differ_in_operation(a, b))
		return "the same fault and outcome, with another operation";
	if (give_one_error(a, b))
		return "the same wrong answer, to another fault";
	if (spoil_alike(earlier, later))
		return "the same is wrong with another operation, in the same scenario";
	if (restates(earlier, later))
		return "an expect line and the judge object to the same operation, in the same "
		       "scenario";
	if (share_scenarios(earlier, later))
		return "the same scenarios show both, and no other shows either";
	return NULL;
}

static void add_member(struct bf_groups *groups, struct bf_group_member member)
{
	struct bf_group *group = NULL;

	for (size_t i = 0; i < groups->count && !member.link; i++) {
		group = &groups->items[i];
		for (size_t at = 0; at < group->count && !member.link; at++)
			member.link = find_link(&group->members[at], &member);
	}
	if (!member.link) {
		groups->items = bf_reserve(groups->items, &groups->capacity, groups->count + 1,
					   sizeof(*groups->items));
		group = &groups->items[groups->count++];
		*group = (struct bf_group){ 0 };
	}
	group->members =
		bf_reserve(group->members, &group->capacity, group->count + 1, sizeof(member));
	group->members[group->count++] = member;
}

/* For each defect's id, the set of the scenarios that met it, in the results' order. */
static json_t *collect_scenarios(const struct bf_results *results)
{
	json_t *sets = json_object();

	for (size_t i = 0; i < results->count; i++) {
		const char *name = results->items[i].name, *cursor = results->items[i].findings;
		char id[BF_FINDING_ID_SIZE];

		while (bf_next_finding_id(&cursor, id)) {
			if (!json_object_get(sets, id))
				json_object_set_new(sets, id, json_object());
			json_object_set_new_nocheck(
				json_object_get(sets, id),
				BF_PATH("%.*s", (int)bf_scenario_length(name), name), json_true());
		}
	}
	return sets;
}

static bool is_doubtful(const struct bf_finding *finding)
{
	return finding->has_standing && finding->standing == BF_STANDING_UNWITNESSED;
}

/* Of equal harm, what is sure comes first, and then what was met most often. */
static int compare_members(const void *left, const void *right)
{
	const struct bf_group_member *a = left, *b = right;
	int order = (int)a->harm - (int)b->harm;

	order = order ?: is_doubtful(a->defect->finding) - is_doubtful(b->defect->finding);
	order = order
			?: (a->defect->count < b->defect->count) -
				   (a->defect->count > b->defect->count);
	return order ?: strcmp(a->defect->finding->id, b->defect->finding->id);
}

void bf_groups_fill(struct bf_groups *groups, const struct bf_combined *combined, bool known)
{
	size_t first = known ? combined->new_count : 0;
	size_t count = known ? combined->defect_count - first : combined->new_count;
	struct bf_group_member *members = bf_alloc(count, sizeof(*members));
	json_t *scenarios = collect_scenarios(&combined->results);

	for (size_t i = 0; i < count; i++) {
		const struct bf_merged_defect *defect = &combined->defects[first + i];

		members[i] = (struct bf_group_member){
			.defect = defect,
			.harm = bf_finding_harm(defect->finding),
			.scenarios = json_incref(json_object_get(scenarios, defect->finding->id)),
		};
	}
	qsort(members, count, sizeof(*members), compare_members);
	*groups = (struct bf_groups){ 0 };
	for (size_t i = 0; i < count; i++)
		add_member(groups, members[i]);
	json_decref(scenarios);
	free(members);
}

void bf_groups_free(struct bf_groups *groups)
{
	for (size_t i = 0; i < groups->count; i++) {
		for (size_t at = 0; at < groups->items[i].count; at++)
			json_decref(groups->items[i].members[at].scenarios);
		free(groups->items[i].members);
	}
	free(groups->items);
}
