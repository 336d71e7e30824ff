#include "harness/planner/calls.h"

#include "harness/planner/context.h"

/* Returns whether some part of the call gets a repair that it has not had. */
static bool choose_repairs(struct bf_planner *p, const struct bf_matches *matches)
{
	const struct bf_execution *execution = p->run.execution;
	bf_trigger_set usable = execution->repairs & bf_triggers_with_settings(execution->triggers);
	struct run *run = &p->run;
	bool is_new = false;

	p->calls.repairs = bf_reserve(p->calls.repairs, &p->calls.repair_capacity,
				      matches->part_count, sizeof(*p->calls.repairs));
	while (run->repaired_parts < matches->part_count)
		p->calls.repairs[run->repaired_parts++] = 0;
	for (size_t i = 0; i < matches->part_count; i++) {
		is_new |= (matches->of_part[i] & usable & ~p->calls.repairs[i]) != 0;
		p->calls.repairs[i] |= matches->of_part[i] & usable;
	}
	return is_new;
}

/* Whether the call must not be made as it is. */
static bool needs_repair(struct bf_planner *p, const struct bf_record *call,
			 const struct bf_matches *matches)
{
	bf_trigger_set met = matches->triggers & p->run.execution->repairs;
	bool is_statements_own =
		p->run.statement && (call->op == BF_OP_BATCH || !p->batch.statement);

	for (size_t i = 0; i < p->run.repaired_parts; i++)
		bf_tracker_touch(p->run.tracker, call, p->calls.repairs[i]);
	if (!met)
		return false;
	p->run.outcome->repaired |= met;
	p->run.met_triggers |= met;
	p->run.tries_again =
		is_statements_own && call->op != BF_OP_POLL && choose_repairs(p, matches);
	return true;
}

static bool is_avoided(const struct bf_execution *execution, const struct bf_breadcrumb *call)
{
	for (size_t i = 0; i < execution->avoid_count; i++) {
		const struct bf_avoidance *avoid = &execution->avoid[i];

		if (avoid->op == call->op && !(avoid->circumstances & ~call->circumstances) &&
		    (!avoid->line || avoid->line == call->line))
			return true;
	}
	return false;
}

bool plan_announce(struct bf_planner *p, struct bf_record *call)
{
	const struct bf_matches *matches = bf_tracker_announce(p->run.tracker, call);
	const struct bf_execution *execution = p->run.execution;
	struct bf_breadcrumb *breadcrumb = p->calls.breadcrumb;

	plan_locate(&p->run, call);
	p->calls.announced = call->op;
	breadcrumb->polled_cq = 0;
	/* The ways to poll share their code, so a crash in any of them has one key. */
	breadcrumb->op = bf_op_is(call->op, BF_TRAIT_POLL) ? BF_OP_POLL : call->op;
	breadcrumb->line = call->line;
	breadcrumb->circumstances = matches->circumstances;
	if (p->run.is_killing_peer)
		return true;
	if (is_avoided(execution, breadcrumb))
		p->run.outcome->avoided_calls++;
	else if (!needs_repair(p, call, matches))
		return true;
	plan_skip(p, plan_left_out);
	/* Without this call, the judge would miss completions and objects that are not lost. */
	if (call->op == BF_OP_POLL || call->op == BF_OP_END_POLL || !p->run.statement)
		plan_abandon(p, "a poll or the teardown met a known defect");
	return false;
}

void plan_announce_again(struct bf_planner *p, struct bf_record *call)
{
	const struct bf_matches *matches;

	if (p->run.abandoned)
		return;
	matches = bf_tracker_announce(p->run.tracker, call);
	p->calls.breadcrumb->circumstances = matches->circumstances;
	if (!(matches->triggers & p->run.execution->repairs))
		return;
	p->run.outcome->repaired |= matches->triggers & p->run.execution->repairs;
	p->calls.breadcrumb->is_excused = true;
	plan_abandon(p, "another thread made a call under way meet a known defect");
}

bool plan_enter(struct bf_planner *p, struct bf_record *call)
{
	if (p->calls.router && bf_router_is_split(p->calls.router, call)) {
		plan_skip(p, "the objects belong to different hosts");
		return false;
	}
	if (!plan_announce(p, call))
		return false;
	call->text = p->run.danger;
	plan_record(p, call);
	call->text = p->run.danger = NULL;
	p->run.outcome->commands += bf_op_is(call->op, BF_TRAIT_COMMAND);
	return true;
}

static void write_plan(const struct bf_trace_sink *plan, const struct bf_record *call,
		       const struct bf_packed_request *requests)
{
	struct bf_record request;

	for (size_t i = 0; requests && i < GET(call, COUNT); i++) {
		bf_request_unpack(&requests[i], &request);
		plan->write(plan->context, &request);
	}
	plan->write(plan->context, call);
}

