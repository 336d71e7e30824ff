/* Law 5 for async events: none missing, none extra. */
#include "harness/judge/parts.h"

#define OBJECT_EVENTS (BF_KIND_QP | BF_KIND_CQ | BF_KIND_SRQ)

/* The events of a failed responder are alternatives, so together they count as one. */
static unsigned count_events(uint32_t events)
{
	return __builtin_popcount(events & ~ERROR_EVENTS) + !!(events & ERROR_EVENTS);
}

static void set_due(struct bf_judge *judge, struct object *object, uint32_t due)
{
	judge->run.events_due += count_events(due) - count_events(object->events_due);
	object->events_due = due;
	if (due && !object->on_event_list) {
		APPEND(judge->eventful) = object;
		object->on_event_list = true;
	}
}

static bool hears_events(const struct bf_judge *judge, const struct object *object)
{
	const struct qp *qp = (const struct qp *)object;

	if (!DEVICE_HAS(judge, ASYNC_EVENTS) || object->tainted || !object->alive)
		return false;
	return object->kind != BF_KIND_QP || (qp->type != BF_QP_DEVX && !qp->lost);
}

void bfj_expect_event(struct bf_judge *judge, struct object *object, uint32_t events,
		      enum odds odds)
{
	if (odds)
		object->events_allowed |= events;
	if (odds == SURELY && hears_events(judge, object))
		set_due(judge, object, object->events_due | events);
}

void bfj_forgive_events(struct bf_judge *judge, struct object *object, uint32_t events)
{
	if (object->events_due & events)
		set_due(judge, object, object->events_due & ~events);
}

static bool is_free_to_raise(const struct object *object)
{
	if (object->kind == BF_KIND_SRQ)
		return object->tainted || ((const struct srq *)object)->queue.lost;
	return object->tainted || (object->kind == BF_KIND_QP && ((const struct qp *)object)->lost);
}

static void learn_from_qp_event(struct bf_judge *judge, struct qp *qp, uint32_t event, bool was_due)
{
	if ((event & ERROR_EVENTS) && qp->error_unheard) {
		qp->error_unheard = false;
		return;
	}
	qp->draining &= event != EVENT(SQ_DRAINED);
	if (event == EVENT(SQ_DRAINED) && qp->brake)
		qp->states &= ~STATE(RTS);
	if (event == EVENT(QP_LAST_WQE_REACHED))
		qp->last_wqe_seen |= was_due || !qp->resets || (qp->states & STATE(ERR));
	/* After a RESET, an event that was not owed may be left over from before it. */
	if ((event & (ERROR_EVENTS | EVENT(QP_LAST_WQE_REACHED))) && (was_due || !qp->resets) &&
	    (qp->states & STATE(ERR)) && qp->type != BF_QP_DCT)
		bfj_observe_error(judge, qp, STATE(ERR));
}

static void take_event(struct bf_judge *judge, struct object *object, uint32_t event)
{
	uint32_t family = event & ERROR_EVENTS ? ERROR_EVENTS : event;
	bool was_due = object->events_due & event;
	struct srq *srq = (struct srq *)object;
	struct qp *qp = (struct qp *)object;

	object->events_seen |= event;
	bfj_forgive_events(judge, object, family);
	if (object->kind == BF_KIND_CQ) {
		bfj_break_cq(judge, (struct cq *)object);
	} else if (object->kind == BF_KIND_SRQ && srq->spare_events) {
		srq->spare_events--;
	} else if (object->kind == BF_KIND_SRQ) {
		object->events_allowed &= ~family;
		srq->armed = NEVER;
	} else {
		/* A QP that stays up, or has been up several times, may raise it again. */
		if (!qp->resets && qp->connected && event != EVENT(SQ_DRAINED))
			object->events_allowed &= ~family;
		learn_from_qp_event(judge, qp, event, was_due);
	}
}

void bfj_event(struct bf_judge *judge, const struct bf_record *record)
{
	struct object *object = bfj_object(judge, record, BF_F_TARGET, OBJECT_EVENTS);
	uint64_t type = bf_get(record, BF_F_EVENT);
	uint32_t event = bfj_bit(type);

	bfj_feature(judge, FEATURE_EVENT, type, object ? object->kind : 0, 0);
	/* What happens to a real port is not the program's doing, and spoils all that follows. */
	if (!object && !DEVICE_HAS(judge, VIRTUAL)) {
		if (event & (EVENT(DEVICE_FATAL) | EVENT(PORT_ERR)))
			bfj_give_up(judge, "the device or its port has failed");
		return;
	}
	if (object && ((object->events_allowed & event) || is_free_to_raise(object))) {
		take_event(judge, object, event);
		return;
	}
	APPEND(judge->surprises) = (struct surprise){ object, type, record->line };
}

static void report_extra(struct bf_judge *judge, const struct surprise *surprise)
{
	struct object *object = surprise->object;
	size_t index = judge->run.violation_count;

	if (object && object->tainted)
		return;
	bfj_report(
		judge,
		&(struct charge){
			CHECK_EVENT_EXTRA, .object = object, .operation = "settle",
			.fault = object && (object->events_seen & bfj_bit(surprise->event))
					 ? "repeated"
					 : NULL,
			.expected = "none", .observed = bfj_word(bf_words_event, surprise->event),
			.line = surprise->line, .field = BF_F_EVENT, .subject = surprise->event },
		"the event came for the %s made on line %u",
		object ? bf_kind_name(object->kind) : "device", object ? object->line : 0);
	if (object && object->kind == BF_KIND_QP)
		bfj_suspect_sends(judge, (struct qp *)object, index);
	if (object && object->kind == BF_KIND_CQ)
		bfj_break_cq(judge, (struct cq *)object);
	else if (object)
		bfj_taint(judge, object);
}

void bfj_report_extra_events(struct bf_judge *judge)
{
	for (size_t i = 0; i < judge->surprises.count; i++)
		report_extra(judge, &judge->surprises.items[i]);
	judge->surprises.count = 0;
}

static void report_missing(struct bf_judge *judge, struct object *object, uint32_t events,
			   bool late)
{
	const struct request *cause = events & ERROR_EVENTS ? object->event_cause : NULL;
	char expected[WORDS_SIZE];

	bfj_report(
		judge,
		&(struct charge){ CHECK_EVENT_MISSING, .object = object, .operation = "settle",
				  .fault = cause ? "failed_responder" : NULL,
				  .expected = cause ? "qp_error"
						    : bfj_words(bf_words_event, events, expected),
				  .observed = "none", .line = cause ? cause->line : object->line,
				  .field = BF_F_EVENT, .subject = bfj_lowest(events),
				  .wanted = true, .late = late },
		"the %s made on line %u should have raised %s", bf_kind_name(object->kind),
		object->line, bfj_words(bf_words_event, events, expected));
}

void bfj_report_missing_events(struct bf_judge *judge, bool late)
{
	for (size_t i = 0; i < judge->eventful.count; i++) {
		struct object *object = judge->eventful.items[i];

		while (object->events_due) {
			uint32_t events = 1U << bfj_lowest(object->events_due);

			if (events & ERROR_EVENTS)
				events = object->events_due & ERROR_EVENTS;
			report_missing(judge, object, events, late);
			bfj_forgive_events(judge, object, events);
			if (events == EVENT(QP_LAST_WQE_REACHED))
				((struct qp *)object)->last_wqe_seen = true;
			if (object->kind == BF_KIND_SRQ)
				((struct srq *)object)->armed = MAYBE;
		}
		object->on_event_list = false;
	}
	judge->eventful.count = 0;
}
