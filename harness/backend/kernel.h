/*
 * Asks the kernel what a library has been asked, without that library. These only read. Each
 * returns 0, the kernel's errno, or NO_WITNESS if the question could not be put.
 */
#ifndef BF_HARNESS_BACKEND_KERNEL_H
#define BF_HARNESS_BACKEND_KERNEL_H

#include <endian.h>
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_user_ioctl_cmds.h>

#include "harness/backend/objects.h"

#define NO_WITNESS (-1)

/* The attributes of a method. */
/* clang-format off */
#define KERNEL_ATTRIBUTE(id, size, what) \
	{ .attr_id = (id), .len = (size), .flags = UVERBS_ATTR_F_MANDATORY, .data = (what) }
/* clang-format on */
#define KERNEL_NUMBER(id, number) KERNEL_ATTRIBUTE(id, sizeof(uint64_t), number)
#define FIRST_WORD(number) ((uint64_t)(uint32_t)(number) << (BYTE_ORDER == BIG_ENDIAN ? 32 : 0))
#define KERNEL_WORD(id, number) KERNEL_ATTRIBUTE(id, sizeof(uint32_t), FIRST_WORD(number))
#define KERNEL_HANDLE(id, handle) KERNEL_ATTRIBUTE(id, 0, handle)
#define KERNEL_OUTPUT(id, variable) KERNEL_ATTRIBUTE(id, sizeof(variable), (uintptr_t)(&(variable)))
#define ASK_KERNEL(b, descriptor, object, method, ...)                                             \
	backend_ask_kernel(b, descriptor, object, method,                                          \
			   (struct ib_uverbs_attr[]){ __VA_ARGS__ },                               \
			   BF_COUNT(((struct ib_uverbs_attr[]){ __VA_ARGS__ })))

/* With the members that older headers of the kernel lack. */
struct kernel_port {
	struct ib_uverbs_query_port_resp base;
	uint16_t port_cap_flags2;
	uint32_t active_speed_ex;
};

/* Not while failures are injected, and not for a provider that may change what the kernel says. */
bool backend_has_witness(const struct bf_backend *b);
int backend_ask_kernel(const struct bf_backend *b, int descriptor, uint16_t object, uint16_t method,
		       const struct ib_uverbs_attr *attributes, size_t count);
/* Puts what one of these has returned into the reply, and returns whether it is 0. */
bool backend_kernel_agrees(struct bf_backend *b, int result);

/* `own` is for the driver's part, of `size` bytes, which may be 0. */
int backend_kernel_device(const struct bf_backend *b, struct ibv_context *context,
			  struct ib_uverbs_ex_query_device_resp *device, void *own, size_t size);
int backend_kernel_port(const struct bf_backend *b, struct ibv_context *context, uint32_t number,
			struct kernel_port *port);
int backend_kernel_gid(const struct bf_backend *b, struct ibv_context *context, uint32_t port,
		       uint32_t index, struct ibv_gid_entry *entry);
/* The number that a file of the device's folder in sysfs starts with. */
int backend_kernel_number(const struct bf_backend *b, struct ibv_context *context, uint64_t *number,
			  const char *format, ...) BF_PRINTF(4, 5);

#endif
