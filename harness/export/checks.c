#include "harness/export/checks.h"

#include "harness/export/calls.h"
#include "harness/export/hosts.h"
#include "harness/export/queries.h"
#include "harness/export/queue_checks.h"
#include "harness/export/statements.h"
#include "harness/export/threads.h"

static const char *const completed[BF_FIELD_COUNT] = {
	[BF_F_STATUS] = "status",
	[BF_F_OPCODE] = "opcode",
	[BF_F_BYTE_LEN] = "byte_len",
	[BF_F_WC_FLAGS] = "wc_flags",
	[BF_F_IMM] = "imm_data",
	[BF_F_INVALIDATE] = "invalidated_rkey",
	[BF_F_QP_NUM] = "qp_num",
	[BF_F_REMOTE_QPN] = "src_qp",
	[BF_F_SL] = "sl",
	[BF_F_DLID_PATH_BITS] = "dlid_path_bits",
};

/* Any call may reach a parent domain's callbacks. */
static const char *const of_callbacks[BF_FIELD_COUNT] = {
	[BF_F_BLOCKS] = "live_blocks",
	[BF_F_ASKED] = "asked_types",
	[BF_F_WRONG_CALLBACK] = "wrong_callbacks()",
};

/* The template of what holds a field of a RETURN after the call, or NULL. */
static const char *returned(const struct bf_record *reply, enum bf_field field)
{
	const struct bf_c_result *result = bf_result_find(reply->op, field);

	if (field == BF_F_RESULT || field == BF_F_RETURNED)
		return field == BF_F_RESULT ? "abs(result)" : "result";
	return result ? result->expression : of_callbacks[field];
}

bool export_can_check(const struct bf_record *record, const struct bf_violation *violation)
{
	enum bf_field field = violation->field;

	if (record->kind == BF_RECORD_WQE || record->kind == BF_RECORD_COMPLAINT)
		return false;
	if (field == BF_F_COMPLETIONS || field == BF_F_EVENT || field == BF_F_BYTES ||
	    field == BF_F_LOCK || field == BF_F_CONFLICT || record->kind == BF_RECORD_CENSUS)
		return true;
	if (field == BF_F_INHERITED || field == BF_F_CHILD_FAILURE)
		return true;
	if (export_is_of_answer(field))
		return record->kind == BF_RECORD_RETURN;
	if (export_is_queue_check(record, field))
		return true;
	if (record->kind == BF_RECORD_COMPLETION)
		return field == BF_F_WR_ID || completed[field];
	return record->kind == BF_RECORD_RETURN && returned(record, field);
}

static unsigned count_so_far(const struct writer *w, size_t index, enum bf_record_kind kind,
			     enum bf_field field, uint64_t value)
{
	unsigned count = 0;

	for (size_t i = 0; i <= index; i++)
		count += w->records[i].kind == kind && bf_get(&w->records[i], field) == value;
	return count;
}

static const char *test_completion(struct writer *w, size_t index,
				   const struct bf_violation *violation)
{
	const struct bf_record *record = &w->records[index];
	const char *seen = export_phrase(w, "completion(%s)", export_wr_id(w, GET(record, WR_ID)));
	enum bf_field field = violation->field;
	uint64_t value = bf_get(record, field);

	if (field == BF_F_WR_ID)
		return export_phrase(w, "%s->times >= %u", seen,
				     count_so_far(w, index, record->kind, field, value));
	if (field == BF_F_COMPLETIONS)
		return export_phrase(w, "%s->times && completion(%s)->order - 1 >= %s->order", seen,
				     export_wr_id(w, violation->subject), seen);
	if (field == BF_F_QP_NUM || field == BF_F_REMOTE_QPN || field == BF_F_INVALIDATE)
		return export_phrase(
			w, "%s->times && %s->wc.%s != %s", seen, seen, completed[field],
			export_symbol(w, field == BF_F_INVALIDATE ? BF_F_RKEY : BF_F_QP_NUM,
				      violation->wanted));
	/* A wrong length or flag may be whatever lay in memory, so the test is for not being right.
	 */
	if (field != BF_F_STATUS && field != BF_F_WC_FLAGS)
		return export_phrase(w, "%s->times && %s->wc.%s != %s(%" PRIu64 ")", seen, seen,
				     completed[field], field == BF_F_IMM ? "htobe32" : "",
				     violation->wanted);
	return export_phrase(w, "%s->times && %s->wc.%s == %s", seen, seen, completed[field],
			     export_value(w, field, (uint32_t)value));
}

