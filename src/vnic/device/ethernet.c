#include "src/vnic/device/ethernet.h"

#define GID_TABLE_ENTRIES 8
#define WIDTH_1X 1
#define SPEED_EDR 32

void bf_nic_describe_ethernet_port(struct nic_device *device, uint32_t max_message)
{
	device->port = (struct ib_uverbs_query_port_resp){
		.port_cap_flags = IBV_PORT_CM_SUP | IBV_PORT_IP_BASED_GIDS,
		.max_msg_sz = max_message,
		.gid_tbl_len = GID_TABLE_ENTRIES,
		.pkey_tbl_len = 1,
		.max_mtu = IBV_MTU_4096,
		.active_mtu = IBV_MTU_1024,
		.max_vl_num = 1,
		.active_width = WIDTH_1X,
		.active_speed = SPEED_EDR,
		.link_layer = IBV_LINK_LAYER_ETHERNET,
		.flags = IBV_QPF_GRH_REQUIRED,
	};
}

void bf_nic_note_written(struct nic_arming *arming, const struct nic_completion *completion,
			 uint32_t written)
{
	if (completion->is_solicited || completion->status)
		arming->past_solicited = written;
}

void bf_nic_arm(struct nic_arming *arming, bool wants_solicited, uint32_t polled)
{
	arming->wants_solicited = wants_solicited && (!arming->is_armed || arming->wants_solicited);
	arming->is_armed = true;
	arming->polled = polled;
}

bool bf_nic_take_event(struct nic_arming *arming, uint32_t written)
{
	uint32_t newest = arming->wants_solicited ? arming->past_solicited : written;

	if (!arming->is_armed || (int32_t)(newest - arming->polled) <= 0)
		return false;
	arming->is_armed = false;
	return true;
}

void bf_nic_refuse_send(const struct nic_qp *qp, struct nic_send *send, const char *check,
			const char *what)
{
	if (!send->status)
		bf_nic_complain(check, qp->object.number, "send request %u has %s",
				(unsigned)send->id, what);
	send->status = IBV_WC_LOC_QP_OP_ERR;
}
