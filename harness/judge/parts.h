/* What the parts of the judge offer each other, by file. */
#ifndef BF_HARNESS_JUDGE_PARTS_H
#define BF_HARNESS_JUDGE_PARTS_H

#include "harness/judge/model.h"

/* violation.c */

/* Those before CHECK_RESULT can be the work of a CQ's overrun. */
enum check {
	CHECK_PHANTOM,
	CHECK_MISSING,
	CHECK_ORDER,
	CHECK_FIELD,
	CHECK_STATUS,
	CHECK_DATA,
	CHECK_STRAY,
	CHECK_SIGNATURE,
	CHECK_POLL,
	CHECK_STATE,
	CHECK_EVENT_MISSING,
	CHECK_EVENT_EXTRA,
	CHECK_NOTIFICATION,
	CHECK_RESULT,
	CHECK_ERRNO,
	CHECK_BAD_WR,
	CHECK_CAPS,
	CHECK_WQE,
	CHECK_COMPLAINT,
	CHECK_LEAK,
	CHECK_COUNT,
};

/* A violation in the making. What is left out comes from the request, or from the call. */
struct charge {
	enum check check;
	const struct request *request;
	const char *operation, *fault, *expected, *observed, *basis;
	const char *aspect; /* the last part of the check's name, if that varies */
	unsigned line;
	enum bf_field field;
	uint64_t subject, wanted;
	const struct object *object; /* of a charge that is about no request */
	bool late;
};

#define WORDS_SIZE 96

void bfj_report(struct bf_judge *judge, const struct charge *charge, const char *detail, ...)
	BF_PRINTF(3, 4);
/* The latest violation takes the place of an earlier one, which was its echo. */
void bfj_replace(struct bf_judge *judge, size_t index);
/* A word, or "other". */
const char *bfj_word(const struct bf_word *words, uint64_t value);
/* "a|b" for a set whose bits are numbered by the words' values. */
const char *bfj_words(const struct bf_word *words, uint32_t set, char text[WORDS_SIZE]);
uint32_t bfj_lowest(uint32_t set);

enum feature_kind {
	FEATURE_CALL,
	FEATURE_POST,
	FEATURE_REFUSAL,
	FEATURE_OUTCOME,
	FEATURE_RING,
	FEATURE_SHAPE,
	FEATURE_TRANSITION,
	FEATURE_EVENT,
	FEATURE_DISCARD,
	FEATURE_SIGNATURE,
};

void bfj_feature(struct bf_judge *judge, enum feature_kind kind, uint32_t first, uint32_t second,
		 uint32_t third);
/* The number of bits in a number, as a class of sizes. */
uint32_t bfj_magnitude(uint64_t number);

/* calls.c */

/* What a call's arguments and the state of its objects allow it to return. */
struct ruling {
	enum odds refused;
	const char *fault;
};

void bfj_rule(struct ruling *ruling, enum odds odds, const char *fault);
/* A size above the device's limit must be refused, and one above `modest` may be. */
void bfj_rule_on_size(const struct bf_judge *judge, struct ruling *ruling, enum bf_field field,
		      enum bf_field limit, uint64_t modest);
/* Judges the result of the current call, and returns whether it succeeded. */
bool bfj_check_result(struct bf_judge *judge, const struct bf_record *result,
		      const struct ruling *ruling);
void bfj_check_sign(struct bf_judge *judge, const struct bf_record *result, const char *operation);
/* Returns a cap, which must be at least what the call asked for. */
uint32_t bfj_check_cap(struct bf_judge *judge, const struct bf_record *result, enum bf_field field);
/* The object that a field names, dead or alive, or NULL if it is none of these kinds. */
void *bfj_object(const struct bf_judge *judge, const struct bf_record *record, enum bf_field field,
		 unsigned kinds);
/* The same for the current call, and only if it is alive. */
void *bfj_argument(const struct bf_judge *judge, enum bf_field field, unsigned kinds);
/* Makes the object that the current call has created. `hold` is its grip on its PD. */
void *bfj_create(struct bf_judge *judge, enum bf_kind kind, size_t size, enum odds hold);
void bfj_keep(struct object *object, void *parent, enum odds odds);
void bfj_set_domain(struct object *object, struct object *pd, enum odds hold);
void bfj_release_parents(struct object *object);

/* The handlers of RETURN records, in the files of their objects. */
typedef void return_handler(struct bf_judge *judge, const struct bf_record *result);
return_handler bfj_create_plain, bfj_destroy;
return_handler bfj_reg_mr, bfj_rereg_mr, bfj_alloc_mw, bfj_create_mkey, bfj_check_mkey;
return_handler bfj_create_cq, bfj_resize_cq, bfj_arm_cq, bfj_get_cq_event, bfj_poll;
return_handler bfj_create_srq, bfj_modify_srq, bfj_query_srq;
return_handler bfj_create_qp, bfj_modify_qp, bfj_query_qp, bfj_connect;
return_handler bfj_batch, bfj_cancel;

