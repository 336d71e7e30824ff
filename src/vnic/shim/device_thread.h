/* The thread on which the device runs by the real clock, for `badflow exec` and like hardware. */
#ifndef BF_VNIC_SHIM_DEVICE_THREAD_H
#define BF_VNIC_SHIM_DEVICE_THREAD_H

#include "src/vnic/shim/shim.h"

/*
 * Starts the thread, which calls `turn` without the lock until that returns false. It is for `turn`
 * to sleep. A child of a fork has no thread.
 */
int bf_shim_start_thread(bool (*turn)(void));

/*
 * Moves the device's clock on to `time`, calls `first` unless it is NULL, and runs the device.
 * Returns whether either did anything. Any thread may call it.
 */
bool bf_shim_run_device(uint64_t time, bool (*first)(void));

#endif
