/* The mlx5 device: its limits, and the state of its QPs, SRQs and small objects. */
#ifndef BF_VNIC_DEVICE_MLX5_MLX5_H
#define BF_VNIC_DEVICE_MLX5_MLX5_H

#include "src/vnic/device/model.h"

#include <endian.h>
#include <infiniband/mlx5dv.h>

#define MLX5_LOG_MAX_QUEUE 15
#define MLX5_LOG_MAX_CQ_SIZE 22
#define MLX5_LOG_MAX_MESSAGE 30
#define MLX5_LOG_MAX_READS 4
#define MLX5_LOG_MAX_OBJECTS 16
#define MLX5_LOG_MAX_STREAMS 4
#define MLX5_LOG_GROUPS 21
#define MLX5_GROUP_MEMBERS 240
#define MLX5_MAX_SEND_WQE 1024
#define MLX5_MAX_RECEIVE_WQE 512
#define MLX5_SEGMENT 16
#define MLX5_GUARD_SIZE 64
#define MLX5_CLOCK_KHZ 1000000
#define MLX5_FIRST_EQ 0x10
#define MLX5_24_BITS 0xffffffU
#define MLX5_ANY_QP 0xffffff
/* The version of ECE is in the top four bits, and the options that the device has are below. */
#define MLX5_CONNECTION_OPTIONS 0x10000003

enum mlx5_role {
	MLX5_ROLE_UAR = 1,
	MLX5_ROLE_UMEM,
	MLX5_ROLE_PSV,
	MLX5_ROLE_VAR,
	MLX5_ROLE_PACING,
	MLX5_ROLE_TRANSPORT_DOMAIN,
	MLX5_ROLE_FLOW_COUNTER,
	MLX5_ROLE_QPN_RANGE,
	MLX5_ROLE_AV_MAPPING,
	MLX5_ROLE_CONTEXT,
};

struct mlx5_other {
	enum mlx5_role role;
	uint64_t address; /* of a UMEM or a UAR's page, on the bus; of a range, its first number */
	uint64_t length;
	bool is_writable;
	uint32_t shared_rate; /* of a pacing entry that is not dedicated */
	uint16_t rate_index;
};

struct mlx5_srq {
	uint64_t ring;
	uint64_t record;
	uint32_t stride;
	uint32_t user_index;
	uint16_t next;
	uint16_t taken;
};

struct mlx5_rings {
	uint64_t receive_ring;
	uint64_t send_ring;
	uint64_t record;
	uint32_t receive_depth;
	uint32_t receive_stride;
	uint32_t send_blocks;
	bool has_wqe_signatures;
	bool is_padded; /* MLX5_GUARD_SIZE bytes after the send ring are free to show overruns */
};

struct mlx5_psv_value {
	uint32_t number;
	uint64_t value;
};

struct mlx5_qp {
	struct mlx5_rings rings;
	bool names_srq; /* in place of a user index, for its receives and its tag list */
	uint32_t user_index;
	uint32_t response_scatter;
	uint32_t max_message;
	uint32_t connection_options; /* ECE */
	uint32_t uar;		     /* if not 0, its doorbells there are checked */
	uint16_t announced;	     /* blocks, when they last were */
	bool is_filled_by_hand; /* so what is wrong in its rings is no complaint about a library */
	bool awaits_doorbells;	/* it takes sends only once `is_rung` has been set */
	uint32_t ringing_uar;	/* that its command named */
	/* If not NULL, this runs all of its requests that stay in the device. */
	enum ibv_wc_status (*execute)(struct nic_qp *qp, const struct nic_send *send);
	/* These start again with RESET. */
	struct {
		uint16_t sent; /* blocks */
		uint16_t received;
		bool is_rung; /* since its send ring was last found empty */
		/* The PSVs that the last UMR's signature names, which must be set next. */
		struct mlx5_psv_value psvs[2];
		uint8_t psv_count;
		bool can_copy;
		uint8_t lag_port; /* 0 until a command sets it */
		uint16_t udp_port;
		bool drains_on_error;
		bool met_signature_error;
		/* The last block that was posted, when the device last looked and left it there. */
		bool has_snapshot;
		uint16_t snapshot_index;
		uint8_t snapshot[MLX5_SEND_WQE_BB];
	} run;
};

extern const struct nic_model bf_mlx5_model;

#define MLX5_COMPLAIN(qp, check, ...)                                                              \
	(((const struct mlx5_qp *)(qp)->object.data)->is_filled_by_hand                            \
		 ? (void)0                                                                         \
		 : bf_nic_complain(check, (qp)->object.number, __VA_ARGS__))

/* A word of a doorbell record. */
static inline uint32_t bf_mlx5_read_record(struct nic_object *queue, uint64_t address,
					   uint32_t if_refused)
{
	uint32_t word;

	return bf_nic_read_queue(queue, address, &word, sizeof(word)) ? be32toh(word) : if_refused;
}

/* A small limit makes its boundary cheap to test, and the largest has an encoding of its own. */
static inline uint64_t bf_mlx5_max_copy(const struct nic_device *device)
{
	return device->is_roce ? BF_BIT(31) : BF_BIT(20);
}

static inline struct nic_object *bf_mlx5_other(const struct nic_device *device, enum mlx5_role role,
					       uint32_t number)
{
	struct nic_object *object = bf_nic_by_number(device, NIC_OTHER, number);

	return object && ((struct mlx5_other *)object->data)->role == role ? object : NULL;
}

/* `to` has room for MLX5_SEND_WQE_BB bytes. */
static inline bool bf_mlx5_read_block(struct nic_qp *qp, uint32_t index, uint8_t *to)
{
	const struct mlx5_rings *rings = &((const struct mlx5_qp *)qp->object.data)->rings;
	uint32_t offset = (index & (rings->send_blocks - 1)) * MLX5_SEND_WQE_BB;

	return bf_nic_read_queue(&qp->object, rings->send_ring + offset, to, MLX5_SEND_WQE_BB);
}

#endif
