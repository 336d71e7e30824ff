/* What the rules of the DevX calls share. Private to the calls. */
#ifndef BF_HARNESS_JUDGE_CALLS_DEVX_H
#define BF_HARNESS_JUDGE_CALLS_DEVX_H

#include "harness/judge/calls/rules.h"

#define DEVX_TARGETS (BF_KIND_DEVX | BF_KIND_QP | BF_KIND_CQ | BF_KIND_SRQ)

struct devx_object {
	struct object object;
	enum bf_devx_object what;
	uint32_t pacing_rate;
	uint64_t bytes;		  /* of a UMEM, those that a ring can use */
	uint32_t entries;	  /* of a CQ; of a channel, its promises */
	struct promise *promises; /* of a channel */
};

/* What DevX has set in a QP, a CQ or an AH. Any other change of the object may replace it. */
struct devx_settings {
	bool has_lag_port, has_udp_sport, has_moderation, is_mapped;
	uint8_t lag_port;
	uint16_t udp_sport, period, max_count;
};

/* What the device has said about itself, and must go on saying. */
enum devx_fact {
	FACT_NUMBER, /* by the class and the number, the object that has it */
	FACT_EQ_OF_VECTOR,
	FACT_VECTOR_OF_EQ,
	FACT_LAG_REMAP,
	FACT_PATH_LENGTH,
};

struct devx_answer {
	bool is_known;
	uint64_t value;
	const struct devx_object *holder;
};

struct devx_answer *bfj_devx_fact(struct calls *calls, enum devx_fact fact, bool side,
				  uint64_t index);
/* The lengths and the fault of a call that passes a command. */
void bfj_rule_on_devx_command(struct calls *calls, struct call *call);
/* The status and the length of the answer, whether or not the call has succeeded. */
void bfj_check_devx_answer(struct calls *calls, const struct call *call);
void bfj_promise_answer(struct calls *calls, const struct call *call);
/* A call of verbs has acted on the object. */
void bfj_forget_devx(const struct calls *calls, struct object *object);

call_step bfj_rule_on_reg_umem, bfj_rule_on_create_devx, bfj_create_devx, bfj_rule_on_page;
call_step bfj_reimport_devx, bfj_rule_on_free_qpn, bfj_rule_on_query_eqn, bfj_query_eqn;
call_step bfj_rule_on_devx_general, bfj_devx_general, bfj_devx_query, bfj_rule_on_devx_modify;
call_step bfj_devx_modify, bfj_rule_on_subscribe, bfj_subscribe, bfj_rule_on_read_devx;
call_step bfj_read_devx, bfj_rule_on_lag, bfj_query_lag_port, bfj_set_lag_port;
call_step bfj_rule_on_udp_sport, bfj_set_udp_sport, bfj_rule_on_map_ah, bfj_map_ah;
call_step bfj_rule_on_data_direct, bfj_query_data_direct;

#endif
