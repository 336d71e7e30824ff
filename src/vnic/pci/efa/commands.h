/* The commands of EFA's admin queue, and their answers. Little-endian. */
#ifndef BF_VNIC_PCI_EFA_COMMANDS_H
#define BF_VNIC_PCI_EFA_COMMANDS_H

#include "src/vnic/device/efa/efa.h"

#define EFA_ADMIN_ENTRY 64

enum efa_opcode {
	EFA_CREATE_QP = 1,
	EFA_MODIFY_QP,
	EFA_QUERY_QP,
	EFA_DESTROY_QP,
	EFA_CREATE_AH,
	EFA_DESTROY_AH,
	EFA_REGISTER_MR,
	EFA_DEREGISTER_MR,
	EFA_CREATE_CQ,
	EFA_DESTROY_CQ,
	EFA_GET_FEATURE,
	EFA_SET_FEATURE,
	EFA_GET_STATISTICS,
	EFA_ALLOC_PD,
	EFA_FREE_PD,
	EFA_ALLOC_UAR,
	EFA_FREE_UAR,
	EFA_CREATE_EQ,
	EFA_DESTROY_EQ,
	EFA_OPCODE_COUNT,
};

enum efa_result {
	EFA_DONE,
	EFA_NO_RESOURCES,
	EFA_BAD_OPCODE,
	EFA_NOT_SUPPORTED,
	EFA_MALFORMED,
	EFA_BAD_PARAMETER,
	EFA_FAILED,
	EFA_BUSY,
};

#define EFA_PACKED __attribute__((packed, aligned(4)))

struct EFA_PACKED efa_pointer {
	uint32_t length;
	uint64_t address;
};

struct EFA_PACKED efa_qp_request {
	uint16_t pd;
	uint8_t type;
#define EFA_UD 1
#define EFA_SRD 2
	uint8_t flags;
#define EFA_TAKES_UNSOLICITED 0x4
	uint64_t unused_send_ring;
	uint64_t receive_ring;
	uint32_t send_cq;
	uint32_t receive_cq;
	uint32_t unused_ring_keys[2];
	uint32_t send_ring_size;
	uint32_t send_depth;
	uint32_t receive_ring_size;
	uint32_t receive_depth;
	uint16_t uar;
};

struct efa_qp_change {
	uint32_t mask;
#define EFA_SETS_STATE 0x01
#define EFA_NAMES_STATE 0x02
#define EFA_SETS_QKEY 0x04
#define EFA_SETS_PSN 0x08
#define EFA_SETS_DRAIN_EVENT 0x10
#define EFA_SETS_RNR_RETRY 0x20
	uint32_t qp;
	uint32_t state; /* as in verbs */
	uint32_t present_state;
	uint32_t qkey;
	uint32_t psn;
	uint8_t wants_drain_event;
	uint8_t rnr_retry;
};

#define EFA_INLINE_PAGES 4

struct EFA_PACKED efa_mr_request {
	uint16_t pd;
	uint16_t reserved;
	union EFA_PACKED {
		uint64_t pages[EFA_INLINE_PAGES];
		struct efa_pointer list;
	};
	uint64_t length;
	uint8_t page_shift;
	uint8_t rights; /* as in verbs */
	uint16_t more_reserved;
	uint32_t unused_page_count;
	uint64_t start;
};

struct EFA_PACKED efa_cq_request {
	uint8_t flags;
#define EFA_INTERRUPTS 0x20
	uint8_t format;
#define EFA_ENTRY_WORDS 0x1f
#define EFA_REPORTS_GID 0x20
	uint16_t entries;
	uint16_t eq;
	uint16_t reserved;
	uint64_t ring;
	uint32_t unused_ring_key;
	uint16_t sub_cqs;
	uint16_t uar;
};

struct EFA_PACKED efa_eq_request {
	uint16_t entries;
	uint8_t vector;
	uint8_t entry_words;
	uint64_t ring;
	uint32_t events;
#define EFA_COMPLETION_EVENTS 0x1
};

