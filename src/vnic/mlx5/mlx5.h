/* The mlx5 front end's own state, and what its files share. */
#ifndef BF_VNIC_MLX5_MLX5_H
#define BF_VNIC_MLX5_MLX5_H

#include "src/vnic/core/driver.h"
#include "src/vnic/core/events.h"
#include "src/vnic/mlx5/signature.h"

#include <endian.h>
#include <infiniband/mlx5dv.h>
#include <rdma/mlx5-abi.h>
#include <rdma/mlx5_user_ioctl_cmds.h>

#define MLX5_LOG_MAX_QUEUE 15
#define MLX5_LOG_MAX_CQ_SIZE 22
#define MLX5_LOG_MAX_MESSAGE 30
#define MLX5_LOG_MAX_READS 4
#define MLX5_LOG_MAX_OBJECTS 16
#define MLX5_MAX_SEND_WQE 1024
#define MLX5_MAX_RECEIVE_WQE 512
#define MLX5_SEGMENT 16
#define MLX5_CLOCK_KHZ 1000000
#define MLX5_FIRST_EQ 0x10
#define MLX5_24_BITS 0xffffffU
#define MLX5_NOT_ARMED UINT32_MAX

enum mlx5_role {
	MLX5_ROLE_UAR = 1,
	MLX5_ROLE_UMEM,
	MLX5_ROLE_PSV,
};

struct mlx5_context {
	bool has_devx;
	struct nic_pages *clock;
	struct nic_pages *clock_info;
};

struct mlx5_other {
	enum mlx5_role role;
	struct nic_pages *pages; /* of a UAR */
	uint64_t address;	 /* of a UMEM */
	uint64_t length;
};

struct mlx5_cq {
	uint8_t *ring;
	uint32_t *record; /* the consumer's index, and then the word that arms the CQ */
	uint32_t entry_size;
	uint32_t written;
	uint32_t consumed;
	uint32_t solicited; /* `written`, just after the last solicited CQE */
	uint32_t armed;	    /* the arming word, or MLX5_NOT_ARMED */
};

struct mlx5_srq {
	uint8_t *ring;
	uint32_t *record;
	uint32_t stride;
	uint32_t user_index;
	uint16_t next;
	uint16_t taken;
};

struct mlx5_qp {
	uint8_t *receive_ring;
	uint8_t *send_ring;
	uint32_t *record;
	uint32_t receive_depth;
	uint32_t receive_stride;
	uint32_t send_blocks;
	uint32_t user_index;
	uint32_t response_scatter;
	uint32_t max_message;
	bool has_wqe_signatures;
	bool is_padded;
	/* These start again with RESET. */
	struct {
		uint16_t sent; /* blocks */
		uint16_t received;
		bool can_copy;
		bool drains_on_error;
		bool met_signature_error;
		/* The last block that was posted, when the device last looked and left it there. */
		bool has_witness;
		uint16_t witnessed;
		uint8_t witness[MLX5_SEND_WQE_BB];
	} run;
};

/* A piece of an indirect key. In each round of a repeat it lies `stride` bytes further on. */
struct mlx5_piece {
	uint64_t address;
	uint32_t length;
	uint32_t stride;
	uint32_t key;
};

struct mlx5_key {
	uint32_t max_entries;
	uint32_t count;
	struct mlx5_piece *pieces;
	uint32_t rounds;
	uint64_t round_length;
	uint64_t memory_length; /* differs from the key's length if there is a signature */
	bool may_sign;
	bool signs;
	bool error_count; /* the low bit; an error is reported only if it differs from the next */
	bool expected_error_count;
	struct bf_mlx5_signature signature;
};

static inline bool bf_mlx5_is_devx(const struct nic_object *object)
{
	return object->type == MLX5_IB_OBJECT_DEVX_OBJ;
}

/* device.c */
uint64_t bf_mlx5_max_copy(const struct nic_device *device);
void bf_mlx5_show_time(const struct nic_context *context);
struct nic_object *bf_mlx5_other_new(struct nic_call *call, uint16_t type, enum mlx5_role role);
struct nic_object *bf_mlx5_other(const struct nic_device *device, enum mlx5_role role,
				 uint32_t number);

/* queues.c */
int bf_mlx5_create_cq(struct nic_call *call, struct nic_cq *cq);
int bf_mlx5_create_srq(struct nic_call *call, struct nic_srq *srq);
int bf_mlx5_modify_srq(struct nic_call *call, struct nic_srq *srq,
		       const struct ib_uverbs_modify_srq *request);
int bf_mlx5_create_qp(struct nic_call *call, struct nic_qp *qp);
int bf_mlx5_modify_qp(struct nic_call *call, struct nic_qp *qp,
		      struct ib_uverbs_modify_qp *request);
int bf_mlx5_query_qp(struct nic_call *call, struct nic_qp *qp, uint32_t mask,
		     struct ib_uverbs_query_qp_resp *response);

/* cq.c */
void bf_mlx5_start_cq(struct nic_cq *cq, uint64_t ring, uint64_t record, uint32_t entry_size);
int bf_mlx5_resize_cq(struct nic_call *call, struct nic_cq *cq, uint32_t entries);
bool bf_mlx5_complete(struct nic_cq *cq, const struct nic_completion *completion);
bool bf_mlx5_take_notification(struct nic_cq *cq);
void bf_mlx5_report_bad_block(const struct nic_access *access, const struct nic_key *key,
			      const struct bf_mlx5_bad_block *bad);

/* rings.c */
void bf_mlx5_guard_padding(struct nic_qp *qp);
void bf_mlx5_observe(struct nic_qp *qp);
void bf_mlx5_reset(struct nic_qp *qp);
bool bf_mlx5_take_send(struct nic_qp *qp, struct nic_send *send);
bool bf_mlx5_take_receive(struct nic_qp *qp, struct nic_receive *receive);
bool bf_mlx5_take_shared_receive(struct nic_srq *srq, struct nic_receive *receive);
uint32_t bf_mlx5_shared_receives(struct nic_srq *srq);

/* wqe.c: `wqe` is a copy, which does not wrap. */
void bf_mlx5_decode(struct nic_qp *qp, const uint8_t *wqe, size_t size, struct nic_send *send);
struct nic_sge bf_mlx5_sge(const struct mlx5_wqe_data_seg *segment);
/* What is wrong in a ring that a program fills by hand is no complaint about a library. */
#define MLX5_COMPLAIN(qp, check, ...)                                                              \
	(bf_mlx5_is_devx(&(qp)->object)                                                            \
		 ? (void)0                                                                         \
		 : bf_nic_complain(check, (qp)->object.number, __VA_ARGS__))

/* umr.c */
enum ibv_wc_status bf_mlx5_execute(struct nic_qp *qp, const struct nic_send *send);

/* layout.c */
extern const struct nic_layout bf_mlx5_layout;
void bf_mlx5_free_pieces(struct mlx5_key *mkey);

/* devx.c */
int bf_mlx5_devx_general(struct nic_call *call);
int bf_mlx5_devx_create(struct nic_call *call);
int bf_mlx5_devx_modify(struct nic_call *call);
int bf_mlx5_devx_query(struct nic_call *call);

#endif
