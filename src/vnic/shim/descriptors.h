/* Which of the process's descriptors are the virtual NIC's, and what each stands for. */
#ifndef BF_VNIC_SHIM_DESCRIPTORS_H
#define BF_VNIC_SHIM_DESCRIPTORS_H

#include "src/vnic/shim/channel.h"

enum shim_file {
	SHIM_NOT_OURS,
	SHIM_DEVICE_FILE,  /* a struct shim_context */
	SHIM_CHANNEL_FILE, /* a struct shim_channel */
	SHIM_DMABUF_FILE,  /* a struct shim_pages */
	SHIM_CLASS_FOLDER, /* sysfs's list of devices */
	SHIM_VERBS_FOLDER, /* a struct nic_device */
};

/* Needs no lock. */
enum shim_file bf_shim_descriptor_kind(int descriptor);

/* Returns NULL unless the descriptor is of that kind. */
void *bf_shim_descriptor_object(int descriptor, enum shim_file kind);

/*
 * Hands one reference to the object over to a new descriptor, and returns that. If it is negative
 * or too large, returns -1 with errno set and the descriptor closed.
 */
int bf_shim_descriptor_claim(int descriptor, enum shim_file kind, void *object);

/* Makes a channel and claims its descriptor, or returns NULL. */
struct shim_channel *bf_shim_open_channel(bool is_async);

/* The kernel has made `copy` a duplicate of `original`. Returns as bf_shim_descriptor_claim. */
int bf_shim_descriptor_copied(int original, int copy);

/* The descriptor is about to be closed. */
void bf_shim_descriptor_forget(int descriptor);

/* Nothing; a call makes the linker take the hooks from the archive. */
void bf_shim_link_hooks(void);

#endif
