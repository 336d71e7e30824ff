#include "harness/judge/contract.h"

#include <errno.h>

#define REQUEST_EVENTS (EVENT(QP_REQ_ERR) | EVENT(QP_ACCESS_ERR))
#define KEY_OPERATION_ERRORS (STATUS(MW_BIND_ERR) | STATUS(LOC_PROT_ERR) | STATUS(LOC_QP_OP_ERR))
#define NAKS (STATUS(REM_ACCESS_ERR) | STATUS(REM_INV_REQ_ERR) | STATUS(REM_OP_ERR))

const struct fault_rule bfj_faults[FAULT_COUNT] = {
#define FAULT(id, ...) { __VA_ARGS__ },
#include "harness/judge/base/faults.def"
#undef FAULT
};

const struct refusal_rule bfj_refusals[REFUSAL_COUNT] = {
	{ "none", { { 0 } }, "ibv_post_send(3), ibv_create_qp(3)" },
#define REFUSAL(id, ...) { __VA_ARGS__ },
#include "harness/judge/base/post_refusals.def"
#undef REFUSAL
};
