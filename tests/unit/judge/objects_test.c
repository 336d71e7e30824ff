/* The layer of objects by itself: their users, their events, reruns and keys. */
#include <setjmp.h>
#include <stdarg.h>

#include "harness/judge/objects/keys.h"

#include <cmocka.h>

static const struct bf_device device = { .features = BF_BIT(BF_HAS_ASYNC_EVENTS) };
static const struct bf_profile profile = { .lkey_bits = 32 };
static struct base base;
static struct objects objects;

static int set_up(void **unused BF_UNUSED)
{
	base = (struct base){ &device, .profile = &profile };
	objects = (struct objects){ .base = &base };
	return 0;
}

static int tear_down(void **unused BF_UNUSED)
{
	bfj_objects_free(&objects);
	bfj_base_free(&base);
	return 0;
}

/* The first object is the PD of all later ones. */
static void *create(enum bf_kind kind, size_t size)
{
	struct object *object;

	bf_set(&base.call, BF_F_ID, objects.by_id.count + 1);
	bf_set(&base.call, BF_F_PD, 1);
	object = bfj_create(&objects, kind, size, SURELY);
	object->domain = object->domain ?: object;
	return object;
}

static void an_object_keeps_its_pd(void **state BF_UNUSED)
{
	struct object *pd = create(BF_KIND_PD, sizeof(*pd));
	struct object *ah = create(BF_KIND_AH, sizeof(*ah));

	assert_ptr_equal(bfj_argument(&objects, BF_F_PD, BF_KIND_PD), pd);
	assert_null(bfj_argument(&objects, BF_F_PD, BF_KIND_CQ));
	assert_int_equal(pd->users[SURELY], 1);
	bfj_release_parents(ah);
	assert_int_equal(pd->users[SURELY], 0);
}

static void only_a_sure_event_is_due(void **state BF_UNUSED)
{
	struct object *qp = create(BF_KIND_QP, sizeof(*qp));

	bfj_expect_event(&objects, qp, EVENT(COMM_EST), MAYBE);
	assert_int_equal(objects.events_due, 0);
	bfj_expect_event(&objects, qp, ERROR_EVENTS, SURELY);
	assert_int_equal(objects.events_due, 1);
	bfj_waive_events(&objects, qp, ERROR_EVENTS);
	assert_int_equal(objects.events_due, 0);
	assert_int_equal(qp->events_allowed, EVENT(COMM_EST) | ERROR_EVENTS);
}

static void a_change_reruns_a_send_until_it_is_confirmed(void **state BF_UNUSED)
{
	struct progress first, second;
	struct stream stream = { 0 };
	struct usage usage = { 0 };
	bool dirty;

	bfj_add_stream(&objects, &stream);
	bfj_schedule(&objects, &stream, &first);
	bfj_schedule(&objects, &stream, &second);
	assert_ptr_equal(bfj_next_stream(&objects, &dirty), &stream);
	assert_false(dirty);
	bfj_note_usage(&objects, &usage, &first);
	bfj_rerun_users(&objects, &usage);
	assert_ptr_equal(bfj_next_stream(&objects, &dirty), &stream);
	assert_true(dirty);
	bfj_confirm_next(&objects, &stream);
	bfj_rerun_users(&objects, &usage);
	assert_null(bfj_next_stream(&objects, &dirty));
}

static void a_key_grants_its_range_with_its_rights(void **state BF_UNUSED)
{
	static const struct {
		struct bf_sge sge;
		uint32_t rights;
		const char *cause;
		uint64_t granted;
	} cases[] = {
		{ { 0x1008, 8, 7 }, 0, "none", 8 },
		{ { 0x1008, 9, 7 }, 0, "range", 8 },
		{ { 0x1008, 8, 8 }, 0, "key", 0 },
		{ { 0x1008, 8, 7 }, IBV_ACCESS_LOCAL_WRITE, "rights", 0 },
	};
	struct object *pd = create(BF_KIND_PD, sizeof(*pd));
	struct region *mr = create(BF_KIND_MR, sizeof(*mr));
	struct extent extent;
	struct place place = { .extents = &extent, .capacity = 1 };

	mr->valid = true;
	mr->lkey = 7;
	mr->start = mr->address = 0x1000;
	mr->length = 16;
	bfj_publish_key(&objects, mr, mr->lkey, false);
	for (size_t i = 0; i < BF_COUNT(cases); i++) {
		struct key_use use = { .domain = pd, .rights = cases[i].rights };

		bfj_resolve(&objects, &use, &cases[i].sge, 1, UINT64_MAX, &place);
		assert_int_equal(place.faulty, i ? SURELY : NEVER);
		assert_string_equal(place.cause ?: "none", cases[i].cause);
		assert_int_equal(place.count ? extent.length : 0, cases[i].granted);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(an_object_keeps_its_pd, set_up, tear_down),
		cmocka_unit_test_setup_teardown(only_a_sure_event_is_due, set_up, tear_down),
		cmocka_unit_test_setup_teardown(a_change_reruns_a_send_until_it_is_confirmed,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(a_key_grants_its_range_with_its_rights, set_up,
						tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
