#include "src/vnic/control.h"

#include "src/vnic/core/lies.h"
#include "src/vnic/core/transport.h"
#include "src/vnic/hooks/descriptors.h"

#include <pthread.h>
#include <stdlib.h>

/* Timestamps start here, as some programs take 0 for none. */
#define FIRST_TIME 1000000000

static bool attached;

const char *bf_vnic_device_name(size_t index)
{
	return index < NIC_DEVICE_COUNT ? bf_nic_devices[index].name : NULL;
}

bool bf_vnic_is_device(const char *name)
{
	for (size_t i = 0; i < NIC_DEVICE_COUNT; i++)
		if (!strcmp(bf_nic_devices[i].name, name))
			return true;
	return false;
}

bool bf_vnic_attached(void)
{
	return __atomic_load_n(&attached, __ATOMIC_ACQUIRE);
}

static int attach(struct bf_error *error)
{
	const char *lie = getenv("BADFLOW_TEST_LIE");
	int cause;

	if (lie && *lie && !bf_vnic_lie(lie))
		return bf_fail(error, BF_EXIT_USAGE, "BADFLOW_TEST_LIE: there is no lie named %s",
			       lie);
	cause = bf_nic_memory_start();
	if (cause)
		return bf_fail(error, BF_EXIT_ENVIRONMENT,
			       "cannot reserve 1 GiB of address space for the virtual NIC: %s",
			       strerror(cause));
	bf_nic_link_hooks();
	bf_nic_devices_start();
	bf_nic.clock = FIRST_TIME;
	unsetenv("SYSFS_PATH");
	pthread_atfork(bf_nic_lock, bf_nic_unlock, bf_nic_unlock);
	__atomic_store_n(&attached, true, __ATOMIC_RELEASE);
	return 0;
}

int bf_vnic_attach(struct bf_error *error)
{
	int result;

	bf_nic_lock();
	result = attached ? 0 : attach(error);
	bf_nic_unlock();
	return result;
}

void bf_vnic_begin(void)
{
	bf_nic_lock();
	memset(bf_nic.choices, 0, sizeof(bf_nic.choices));
	bf_nic.clock = FIRST_TIME;
	bf_nic.ticks = 0;
	bf_nic_forget_complaints();
	bf_nic_devices_rewind();
	bf_nic_unlock();
}

bool bf_vnic_step(void)
{
	bool progress;

	bf_nic_lock();
	progress = bf_nic_step();
	bf_nic_unlock();
	return progress;
}

bool bf_vnic_advance(void)
{
	uint64_t deadline;
	bool progress;

	bf_nic_lock();
	deadline = bf_nic_last_deadline();
	bf_nic.clock = BF_MAX(bf_nic.clock, deadline);
	progress = deadline && bf_nic_step();
	bf_nic_unlock();
	return progress;
}

void bf_vnic_notice(void)
{
	bf_nic_lock();
	bf_nic_notice();
	bf_nic_unlock();
}

void bf_vnic_choose(enum bf_vnic_choice choice, uint64_t value)
{
	bf_nic_lock();
	if (attached && choice < BF_VNIC_CHOICE_COUNT)
		bf_nic.choices[choice] = value;
	if (choice == BF_VNIC_REORDER)
		bf_nic.random = value;
	bf_nic_unlock();
}

void bf_vnic_census(struct bf_vnic_census *census)
{
	bf_nic_lock();
	*census = bf_nic.census;
	bf_nic_unlock();
}

void bf_vnic_watch_wqes(void (*watch)(const struct bf_vnic_wqe *wqe, void *context), void *context)
{
	bf_nic_lock();
	bf_nic.watch = watch;
	bf_nic.watch_context = context;
	bf_nic_unlock();
}
