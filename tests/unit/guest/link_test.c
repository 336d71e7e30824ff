/* What the link between two guests does to packets. */
#include <setjmp.h>
#include <stdarg.h>

#include "cli/guest/link.h"

#include <cmocka.h>

#define PACKETS 10000
#define MILLISECOND 1000000ULL

static const uint8_t ipv4[64] = { [12] = 0x08, 0x00 }, arp[64] = { [12] = 0x08, 0x06 };

struct tally {
	unsigned copies[3], late;
	uint64_t digest;
};

/* One is sent each millisecond. */
static struct tally send_many(struct bf_link_faults faults, const uint8_t *frame)
{
	struct bf_link_fate fate = { .faults = &faults };
	struct tally tally = { 0 };

	for (uint64_t now = 0; now < PACKETS * MILLISECOND; now += MILLISECOND) {
		uint64_t arrivals[2];
		unsigned copies = bf_link_decide(&fate, frame, sizeof(ipv4), now, arrivals);

		tally.copies[copies]++;
		tally.late += copies && arrivals[0] > now + MILLISECOND;
		tally.digest = tally.digest * 31 + copies;
	}
	return tally;
}

static void each_fault_meets_its_share(BF_UNUSED void **state)
{
	assert_int_equal(send_many((struct bf_link_faults){ 0 }, ipv4).copies[1], PACKETS);
	assert_in_range(send_many((struct bf_link_faults){ .drop = 5 }, ipv4).copies[0], 400, 600);
	assert_in_range(send_many((struct bf_link_faults){ .duplicate = 5 }, ipv4).copies[2], 400,
			600);
	assert_in_range(send_many((struct bf_link_faults){ .reorder = 5 }, ipv4).late, 400, 600);
	assert_in_range(send_many((struct bf_link_faults){ .cut = 0.1 }, ipv4).copies[0], 990,
			1010);
	assert_int_equal(send_many((struct bf_link_faults){ .delay = 0.002 }, ipv4).late, PACKETS);
}

static void neighbours_are_always_found(BF_UNUSED void **state)
{
	assert_int_equal(send_many((struct bf_link_faults){ .drop = 100 }, ipv4).copies[0],
			 PACKETS);
	assert_int_equal(send_many((struct bf_link_faults){ .drop = 100 }, arp).copies[1], PACKETS);
}

static void the_seed_picks_the_packets(BF_UNUSED void **state)
{
	struct bf_link_faults faults = { .drop = 5, .seed = 1 };
	uint64_t first = send_many(faults, ipv4).digest;

	assert_true(send_many(faults, ipv4).digest == first);
	faults.seed = 2;
	assert_true(send_many(faults, ipv4).digest != first);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_fault_meets_its_share),
		cmocka_unit_test(neighbours_are_always_found),
		cmocka_unit_test(the_seed_picks_the_packets),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