struct efa_command {
	uint16_t id;
	uint8_t opcode;
	uint8_t flags; /* with EFA_PHASE */
#define EFA_HAS_LIST 0x2
#define EFA_LIST_IS_CHAINED 0x4
	union {
		uint8_t bytes[EFA_ADMIN_ENTRY - 4];
		uint32_t handle; /* of a QP, or an lkey */
		uint16_t number; /* of any other object */
		struct efa_qp_request qp;
		struct efa_qp_change change;
		struct efa_mr_request mr;
		struct efa_cq_request cq;
		struct efa_eq_request eq;
		struct {
			uint8_t gid[16];
			uint16_t pd;
		} ah;
		struct {
			uint16_t number;
			uint16_t pd;
		} old_ah;
		struct {
			struct efa_pointer buffer;
			uint8_t reserved;
			uint8_t id;
			uint16_t more_reserved;
			uint32_t unused_groups;
			uint32_t enabled_groups;
		} feature;
		struct {
			struct efa_pointer buffer;
			uint8_t kind;
		} statistics;
	};
};

struct efa_device_feature {
	uint64_t features;
	uint64_t page_sizes;
	uint32_t firmware_version;
	uint32_t admin_version;
	uint32_t device_version;
	uint16_t doorbell_bar;
	uint8_t physical_bits;
	uint8_t virtual_bits;
	uint32_t capabilities;
	uint32_t max_rdma_size;
	uint64_t guid;
};

struct efa_queue_feature {
	uint32_t max_qp;
	uint32_t max_send_depth;
	uint32_t max_inline;
	uint32_t max_receive_depth;
	uint32_t max_cq;
	uint32_t max_cqe;
	uint16_t sub_cqs;
	uint16_t min_send_depth;
	uint16_t max_send_sge;
	uint16_t max_receive_sge;
	uint32_t max_mr;
	uint32_t max_mr_pages;
	uint32_t max_pd;
	uint32_t max_ah;
	uint32_t max_send_ring;
	uint16_t max_rdma_sge;
	uint16_t max_batch;
};

struct efa_answer {
	uint16_t id;
	uint8_t result;
	uint8_t flags; /* with EFA_PHASE */
	uint16_t detail;
	uint16_t commands_taken;
	union {
		uint8_t bytes[EFA_ADMIN_ENTRY - 8];
		uint16_t number; /* of a new PD, UAR, AH or EQ */
		struct efa_new_qp {
			uint32_t handle;
			uint16_t number;
			uint16_t reserved;
			uint16_t send_sub_cq;
			uint16_t receive_sub_cq;
			uint32_t send_doorbell;
			uint32_t receive_doorbell;
			uint32_t send_ring;
		} qp;
		struct efa_qp_status {
			uint32_t state;
			uint32_t qkey;
			uint32_t psn;
			uint8_t is_draining;
			uint8_t rnr_retry;
		} status;
		struct {
			uint32_t lkey;
			uint32_t rkey;
			uint8_t known_interconnects;
			uint8_t interconnects[3];
		} mr;
		struct efa_new_cq {
			uint16_t number;
			uint16_t entries;
			uint32_t doorbell;
			uint32_t has_doorbell;
		} cq;
		struct efa_device_feature device;
		struct efa_queue_feature queues;
		struct {
			uint8_t gid[16];
			uint32_t mtu;
		} network;
		struct {
			uint32_t supported;
			uint32_t enabled;
		} groups;
		struct {
			uint32_t count;
			uint32_t entries;
			uint32_t events;
		} eqs;
	};
};

_Static_assert(sizeof(struct efa_command) == EFA_ADMIN_ENTRY, "a command fills its entry");
_Static_assert(sizeof(struct efa_answer) == EFA_ADMIN_ENTRY, "an answer fills its entry");

/* The answer starts as zeros. A command that fails changes nothing. */
typedef enum efa_result efa_handler(struct nic_device *device, const struct efa_command *command,
				    struct efa_answer *answer);

#endif
