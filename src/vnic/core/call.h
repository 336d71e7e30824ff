/*
 * A uverbs command as its handler sees it: the attributes of its ioctl, and the driver's own
 * request and response ("udata"). Pointers in it are the library's, and are trusted.
 */
#ifndef BF_VNIC_CORE_CALL_H
#define BF_VNIC_CORE_CALL_H

#include "src/vnic/core/objects.h"

#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/rdma_user_ioctl_cmds.h>

struct nic_call {
	struct nic_context *context;
	struct nic_device *device;
	struct ib_uverbs_ioctl_hdr *header;
};

/* A method with no `run` destroys the object that its handle names. */
struct nic_method {
	uint16_t object;
	uint16_t method;
	int (*run)(struct nic_call *call);
};

/* Returns NULL if the call lacks the attribute. */
struct ib_uverbs_attr *bf_nic_attribute(const struct nic_call *call, uint16_t id);

/* An input's bytes, inline or not, and their count. NULL and 0 if it is absent. */
const void *bf_nic_input_bytes(const struct nic_call *call, uint16_t id, size_t *size);

/* Copies as much of an input as fits and zeroes the rest. Returns whether it was there. */
bool bf_nic_input(const struct nic_call *call, uint16_t id, void *to, size_t size);

/* An input of 4 or 8 bytes, a handle or a descriptor. */
uint64_t bf_nic_input_number(const struct nic_call *call, uint16_t id, uint64_t if_absent);

/* The object that a handle attribute names, or NULL if it is absent or names none of the type. */
void *bf_nic_input_object(const struct nic_call *call, uint16_t id, uint16_t type);

/* Copies as much as fits to an output, if it is there, zeroes the rest and marks it as valid. */
void bf_nic_output(struct nic_call *call, uint16_t id, const void *from, size_t size);

/* An output's buffer and its size, marked as valid, for writing in place. NULL and 0 if absent. */
void *bf_nic_output_bytes(struct nic_call *call, uint16_t id, size_t *size);

/* Hands a new object's handle back. */
void bf_nic_output_handle(struct nic_call *call, uint16_t id, const struct nic_object *object);

/* bf_nic_input and bf_nic_output for the driver's request and response. */
void bf_nic_driver_input(const struct nic_call *call, void *to, size_t size);
void bf_nic_driver_output(struct nic_call *call, const void *from, size_t size);

/* Returns the error, having destroyed the half-made object unless it is 0. */
int bf_nic_keep_unless(int error, struct nic_object *object);

/* Runs an ioctl of the device's file. */
int bf_nic_dispatch(struct nic_context *context, struct ib_uverbs_ioctl_hdr *header);

#endif
