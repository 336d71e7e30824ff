/* Which of the process's descriptors are the virtual NIC's, and what each stands for. */
#ifndef BF_VNIC_HOOKS_DESCRIPTORS_H
#define BF_VNIC_HOOKS_DESCRIPTORS_H

enum nic_file {
	NIC_NOT_OURS,
	NIC_DEVICE_FILE,  /* a struct nic_context */
	NIC_CHANNEL_FILE, /* a struct nic_channel */
	NIC_CLASS_FOLDER, /* sysfs's list of devices */
	NIC_VERBS_FOLDER, /* a struct nic_device */
};

/* Needs no lock. */
enum nic_file bf_nic_descriptor_kind(int descriptor);

/* Returns NULL unless the descriptor is of that kind. */
void *bf_nic_descriptor_object(int descriptor, enum nic_file kind);

/*
 * Hands one reference to the object over to a new descriptor, and returns that. If it is negative
 * or too large, returns -1 with errno set and the descriptor closed.
 */
int bf_nic_descriptor_claim(int descriptor, enum nic_file kind, void *object);

/* The kernel has made `copy` a duplicate of `original`. Returns as bf_nic_descriptor_claim. */
int bf_nic_descriptor_copied(int original, int copy);

/* The descriptor is about to be closed. */
void bf_nic_descriptor_forget(int descriptor);

/* Nothing; a call makes the linker take the hooks from the archive. */
void bf_nic_link_hooks(void);

#endif
