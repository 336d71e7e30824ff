#include "src/vnic/shim/shim.h"

#include <pthread.h>

struct shim bf_shim;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static __thread unsigned lock_depth __attribute__((tls_model("initial-exec")));

void bf_shim_lock(void)
{
	if (!lock_depth++)
		pthread_mutex_lock(&mutex);
}

void bf_shim_unlock(void)
{
	if (lock_depth == 1)
		pthread_mutex_unlock(&mutex);
	lock_depth--;
}

bool bf_shim_locked_by_me(void)
{
	return lock_depth;
}

bool bf_shim_must_fail(enum bf_vnic_choice choice)
{
	if (choice == BF_VNIC_FAIL_DESTROY && bf_shim.spares_destroys)
		return false;
	if (!bf_nic.choices[choice] || --bf_nic.choices[choice])
		return false;
	bf_shim.census.injected_failures++;
	return true;
}

/* Two errnos would tell the library that the kernel lacks the command, for good. */
int bf_shim_failure(void)
{
	int error = bf_nic.choices[BF_VNIC_FAIL_ERRNO] & UINT8_MAX;

	return !error || error == EPROTONOSUPPORT || error == ENOTTY ? ENOMEM : error;
}
