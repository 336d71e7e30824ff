/* What the models of plain RoCE cards share. */
#ifndef BF_VNIC_DEVICE_ETHERNET_H
#define BF_VNIC_DEVICE_ETHERNET_H

#include "src/vnic/device/cq.h"

#define NIC_ETHERNET_MTU 1024

/* One lane of 25 Gb/s, with the MTU of a standard frame. */
void bf_nic_describe_ethernet_port(struct nic_device *device, uint32_t max_message);

/* When a CQ owes an event, from the counts of its completions. All zeros is not armed. */
struct nic_arming {
	bool is_armed, wants_solicited;
	uint32_t polled;	 /* when it was armed */
	uint32_t past_solicited; /* the count after the last that was solicited, or failed */
};

/* `written` counts this completion too. */
void bf_nic_note_written(struct nic_arming *arming, const struct nic_completion *completion,
			 uint32_t written);
void bf_nic_arm(struct nic_arming *arming, bool wants_solicited, uint32_t polled);
/* As a model's take_notification. */
bool bf_nic_take_event(struct nic_arming *arming, uint32_t written);

/* Complains of a send WQE, which then fails in its turn. */
void bf_nic_refuse_send(const struct nic_qp *qp, struct nic_send *send, const char *check,
			const char *what);

#endif
