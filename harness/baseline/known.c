#include "harness/baseline/known.h"

#include <stdlib.h>
#include <string.h>

#include "harness/baseline/reproducer.h"
#include "harness/trace/hosts.h"
#include "harness/trigger/circumstances.h"

const char *const bf_entry_state_names[BF_ENTRY_STATES] = {
	[BF_ENTRY_UNTRIED] = "untried",	  [BF_ENTRY_SHOWN] = "shown",
	[BF_ENTRY_PRESUMED] = "presumed", [BF_ENTRY_FIXED] = "fixed",
	[BF_ENTRY_ABSENT] = "absent",
};

static bool lists(const json_t *list, const char *word)
{
	for (size_t i = 0; i < json_array_size(list); i++)
		if (!strcmp(json_string_value(json_array_get(list, i)) ?: "", word))
			return true;
	return false;
}

static int add_trigger(struct bf_known_defects *defects, const struct bf_strings *patterns,
		       const char *repair, bf_trigger_set *trigger, struct bf_error *error)
{
	struct bf_error cause;
	int index = bf_triggers_add(&defects->triggers, patterns->items, patterns->count, repair,
				    &cause);

	if (index < 0)
		return bf_fail(error, BF_EXIT_USAGE, "%s: %.800s", defects->baseline->path,
			       cause.message);
	*trigger = BF_TRIGGER(index);
	return 0;
}

static int add_shapes(struct bf_known_defects *defects, struct bf_error *error)
{
	const json_t *list = json_object_get(bf_format1_words("none"), "unless");
	struct bf_strings patterns = { 0 };
	int status;

	for (size_t i = 0; i < json_array_size(list); i++)
		bf_strings_add(&patterns, json_string_value(json_array_get(list, i)) ?: "");
	status = add_trigger(defects, &patterns, NULL, &defects->shaped, error);
	bf_strings_free(&patterns);
	return status;
}

/* Entries of format 1 that stand for one word share its trigger. */
static bf_trigger_set shared_trigger(const struct bf_known_defects *defects,
				     const struct bf_known *entry)
{
	for (size_t i = 0; i < defects->count; i++) {
		const struct bf_known *other = defects->items[i].entry;

		if (defects->items[i].trigger && other->trigger.items[0] == entry->trigger.items[0])
			return defects->items[i].trigger;
	}
	return 0;
}

static int add_fatal_call(struct bf_known_defects *defects, const char *text,
			  struct bf_error *error)
{
	struct bf_avoidances *calls = &defects->fatal_calls;

	if (calls->count == BF_COUNT(calls->items))
		return bf_fail(error, BF_EXIT_USAGE, "%s: over %zu entries for %s have \"avoid\"",
			       defects->baseline->path, calls->count, defects->device.name);
	if (bf_parse_avoidance(text, &calls->items[calls->count++]))
		return 0;
	return bf_fail(error, BF_EXIT_USAGE,
		       "%s: \"avoid\": \"%s\" is not an operation and its circumstances",
		       defects->baseline->path, text);
}

static bool may_harm_process(const struct bf_known *entry)
{
	static const char *const harms[] = { "crash", "sanitizer", "hang", "leak" };
	const struct bf_strings *checks = &entry->key[BF_KEY_CHECK];

	/* What fails no check but a sanitizer's leaves a build without one as it was. */
	if (entry->needs_sanitizer && !bf_has_sanitizer() && checks->count == 1 &&
	    bf_strings_contain(checks, "sanitizer"))
		return false;
	for (size_t i = 0; i < checks->count * BF_COUNT(harms); i++)
		if (strcasestr(checks->items[i / BF_COUNT(harms)], harms[i % BF_COUNT(harms)]))
			return true;
	return !checks->count;
}

/* The kernel says some things only once, so its silence at a second try would prove nothing. */
static bool can_be_tried(const struct bf_known *entry)
{
	return entry->format > 1 && !entry->takes_host_down &&
	       entry->reproducers.count + entry->programs.count &&
	       !bf_strings_contain(&entry->key[BF_KEY_OPERATION], "host");
}

static int add_entry(struct bf_known_defects *defects, const struct bf_known *entry,
		     const struct bf_device hosts[BF_SIDES], struct bf_error *error)
{
	struct bf_known_defect defect = { .entry = entry };

	for (enum bf_side host = 0; host < BF_SIDES; host++)
		defect.concerns |= bf_known_concerns(entry, &hosts[host]) << host;
	if (!defect.concerns)
		return 0;
	BF_SET_TEXT(defect.provider, hosts[defect.concerns == BF_BLAME_PEER].provider);
	if (!can_be_tried(entry))
		bf_known_presume(defects, &defect);
	if (defect.state == BF_ENTRY_ABSENT)
		return 0;
	if (entry->trigger.count)
		defect.trigger = shared_trigger(defects, entry);
	if ((entry->trigger.count && !defect.trigger &&
	     add_trigger(defects, &entry->trigger, entry->repair, &defect.trigger, error)) ||
	    (entry->format == 1 && !defects->shaped && add_shapes(defects, error)) ||
	    (entry->avoid && add_fatal_call(defects, entry->avoid, error)))
		return -1;
	defects->fatal |= entry->takes_host_down ? defect.trigger : 0;
	defects->damaging |= may_harm_process(entry) ? defect.trigger : 0;
	defects->items[defects->count++] = defect;
	return 0;
}