static const char *test_return(struct writer *w, size_t index, enum bf_field field, uint64_t wanted)
{
	const struct bf_record *reply = &w->records[index], *call = reply;

	while (call > w->records && call->kind != BF_RECORD_CALL)
		call--;
	if (export_is_of_answer(field))
		return export_test_answer(w, reply, field);
	if (field == BF_F_RESULT && GET(reply, RESULT) == BF_RESULT_REFUSED && HAS(call, ID))
		return "result == 0 /* it failed, and set no errno */";
	if (field == BF_F_RETURNED ||
	    (field == BF_F_RESULT && GET(reply, RESULT) == BF_RESULT_REFUSED &&
	     (int)GET(reply, RETURNED) < -1))
		return export_phrase(w, "result == %d", (int)GET(reply, RETURNED));
	/* A pointer or a key has another value in each run, so the test is for not being right. */
	if (field == BF_F_ITS_PD || field == BF_F_MR_ADDR || bf_fields[field].type == BF_TYPE_KEY) {
		const char *right =
			field == BF_F_ITS_PD ? export_name(w, wanted) : export_pointer(w, wanted);

		return export_phrase(w, "%s != %s", export_expand(w, call, returned(reply, field)),
				     bf_fields[field].type == BF_TYPE_KEY
					     ? export_symbol(w, field, wanted)
					     : right);
	}
	return export_phrase(w, "%s == %s", export_expand(w, call, returned(reply, field)),
			     export_value(w, field, bf_get(reply, field)));
}

static const char *test(struct writer *w, size_t index, const struct bf_violation *violation)
{
	const struct bf_record *record = &w->records[index];

	if (record->kind == BF_RECORD_COMPLAINT) {
		export_line(w, "let_device_run();");
		return "virtual_nic(\"complaints\", 0) > 0";
	}
	if (violation->field == BF_F_FORK_RANGES)
		return "fork_ranges.checksum != 0";
	if (violation->field == BF_F_INHERITED)
		return export_phrase(w, "%schild_has(%s)", violation->wanted ? "!" : "",
				     export_pointer(w, violation->subject));
	if (violation->field == BF_F_CHILD_FAILURE)
		return "children.failed != 0";
	if (violation->field == BF_F_LOCK)
		return "locks_held != 0";
	if (violation->field == BF_F_CONFLICT)
		return strcmp(violation->check, "threads.locks") ? "sanitizer_reports() > 0"
								 : "lock_cycles > 0";
	if (violation->field == BF_F_BYTES)
		return export_phrase(w, "*(%s) != %#x", export_pointer(w, violation->subject),
				     (uint8_t)violation->wanted);
	if (violation->field == BF_F_EVENT) {
		export_line(w, violation->wanted ? "wait_long();" : "let_device_run();");
		for (enum bf_side side = 0; w->hosts.are_two && side <= BF_SIDE_PEER; side++) {
			export_turn_to(w, side);
			export_line(w, "count_events(0);");
		}
		return export_phrase(
			w, "count_events(%s) %s %u",
			export_value(w, BF_F_EVENT, violation->subject),
			violation->wanted ? "<=" : ">=",
			count_so_far(w, index, BF_RECORD_EVENT, BF_F_EVENT, violation->subject));
	}
	if (export_is_queue_check(record, violation->field))
		return export_queue_check(w, index, violation);
	if (record->kind == BF_RECORD_COMPLETION)
		return test_completion(w, index, violation);
	if (violation->field != BF_F_COMPLETIONS)
		return test_return(w, index, violation->field, violation->wanted);
	export_line(w, "wait_long();");
	export_drain_all(w);
	return export_phrase(w, "!completion(%s)->times", export_wr_id(w, violation->subject));
}

void export_check(struct writer *w, size_t index, const struct bf_violation *violation)
{
	if (violation->field == BF_F_CONFLICT)
		export_enter_thread(w, 0);
	if (!w->threads.current && !w->hosts.are_two) {
		export_line(w, "return %s;", test(w, index, violation));
		return;
	}
	/* What is tested may be the thread's own, or the host's. */
	if (violation->field == BF_F_BYTES)
		export_follow_address(w, violation->subject);
	else if (w->records[index].kind != BF_RECORD_RETURN)
		export_follow_record(w, &w->records[index]);
	fprintf(w->variables, "%s int verdict;\n", export_shared(w));
	export_line(w, "verdict = %s;", test(w, index, violation));
	export_enter_thread(w, 0);
	export_end_turns(w);
	export_line(w, "return verdict;");
}

void export_check_history(struct writer *w, size_t count)
{
	export_end_turns(w);
	fputs("\treturn 1", w->body);
	for (const struct bf_record *record = w->records; record < w->records + count; record++)
		if (record->kind == BF_RECORD_COMPLETION)
			fprintf(w->body, " &&\n\t       completion(%s)->wc.status == %s",
				export_wr_id(w, GET(record, WR_ID)), VALUE(w, record, STATUS));
	fputs(";\n", w->body);
}
