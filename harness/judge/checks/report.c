#include "harness/judge/checks/report.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
	BY_OVERRUN = 1 << 0, /* the overrun of a CQ can cause it */
	IN_LIBRARY = 1 << 1, /* the trace proves the library at fault */
	AFTER_FAULT =
		1 << 2, /* it needs no model, and holds on a device that a `fault` has spoilt */
};

static const struct {
	const char *name;
	enum bf_law law;
	const char *phrase;
	struct grounds grounds;
	unsigned traits;
} check_kinds[CHECK_COUNT] = {
#define CHECK(id, ...) { __VA_ARGS__ },
#include "harness/judge/checks/checks.def"
#undef CHECK
};

void bfj_checks_reset(struct checks *checks)
{
	bfj_map_empty(&checks->suspects);
	bfj_map_empty(&checks->receive_lists);
	checks->unexpected.count = 0;
	CLEAR_FROM(checks, violation_count);
}

void bfj_checks_free(struct checks *checks)
{
	bfj_map_free(&checks->suspects);
	bfj_map_free(&checks->receive_lists);
	free(checks->unexpected.items);
}

const char *bfj_word(const struct bf_word *words, uint64_t value)
{
	const char *text = bf_word_text(words, value);

	return text ?: "other";
}

const char *bfj_words(const struct bf_word *words, uint32_t set, char text[WORDS_SIZE])
{
	size_t length = 0;

	if (__builtin_popcount(set) > 8)
		return "error";
	for (; words->text && length < WORDS_SIZE; words++)
		if (set & bfj_bit(words->value))
			length += snprintf(text + length, WORDS_SIZE - length, "%s%s",
					   length ? "|" : "", words->text);
	return length ? text : "none";
}

const struct grounds *bfj_grounds(const struct checks *checks, const struct request *request,
				  enum fault fault)
{
	static const struct grounds by_analogy =
		UNWITNESSED("spec, from memory; witnessed only on RC or UD");
	const struct grounds *grounds = &PROFILE(checks)->fault_grounds[fault];
	const struct qp *qp = (request->recv.sender ?: request)->qp;

	if (grounds->standing != BF_STANDING_WITNESSED || !qp || qp->type == BF_QP_RC ||
	    qp->type == BF_QP_DEVX || qp->type == BF_QP_UD)
		return grounds;
	return &by_analogy;
}

/* The opcode is part of the key only where it can matter, and not for a flush or a dead peer. */
static void describe_request(struct symptom *symptom)
{
	const struct request *request = symptom->request;
	const char *operation = request->type->name;
	const char *fault = bfj_faults[request->outcome.fault].name;

	if (request->action == ACTION_RECEIVE)
		operation = request->qp ? "post_recv" : "post_srq_recv";
	else if (symptom->check == CHECK_WQE)
		fault = "none";
	else if (symptom->check != CHECK_FIELD && (request->outcome.fault == FAULT_FLUSHED ||
						   request->outcome.fault == FAULT_NO_PEER))
		operation = "post";
	symptom->operation = symptom->operation ?: operation;
	symptom->fault = symptom->fault ?: fault;
	symptom->line = symptom->line ?: request->line;
}

static bool same_key(const struct bf_violation *one, const struct bf_violation *two)
{
	return !strcmp(one->check, two->check) && !strcmp(one->operation, two->operation) &&
	       !strcmp(one->fault, two->fault) && !strcmp(one->expected, two->expected) &&
	       !strcmp(one->observed, two->observed);
}

static bool is_self_contained(const struct qp *qp)
{
	return qp && qp->connected && !qp->srq && !qp->object.tainted;
}

/* Whether it is about a completion that nothing outside an untainted connection can affect. */
static bool stands_apart(const struct checks *checks, const struct symptom *symptom)
{
	const struct qp *qp = symptom->request ? symptom->request->qp : NULL;
	enum bf_law law = check_kinds[symptom->check].law;

	return (law == BF_LAW_COMPLETION || law == BF_LAW_STATUS) &&
	       !checks->queues->changes_keys && is_self_contained(qp) &&
	       is_self_contained(
		       bfj_find_qp(checks->queues, qp->attr.remote_side, qp->attr.remote_number));
}

/* What goes wrong while a CQ may have overrun is taken as a sign that it has. */
static bool is_excused(struct checks *checks, const struct symptom *symptom)
{
	if (checks->base->has_faults && (check_kinds[symptom->check].traits & AFTER_FAULT))
		return false;
	if ((checks->base->gave_up || checks->base->muted) && symptom->check != CHECK_LEAK)
		return true;
	if (checks->queues->overrun_cqs && (check_kinds[symptom->check].traits & BY_OVERRUN)) {
		for (struct cq *cq = checks->queues->cqs; cq; cq = cq->next)
			if (cq->may_overrun)
				bfj_taint(checks->queues, &cq->object);
		return !stands_apart(checks, symptom);
	}
	return symptom->request && symptom->request->owner->tainted;
}

