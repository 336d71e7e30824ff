#include "harness/judge/contract.h"

#include <errno.h>

#define REQUEST_EVENTS (EVENT(QP_REQ_ERR) | EVENT(QP_ACCESS_ERR))
#define KEY_OPERATION_ERRORS (STATUS(MW_BIND_ERR) | STATUS(LOC_PROT_ERR) | STATUS(LOC_QP_OP_ERR))
#define NAKS (STATUS(REM_ACCESS_ERR) | STATUS(REM_INV_REQ_ERR) | STATUS(REM_OP_ERR))

const struct bf_word bf_words_standing[] = {
	{ "unwitnessed", BF_STANDING_UNWITNESSED },
	{ "witnessed", BF_STANDING_WITNESSED },
	{ "documented", BF_STANDING_DOCUMENTED },
	{ 0 },
};

const struct fault_rule bfj_faults[FAULT_COUNT] = {
#define FAULT(id, ...) { __VA_ARGS__ },
#include "harness/judge/base/faults.def"
#undef FAULT
};

const struct situation_rule bfj_situations[SITUATION_COUNT] = {
#define SITUATION(id, name, fault, at_receive) { name, FAULT_##fault, at_receive },
#include "harness/judge/base/situations.def"
#undef SITUATION
};

const struct refusal_rule bfj_refusals[REFUSAL_COUNT] = {
	{ "none", { { 0 } }, DOCUMENTED("ibv_post_send(3), ibv_create_qp(3)") },
#define REFUSAL(id, ...) { __VA_ARGS__ },
#include "harness/judge/base/post_refusals.def"
#undef REFUSAL
};

uint32_t bfj_profile_statuses(const struct bf_profile *profile, enum fault fault, bool at_receive)
{
	uint32_t statuses = (at_receive ? profile->receive_statuses : profile->statuses)[fault];

	for (size_t i = 0; i < SITUATION_COUNT; i++)
		if (bfj_situations[i].fault == fault && bfj_situations[i].at_receive == at_receive)
			statuses |= profile->also[i];
	return statuses;
}

bool bfj_has_errno(const struct errnos *errnos, uint64_t error)
{
	for (const int *value = errnos->values; *value; value++)
		if ((uint64_t)*value == error)
			return true;
	return !errnos->values[0];
}
