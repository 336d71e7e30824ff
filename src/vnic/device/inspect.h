/* What a test may choose in the device, and what it may see of it. */
#ifndef BF_VNIC_DEVICE_INSPECT_H
#define BF_VNIC_DEVICE_INSPECT_H

#include "src/program/freedoms/words.h"
#include "src/util/util.h"

/* What a real device is free to choose. The default of each is 0. */
enum bf_vnic_choice {
#define FREEDOM(id, ...) BF_VNIC_##id,
#include "src/program/freedoms/all.def"
	BF_VNIC_CHOICE_COUNT,
};

/* One of the ways in which cards differ, and the way that a seed has picked. */
struct bf_vnic_outcome {
	const char *name;
	const char *way;
};

/* Something that the library gave the device and no correct library would. */
struct bf_vnic_complaint {
	const char *check; /* a stable name, such as "wqe.phase" or "ring.padding" */
	uint32_t qp_num;   /* or 0 */
	char detail[160];
};

/* Addresses are the process's. A doorbell is mlx5's whole record, or EFA's register. */
struct bf_vnic_ring {
	uint64_t address, doorbell;
	uint32_t entries, stride;
};

/* Any object has a number. A CQ or an SRQ has only the second ring. */
struct bf_vnic_queue {
	uint32_t number;
	struct bf_vnic_ring send, receive;
};

#define BF_VNIC_WQE_MAX_SGE 64

/* Where a UD, DC or SRD request goes. EFA's WQEs have only a handle, which gives the GID. */
struct bf_vnic_address {
	uint32_t handle;
	uint16_t dlid;
	uint8_t path_bits;
	uint8_t service_level;
	uint8_t static_rate; /* enum ibv_rate */
	bool is_global;
	uint8_t gid_index;
	uint8_t traffic_class;
	uint8_t hop_limit;
	uint32_t flow_label;
	uint8_t gid[16];
};

/* A WQE as the device decoded it, in the terms of verbs. Fields that it lacks are zero. */
struct bf_vnic_wqe {
	const char *device;
	uint32_t qp_num;
	bool is_receive;
	int opcode;	     /* enum ibv_wr_opcode, or -1 where verbs has none (UMR, memcpy, NOP) */
	unsigned send_flags; /* enum ibv_send_flags */
	uint32_t immediate;  /* as in struct ibv_send_wr: imm_data or invalidate_rkey */
	uint64_t remote_addr;
	uint32_t rkey;
	uint32_t remote_qpn;
	uint32_t srq_number;  /* of an XRC request, or of the SRQ that a receive came from */
	uint64_t qkey;	      /* or the key of a DC target */
	uint64_t compare_add; /* these two as in struct ibv_send_wr */
	uint64_t swap;
	uint16_t stream;
	uint8_t hints;
	bool has_small_fence;
	bool has_address;
	struct bf_vnic_address address;
	/* A bind or an mkey's configuration: `immediate` becomes `rkey`, and starts at
	 * `remote_addr`. */
	bool changes_key;
	unsigned key_rights; /* enum ibv_access_flags */
	uint64_t key_length;
	const uint8_t *inline_bytes; /* valid during the call */
	uint32_t inline_length;
	uint32_t sge_count;
	struct {
		uint64_t addr;
		uint32_t length;
		uint32_t lkey;
	} sge[BF_VNIC_WQE_MAX_SGE];
};

#endif
