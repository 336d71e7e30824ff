/* libbadflow-vnic.so: the virtual NIC inside somebody else's program. */
#ifndef BF_VNIC_SHIM_PRELOAD_PRELOAD_H
#define BF_VNIC_SHIM_PRELOAD_PRELOAD_H

#include "src/vnic/choices.h"
#include "src/vnic/shim/fabric.h"

/*
 * What a program may find with dlsym to steer the device. docs/virtual-nic.md lists the requests.
 * Returns -1 for one that it does not know.
 */
long badflow_device(const char *request, long value);

/* runner.c: runs the device beside the program. */
void bf_runner_install(void);
void bf_runner_stop(void);

#endif
