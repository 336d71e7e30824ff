/* The entries of a baseline, and which findings and cases they match. */
#include "harness/baseline/baseline.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "harness/trace/hosts.h"
#include "src/util/version.h"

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

bool bf_known_concerns(const struct bf_known *known, const struct bf_device *device)
{
	return any_means(&known->key[BF_KEY_PROVIDER], device->provider) &&
	       (!known->device || !fnmatch(known->device, device->name, 0)) &&
	       (!known->fixed_in || !bf_range_holds(known->fixed_in, device->library));
}

bool bf_known_applies(const struct bf_known *known, const struct bf_device *device,
		      const char *kernel)
{
	struct utsname host;

	if (!bf_known_concerns(known, device))
		return false;
	if (known->kernel && !kernel)
		kernel = uname(&host) ? "" : host.release;
	return bf_range_holds(known->kernel, kernel) &&
	       bf_range_holds(known->library, device->library) &&
	       bf_range_holds(known->firmware, device->firmware);
}

static bool names_both_functions(const struct bf_known *known)
{
	const struct bf_strings *races = &known->key[BF_KEY_EXPECTED];

	for (size_t i = 0; i < races->count; i++)
		if (fnmatch("ordered:*,*", races->items[i], 0) || strchr(races->items[i], '*'))
			return false;
	return races->count;
}

/* Only a trigger, or the functions of a race, keep a wildcard from hiding other defects. */
bool bf_known_takes_wildcard(const struct bf_known *known, enum bf_key_part part, const char *text)
{
	if (bf_known_needs_experiment(known))
		return true;
	if (part == BF_KEY_OPERATION || part == BF_KEY_FAULT)
		return names_both_functions(known);
	return part == BF_KEY_EXPECTED &&
	       (!fnmatch("ordered:[a-z_]*,*", text, 0) || !fnmatch("ordered:*,[a-z_]*", text, 0));
}

static bool any_matches(const struct bf_known *known, enum bf_key_part part, const char *value)
{
	const struct bf_strings *patterns = &known->key[part];

	for (size_t i = 0; i < patterns->count; i++)
		if (strchr(patterns->items[i], '*') &&
		    bf_known_takes_wildcard(known, part, patterns->items[i]) &&
		    !fnmatch(patterns->items[i], value, FNM_CASEFOLD))
			return true;
	return false;
}

static bool allows(const struct bf_known *known, enum bf_key_part part, const struct bf_key *key)
{
	const struct bf_strings *alternatives = &known->key[part];
	const char *value = bf_key_part(key, part);

	/* A repair that takes a call away also takes its races, whatever their cause. */
	if (!alternatives->count)
		return part != BF_KEY_CHECK || !bf_key_is_of(key, "threads");
	return any_means(alternatives, value) || any_matches(known, part, value);
}

