/*
 * What every part of the shim shares. The shim imitates the kernel for the libraries of this
 * process, and is the user of the device.
 *
 * Everything here and in the device runs with the lock held, unless it says otherwise. Nothing
 * takes memory from the heap. A function that returns int returns 0 or a positive errno.
 */
#ifndef BF_VNIC_SHIM_SHIM_H
#define BF_VNIC_SHIM_SHIM_H

#include "src/vnic/control.h"
#include "src/vnic/device/ports.h"

#include <errno.h>

struct shim {
	struct bf_vnic_census census; /* without the device's objects */
	bool is_hidden[NIC_DEVICE_COUNT];
	bool is_attached;
	bool spares_destroys;
	uint32_t program;				/* how many have begun */
	uint32_t failed_files, failed_files_at_listing; /* by `choose fail_file` */
	/* Under `badflow exec`: the device runs beside the program, on the real clock. */
	bool free_running;
	/* Optional. Called before a device is opened, and before and after each command. */
	int (*on_open)(void);
	void (*on_command)(void);
};

/* One a process, as the hooks are. */
extern struct shim bf_shim;

/* Needs no lock. */
static inline bool bf_shim_is_attached(void)
{
	return __atomic_load_n(&bf_shim.is_attached, __ATOMIC_ACQUIRE);
}

/* Returns as a system call does: 0, or -1 with errno set. */
static inline int bf_shim_result(int error)
{
	if (!error)
		return 0;
	errno = error;
	return -1;
}

/* The lock nests. */
void bf_shim_lock(void);
void bf_shim_unlock(void);
bool bf_shim_locked_by_me(void);

#define SHIM_LOCKED(expression)                                                                    \
	({                                                                                         \
		bf_shim_lock();                                                                    \
		__auto_type locked_result = (expression);                                          \
		bf_shim_unlock();                                                                  \
		locked_result;                                                                     \
	})

/* Counts down one of the BF_VNIC_FAIL_ choices, and returns whether this is the call to fail. */
bool bf_shim_must_fail(enum bf_vnic_choice choice);

/* The errno of such a call. */
int bf_shim_failure(void);

#endif