static void hand_over(struct calls *calls, const struct bf_record *call,
		      const struct bf_packed_request *requests, struct bf_record *reply)
{
	if (!calls->router) {
		bf_backend_call(calls->backend, call, requests, &calls->results, reply);
		return;
	}
	bf_router_call(calls->router, call, requests, &calls->results, reply,
		       &calls->breadcrumb->is_far);
}

int plan_submit(struct bf_planner *p, const struct bf_record *call,
		const struct bf_packed_request *requests)
{
	struct calls *calls = &p->calls;

	if (p->run.execution->plan)
		write_plan(p->run.execution->plan, call, requests);
	calls->breadcrumb->progress++;
	calls->changes += !bf_op_is(call->op, BF_TRAIT_POLL);
	calls->breadcrumb->in_library = true;
	calls->open = call;
	hand_over(calls, call, requests, &calls->reply);
	calls->open = NULL;
	calls->breadcrumb->is_excused = false;
	calls->breadcrumb->in_library = false;
	p->run.outcome->injected |= HAS(&calls->reply, INJECTED);
	if (calls->reply.text)
		plan_abandon(p, calls->reply.text);
	return GET(&calls->reply, RESULT);
}

int plan_call(struct bf_planner *p, struct bf_record *call)
{
	int result;

	if (!plan_enter(p, call))
		return SKIPPED;
	result = plan_submit(p, call, NULL);
	plan_record(p, &p->calls.reply);
	return result;
}

bool plan_may_send_ahead(const struct bf_planner *p, const struct object *object)
{
	const struct bf_execution *execution = p->run.execution;

	return p->calls.router && bf_router_has_object(p->calls.router, object->id) &&
	       !execution->repairs && !execution->avoid_count && !p->threads.current &&
	       !p->run.injecting && !p->run.abandoned;
}

bool plan_send_ahead(struct bf_planner *p, enum bf_op op, const struct object *target)
{
	struct bf_record call;

	bf_record_init(&call, BF_RECORD_CALL, op);
	SET(&call, TARGET, target->id);
	return bf_router_send_ahead(p->calls.router, &call);
}

void plan_control(struct bf_planner *p, struct bf_record *control, struct bf_record *reply)
{
	hand_over(&p->calls, control, NULL, reply);
	if (!p->run.execution->plan)
		return;
	/* A plan asks for its memory where the backend first put it. */
	if (HAS(reply, ADDRESS))
		SET(control, ADDRESS, GET(reply, ADDRESS));
	write_plan(p->run.execution->plan, control, NULL);
}

uint64_t plan_ask(struct bf_planner *p, enum bf_record_kind kind)
{
	struct bf_record control, reply;

	bf_record_init(&control, kind, 0);
	plan_control(p, &control, &reply);
	return GET(&reply, COUNT);
}

static void take_completion(struct bf_planner *p, struct bf_record *completion)
{
	p->calls.breadcrumb->in_library = false;
	/* The stop may be the cause, and have come after other completions of this poll. */
	if (p->threads.beside_stop && GET(completion, STATUS))
		plan_abandon(p, "a request failed while a free thread stopped a QP");
	if (p->calls.poll_is_unrecorded)
		plan_record(p, &p->calls.poll);
	p->calls.poll_is_unrecorded = false;
	plan_record(p, completion);
	plan_note_completion(p, completion);
	OBJECT(p, completion, CQ)->cq.completions++;
	if (++p->requests.completions > 2 * p->requests.count + SPARE_COMPLETIONS)
		plan_abandon(p, "a CQ gives completions without end");
}

static void take_event(struct bf_planner *p, struct bf_record *record)
{
	struct object *object = OBJECT(p, record, TARGET);
	enum ibv_event_type event = GET(record, EVENT);

	if (object && !object->alive)
		return;
	if (object)
		object->events |= BF_BIT(event % 64);
	plan_record(p, record);
	if (!p->run.has_lost_driver && (event == IBV_EVENT_DEVICE_FATAL ||
					(event == IBV_EVENT_PORT_ERR && !p->run.port_is_down))) {
		p->run.outcome->fatal = true;
		plan_stop(p, "the device or its port went down");
	}
}

static void take_result(void *context, struct bf_record *record)
{
	struct bf_planner *p = context;

	if (record->kind == BF_RECORD_COMPLETION)
		take_completion(p, record);
	else if (record->kind == BF_RECORD_EVENT)
		take_event(p, record);
	else if (record->kind == BF_RECORD_PROGRESS)
		p->calls.breadcrumb->progress++;
	else if (record->kind == BF_RECORD_CONFLICT || !p->run.execution->ignore_wqes)
		plan_record(p, record);
}

void plan_connect_backend(struct bf_planner *p, struct bf_backend *backend,
			  struct bf_router *router)
{
	p->calls.router = router;
	p->calls.backend = backend;
	p->calls.results = (struct bf_backend_sink){ take_result, p };
}
