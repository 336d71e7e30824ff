/*
 * The commands of the kernel's uverbs layer, with its checks. Those that began as calls to write(2)
 * arrive wrapped in an ioctl, with one struct in and one out.
 */
#ifndef BF_VNIC_UVERBS_COMMANDS_H
#define BF_VNIC_UVERBS_COMMANDS_H

#include "src/vnic/core/driver.h"
#include "src/vnic/core/events.h"

#define NIC_REQUEST(call, request)                                                                 \
	bf_nic_input(call, UVERBS_ATTR_CORE_IN, &(request), sizeof(request))
#define NIC_RESPOND(call, response) NIC_OUTPUT(call, UVERBS_ATTR_CORE_OUT, response)
#define NIC_OUTPUT(call, id, value) bf_nic_output(call, id, &(value), sizeof(value))

/* Gives a new object the event file that the attribute names, or else its context's. */
void bf_nic_subscribe(const struct nic_call *call, uint16_t id, struct nic_object *object);

/* The kernel's checks of an address: its port, its GRH and its source GID. */
int bf_nic_check_address(const struct nic_device *device, uint8_t port, bool is_global,
			 uint8_t gid_index);

int bf_nic_get_context(struct nic_call *call);
int bf_nic_query_context(struct nic_call *call);
int bf_nic_query_device(struct nic_call *call);
int bf_nic_query_port(struct nic_call *call);
int bf_nic_query_gid(struct nic_call *call);
int bf_nic_query_gid_table(struct nic_call *call);
int bf_nic_alloc_event_file(struct nic_call *call);
int bf_nic_create_channel(struct nic_call *call);
int bf_nic_create_ah(struct nic_call *call);

int bf_nic_alloc_pd(struct nic_call *call);
int bf_nic_open_xrcd(struct nic_call *call);
int bf_nic_reg_mr(struct nic_call *call);
int bf_nic_rereg_mr(struct nic_call *call);
int bf_nic_query_mr(struct nic_call *call);
int bf_nic_alloc_mw(struct nic_call *call);

int bf_nic_create_cq(struct nic_call *call);
int bf_nic_resize_cq(struct nic_call *call);
int bf_nic_moderate_cq(struct nic_call *call);
int bf_nic_create_srq(struct nic_call *call);
int bf_nic_modify_srq(struct nic_call *call);
int bf_nic_query_srq(struct nic_call *call);

int bf_nic_create_qp(struct nic_call *call);
int bf_nic_open_qp(struct nic_call *call);
int bf_nic_modify_qp(struct nic_call *call);
int bf_nic_query_qp(struct nic_call *call);

#endif
