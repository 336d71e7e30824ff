/*
 * What queries answer. Members are fields to a program, numbered from BF_FIELD_COUNT on, so a
 * record has no room for them: see harness/trace/answers.h.
 */
#ifndef BF_PROGRAM_MEMBERS_H
#define BF_PROGRAM_MEMBERS_H

#include "src/program/fields.h"

/* clang-format off */
enum bf_answer {
	BF_ANSWER_device, BF_ANSWER_port, BF_ANSWER_speed, BF_ANSWER_gid, BF_ANSWER_table,
	BF_ANSWER_pkey, BF_ANSWER_found, BF_ANSWER_values, BF_ANSWER_list, BF_ANSWER_fork,
	BF_ANSWER_mlx5, BF_ANSWER_vport, BF_ANSWER_clock, BF_ANSWER_dvqp,
	BF_ANSWER_dvcq, BF_ANSWER_dvsrq, BF_ANSWER_dvdm, BF_ANSWER_dvah, BF_ANSWER_dvpd, BF_ANSWER_dvdevx,
	BF_ANSWER_efa, BF_ANSWER_efaah, BF_ANSWER_efamr, BF_ANSWER_efasq, BF_ANSWER_efarq,
	BF_ANSWER_efacq, BF_ANSWER_depth, BF_ANSWER_neighbour,
};
/* clang-format on */

/* The structs of those that have one. */
#define BF_STRUCT_device struct ibv_device_attr_ex
#define BF_STRUCT_port struct ibv_port_attr
#define BF_STRUCT_gid struct ibv_gid_entry
#define BF_STRUCT_values struct ibv_values_ex
#define BF_STRUCT_mlx5 struct mlx5dv_context
#define BF_STRUCT_vport struct mlx5dv_port
#define BF_STRUCT_clock struct mlx5dv_clock_info
#define BF_STRUCT_dvqp struct mlx5dv_qp
#define BF_STRUCT_dvcq struct mlx5dv_cq
#define BF_STRUCT_dvsrq struct mlx5dv_srq
#define BF_STRUCT_dvdm struct mlx5dv_dm
#define BF_STRUCT_dvah struct mlx5dv_ah
#define BF_STRUCT_dvdevx struct mlx5dv_devx
#define BF_STRUCT_dvpd struct mlx5dv_pd
#define BF_STRUCT_efa struct efadv_device_attr
#define BF_STRUCT_efaah struct efadv_ah_attr
#define BF_STRUCT_efamr struct efadv_mr_attr
#define BF_STRUCT_efasq struct efadv_wq_attr
#define BF_STRUCT_efarq struct efadv_wq_attr
#define BF_STRUCT_efacq struct efadv_cq_attr

enum bf_member_trait {
	BF_MEMBER_NETWORK_ORDER = 1 << 0,
	BF_MEMBER_CHANGES = 1 << 1, /* on a real device, from one moment to the next */
	BF_MEMBER_ADDRESS = 1 << 2,
	BF_MEMBER_SECOND = 1 << 3, /* is in the second struct that the call fills */
};

struct bf_member_info {
	enum bf_answer answer;
	const char *type;	/* the struct, or NULL if it is derived */
	const char *expression; /* its place there, or else C that gives it */
	unsigned traits;
	uint64_t mask; /* the bit that makes it valid, or 0 */
};

static inline bool bf_is_member(enum bf_field field)
{
	return field >= BF_FIELD_COUNT;
}

const struct bf_member_info *bf_member(enum bf_field field);

#endif