struct bf_known_defects *bf_known_defects_new(const struct bf_baseline *baseline,
					      const struct bf_device *device, const char *kernel,
					      struct bf_error *error)
{
	struct bf_known_defects *defects = bf_alloc(1, sizeof(*defects));
	const struct bf_device hosts[] = { bf_device_of_host(device, BF_SIDE_LOCAL),
					   bf_device_of_host(device, BF_SIDE_PEER) };
	int status = bf_circumstances_load(error);

	defects->baseline = baseline;
	defects->device = *device;
	defects->kernel = kernel;
	defects->items = bf_alloc(baseline->count, sizeof(*defects->items));
	for (size_t i = 0; i < baseline->count && !status; i++)
		status = add_entry(defects, &baseline->entries[i], hosts, error);
	if (!status)
		return defects;
	bf_known_defects_free(defects);
	return NULL;
}

void bf_known_defects_free(struct bf_known_defects *defects)
{
	if (defects)
		free(defects->items);
	free(defects);
}

void bf_known_presume(const struct bf_known_defects *defects, struct bf_known_defect *defect)
{
	enum bf_blame hosts = bf_known_hosts(defect->entry, &defects->device, defects->kernel);

	defect->state = hosts ? BF_ENTRY_PRESUMED : BF_ENTRY_ABSENT;
	defect->lacked_by = BF_BLAME_BOTH & ~(hosts ?: defect->concerns);
}

bf_trigger_set bf_known_triggers(const struct bf_known_defects *defects)
{
	bf_trigger_set triggers = 0;

	for (size_t i = 0; i < defects->count; i++)
		triggers |= bf_known_counts(&defects->items[i]) ? defects->items[i].trigger : 0;
	return triggers;
}

/* A key names the first host's provider until the finding is blamed. */
static struct bf_key key_under(const struct bf_known_defect *defect,
			       const struct bf_finding *finding)
{
	struct bf_key key = finding->key;

	if (defect->concerns != BF_BLAME_BOTH)
		BF_SET_TEXT(key.provider, defect->provider);
	return key;
}

bool bf_known_has_symptom(const struct bf_known_defects *defects,
			  const struct bf_known_defect *defect, const struct bf_finding *finding)
{
	struct bf_key key = key_under(defect, finding);

	if (bf_known_needs_experiment(defect->entry) || !bf_known_fits(defect->entry, &key))
		return false;
	return defect->entry->format > 1 || !(finding->candidates.direct & defects->shaped) ||
	       strcmp(key.fault, "none") != 0 ||
	       !lists(json_object_get(bf_format1_words("none"), "check"), key.check);
}

/* All objects share their process's memory, so a stray write may show on any of them. */
bool bf_known_may_cause(const struct bf_known_defect *defect, const struct bf_finding *finding)
{
	const struct bf_candidates *candidates = &finding->candidates;
	bool is_of_memory = !strcmp(finding->kind, "memory");
	struct bf_key key = key_under(defect, finding);

	return (defect->trigger & (is_of_memory ? candidates->met : candidates->touched)) &&
	       bf_known_needs_experiment(defect->entry) && bf_known_fits(defect->entry, &key);
}

bool bf_known_may_explain(const struct bf_known_defects *defects, const struct bf_finding *finding)
{
	for (size_t i = 0; i < defects->count; i++) {
		const struct bf_known_defect *defect = &defects->items[i];

		if ((bf_known_counts(defect) || defect->state == BF_ENTRY_UNTRIED) &&
		    (bf_known_has_symptom(defects, defect, finding) ||
		     bf_known_may_cause(defect, finding)))
			return true;
	}
	return false;
}

void bf_known_defect_mark(const struct bf_known_defect *defect, struct bf_finding *finding)
{
	finding->key = key_under(defect, finding);
	if (!bf_known_needs_experiment(defect->entry))
		bf_known_fits(defect->entry, &finding->key);
	bf_known_mark(defect->entry, defect->state == BF_ENTRY_PRESUMED, finding);
	finding->is_of_one_host = defect->lacked_by && !bf_known_needs_experiment(defect->entry);
	/* The same symptom of the other host is another finding, so this one takes the entry's id.
	 */
	if (finding->is_of_one_host)
		bf_finding_take_defects_id(finding);
}

bool bf_known_mark_by_symptom(const struct bf_known_defects *defects, struct bf_finding *finding)
{
	for (size_t i = 0; i < defects->count; i++) {
		const struct bf_known_defect *defect = &defects->items[i];

		if (bf_known_counts(defect) && bf_known_has_symptom(defects, defect, finding) &&
		    bf_known_fits_blame(defect, finding)) {
			bf_known_defect_mark(defect, finding);
			return true;
		}
	}
	return false;
}

void bf_known_presume_cause(const struct bf_known_defects *defects, struct bf_finding *finding)
{
	for (size_t i = 0; i < defects->count && !finding->known; i++)
		if (bf_known_counts(&defects->items[i]) &&
		    bf_known_may_cause(&defects->items[i], finding) &&
		    bf_known_fits_blame(&defects->items[i], finding))
			bf_known_mark(defects->items[i].entry, true, finding);
}

json_t *bf_known_states(const struct bf_known_defects *defects)
{
	json_t *states = json_object();

	for (size_t i = 0; i < defects->count; i++) {
		const struct bf_known_defect *defect = &defects->items[i];

		if (defect->entry->format > 1 && defect->state != BF_ENTRY_UNTRIED)
			json_object_set_new(states, defect->entry->name,
					    json_string(bf_entry_state_names[defect->state]));
	}
	return states;
}
