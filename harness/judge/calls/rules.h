/* What the rule of a call is made of. Private to the calls. */
#ifndef BF_HARNESS_JUDGE_CALLS_RULES_H
#define BF_HARNESS_JUDGE_CALLS_RULES_H

#include "harness/judge/calls/calls.h"
#include "harness/judge/checks/report.h"

#define LONGEST_ATTRIBUTE UINT16_MAX /* the kernel's ABI has 16 bits for a buffer's length */

/* What a call's arguments and the state of its objects allow it to return. */
struct ruling {
	enum certainty refused;
	const char *fault;
};

struct call {
	const struct bf_record *result;
	void *target; /* alive, and of a kind that the call's row names */
	struct ruling ruling;
	bool succeeded;
};

/* The first of the surest reasons becomes the fault in the key of a wrong result. */
void bfj_may_refuse(struct call *call, bool condition, const char *fault);
void bfj_must_refuse(struct call *call, bool condition, const char *fault);
/*
 * A size above the device's limit must be refused, and one above `modest` may be. A virtual NIC
 * keeps the limits that it reports, so there only the host's memory can run out.
 */
void bfj_rule_on_size(const struct calls *calls, struct call *call, enum bf_field field,
		      enum bf_field limit, uint64_t modest);
void bfj_check_result(struct calls *calls, const struct call *call, bool returns_errno);
/* `fault` is why the call has failed, or NULL. */
void bfj_check_errno(struct calls *calls, const struct bf_record *result, const char *operation,
		     const char *fault);
void bfj_check_unmapped(struct calls *calls, const struct bf_record *result);
void bfj_check_locks(struct calls *calls, const struct bf_record *result);
/* Reports a field of the result, if it is there and is not valid. `wrong` goes into the key. */
void bfj_require_field(struct calls *calls, const struct call *call, enum bf_field field,
		       bool is_valid, const char *wrong);
/* If the call has failed, and by no injection, its errno must be this one. */
void bfj_require_errno(struct calls *calls, const struct call *call, int wanted);
/* Whether the object is a counter that a live QP holds. */
bool bfj_is_attached(const struct object *object);
/* Returns a cap, which must be at least what the call asked for. */
uint32_t bfj_check_cap(struct calls *calls, const struct call *call, enum bf_field field);
/* Whether the current call sets a QP attribute to a value that has no meaning. */
bool bfj_has_odd_attribute(const struct calls *calls);
/* The same for its address, or for what may slow a real QP down or set it apart from its peer. */
bool bfj_has_odd_effect(const struct calls *calls, const struct call *call);
/* Whether its `cur_state` may not be the QP's. */
bool bfj_has_false_state(const struct calls *calls, const struct qp *qp);
/*
 * These report a field of the RETURN that is there and is not as wanted: a value that was set
 * before, a member of the returned struct, or the device's answer about an untainted target.
 */
typedef void field_check(struct calls *calls, const struct call *call, enum bf_field field,
			 uint64_t wanted);
field_check bfj_check_returned, bfj_check_member, bfj_check_answer;
void bfj_check_told(struct calls *calls, const struct call *call);
/* Reports each member that the backend has found to be other than it was given. */
void bfj_check_handle(struct calls *calls, const struct bf_record *result);
/* A struct of efadv must be at least `least` bytes long. */
void bfj_rule_on_inlen(const struct calls *calls, struct call *call);

/*
 * Whether the program has taken `part`, a word of `choose lacks=`, from a virtual NIC, or with an
 * older kernel or a lesser query any part. With NULL, only the latter.
 */
bool bfj_was_taken_away(const struct calls *calls, const char *part);
/* The same, or the device is real, and so may be without anything. */
bool bfj_may_be_without(const struct calls *calls, const char *part);
/* The call needs that part. If it is refused for the lack of it, it must say so. */
void bfj_may_lack(const struct calls *calls, struct call *call, const char *part);
/* The same with any errno, since it is the firmware that refuses. */
void bfj_may_lack_devx(const struct calls *calls, struct call *call, const char *part);
/* `release` is the first of rdma-core that is known to have something. */
bool bfj_is_older_than(const struct calls *calls, unsigned release);
/* As bfj_create, and checks the new struct's context and PD. */
void *bfj_create_in_context(struct calls *calls, const struct call *call, size_t size,
			    enum certainty hold);