/* place.c */

/* Who wants memory, and for what. */
struct reach {
	struct request *user; /* NULL for a look that depends on nothing */
	const struct qp *qp;  /* through which the memory is reached, or NULL */
	const struct object *domain;
	bool side, remote;
	bool receiving;
	uint32_t rights;
};

void bfj_publish_key(struct bf_judge *judge, struct region *region, uint32_t key, bool remote);
struct region *bfj_find_key(struct bf_judge *judge, struct request *user, bool side, uint32_t key,
			    bool remote);
bool bfj_is_doubtful(const struct region *region, const struct request *user);
/* Finds the first `length` bytes of a list of SGEs. */
void bfj_resolve(struct bf_judge *judge, const struct reach *reach, const struct bf_sge *sges,
		 size_t count, uint64_t length, struct place *place);
/* Adds the SGEs' bare addresses, where the CPU would copy a payload that came in a CQE. */
void bfj_add_unchecked(const struct bf_sge *sges, size_t count, uint64_t length,
		       struct place *place);

/* regions.c and keys.c */

/* Call it before a change. `request` is NULL if a call makes it. */
void bfj_change_region(struct bf_judge *judge, struct region *region, struct request *request);
/* The odds that a bind, an invalidation or an mkey's configuration at a QP is faulty. */
enum odds bfj_key_fault(struct bf_judge *judge, struct request *request, const struct qp *at);
/* With no `user`, it is a look that depends on nothing. */
enum odds bfj_bind_fault(struct bf_judge *judge, const struct request *request,
			 struct request *user);
/* Its effect. A request that is run again can only make its region doubtful. */
void bfj_change_key(struct bf_judge *judge, struct request *request, enum odds odds);

/* transfer.c */

/* Reads a place into the request's payload. */
void bfj_gather(struct bf_judge *judge, struct request *request, const struct place *place,
		enum role role);
/* Writes the request's payload, or with odds of MAYBE makes the place unknown. */
void bfj_scatter(struct bf_judge *judge, struct request *request, const struct place *place,
		 enum role role, enum odds odds);
/* Notes that a place is in flight. Returns whether that races. */
bool bfj_occupy(struct bf_judge *judge, const struct place *place, const struct accessor *accessor);
void bfj_blur(struct bf_judge *judge, const struct place *place);
/* Writes a payload `skipped` bytes into a place, on a request's account. */
void bfj_store(struct bf_judge *judge, struct request *request, const struct place *place,
	       uint64_t skipped, const struct payload *payload);
/* What the request wrote may not have been written. */
void bfj_take_back(struct bf_judge *judge, struct request *request);
void bfj_forget_payload(struct request *request);

/* signing.c */

/* Whether a signature may change the length of its message. */
bool bfj_may_be_signed(struct bf_judge *judge, const struct request *request);
/* Passes the request's payload through the signature of a place, if it has one. */
void bfj_sign(struct bf_judge *judge, struct request *request, const struct place *place,
	      struct qp *at, bool to_wire, enum odds odds);

/* memory.c */

void bfj_memory(struct bf_judge *judge, const struct bf_record *record);
/* Notes a message that one of several receives will hold, and a receive that holds one. */
void bfj_offer_message(struct bf_judge *judge, struct request *request);
void bfj_claim_message(struct bf_judge *judge, struct request *receive, uint64_t skipped,
		       uint64_t length);
void bfj_check_claims(struct bf_judge *judge);

/* attempt.c, responder.c and arrival.c */

/* One run of a send request through the model. */
struct attempt {
	struct bf_judge *judge;
	struct request *request;
	struct qp *qp, *target;
	struct srq *srq;    /* that an XRC request names */
	enum odds reach;    /* that it gets as far as the current stage */
	enum odds failing;  /* that the current stage stops it */
	enum odds success;  /* that its requester sees it succeed */
	enum odds whole;    /* that all of it leaves the requester */
	enum odds delivery; /* that it has its effect */
	enum odds fatal;    /* that it stops its QP */
	enum odds harm;	    /* that it stops the responder */
	enum odds stalls;
	uint32_t statuses;
	enum fault fault;
	enum odds fault_odds;
	uint32_t events;	   /* of which the responder raises one */
	uint32_t receive_statuses; /* with which it may fail a receive */
	enum fault receive_fault;
	enum odds arrives; /* that it completes a receive */
	bool fits;	   /* that completion may be a success */
	bool silent;	   /* the requester hears nothing of the current stage */
	bool slow;
	bool changed; /* memory that it reaches has moved since its last run */
	bool waits;
	bool overshoots;   /* it will be flushed, but may have its effect first */
	const char *cause; /* what is wrong with the key that fails it */
};

