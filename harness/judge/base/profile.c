/* Reads profiles: the contract, amended by a provider's file and then by a site's. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "harness/judge/contract.h"
#include "harness/trace/hosts.h"
#include "src/util/files.h"
#include "src/util/lenient.h"
#include "src/util/resource.h"
#include "src/util/version.h"

#define PROFILE_FORMAT 1
#define MAX_KEY_BITS 32

enum setting_type {
	SETTING_BOOLEAN,
	SETTING_BITS,
	SETTING_FLAGS, /* words whose values are bits */
	SETTING_SET,   /* words whose values number the bits */
};

struct setting {
	const char *name;
	enum setting_type type;
	size_t offset;
	const struct bf_word *words;
};

/* clang-format off */
#define SETTING(name, type, words) { #name, SETTING_##type, offsetof(struct bf_profile, name), words }

static const struct setting settings[] = {
	SETTING(lkey_bits, BITS, NULL),
	SETTING(qp_num_bits, BITS, NULL),
	SETTING(receive_length_bits, BITS, NULL),
	SETTING(send_flags, FLAGS, bf_words_flags),
	SETTING(post_send_opcodes, SET, bf_words_op),
	SETTING(qp_attributes, FLAGS, bf_words_attributes),
	SETTING(exact_queue_depth, BOOLEAN, NULL),
	SETTING(refuses_posts_in_error, BOOLEAN, NULL),
	SETTING(sends_need_rts_once, BOOLEAN, NULL),
	SETTING(requires_signaled, BOOLEAN, NULL),
	SETTING(ignores_empty_sges, BOOLEAN, NULL),
	SETTING(has_list_end_key, BOOLEAN, NULL),
	SETTING(checks_empty_rdma, BOOLEAN, NULL),
	SETTING(unordered_queues, BOOLEAN, NULL),
	SETTING(errors_may_spare_qp, BOOLEAN, NULL),
	SETTING(purges_completions, BOOLEAN, NULL),
	SETTING(stale_completions_fail_poll, BOOLEAN, NULL),
	SETTING(omits_read_length, BOOLEAN, NULL),
	SETTING(rereg_keeps_translation, BOOLEAN, NULL),
	SETTING(refuses_sqd, BOOLEAN, NULL),
	SETTING(lacks_sqe, BOOLEAN, NULL),
	SETTING(drops_datagram_fence, BOOLEAN, NULL),
	SETTING(drops_ecn_bits, BOOLEAN, NULL),
	SETTING(flushes_take_no_room, BOOLEAN, NULL),
	SETTING(answers_in_software, BOOLEAN, NULL),
	SETTING(dm_refuses_optional_access, BOOLEAN, NULL),
	SETTING(accepts_early_posts, BOOLEAN, NULL),
	SETTING(may_not_flush, BOOLEAN, NULL),
	SETTING(understates_send_depth, BOOLEAN, NULL),
	SETTING(understates_roce_pkeys, BOOLEAN, NULL),
};
/* clang-format on */

static void set_contract(struct bf_profile *profile)
{
	for (size_t i = 0; i < FAULT_COUNT; i++) {
		profile->statuses[i] = bfj_faults[i].statuses;
		profile->receive_statuses[i] = bfj_faults[i].receive_statuses;
		profile->fault_grounds[i] = bfj_faults[i].grounds;
	}
	for (size_t i = 0; i < REFUSAL_COUNT; i++) {
		profile->errnos[i] = bfj_refusals[i].errnos;
		profile->errno_grounds[i] = bfj_refusals[i].grounds;
	}
	profile->lkey_bits = MAX_KEY_BITS;
	profile->qp_num_bits = MAX_KEY_BITS;
	profile->receive_length_bits = MAX_KEY_BITS;
	profile->send_flags = UINT64_MAX;
	profile->post_send_opcodes = UINT64_MAX;
	profile->qp_attributes = UINT64_MAX;
}

static const struct bf_word *find_word(const struct bf_word *words, const json_t *item)
{
	if (!json_is_string(item))
		return NULL;
	return bf_word_find(words, json_string_value(item), json_string_length(item));
}

/* These return NULL, or what is wrong with the value. */
static const char *read_words(const json_t *value, const struct bf_word *words, bool numbered,
			      uint64_t *set)
{
	*set = 0;
	if (!json_array_size(value))
		return "the value must be a list of words";
	for (size_t i = 0; i < json_array_size(value); i++) {
		const struct bf_word *word = find_word(words, json_array_get(value, i));

		if (!word)
			return "the value has an unknown word";
		*set |= numbered ? bfj_bit(word->value) : word->value;
	}
	return NULL;
}

