/*
 * A uverbs command as its handler sees it: the attributes of its ioctl, and the driver's own
 * request and response ("udata"). Pointers in it are the library's, and are trusted.
 */
#ifndef BF_VNIC_SHIM_CALL_H
#define BF_VNIC_SHIM_CALL_H

#include "src/vnic/shim/context.h"

#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/rdma_user_ioctl_cmds.h>

struct shim_call {
	struct shim_context *context;
	struct nic_device *device;
	const struct shim_driver *driver;
	struct ib_uverbs_ioctl_hdr *header;
};

/* A method with no `run` destroys the object that its handle names. */
struct shim_method {
	uint16_t object;
	uint16_t method;
	int (*run)(struct shim_call *call);
};

/* An ioctl that the kernel's own code puts together. */
union shim_ioctl {
	struct ib_uverbs_ioctl_hdr header;
	uint8_t room[sizeof(struct ib_uverbs_ioctl_hdr) + 20 * sizeof(struct ib_uverbs_attr)];
};

/* These add an attribute to it. An empty input or output is left out. */
struct ib_uverbs_attr *bf_shim_add_number(union shim_ioctl *ioctl, uint16_t id, uint64_t number);
void bf_shim_add_input(union shim_ioctl *ioctl, uint16_t id, const void *bytes, size_t size);
void bf_shim_add_output(union shim_ioctl *ioctl, uint16_t id, void *bytes, size_t size);

/* Returns NULL if the call lacks the attribute. */
struct ib_uverbs_attr *bf_shim_attribute(const struct shim_call *call, uint16_t id);

/* Copies as much of an input as fits and zeroes the rest. Returns the size that it has. */
size_t bf_shim_input(const struct shim_call *call, uint16_t id, void *to, size_t size);

/* An input of 4 or 8 bytes, a handle or a descriptor. */
uint64_t bf_shim_input_number(const struct shim_call *call, uint16_t id, uint64_t if_absent);

/* The object that a handle attribute names, or NULL if it is absent or names none of the type. */
void *bf_shim_input_object(const struct shim_call *call, uint16_t id, uint16_t type);

/* Copies as much as fits to an output, if it is there, zeroes the rest and marks it as valid. */
void bf_shim_output(struct shim_call *call, uint16_t id, const void *from, size_t size);
#define SHIM_OUTPUT(call, id, value) bf_shim_output(call, id, &(value), sizeof(value))

/* An output's buffer and its size, marked as valid, for writing in place. NULL and 0 if absent. */
void *bf_shim_output_bytes(struct shim_call *call, uint16_t id, size_t *size);

/* Hands a new object's handle back. */
void bf_shim_output_handle(struct shim_call *call, uint16_t id, const struct nic_object *object);

/* Complains that a request for `what` has a reserved field set, and returns the error. */
int bf_shim_refuse_reserved(const char *what, int error);

#define SHIM_DRIVER_REQUEST(call, request)                                                         \
	bf_shim_input(call, UVERBS_ATTR_UHW_IN, &(request), sizeof(request))
#define SHIM_DRIVER_RESPOND(call, response) SHIM_OUTPUT(call, UVERBS_ATTR_UHW_OUT, response)

#endif
