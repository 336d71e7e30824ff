/* The checks that all DevX calls have in common. */
#include "harness/judge/calls/devx.h"

#include <errno.h>

#include "harness/trace/devx.h"

#define FACT_SHIFT 60
#define SIDE_SHIFT 59

struct devx_answer *bfj_devx_fact(struct calls *calls, enum devx_fact fact, bool side,
				  uint64_t index)
{
	uint64_t key = (uint64_t)fact << FACT_SHIFT |
		       (uint64_t)(side && !DEVICE_HAS(calls, LOOPBACK)) << SIDE_SHIFT | index;

	return bfj_map_entry(&calls->objects->devx_facts, key, &calls->base->arena,
			     sizeof(struct devx_answer));
}

/* The kernel takes no command without a header, and none for another call or object. */
void bfj_rule_on_devx_command(struct calls *calls, struct call *call)
{
	struct bf_devx_command command = bf_devx_command(&calls->base->call);
	enum bf_devx_fault fault = ARGUMENT(calls, DEVX_FAULT);
	bool is_async = GIVEN(calls, CMD_COMP);

	bfj_must_refuse(call, command.in_len < BF_DEVX_HEADER || command.in_len > LONGEST_ATTRIBUTE,
			"in_len");
	bfj_must_refuse(call,
			(command.out_len < BF_DEVX_HEADER && !is_async) ||
				command.out_len > LONGEST_ATTRIBUTE,
			"out_len");
	bfj_must_refuse(call, fault == BF_DEVX_WRONG_CALL, "wrong_call");
	bfj_must_refuse(call, fault == BF_DEVX_WRONG_NUMBER && call->target, "wrong_number");
	bfj_may_refuse(call, fault == BF_DEVX_WRONG_OP_MOD, "op_mod");
	bfj_may_refuse(call, command.in_len != command.own_in, "in_len");
	bfj_may_refuse(call, command.out_len < command.own_out, "out_len");
	/* A channel holds only so many bytes of answers. */
	bfj_may_refuse(call,
		       is_async && bf_get(call->result, BF_F_RESULT) == EAGAIN &&
			       (command.out_len > command.own_out ||
				calls->objects->devx_answer_bytes > LONGEST_ATTRIBUTE),
		       "full");
}

/* mlx5dv_devx_obj_create(3): with EREMOTEIO, the answer says why. */
void bfj_check_devx_answer(struct calls *calls, const struct call *call)
{
	struct bf_devx_command command = bf_devx_command(&calls->base->call);
	uint64_t status = bf_get(call->result, BF_F_FIRMWARE_STATUS);

	if (bf_get(call->result, BF_F_RESULT) == EREMOTEIO) {
		bfj_require_field(calls, call, BF_F_ANSWER_LEN, status, "without_status");
	} else if (call->succeeded) {
		bfj_check_answer(calls, call, BF_F_FIRMWARE_STATUS, 0);
		if (command.out_len >= command.own_out)
			bfj_check_answer(calls, call, BF_F_ANSWER_LEN, command.out_len);
	} else if (status) {
		bfj_require_errno(calls, call, EREMOTEIO);
	}
}