static const char *read_statuses(const json_t *value, uint32_t *statuses)
{
	uint64_t set;
	const char *problem = read_words(value, bf_words_status, true, &set);

	*statuses = set;
	return problem;
}

static const char *read_errnos(const json_t *value, struct errnos *errnos)
{
	*errnos = (struct errnos){ 0 };
	if (!json_is_array(value) || json_array_size(value) >= MAX_ERRNOS)
		return "the value must be a list of at most 5 errno names";
	for (size_t i = 0; i < json_array_size(value); i++) {
		const struct bf_word *word = find_word(bf_words_result, json_array_get(value, i));

		if (!word || !word->value || word->value == BF_RESULT_REFUSED)
			return "the value has an unknown errno name";
		errnos->values[i] = word->value;
	}
	return NULL;
}

static const char *read_setting(const struct setting *setting, const json_t *value, void *member)
{
	if (setting->type == SETTING_BOOLEAN) {
		*(bool *)member = json_is_true(value);
		return json_is_boolean(value) ? NULL : "the value must be true or false";
	}
	if (setting->type != SETTING_BITS)
		return read_words(value, setting->words, setting->type == SETTING_SET, member);
	if (json_integer_value(value) < 1 || json_integer_value(value) > MAX_KEY_BITS)
		return "the value must be a number from 1 to 32";
	*(uint64_t *)member = json_integer_value(value);
	return NULL;
}

static const char *read_also(const json_t *value, uint32_t *statuses)
{
	*statuses = 0;
	return json_is_array(value) && !json_array_size(value) ? NULL
							       : read_statuses(value, statuses);
}

static const char *read_newer_code(const json_t *value, const char *library,
				   enum ibv_wc_status *status)
{
	const struct bf_word *word = find_word(bf_words_status, json_object_get(value, "status"));
	const char *range = json_string_value(json_object_get(value, "rdma-core"));

	if (!word || !range)
		return "the value needs a \"status\", and the versions of \"rdma-core\" that lack "
		       "it";
	if (bf_range_problem(range))
		return bf_range_problem(range);
	*status = bf_range_holds(range, library) ? word->value : 0;
	return NULL;
}

/* An entry that replaces a rule also replaces what the rule rests on. */
static const char *read_grounds(const json_t *entry, struct grounds *grounds)
{
	const json_t *standing = json_object_get(entry, "standing");
	const struct bf_word *word = find_word(bf_words_standing, standing);

	if (standing && !word)
		return "the standing must be \"documented\", \"witnessed\" or \"unwitnessed\"";
	grounds->standing = word ? word->value : BF_STANDING_DOCUMENTED;
	snprintf(grounds->basis, sizeof(grounds->basis), "%s",
		 json_string_value(json_object_get(entry, "source")));
	return NULL;
}

static bool is_named(const char *name, const char *prefix, const char *rest)
{
	return !strncmp(name, prefix, strlen(prefix)) && !strcmp(name + strlen(prefix), rest);
}

static const char *read_entry(struct bf_profile *profile, const struct bf_device *device,
			      const char *name, const json_t *entry)
{
	const json_t *value = json_object_get(entry, "value");

	if (!value || !json_string_length(json_object_get(entry, "source")))
		return "an entry needs a \"value\" and the \"source\" that shows the intent";
	for (size_t i = 0; i < BF_COUNT(settings); i++)
		if (!strcmp(name, settings[i].name))
			return read_setting(&settings[i], value,
					    (char *)profile + settings[i].offset);
	for (size_t i = 0; i < FAULT_COUNT; i++) {
		if (i == FAULT_NONE)
			continue;
		if (is_named(name, "status.", bfj_faults[i].name))
			return read_statuses(value, &profile->statuses[i])
				       ?: read_grounds(entry, &profile->fault_grounds[i]);
		if (is_named(name, "receive_status.", bfj_faults[i].name))
			return read_statuses(value, &profile->receive_statuses[i])
				       ?: read_grounds(entry, &profile->fault_grounds[i]);
	}
	for (size_t i = 0; i < SITUATION_COUNT; i++)
		if (is_named(name, "also.", bfj_situations[i].name))
			return read_also(value, &profile->also[i]);
	for (size_t i = 0; i < VENDOR_CODES; i++)
		if (is_named(name, "newer_code.", BF_PATH("%zu", i)))
			return read_newer_code(value, device->library, &profile->newer_codes[i]);
	for (size_t i = 0; i < REFUSAL_COUNT; i++)
		if (i != REFUSAL_NONE && is_named(name, "errno.", bfj_refusals[i].name))
			return read_errnos(value, &profile->errnos[i])
				       ?: read_grounds(entry, &profile->errno_grounds[i]);
	return "there is no such entry";
}

