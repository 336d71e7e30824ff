#include "harness/export/threads.h"

#include <stdlib.h>
#include <string.h>

#define MOST_TURNS 4096 /* as helpers/threads.def has room for */

static void join(struct writer *w)
{
	struct threads *threads = &w->threads;

	w->body = threads->program;
	fputs("\n\trun_threads((void *(*[])(void *)){", w->body);
	for (unsigned i = 0; i < BF_MAX_THREADS; i++) {
		if (!threads->each[i].body)
			continue;
		bf_text_close(threads->each[i].body);
		fprintf(w->functions,
			"\nstatic void *thread%u_%u(void "
			"*unused)\n{\n\tstart_together(%u);\n%s\treturn unused;\n}\n",
			threads->joins + 1, i + 1, i, threads->each[i].text);
		fprintf(w->body, " thread%u_%u,", threads->joins + 1, i + 1);
		free(threads->each[i].text);
		threads->each[i].body = NULL;
	}
	fputs(" NULL });\n", w->body);
	for (size_t id = 0; id < w->object_count; id++)
		w->objects[id].maker = 0;
	threads->joins++;
	threads->turns = 0;
}

void export_enter_thread(struct writer *w, unsigned thread)
{
	struct threads *threads = &w->threads;
	struct thread *next;

	if (thread > BF_MAX_THREADS || threads->turns > MOST_TURNS)
		w->failure = "it has too many threads or switches";
	if (thread > BF_MAX_THREADS || thread == threads->current)
		return;
	if (threads->current)
		export_line(w, "end_turn(%u);", threads->turns - 1);
	else
		threads->program = w->body;
	threads->current = thread;
	if (!thread) {
		join(w);
		return;
	}
	next = &threads->each[thread - 1];
	w->body = next->body = next->body ?: bf_text_open(&next->text, &next->length);
	fprintf(w->body, "\n\tbegin_turn(%u);\n", threads->turns++);
}

static bool names(const struct bf_record *call, uint64_t id)
{
	for (enum bf_field field = BF_F_NONE + 1; field < BF_FIELD_COUNT; field++)
		if (bf_fields[field].type == BF_TYPE_OBJECT && bf_get(call, field) == id)
			return true;
	return false;
}

/* A request may need the key, the number or the handle of any object. */
void export_await_objects(struct writer *w, const struct bf_record *call)
{
	unsigned self = w->threads.current;
	bool needs_all = bf_op_is(call->op, BF_TRAIT_STARTS_WORK) && call->op != BF_OP_DESTROY;

	for (size_t id = 1; self && id < w->object_count; id++) {
		struct object *object = &w->objects[id];

		if (!object->maker || object->maker == self ||
		    (object->awaited_by & BF_BIT(self)) || !(needs_all || names(call, id)))
			continue;
		object->awaited_by |= BF_BIT(self);
		export_line(w, "await_end(%u);", object->made_in_turn);
	}
}

void export_note_call(struct writer *w, const struct bf_record *call)
{
	struct threads *threads = &w->threads;
	struct object *made = export_object(w, GET(call, ID));

	if (!threads->current || !HAS(call, ID))
		return;
	made->maker = threads->current;
	made->made_in_turn = threads->turns - 1;
}

void export_note_switch(struct writer *w, uint64_t from, const struct bf_record *call, uint64_t to)
{
	w->threads.has_switch_in_call |= call && from != to;
	if (from - 1 < BF_MAX_THREADS)
		w->threads.each[from - 1].suspended = call;
	if (to - 1 < BF_MAX_THREADS)
		w->threads.each[to - 1].suspended = NULL;
}

static bool has_completed(const struct writer *w, size_t end, uint64_t wr_id)
{
	for (const struct bf_record *record = w->records; record < w->records + end; record++)
		if (record->kind == BF_RECORD_COMPLETION && GET(record, WR_ID) == wr_id)
			return true;
	return false;
}

/* In another order, it might be the request that gets no message, or whose QP has been stopped. */
static bool is_only_one_missing(const struct writer *w, size_t end, uint64_t wr_id)
{
	bool in_thread = false;

	for (const struct bf_record *record = w->records; record < w->records + end; record++) {
		if (record->kind == BF_RECORD_SWITCH)
			in_thread = GET(record, THREAD);
		if (in_thread && (record->op == BF_OP_DESTROY || record->op == BF_OP_MODIFY_QP))
			return false;
		if (record->kind == BF_RECORD_REQUEST && GET(record, WR_ID) != wr_id &&
		    !has_completed(w, end, GET(record, WR_ID)))
			return false;
	}
	return !in_thread;
}

bool export_holds_in_any_order(const struct writer *w, size_t index,
			       const struct bf_violation *violation)
{
	if (violation->field == BF_F_WR_ID)
		return has_completed(w, index, GET(&w->records[index], WR_ID));
	if (!strcmp(violation->check, "completion.missing"))
		return is_only_one_missing(w, index, violation->subject);
	return violation->field == BF_F_CONFLICT;
}