void bfj_fail(struct attempt *attempt, enum fault fault, enum odds odds);
void bfj_next_stage(struct attempt *attempt);
/* No document says what happens from here on. */
void bfj_leave_open(struct attempt *attempt);
/* It may be held up. Returns true if the model can simply run it later. */
bool bfj_stall(struct attempt *attempt, enum odds odds);
/* The odds with which an effect is still to be entered in the model. */
enum odds bfj_effect_odds(const struct attempt *attempt, enum odds odds);
/* Runs a request, for the first time or again. Returns false if it has to wait. */
bool bfj_attempt(struct bf_judge *judge, struct request *request);
void bfj_respond(struct attempt *attempt);
/* The two stages at a receive queue: finding a receive, and filling it. */
void bfj_seek_receive(struct attempt *attempt);
void bfj_fill_receive(struct attempt *attempt);
void bfj_conclude_arrival(struct attempt *attempt);
void bfj_update_arrival(struct bf_judge *judge, struct request *request);
void bfj_remove_arrival(struct bf_judge *judge, struct request *request);

/* flight.c */

void bfj_note_usage(struct bf_judge *judge, struct usage *usage, struct request *request);
bool bfj_in_use(const struct bf_judge *judge, const struct usage *usage);
/* Something has changed under these requests, or under all of a QP's. */
void bfj_disturb(struct bf_judge *judge, const struct usage *usage);
void bfj_disturb_qp(struct bf_judge *judge, struct qp *qp);
/* What these requests were waiting for may have come. */
void bfj_wake(struct bf_judge *judge, const struct usage *usage);
void bfj_enqueue(struct bf_judge *judge, struct request *request);
/* Brings every prediction up to date. */
void bfj_advance(struct bf_judge *judge);
void bfj_land(struct bf_judge *judge, struct request *request);
/* Confirms the QP's sends up to this one. */
void bfj_confirm(struct bf_judge *judge, struct request *request);
void bfj_retire(struct bf_judge *judge, struct request *request, enum fate fate);
void bfj_discard_sends(struct bf_judge *judge, struct qp *qp);
void bfj_mark_inexact(struct bf_judge *judge, struct request *request);
void bfj_list_append(struct list *list, struct request *request);
void bfj_list_remove(struct list *list, struct request *request);

/* cq.c */

/* `solicited` is the odds that what is newly owed wakes a CQ that waits for such completions. */
void bfj_set_debt(struct bf_judge *judge, struct cq *cq, struct debt *held, struct debt debt,
		  enum odds solicited);
/* The completion has been polled. */
void bfj_pay_debt(struct bf_judge *judge, struct cq *cq, struct debt *held);
void bfj_update_send_debt(struct bf_judge *judge, struct request *request);
void bfj_forgive_notification(struct bf_judge *judge, struct cq *cq);
void bfj_add_stale(struct bf_judge *judge, struct cq *cq);
void bfj_relieve(struct bf_judge *judge, struct cq *cq);
/* Nothing more can be expected of a CQ, or of the QPs on it. */
void bfj_break_cq(struct bf_judge *judge, struct cq *cq);

/* receive.c */

struct receive_queue *bfj_queue_of(const struct request *receive);
struct reach bfj_receive_reach(const struct request *receive, struct request *user);
void bfj_post_receive(struct bf_judge *judge, struct request *receive);
/* The next receive is in flight from now on. Returns it, or NULL if there is none. */
struct request *bfj_meet_receive(struct bf_judge *judge, struct receive_queue *queue);
void bfj_place_receive(struct bf_judge *judge, struct request *receive, const struct place *place);
/* A place may be written by a receive, though nobody can say with what. */
void bfj_soil_receive(struct bf_judge *judge, struct request *receive, const struct place *place);
void bfj_soil_queue(struct bf_judge *judge, struct receive_queue *queue);
bool bfj_is_risky(const struct receive_queue *queue);
void bfj_mix_queue(struct bf_judge *judge, struct receive_queue *queue);
/* Call it when arrivals or receives have gone. */
void bfj_tidy_queue(struct bf_judge *judge, struct receive_queue *queue);
void bfj_retire_receive(struct bf_judge *judge, struct request *receive, enum fate fate);
void bfj_update_flush_debt(struct bf_judge *judge, struct qp *qp);
void bfj_lose_queue(struct bf_judge *judge, struct receive_queue *queue);
void bfj_discard_receives(struct bf_judge *judge, struct qp *qp);

/* srq.c */