void bfj_rule_on_access(const struct calls *calls, struct call *call, uint64_t access);
/* An MR of `len` bytes at `address`, which its keys reach from `start`. */
struct region *bfj_new_mr(struct calls *calls, const struct call *call, enum bf_backing backing,
			  uint64_t address, uint64_t start);
/* The operation, or for `destroy` the verb. */
const char *bfj_call_name(const struct calls *calls);
/* Once a call with `blocks` in its result has taken effect. */
void bfj_check_callbacks(struct calls *calls, const struct bf_record *result);

/* The steps of table.c that are too long to stand there. */
typedef void call_step(struct calls *calls, struct call *call);
call_step bfj_choose, bfj_check_child, bfj_fault;
call_step bfj_rule_on_open_device, bfj_rule_on_import_device, bfj_open_context, bfj_close_context;
call_step bfj_rule_on_set_context_attr, bfj_set_context_attr, bfj_rule_on_settings;
void bfj_note_reserved_qpn(struct calls *calls);
call_step bfj_rule_on_query, bfj_query, bfj_check_conversion;
call_step bfj_rule_on_destroy, bfj_destroy;
call_step bfj_create_bare, bfj_rule_on_alloc_td, bfj_rule_on_parent_domain, bfj_parent_domain;
call_step bfj_import, bfj_rule_on_alloc_dmah, bfj_rule_on_alloc_buf, bfj_alloc_buf;
call_step bfj_rule_on_alloc_dm, bfj_alloc_dm, bfj_free_dm, bfj_rule_on_copy_dm, bfj_copy_dm;
call_step bfj_rule_on_reg_dm_mr, bfj_reg_dm_mr, bfj_rule_on_map_dm_op, bfj_rule_on_export_fd;
call_step bfj_alloc_null_mr, bfj_rule_on_advise_mr;
/* For a call that is only an ioctl, which the kernel may not know though it has the feature. */
call_step bfj_rule_on_ioctl;
call_step bfj_rule_on_reg_mr, bfj_reg_mr, bfj_rule_on_rereg_mr, bfj_rereg_mr;
call_step bfj_rule_on_alloc_mw, bfj_alloc_mw, bfj_rule_on_create_mkey, bfj_create_mkey;
call_step bfj_rule_on_check_mkey, bfj_check_mkey;
call_step bfj_rule_on_create_cq, bfj_create_cq, bfj_rule_on_resize_cq, bfj_resize_cq;
call_step bfj_rule_on_arm_cq, bfj_arm_cq, bfj_get_cq_event, bfj_poll;
call_step bfj_rule_on_create_srq, bfj_create_srq, bfj_rule_on_modify_srq, bfj_modify_srq;
call_step bfj_rule_on_create_qp, bfj_create_qp, bfj_rule_on_transition, bfj_modify_qp;
call_step bfj_query_srq, bfj_rule_on_query_qp, bfj_query_qp, bfj_connect;
call_step bfj_rule_on_unknown, bfj_rule_on_modify_cq, bfj_modify_cq, bfj_ack_cq_events;
call_step bfj_rule_on_open_xrcd, bfj_open_xrcd, bfj_rule_on_open_qp, bfj_open_qp;
call_step bfj_rule_on_get_srq_num, bfj_get_srq_num;
call_step bfj_rule_on_address, bfj_rule_on_create_ah, bfj_create_ah;
call_step bfj_rule_on_ah_from_wc, bfj_init_ah_from_wc;
call_step bfj_rule_on_attach, bfj_rule_on_detach, bfj_change_membership;
call_step bfj_rule_on_rate_limit, bfj_rate_limit, bfj_rule_on_set_ece, bfj_set_ece;
call_step bfj_rule_on_query_ece, bfj_query_ece, bfj_data_in_order, bfj_rule_on_reset_stream;
call_step bfj_rule_on_tag_list, bfj_rule_on_list_operation, bfj_list_operation;
call_step bfj_rule_on_counters, bfj_query_counters, bfj_rule_on_create_counter, bfj_create_counter;
call_step bfj_rule_on_attach_counter, bfj_attach_counter, bfj_rule_on_update_counter;
call_step bfj_update_counter, bfj_rule_on_read_counter, bfj_read_counter;
call_step bfj_batch, bfj_rule_on_cancel, bfj_cancel;

#endif
