/* A site's file amends its own provider's profile, and a bad one is refused with the cause. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/judge/contract.h"

#include <cmocka.h>

#define SITE(provider, entries)                                                                    \
	"{\"format\":1,\"provider\":\"" provider "\",\"entries\":{" entries "}}"
#define ENTRY(name, value) "\"" name "\":{\"value\":" value ",\"source\":\"the manual\"}"

static struct bf_profile *load(const char *provider, const char *site, struct bf_error *error)
{
	int descriptor = memfd_create("site", 0);
	char *path = bf_format("/proc/self/fd/%d", descriptor);
	struct bf_device device = { 0 };
	struct bf_profile *profile;

	snprintf(device.provider, sizeof(device.provider), "%s", provider);
	if (site)
		assert_int_equal(write(descriptor, site, strlen(site)), strlen(site));
	profile = bf_profile_load(&device, site ? path : NULL, error);
	close(descriptor);
	free(path);
	return profile;
}

static uint64_t lkey_bits(const char *provider, const char *site)
{
	struct bf_error error;
	struct bf_profile *profile = load(provider, site, &error);
	uint64_t bits;

	if (!profile) {
		fail_msg("%s", error.message);
		return 0;
	}
	bits = profile->lkey_bits;
	bf_profile_free(profile);
	return bits;
}

static void files_amend_the_contract_in_turn(void **state BF_UNUSED)
{
	static const char *const providers[] = { "mlx5", "rxe", "siw", "unheard_of" };

	for (size_t i = 0; i < BF_COUNT(providers); i++)
		assert_int_equal(lkey_bits(providers[i], NULL), 32);
	assert_int_equal(lkey_bits("efa", NULL), 24);
	assert_int_equal(lkey_bits("efa", SITE("efa", ENTRY("lkey_bits", "20"))), 20);
	assert_int_equal(lkey_bits("efa", SITE("mlx5", ENTRY("lkey_bits", "20"))), 24);
}

static void a_bad_file_is_refused(void **state BF_UNUSED)
{
	static const char *const text_and_error[][2] = {
		{ "{\n,", ":2:1: " },
		{ "{\"format\":2}", "is newer than" },
		{ "{\"format\":1}", "a profile needs" },
		{ SITE("efa", ENTRY("colour", "1")), "entry \"colour\": there is no such entry" },
		{ SITE("efa", "\"lkey_bits\":{\"value\":8}"), "\"source\"" },
		{ SITE("efa", ENTRY("lkey_bits", "33")), "from 1 to 32" },
		{ SITE("efa", ENTRY("status.bad_rkey", "[\"fine\"]")), "unknown word" },
		{ SITE("efa", ENTRY("errno.queue_full", "[\"ok\"]")), "unknown errno" },
	};

	for (size_t i = 0; i < BF_COUNT(text_and_error); i++) {
		struct bf_error error;

		assert_null(load("efa", text_and_error[i][0], &error));
		assert_int_equal(error.status, BF_EXIT_USAGE);
		if (!strstr(error.message, text_and_error[i][1]))
			fail_msg("\"%s\" in place of \"%s\"", error.message, text_and_error[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(files_amend_the_contract_in_turn),
		cmocka_unit_test(a_bad_file_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