bool bf_known_fits(const struct bf_known *known, struct bf_key *key)
{
	const struct bf_strings *faults = &known->key[BF_KEY_FAULT];

	for (enum bf_key_part part = 0; part < BF_KEY_PARTS; part++)
		if (part != BF_KEY_FAULT && !allows(known, part, key))
			return false;
	if (!bf_key_is_crash(key) || !faults->count)
		return allows(known, BF_KEY_FAULT, key);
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

/* A defect with a trigger is one finding, whatever its symptoms. */
void bf_known_mark(const struct bf_known *known, bool is_presumed, struct bf_finding *finding)
{
	finding->known = true;
	finding->presumed = is_presumed;
	BF_SET_TEXT(finding->reason, known->reason);
	BF_SET_TEXT(finding->defect, known->name ?: "");
	if (bf_known_needs_experiment(known))
		bf_finding_take_defects_id(finding);
	else
		bf_key_id(&finding->key, finding->id);
}

const struct bf_known *bf_baseline_presume(const struct bf_baseline *baseline,
					   const struct bf_device *device, const char *kernel,
					   struct bf_finding *finding)
{
	for (size_t i = 0; i < baseline->count; i++) {
		const struct bf_known *known = &baseline->entries[i];

		if (bf_known_needs_experiment(known) || !bf_known_applies(known, device, kernel) ||
		    !bf_known_fits(known, &finding->key))
			continue;
		bf_known_mark(known, true, finding);
		return known;
	}
	return NULL;
}

char *bf_reproducer_path(const struct bf_baseline *baseline, const char *reproducer)
{
	int folder_length = reproducer[0] == '/' ? 0 : basename(baseline->path) - baseline->path;

	return bf_format("%.*s%s", folder_length, baseline->path, reproducer);
}

static bool is_same_file(const struct bf_baseline *baseline, const char *reproducer,
			 const char *path)
{
	char *whole = bf_reproducer_path(baseline, reproducer);
	char ours[PATH_MAX], theirs[PATH_MAX];
	bool is_same = realpath(whole, theirs) && realpath(path, ours) && !strcmp(ours, theirs);

	free(whole);
	return is_same;
}

/* The names first, which spares nearly every case the system calls. */
static bool is_reproducer(const struct bf_baseline *baseline, const struct bf_known *known,
			  const char *path, const char *file)
{
	for (size_t i = 0; i < known->reproducers.count; i++)
		if (!strcmp(basename(known->reproducers.items[i]), file) &&
		    is_same_file(baseline, known->reproducers.items[i], path))
			return true;
	return false;
}

static bool lists_case(const struct bf_known *known, const char *name)
{
	for (size_t i = 0; i < known->cases.count; i++)
		if (!fnmatch(known->cases.items[i], name, 0))
			return true;
	return false;
}

enum bf_blame bf_known_hosts(const struct bf_known *known, const struct bf_device *device,
			     const char *kernel)
{
	enum bf_blame hosts = 0;

	if (!bf_has_second_host(device))
		return bf_known_applies(known, device, kernel) ? BF_BLAME_BOTH : 0;
	for (enum bf_side host = 0; host < BF_SIDES; host++) {
		struct bf_device own = bf_device_of_host(device, host);

		if (bf_known_applies(known, &own, host ? device->far.kernel : kernel))
			hosts |= BF_BIT(host);
	}
	return hosts;
}

const struct bf_known *bf_baseline_forbids(const struct bf_baseline *baseline,
					   const struct bf_device *device, const char *name)
{
	for (size_t i = 0; i < baseline->count; i++) {
		const struct bf_known *known = &baseline->entries[i];

		if (known->takes_host_down && lists_case(known, name) &&
		    bf_known_hosts(known, device, NULL))
			return known;
	}
	return NULL;
}

const struct bf_known *bf_baseline_expects(const struct bf_baseline *baseline,
					   const struct bf_device *device, const char *kernel,
					   const char *name, const char *path)
{
	const char *file = basename(path);

	for (size_t i = 0; i < baseline->count; i++) {
		const struct bf_known *known = &baseline->entries[i];

		if ((known->cases.count ? lists_case(known, name)
					: is_reproducer(baseline, known, path, file)) &&
		    bf_known_applies(known, device, kernel))
			return known;
	}
	return NULL;
}

struct bf_known *bf_baseline_add(struct bf_baseline *baseline)
{
	baseline->entries = bf_reserve(baseline->entries, &baseline->capacity, ++baseline->count,
				       sizeof(*baseline->entries));
	return memset(&baseline->entries[baseline->count - 1], 0, sizeof(*baseline->entries));
}

void bf_baseline_free(struct bf_baseline *baseline)
{
	for (size_t i = 0; i < baseline->count; i++) {
		struct bf_known *known = &baseline->entries[i];

		for (enum bf_key_part part = 0; part < BF_KEY_PARTS; part++)
			bf_strings_free(&known->key[part]);
		bf_strings_free(&known->cases);
		bf_strings_free(&known->trigger);
		bf_strings_free(&known->reproducers);
		bf_strings_free(&known->programs);
	}
	free(baseline->entries);
	free(baseline->path);
	json_decref(baseline->document);
	*baseline = (struct bf_baseline){ 0 };
}