#define COPY(member, ...) snprintf(member, sizeof(member), __VA_ARGS__)

static void fill_in(struct bf_violation *violation, const struct symptom *symptom)
{
	bool in_library = check_kinds[symptom->check].traits & IN_LIBRARY;
	const struct grounds *grounds = symptom->grounds ?: &check_kinds[symptom->check].grounds;
	bool has_fault = strcmp(symptom->fault, "none") != 0;

	*violation = (struct bf_violation){
		.law = check_kinds[symptom->check].law,
		.standing = grounds->standing,
		.line = symptom->line,
		.layer = in_library ? BF_LAYER_LIBRARY : BF_LAYER_UNKNOWN,
		.late = symptom->late,
		.field = symptom->field,
		.subject = symptom->subject,
		.wanted = symptom->wanted,
	};
	COPY(violation->check, "%s%s%s", check_kinds[symptom->check].name,
	     symptom->aspect ? "." : "", symptom->aspect ?: "");
	COPY(violation->basis, "%s", grounds->basis);
	COPY(violation->operation, "%s", symptom->operation);
	COPY(violation->fault, "%s", symptom->fault);
	COPY(violation->expected, "%s", symptom->expected);
	COPY(violation->observed, "%s", symptom->observed);
	COPY(violation->title, "%s%s%s%s: %s (%s%s%s, not %s)", symptom->operation,
	     has_fault ? " [" : "", has_fault ? symptom->fault : "", has_fault ? "]" : "",
	     check_kinds[symptom->check].phrase, symptom->aspect ?: "", symptom->aspect ? " " : "",
	     symptom->observed, symptom->expected);
}

/* A symptom that names nothing is about the call under way, if there is one. */
static void name_objects(const struct checks *checks, const struct symptom *symptom,
			 struct bf_violation *violation)
{
	const struct request *request = symptom->request;

	if (request) {
		const struct request *other = request->recv.sender ?: request->arrival.receive;

		violation->objects[0] = request->owner->id;
		violation->objects[1] = other ? other->owner->id : 0;
		violation->requests[0] = request->wr_id;
		violation->requests[1] = other ? other->wr_id : 0;
	} else if (symptom->object) {
		violation->objects[0] = symptom->object->id;
	} else if (checks->base->has_call) {
		violation->objects[0] = ARGUMENT(checks, TARGET) ?: ARGUMENT(checks, ID);
	}
}

void bfj_report(struct checks *checks, const struct symptom *given, const char *detail, ...)
{
	struct bf_violation *violation = &checks->violations[checks->violation_count];
	struct symptom symptom = *given;
	va_list arguments;

	if (is_excused(checks, &symptom) || checks->violation_count == MAX_VIOLATIONS)
		return;
	if (symptom.request)
		describe_request(&symptom);
	symptom.operation = symptom.operation ?: bf_operations[checks->base->call.op].name;
	symptom.fault = symptom.fault ?: "none";
	if (!symptom.line && checks->base->has_call)
		symptom.line = checks->base->call.line;
	fill_in(violation, &symptom);
	name_objects(checks, &symptom, violation);
	for (const struct bf_violation *old = checks->violations; old < violation; old++)
		if (same_key(old, violation))
			return;
	va_start(arguments, detail);
	vsnprintf(violation->detail, sizeof(violation->detail), detail, arguments);
	va_end(arguments);
	violation->serial = ++checks->reports;
	if (++checks->violation_count == MAX_VIOLATIONS)
		bfj_give_up(checks->base, "the program has too many violations");
}

static void mark_sends(struct checks *checks, const struct qp *qp, uint64_t last, size_t index)
{
	if (!qp || qp->object.tainted || index >= checks->violation_count)
		return;
	for (struct request *send = qp->sq.posted.first; send && send->progress.position <= last;
	     send = send->entry.next) {
		struct suspicion *suspicion = bfj_map_get(&checks->suspects, (uintptr_t)send);

		if (suspicion || !send->progress.ran || !send->outcome.statuses)
			continue;
		suspicion = bfj_arena_take(&checks->base->arena, sizeof(*suspicion));
		*suspicion =
			(struct suspicion){ send->outcome.statuses, send->outcome.fault, index };
		bfj_map_put(&checks->suspects, (uintptr_t)send, suspicion);
	}
}

void bfj_suspect_sends(struct checks *checks, const struct qp *qp, size_t index)
{
	mark_sends(checks, qp, UINT64_MAX, index);
	mark_sends(checks, qp->state.heard_from, UINT64_MAX, index);
}

void bfj_suspect_sender(struct checks *checks, const struct request *sender, size_t index)
{
	if (sender)
		mark_sends(checks, sender->qp, sender->progress.position, index);
}