static int amend(struct bf_profile *profile, json_t *root, const struct bf_device *device,
		 const char *path, struct bf_error *error)
{
	json_int_t format = json_integer_value(json_object_get(root, "format"));
	const char *owner = json_string_value(json_object_get(root, "provider"));
	json_t *entries = json_object_get(root, "entries");
	struct bf_profile amended = *profile;
	const char *name;
	json_t *entry;

	if (format > PROFILE_FORMAT)
		return bf_fail(error, BF_EXIT_USAGE,
			       "%s: profile format %lld is newer than this badflow, which reads %d",
			       path, (long long)format, PROFILE_FORMAT);
	if (format < 1 || !owner || !json_is_object(entries))
		return bf_fail(error, BF_EXIT_USAGE,
			       "%s: a profile needs \"format\", \"provider\" and \"entries\"",
			       path);
	json_object_foreach(entries, name, entry) {
		const char *problem = read_entry(&amended, device, name, entry);

		if (problem)
			return bf_fail(error, BF_EXIT_USAGE, "%s: entry \"%s\": %s", path, name,
				       problem);
	}
	/* One run can cover several providers, so another's file is checked but not applied. */
	if (!strcasecmp(owner, device->provider))
		*profile = amended;
	return 0;
}

static int read_file(struct bf_profile *profile, const struct bf_device *device, const char *path,
		     struct bf_error *error)
{
	struct bf_lenient document;
	int result;

	if (bf_lenient_load(&document, path, error))
		return -1;
	result = amend(profile, document.root, device, path, error);
	bf_lenient_free(&document);
	return result;
}

static int read_shipped(struct bf_profile *profile, const struct bf_device *device,
			struct bf_error *error)
{
	char *folder = bf_resource_path("profiles", error);
	char *path;
	int result = 0;

	if (!folder)
		return -1;
	path = bf_format("%s/%s.json", folder, device->provider);
	/* The provider's name may come from a bundle, so it must not lead out of the folder. */
	if (!strchr(device->provider, '/') && !access(path, F_OK))
		result = read_file(profile, device, path, error);
	free(path);
	free(folder);
	return result;
}

static struct bf_profile *load(const struct bf_device *run, enum bf_side host, const char *override,
			       struct bf_error *error)
{
	struct bf_profile *profile = bf_alloc(1, sizeof(*profile));
	struct bf_device device = bf_device_of_host(run, host);

	set_contract(profile);
	if (read_shipped(profile, &device, error) ||
	    (override && read_file(profile, &device, override, error))) {
		free(profile);
		return NULL;
	}
	return profile;
}

/* How a request ends at a responder is the work of both devices. */
static void share_remote_outcomes(struct bf_profile *near, struct bf_profile *far)
{
	for (enum fault fault = 0; fault < FAULT_COUNT; fault++)
		if (bfj_faults[fault].remote)
			far->statuses[fault] = near->statuses[fault] |= far->statuses[fault];
	for (enum situation situation = 0; situation < SITUATION_COUNT; situation++)
		far->also[situation] = near->also[situation] |= far->also[situation];
	far->answers_in_software = near->answers_in_software |= far->answers_in_software;
}

struct bf_profile *bf_profile_load(const struct bf_device *device, const char *override,
				   struct bf_error *error)
{
	struct bf_profile *profile = load(device, BF_SIDE_LOCAL, override, error);

	if (!profile || !bf_has_second_host(device))
		return profile;
	profile->far = load(device, BF_SIDE_PEER, override, error);
	if (!profile->far) {
		free(profile);
		return NULL;
	}
	share_remote_outcomes(profile, profile->far);
	return profile;
}

void bf_profile_free(struct bf_profile *profile)
{
	if (profile)
		free(profile->far);
	free(profile);
}
