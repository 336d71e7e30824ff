/*
 * The files through which libibverbs finds and opens devices. None of them exists: each call is
 * answered here. They return as the C library's do.
 */
#ifndef BF_VNIC_SHIM_HOOKS_SYSFS_H
#define BF_VNIC_SHIM_HOOKS_SYSFS_H

#include "src/vnic/shim/real.h"
#include "src/vnic/shim/shim.h"

/* Whether the path is one of RDMA's in /sys or /dev, and the NIC is attached. Needs no lock. */
bool bf_shim_sysfs_covers(int folder, const char *path);

int bf_shim_sysfs_open(int folder, const char *path, int flags);
int bf_shim_sysfs_stat(const char *path, struct stat *status);
DIR *bf_shim_sysfs_opendir(const char *path);
struct dirent *bf_shim_sysfs_readdir(DIR *folder);
void bf_shim_sysfs_closedir(DIR *folder); /* before the real one */

/* The number of a device's character file. */
dev_t bf_shim_sysfs_number(const struct nic_device *device);

#endif