struct srq *bfj_find_srq(const struct bf_judge *judge, bool side, uint32_t number);
void bfj_check_srq_limit(struct bf_judge *judge, struct receive_queue *queue, enum odds consumed);

/* qp.c and states.c */

/* The last QP to have had the number, dead or alive. */
struct qp *bfj_find_qp(const struct bf_judge *judge, bool side, uint32_t number);
/* A request may take the QP to one of these states. */
void bfj_threaten(struct bf_judge *judge, struct qp *qp, uint32_t states, enum odds odds,
		  struct request *cause, bool outside);
/* Whether the QP can fail only after this request, or through it. */
bool bfj_is_exempt(const struct qp *qp, const struct request *request);
/* The QP has been seen to be in error. */
void bfj_observe_error(struct bf_judge *judge, struct qp *qp, uint32_t states);
/* A call has taken the QP to ERR. */
void bfj_force_error(struct bf_judge *judge, struct qp *qp);
void bfj_clear_threats(struct bf_judge *judge, struct qp *qp, uint32_t states);
/* Where a send that fails takes its QP. */
uint32_t bfj_error_states(const struct bf_judge *judge, const struct qp *qp);
enum odds bfj_will_flush(const struct bf_judge *judge, const struct qp *qp);
void bfj_reset_qp(struct bf_judge *judge, struct qp *qp);
void bfj_lose(struct bf_judge *judge, struct qp *qp);
/* After a violation: gives up a QP with its peers, or an SRQ. */
void bfj_taint(struct bf_judge *judge, struct object *object);
void bfj_give_up(struct bf_judge *judge, const char *reason);

/* transitions.c */

void bfj_rule_on_transition(const struct bf_judge *judge, const struct qp *qp,
			    struct ruling *ruling);
/* Whether the current call sets an attribute to a value that has no meaning. */
bool bfj_has_odd_attribute(const struct bf_judge *judge);

/* events.c */

void bfj_expect_event(struct bf_judge *judge, struct object *object, uint32_t events,
		      enum odds odds);
/* These events may still come, but need not. */
void bfj_forgive_events(struct bf_judge *judge, struct object *object, uint32_t events);
void bfj_event(struct bf_judge *judge, const struct bf_record *record);
void bfj_report_extra_events(struct bf_judge *judge);
void bfj_report_missing_events(struct bf_judge *judge, bool late);

/* request.c and admission.c */

void bfj_request(struct bf_judge *judge, const struct bf_record *record);

/* For each reason, the odds that a request is refused for it. */
struct admission {
	enum odds reasons[REFUSAL_COUNT];
	enum refusal chief;
};

/* `ahead` is the slots that earlier requests of its batch take: at least, and at most. */
void bfj_admit(const struct bf_judge *judge, const struct request *request, const uint32_t ahead[2],
	       struct admission *admission);
bool bfj_lacks_opcode(const struct bf_judge *judge, const struct request *request);
bool bfj_is_too_long(const struct bf_judge *judge, const struct request *request);
/* Whether no document says what the request does. */
bool bfj_is_unspecified(const struct bf_judge *judge, const struct request *request);

/* completion.c, reception.c, settle.c and wqe.c */

void bfj_completion(struct bf_judge *judge, const struct bf_record *record);
void bfj_receive_completion(struct bf_judge *judge, const struct bf_record *record,
			    struct request *receive, struct cq *cq);
/* Returns false if the completion is not that of a write which takes no receive. */
bool bfj_complete_unsolicited(struct bf_judge *judge, const struct bf_record *record, struct cq *cq,
			      const struct request *named);
/* Reports a field of a completion that is there and is not as wanted. */
void bfj_check_field(struct bf_judge *judge, const struct bf_record *record,
		     const struct request *request, enum bf_field field, uint64_t wanted);
void bfj_report_status(struct bf_judge *judge, const struct bf_record *record,
		       const struct request *request, enum fault fault, uint32_t allowed);
/*
 * If the violation at `index` was made, it gives way to a wrong status of a send that has not been
 * polled yet: this sender or one before it; any send of this QP, or to it.
 */
void bfj_suspect_sender(struct bf_judge *judge, const struct request *sender, size_t index);
void bfj_suspect_sends(struct bf_judge *judge, const struct qp *qp, size_t index);
void bfj_report_phantom(struct bf_judge *judge, const struct bf_record *record,
			const struct request *request, const char *fault);
void bfj_settled(struct bf_judge *judge, const struct bf_record *record);
void bfj_census(struct bf_judge *judge, const struct bf_record *record);
void bfj_wqe(struct bf_judge *judge, const struct bf_record *record);
void bfj_complaint(struct bf_judge *judge, const struct bf_record *record);

#endif
