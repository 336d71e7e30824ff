/* Law 5 for async events: none missing, none extra. */
#include "harness/judge/checks/report.h"

#define OBJECT_EVENTS (BF_KIND_QP | BF_KIND_CQ | BF_KIND_SRQ)
#define HARMLESS_PORT_EVENTS                                                                       \
	(EVENT(PORT_ACTIVE) | EVENT(LID_CHANGE) | EVENT(PKEY_CHANGE) | EVENT(SM_CHANGE) |          \
	 EVENT(CLIENT_REREGISTER) | EVENT(GID_CHANGE) | 1U << BF_EVENT_SPEED_CHANGE)

static uint32_t announced_for(const struct checks *checks, const struct object *object)
{
	uint32_t announced = checks->base->announced;

	if (!object)
		return announced & HARMLESS_PORT_EVENTS;
	if (object->kind == BF_KIND_SRQ)
		return announced & EVENT(SRQ_ERR);
	return object->kind == BF_KIND_QP ? announced & EVENT(PATH_MIG_ERR) : 0;
}

static bool is_free_to_raise(const struct object *object)
{
	if (object->kind == BF_KIND_SRQ)
		return object->tainted || ((const struct srq *)object)->queue.undefined;
	return object->tainted || object->undefined;
}

static void take_event(struct checks *checks, struct object *object, uint32_t event)
{
	uint32_t family = event_family(event);
	bool was_due = object->events_due & event;
	struct srq *srq = (struct srq *)object;
	struct qp *qp = (struct qp *)object;

	object->events_seen |= event;
	bfj_waive_events(checks->objects, object, family);
	if (object->kind == BF_KIND_CQ) {
		bfj_taint(checks->queues, object);
	} else if (object->kind == BF_KIND_SRQ && srq->spare_events) {
		srq->spare_events--;
	} else if (object->kind == BF_KIND_SRQ) {
		object->events_allowed &= ~family;
		srq->armed = NEVER;
	} else {
		/* A QP that stays up, or has been up several times, may raise it again. */
		if (!qp->stream.resets && qp->connected && event != EVENT(SQ_DRAINED))
			object->events_allowed &= ~family;
		bfj_learn_from_event(checks->queues, qp, event, was_due);
	}
}

void bfj_event(struct checks *checks, const struct bf_record *record)
{
	struct object *object = bfj_object(checks->objects, record, BF_F_TARGET, OBJECT_EVENTS);
	uint64_t type = bf_get(record, BF_F_EVENT);
	uint32_t event = bfj_bit(type);

	bfj_feature(checks->base, FEATURE_EVENT, type, object ? object->kind : 0, 0);
	if (!object && checks->base->has_call && checks->base->call.op == BF_OP_FAULT) {
		checks->base->fault_events |= event;
		return;
	}
	/* What happens to a real port is not the program's doing, and spoils all that follows. */
	if (!object && !DEVICE_HAS(checks, VIRTUAL)) {
		if (event & (EVENT(DEVICE_FATAL) | EVENT(PORT_ERR)))
			bfj_give_up(checks->base, "the device or its port has failed");
		return;
	}
	if (event & announced_for(checks, object)) {
		checks->base->port_events_due &= ~event;
		return;
	}
	if (object && ((object->events_allowed & event) || is_free_to_raise(object))) {
		take_event(checks, object, event);
		return;
	}
	APPEND(checks->unexpected) = (struct unexpected_event){ object, type, record->line };
}

static void report_extra(struct checks *checks, const struct unexpected_event *unexpected)
{
	struct object *object = unexpected->object;
	size_t index = checks->violation_count;
	bool is_repeated = object && (object->events_seen & bfj_bit(unexpected->event));

	if (object && object->tainted)
		return;
	bfj_report(checks,
		   SYMPTOM(CHECK_EVENT_EXTRA, .object = object, .operation = "settle",
			   .fault = is_repeated ? "repeated" : NULL, .expected = "none",
			   .observed = bfj_word(bf_words_event, unexpected->event),
			   .line = unexpected->line, .field = BF_F_EVENT,
			   .subject = unexpected->event),
		   "the event came for the %s made on line %u",
		   object ? bf_kind_name(object->kind) : "device", object ? object->line : 0);
	if (object && object->kind == BF_KIND_QP)
		bfj_suspect_sends(checks, (struct qp *)object, index);
	if (object)
		bfj_taint(checks->queues, object);
}

void bfj_report_extra_events(struct checks *checks)
{
	for (size_t i = 0; i < checks->unexpected.count; i++)
		report_extra(checks, &checks->unexpected.items[i]);
	checks->unexpected.count = 0;
}

static void report_missing(struct checks *checks, struct object *object, uint32_t events, bool late)
{
	static const struct grounds srq_limit = DOCUMENTED("ibv_modify_srq(3)");
	const struct request *cause =
		events & ERROR_EVENTS ? endpoint_of((struct qp *)object)->event_cause : NULL;
	char text[WORDS_SIZE];
	const char *names = bfj_words(bf_words_event, events, text);
	const struct grounds *grounds = NULL;

	if (cause && cause->action == ACTION_WRITE && cause->outcome.fault == FAULT_BAD_RKEY)
		grounds = bfj_grounds(checks, cause, FAULT_BAD_RKEY);
	else if (events == EVENT(SRQ_LIMIT_REACHED))
		grounds = &srq_limit;
	bfj_report(checks,
		   SYMPTOM(CHECK_EVENT_MISSING, .object = object, .operation = "settle",
			   .fault = cause ? "failed_responder" : NULL,
			   .expected = cause ? "qp_error" : names, .observed = "none",
			   .line = cause ? cause->line : object->line, .field = BF_F_EVENT,
			   .grounds = grounds, .subject = bfj_lowest(events), .wanted = true,
			   .late = late),
		   "the %s made on line %u should have raised %s", bf_kind_name(object->kind),
		   object->line, names);
}

void bfj_report_missing_port_events(struct checks *checks)
{
	uint32_t events = checks->base->port_events_due & HARMLESS_PORT_EVENTS;
	const char *name;

	checks->base->port_events_due = 0;
	if (!events || checks->base->context || !DEVICE_HAS(checks, ASYNC_EVENTS))
		return;
	name = bfj_word(bf_words_event, bfj_lowest(events));
	bfj_report(checks,
		   SYMPTOM(CHECK_EVENT_MISSING, .operation = "settle", .expected = name,
			   .observed = "none", .line = checks->base->call.line, .field = BF_F_EVENT,
			   .subject = bfj_lowest(events), .wanted = true),
		   "the port has raised %s", name);
}

void bfj_report_missing_events(struct checks *checks, bool late)
{
	for (size_t i = 0; i < checks->objects->with_events.count; i++) {
		struct object *object = checks->objects->with_events.items[i];

		while (object->events_due) {
			uint32_t events = 1U << bfj_lowest(object->events_due);

			if (events & ERROR_EVENTS)
				events = object->events_due & ERROR_EVENTS;
			report_missing(checks, object, events, late);
			bfj_waive_events(checks->objects, object, events);
			if (events == EVENT(QP_LAST_WQE_REACHED))
				bfj_note_last_wqe(&((struct qp *)object)->state);
			if (object->kind == BF_KIND_SRQ)
				((struct srq *)object)->armed = MAYBE;
		}
		object->on_event_list = false;
	}
	checks->objects->with_events.count = 0;
}
