#include "src/vnic/device/delays.h"

#define SHORTEST_DELAY 1000
/* By the seed, the longest delay is 32, 64, 128 or 256 times that. */
#define LEAST_DOUBLINGS 5
#define SPEEDS 4

uint32_t bf_nic_random(void)
{
	bf_nic.random = bf_nic.random * 6364136223846793005ULL + 1442695040888963407ULL;
	return bf_nic.random >> 32;
}

uint64_t bf_nic_delay(void)
{
	unsigned doublings = LEAST_DOUBLINGS + bf_nic.seed % SPEEDS;

	return bf_nic.seed ? (uint64_t)SHORTEST_DELAY << bf_nic_random() % (doublings + 1) : 0;
}

uint64_t bf_nic_qp_delay(struct nic_qp *qp)
{
	if (!bf_nic.seed || bf_nic_random() % (2 + qp->work_since_idle++))
		return 0;
	return bf_nic_delay();
}
