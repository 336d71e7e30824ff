/* Matching findings and cases against a baseline. */
#include "run/baseline.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "run/version.h"

static const struct {
	const char *name;
	size_t offset;
} parts[BF_KEY_PARTS] = {
	[BF_KEY_PROVIDER] = { "provider", offsetof(struct bf_key, provider) },
	[BF_KEY_OPERATION] = { "operation", offsetof(struct bf_key, operation) },
	[BF_KEY_CHECK] = { "check", offsetof(struct bf_key, check) },
	[BF_KEY_FAULT] = { "fault", offsetof(struct bf_key, fault) },
	[BF_KEY_EXPECTED] = { "expected", offsetof(struct bf_key, expected) },
	[BF_KEY_OBSERVED] = { "observed", offsetof(struct bf_key, observed) },
};

const char *bf_key_part_name(enum bf_key_part part)
{
	return parts[part].name;
}

const char *bf_key_part(const struct bf_key *key, enum bf_key_part part)
{
	return (const char *)key + parts[part].offset;
}

/* Whether a person who typed `typed` meant `value`: in any case, or as verbs spells it. */
static bool means(const char *typed, const char *value)
{
	static const char *const prefixes[] = { "", "IBV_WC_", "IBV_EVENT_", "IBV_QPS_" };

	for (size_t i = 0; i < BF_COUNT(prefixes); i++)
		if (!strncasecmp(typed, prefixes[i], strlen(prefixes[i])) &&
		    !strcasecmp(typed + strlen(prefixes[i]), value))
			return true;
	return false;
}

static bool any_means(const struct bf_strings *alternatives, const char *value)
{
	for (size_t i = 0; i < alternatives->count; i++)
		if (means(alternatives->items[i], value))
			return true;
	return false;
}

bool bf_known_applies(const struct bf_known *known, const struct bf_device *device,
		      const char *kernel)
{
	struct utsname host;

	if (!any_means(&known->key[BF_KEY_PROVIDER], device->provider))
		return false;
	if (known->kernel && !kernel)
		kernel = uname(&host) ? "" : host.release;
	return (!known->device || !fnmatch(known->device, device->name, 0)) &&
	       bf_range_holds(known->kernel, kernel) &&
	       bf_range_holds(known->library, device->library) &&
	       bf_range_holds(known->firmware, device->firmware);
}

/* A crash that matches takes the entry's circumstances. */
static bool knows_key(const struct bf_known *known, struct bf_key *key)
{
	const struct bf_strings *faults = &known->key[BF_KEY_FAULT];

	for (enum bf_key_part part = 0; part < BF_KEY_PARTS; part++)
		if (part != BF_KEY_FAULT && !any_means(&known->key[part], bf_key_part(key, part)))
			return false;
	if (!bf_key_is_crash(key))
		return any_means(faults, key->fault);
	for (size_t i = 0; i < faults->count; i++) {
		struct bf_key general = *key;

		BF_SET_TEXT(general.fault, faults->items[i]);
		bf_circumstances_sort(general.fault, sizeof(general.fault));
		if (bf_key_covers(&general, key)) {
			*key = general;
			return true;
		}
	}
	return false;
}

bool bf_parse_avoidance(const char *text, struct bf_avoidance *avoidance)
{
	struct bf_key key = { .check = "crash" };
	int length = strcspn(text, " ");

	snprintf(key.operation, sizeof(key.operation), "%.*s", length, text);
	BF_SET_TEXT(key.fault, text + length + strspn(text + length, " "));
	return bf_key_avoidance(&key, avoidance);
}

/* The title starts with the operation and the fault, and goes on with the symptom. */
static void rename_finding(struct bf_finding *finding, const struct bf_key *key)
{
	const char *symptom = strchr(finding->title, ':');
	bool keeps_symptom = !strcmp(key->check, finding->key.check) ||
			     !strcmp(key->check, "aftermath") || finding->hazards;

	if (symptom && keeps_symptom) {
		char *title = bf_format("%s [%s]%s", key->operation, key->fault, symptom);

		BF_SET_TEXT(finding->title, title);
		free(title);
	}
	finding->key = *key;
}

static bool knows_own_key(const struct bf_known *known, struct bf_finding *finding)
{
	return knows_key(known, &finding->key);
}

/* An aftermath is keyed by the program's last hazard, but may be that of an earlier one. */
static bool knows_hazard(const struct bf_known *known, struct bf_finding *finding)
{
	struct bf_key key = finding->key;

	for (unsigned hazard = 0; hazard < BF_HAZARD_COUNT; hazard++) {
		if (!(finding->hazards & BF_BIT(hazard)))
			continue;
		BF_SET_TEXT(key.operation, bf_hazards[hazard].operation);
		BF_SET_TEXT(key.fault, bf_hazards[hazard].name);
		if (knows_key(known, &key)) {
			rename_finding(finding, &key);
			return true;
		}
	}
	return false;
}

static bool knows_alias(const struct bf_known *known, struct bf_finding *finding)
{
	struct bf_key key = finding->key;
	int length;

	for (const char *alias = finding->aliases;
	     sscanf(alias, "%39s %39s %511s %95s %95s%n", key.operation, key.check, key.fault,
		    key.expected, key.observed, &length) == 5;
	     alias += length)
		if (knows_key(known, &key)) {
			rename_finding(finding, &key);
			return true;
		}
	return false;
}

const struct bf_known *bf_baseline_mark(const struct bf_baseline *baseline,
					const struct bf_device *device, const char *kernel,
					struct bf_finding *finding)
{
	/* The closest name wins, whichever entry comes first. */
	static bool (*const ways[])(const struct bf_known *, struct bf_finding *) = {
		knows_own_key,
		knows_hazard,
		knows_alias,
	};

	for (size_t i = 0; i < BF_COUNT(ways) * baseline->count; i++) {
		const struct bf_known *known = &baseline->entries[i % baseline->count];

		if (!bf_known_applies(known, device, kernel) ||
		    !ways[i / baseline->count](known, finding))
			continue;
		finding->known = true;
		BF_SET_TEXT(finding->reason, known->reason);
		bf_key_id(&finding->key, finding->id);
		return known;
	}
	return NULL;
}

static bool is_reproducer(const struct bf_known *known, const char *path)
{
	char ours[PATH_MAX], theirs[PATH_MAX];

	/* The names first, which spares nearly every case the system calls. */
	return known->reproducer && !strcmp(basename(known->reproducer), basename(path)) &&
	       realpath(known->reproducer, theirs) && realpath(path, ours) && !strcmp(ours, theirs);
}

static bool lists_case(const struct bf_known *known, const char *name)
{
	for (size_t i = 0; i < known->cases.count; i++)
		if (!fnmatch(known->cases.items[i], name, 0))
			return true;
	return false;
}

const struct bf_known *bf_baseline_forbids(const struct bf_baseline *baseline,
					   const struct bf_device *device, const char *name)
{
	for (size_t i = 0; i < baseline->count; i++) {
		const struct bf_known *known = &baseline->entries[i];

		if (known->avoid && lists_case(known, name) &&
		    bf_known_applies(known, device, NULL))
			return known;
	}
	return NULL;
}

const struct bf_known *bf_baseline_expects(const struct bf_baseline *baseline,
					   const struct bf_device *device, const char *kernel,
					   const char *name, const char *path)
{
	for (size_t i = 0; i < baseline->count; i++) {
		const struct bf_known *known = &baseline->entries[i];

		if ((known->cases.count ? lists_case(known, name) : is_reproducer(known, path)) &&
		    bf_known_applies(known, device, kernel))
			return known;
	}
	return NULL;
}
