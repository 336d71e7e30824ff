/*
 * The commands of the kernel's uverbs layer, with its checks. Those that began as calls to write(2)
 * arrive wrapped in an ioctl, with one struct in and one out.
 */
#ifndef BF_VNIC_SHIM_UVERBS_COMMANDS_H
#define BF_VNIC_SHIM_UVERBS_COMMANDS_H

#include "src/vnic/shim/abi.h"
#include "src/vnic/shim/driver.h"

#define SHIM_REQUEST(call, request)                                                                \
	bf_shim_input(call, UVERBS_ATTR_CORE_IN, &(request), sizeof(request))
#define SHIM_RESPOND(call, response) SHIM_OUTPUT(call, UVERBS_ATTR_CORE_OUT, response)

/* Runs an ioctl of the device's file. */
int bf_shim_dispatch(struct shim_context *context, struct ib_uverbs_ioctl_hdr *header);

/* Runs what was written to it. */
int bf_shim_write(struct shim_context *context, const void *bytes, size_t size);

/* Their common parts. The device runs around a command; a method may be chosen to fail. */
int bf_shim_command(struct shim_context *context, struct ib_uverbs_ioctl_hdr *header,
		    int (*handler)(struct shim_call *call));
int bf_shim_run(struct shim_call *call, int (*handler)(struct shim_call *call));
int bf_shim_invoke_write(struct shim_call *call);

/* Gives a new object the event file that the attribute names, or else its context's. */
void bf_shim_subscribe(const struct shim_call *call, uint16_t id, uint16_t user_handle_id,
		       struct nic_object *object);

/* The first of a context gets the events of objects that name none. */
int bf_shim_open_event_file(struct shim_context *context, int *descriptor);

/* The kernel's checks of an address: its port, its GRH and its source GID. */
int bf_shim_check_address(const struct nic_device *device, uint8_t port, bool is_global,
			  uint8_t gid_index);

int bf_shim_get_context(struct shim_call *call);
int bf_shim_query_context(struct shim_call *call);
int bf_shim_query_device(struct shim_call *call);
int bf_shim_query_port(struct shim_call *call);
int bf_shim_query_port_speed(struct shim_call *call);
int bf_shim_query_gid(struct shim_call *call);
int bf_shim_query_gid_table(struct shim_call *call);
int bf_shim_alloc_event_file(struct shim_call *call);
int bf_shim_create_channel(struct shim_call *call);
int bf_shim_create_ah(struct shim_call *call);

int bf_shim_alloc_pd(struct shim_call *call);
int bf_shim_open_xrcd(struct shim_call *call);
int bf_shim_alloc_mw(struct shim_call *call);
int bf_shim_alloc_dmah(struct shim_call *call);
int bf_shim_export_dmabuf(struct shim_call *call);

int bf_shim_reg_mr(struct shim_call *call);
int bf_shim_reg_mr_ex(struct shim_call *call);
int bf_shim_reg_dmabuf_mr(struct shim_call *call);
int bf_shim_reg_dm_mr(struct shim_call *call);
int bf_shim_rereg_mr(struct shim_call *call);
int bf_shim_query_mr(struct shim_call *call);
int bf_shim_advise_mr(struct shim_call *call);

int bf_shim_create_cq(struct shim_call *call);
int bf_shim_resize_cq(struct shim_call *call);
int bf_shim_poll_cq(struct shim_call *call);
int bf_shim_moderate_cq(struct shim_call *call);
int bf_shim_create_srq(struct shim_call *call);
int bf_shim_modify_srq(struct shim_call *call);
int bf_shim_query_srq(struct shim_call *call);

int bf_shim_create_qp(struct shim_call *call);
int bf_shim_create_qp_by_method(struct shim_call *call);
int bf_shim_open_qp(struct shim_call *call);
int bf_shim_modify_qp(struct shim_call *call);
int bf_shim_query_qp(struct shim_call *call);
int bf_shim_attach_mcast(struct shim_call *call);
int bf_shim_detach_mcast(struct shim_call *call);
bool bf_shim_qp_is_attached(const struct nic_object *object);
/* An XRC target lives for as long as any handle has it open, and each holds its own XRCD. */
void bf_shim_drop_xrcd(struct nic_object *object);

#endif
