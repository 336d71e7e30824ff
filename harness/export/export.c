/* Finds where in a trace its defect shows, and writes the C file that goes that far. */
#include "harness/export/export.h"

#include <stdlib.h>
#include <string.h>

#include "harness/export/calls.h"
#include "harness/export/checks.h"
#include "harness/export/file.h"
#include "harness/export/hosts.h"
#include "harness/export/qps.h"
#include "harness/export/statements.h"
#include "harness/export/threads.h"
#include "harness/export/values.h"
#include "harness/trace/pattern.h"
#include "harness/trace/text.h"

#define MOST_RECORDS 60000
#define PATTERN_PROBE 16 /* bytes that find a buffer's place in the pattern */

struct trace {
	struct bf_device device;
	struct bf_record *records;
	size_t count, capacity;
	bool is_too_long;
};

/* The violation that the reproducer tests for, and the record that brought it out. */
struct symptom {
	struct bf_violation violation;
	size_t index;
	bool found;
};

static void *copy_of(const void *bytes, size_t size)
{
	return size ? memcpy(bf_alloc(size, 1), bytes, size) : NULL;
}

static void keep_record(void *context, const struct bf_record *record)
{
	struct trace *trace = context;
	struct bf_record *kept;

	trace->is_too_long |= trace->count == MOST_RECORDS;
	if (trace->is_too_long)
		return;
	trace->records =
		bf_reserve(trace->records, &trace->capacity, trace->count + 1, sizeof(*record));
	kept = &trace->records[trace->count++];
	*kept = *record;
	kept->sges = copy_of(record->sges, record->sge_count * sizeof(*record->sges));
	kept->bytes = copy_of(record->bytes, record->byte_count);
	kept->text = record->text ? bf_strdup(record->text) : NULL;
}

static void free_trace(struct trace *trace)
{
	for (size_t i = 0; i < trace->count; i++) {
		free((void *)trace->records[i].sges);
		free((void *)trace->records[i].bytes);
		free((void *)trace->records[i].text);
	}
	free(trace->records);
}

static bool is_same(const struct bf_violation *one, const struct bf_violation *other)
{
	return !strcmp(one->check, other->check) && !strcmp(one->operation, other->operation) &&
	       !strcmp(one->fault, other->fault) && !strcmp(one->observed, other->observed);
}

/* With no violation to look for, it judges only what an application sees, and takes the first. */
static struct symptom find(struct bf_judge *judge, const struct trace *trace,
			   const struct bf_violation *wanted)
{
	struct bf_verdict verdict;
	size_t known = 0;

	bf_judge_reset(judge);
	for (size_t i = 0; i < trace->count; i++) {
		const struct bf_record *record = &trace->records[i];

		if (!wanted &&
		    (record->kind == BF_RECORD_WQE || record->kind == BF_RECORD_COMPLAINT))
			continue;
		bf_judge_record(judge, record);
		bf_judge_verdict(judge, &verdict);
		for (; known < verdict.violation_count; known++)
			if (wanted ? is_same(wanted, &verdict.violations[known])
				   : export_can_check(record, &verdict.violations[known]))
				return (struct symptom){ verdict.violations[known], i, true };
	}
	return (struct symptom){ .index = trace->count - 1 };
}

static int find_symptom(const struct trace *trace, const struct bf_defect *defect,
			struct symptom *symptom, struct bf_error *error)
{
	struct bf_profile *profile = bf_profile_load(&trace->device, defect->profile, error);
	struct bf_judge *judge;

	if (!profile)
		return -1;
	judge = bf_judge_new(&trace->device, profile);
	*symptom = find(judge, trace, defect->violation);
	if (symptom->found &&
	    !export_can_check(&trace->records[symptom->index], &symptom->violation)) {
		struct symptom visible = find(judge, trace, NULL);

		if (visible.found || trace->records[symptom->index].kind != BF_RECORD_COMPLAINT)
			*symptom = visible;
	}
	bf_judge_free(judge);
	bf_profile_free(profile);
	return 0;
}

static bool find_in_pattern(const struct bf_record *record, uint32_t *start)
{
	for (*start = 0; record->byte_count >= PATTERN_PROBE && *start < BF_PATTERN_BYTES;
	     ++*start) {
		size_t same = 0;

		while (same < record->byte_count &&
		       record->bytes[same] == bf_pattern_byte(*start + same))
			same++;
		if (same == record->byte_count)
			return true;
	}
	return false;
}

static void write_bytes(struct writer *w, const struct bf_record *record)
{
	const char *pointer = export_pointer(w, GET(record, ADDRESS));
	size_t count = record->byte_count;
	uint32_t start;

	if (!count)
		return;
	if (find_in_pattern(record, &start)) {
		export_line(w, "pattern(%s, %zu, %u);", pointer, count, start);
	} else if (!memcmp(record->bytes, record->bytes + 1, count - 1)) {
		export_line(w, "memset(%s, %#x, %zu);", pointer, record->bytes[0], count);
	} else {
		fprintf(w->body, "\tmemcpy(%s, \"", pointer);
		for (size_t i = 0; i < count; i++)
			fprintf(w->body, "%s\\x%02x", i && i % 24 == 0 ? "\"\n\t\t\"" : "",
				record->bytes[i]);
		fprintf(w->body, "\", %zu);\n", count);
	}
}

static void add_range(struct writer *w, uint64_t address, uint64_t length)
{
	if (address >= BF_NEVER_MAPPED && length)
		export_add_area(w, address, length);
}

/* An implicit MR's key reaches the whole process, so all that the trace names has to be mapped. */
static void add_named_ranges(struct writer *w, const struct bf_record *record)
{
	static const enum bf_field places[] = { BF_F_REMOTE, BF_F_FROM, BF_F_TO };

	if (record->kind != BF_RECORD_REQUEST && record->kind != BF_RECORD_CALL)
		return;
	for (size_t i = 0; i < record->sge_count; i++)
		add_range(w, record->sges[i].address, record->sges[i].length);
	for (size_t i = 0; i < BF_COUNT(places); i++)
		add_range(w, bf_get(record, places[i]),
			  BF_MAX(GET(record, LEN), GET(record, RENDEZVOUS)));
	if (record->op == BF_OP_ADD_TAG)
		add_range(w, GET(record, ADDRESS), GET(record, LEN));
}

static bool has_implicit_mr(const struct bf_record *records, size_t count)
{
	bool is_implicit = false;

	for (const struct bf_record *record = records; record < records + count; record++) {
		if (record->kind == BF_RECORD_CALL)
			is_implicit = GET(record, BACKING) == BF_BACKING_IMPLICIT;
		else if (record->kind == BF_RECORD_RETURN && is_implicit && !GET(record, RESULT))
			return true;
	}
	return false;
}

static void map_memory(struct writer *w, size_t count)
{
	bool reaches_all = has_implicit_mr(w->records, count);

	for (const struct bf_record *record = w->records; record < w->records + count; record++) {
		if (reaches_all)
			add_named_ranges(w, record);
		if (record->kind == BF_RECORD_WRITE)
			export_add_area(w, GET(record, ADDRESS), record->byte_count);
		if (record->kind == BF_RECORD_CALL && record->op == BF_OP_REG_MR &&
		    GET(record, BACKING) == BF_BACKING_DMABUF)
			export_add_area(w, GET(record, ADDRESS) - GET(record, OFFSET),
					GET(record, FILE_LEN));
		if (record->kind == BF_RECORD_CALL && record->op == BF_OP_REG_MR &&
		    !GET(record, BACKING) && !HAS(record, BUF))
			export_add_area(w, GET(record, ADDRESS), GET(record, LEN));
		if (record->kind == BF_RECORD_CALL && record->op == BF_OP_REG_UMEM)
			export_add_area(w, GET(record, ADDRESS), GET(record, LEN));
	}
	w->object_count = count + 1;
	w->objects = bf_alloc(w->object_count, sizeof(*w->objects));
	for (size_t i = 0; i < w->area_count; i++) {
		fprintf(w->variables, "static uint8_t *memory%zu;\n", i);
		export_line(w, "memory%zu = map(%" PRIu64 ");", i,
			    w->areas[i].end - w->areas[i].start);
	}
}

/* The run may have had it from its environment. */
static void init_fork(struct writer *w, size_t count)
{
	bool is_needed = false;

	for (const struct bf_record *record = w->records; record < w->records + count; record++) {
		if (GET(record, EARLY))
			return;
		is_needed |= GET(record, PROTECTED);
	}
	if (is_needed)
		export_line(w, "NEED(!ibv_fork_init());");
}

static void write_other_record(struct writer *w, const struct bf_record *record,
			       const struct symptom *symptom)
{
	if (record->kind == BF_RECORD_WRITE || record->kind == BF_RECORD_REQUEST ||
	    record->kind == BF_RECORD_EVENT)
		export_follow_record(w, record);
	if (record->kind == BF_RECORD_WRITE)
		write_bytes(w, record);
	if (record->kind == BF_RECORD_REQUEST)
		export_rendezvous(w, record);
	if (record->kind == BF_RECORD_EVENT && symptom->violation.field == BF_F_EVENT)
		export_line(w, "count_events(%s);", VALUE(w, record, EVENT));
	if (record->kind == BF_RECORD_TEARDOWN && w->has_injected)
		export_stop_injecting(w);
	if (record->kind == BF_RECORD_SETTLED && !w->is_settled) {
		export_line(w, "let_time_pass();");
		w->is_settled = true;
	}
	/* A poll that finds nothing may take in a signature error, or post a receive again. */
	if (record->kind == BF_RECORD_SETTLED && GET(record, POLL) &&
	    (w->has_signature || w->has_page_faults) && !bf_has(record, BF_F_CQ)) {
		export_drain_all(w);
		w->is_settled &= !w->has_page_faults;
	}
}

/* Goes up to the symptom, and on to the end of the call in which that lies. Returns an open call.
 */
static const struct bf_record *write_calls(struct writer *w, size_t count,
					   const struct symptom *symptom)
{
	const struct bf_record *call = NULL;
	unsigned line = 0, thread = 0;

	for (size_t i = 0; i < count && (i <= symptom->index || call); i++) {
		const struct bf_record *record = &w->records[i];

		if (record->kind == BF_RECORD_SWITCH) {
			export_note_switch(w, thread, call, GET(record, THREAD));
			thread = GET(record, THREAD);
			call = NULL;
			continue;
		}
		if (record->kind == BF_RECORD_SKIP || record->kind == BF_RECORD_CONFLICT)
			continue;
		export_enter_thread(w, thread);
		if (record->line != line && record->kind != BF_RECORD_MEMORY) {
			line = record->line;
			fprintf(w->body,
				line ? "\n\t/* line %u */\n" : "\n\t/* the end of the program */\n",
				line);
		}
		if (record->kind == BF_RECORD_CALL) {
			call = record;
			w->has_injected |= bf_arms_failure(call);
		} else if (record->kind == BF_RECORD_RETURN && call) {
			w->shows_defect = symptom->found && i == symptom->index;
			export_await_objects(w, call);
			export_follow_record(w, call);
			export_call(w, call, record);
			export_note_call(w, call);
			call = NULL;
		} else {
			write_other_record(w, record, symptom);
		}
	}
	return call;
}

static bool is_leak(const struct trace *trace, const struct symptom *symptom)
{
	return symptom->found && trace->records[symptom->index].kind == BF_RECORD_CENSUS &&
	       symptom->violation.field != BF_F_FORK_RANGES;
}

static void write_unreturned(struct writer *w, unsigned thread, const struct bf_record *call)
{
	export_enter_thread(w, thread);
	export_await_objects(w, call);
	export_follow_record(w, call);
	export_call(w, call, NULL);
}

static void write_body(struct writer *w, const struct trace *trace, const struct bf_defect *defect,
		       const struct symptom *symptom)
{
	const struct bf_record *unreturned;

	for (size_t i = 0; i < trace->count; i++)
		w->has_threads |= w->records[i].kind == BF_RECORD_SWITCH;
	if (w->hosts.are_two && (trace->device.features & BF_BIT(BF_HAS_LOOPBACK)))
		w->failure = "a server and a client need a finding from --peer-host or --peer-dev";
	if (w->hosts.are_two && w->has_threads)
		w->failure = "its threads cannot be shared between a server and a client";
	init_fork(w, trace->count);
	map_memory(w, trace->count);
	unreturned = write_calls(w, trace->count, symptom);
	if (symptom->found && !is_leak(trace, symptom)) {
		export_check(w, symptom->index, &symptom->violation);
	} else if (defect->violation && !symptom->found) {
		export_enter_thread(w, 0);
		export_check_history(w, trace->count);
	} else {
		/* A poll is recorded only when it has returned. */
		if (unreturned)
			write_unreturned(w, w->threads.current, unreturned);
		for (unsigned i = 0; i < BF_MAX_THREADS; i++)
			if (w->threads.each[i].suspended)
				write_unreturned(w, i + 1, w->threads.each[i].suspended);
		export_enter_thread(w, 0);
		if (!unreturned)
			export_drain_all(w);
		export_end_turns(w);
		export_line(w, "return 0;");
	}
}

static enum threading threading_of(const struct writer *w, const struct bf_defect *defect,
				   const struct symptom *symptom)
{
	if (!w->threads.joins)
		return ONE_THREAD;
	if (symptom->found ? export_holds_in_any_order(w, symptom->index, &symptom->violation)
			   : !defect->violation)
		return ALSO_FREE;
	return w->threads.has_switch_in_call ? IN_LONGER_TURNS : IN_TURNS;
}

static const char *write_file(FILE *out, const struct trace *trace, const struct bf_defect *defect,
			      const struct symptom *symptom)
{
	struct writer *w = bf_alloc(1, sizeof(*w));
	size_t body_length, variables_length, functions_length;
	const char *failure;
	char *body, *variables, *functions;

	w->device = &trace->device;
	w->hosts.are_two = defect->has_two_hosts;
	w->records = trace->records;
	w->body = bf_text_open(&body, &body_length);
	w->variables = bf_text_open(&variables, &variables_length);
	w->functions = bf_text_open(&functions, &functions_length);
	write_body(w, trace, defect, symptom);
	bf_text_close(w->functions);
	bf_text_close(w->body);
	bf_text_close(w->variables);
	failure = w->failure;
	if (!failure)
		export_file(out, &(struct reproducer){
					 &trace->device, defect->title, w->danger, variables,
					 functions, body, is_leak(trace, symptom),
					 threading_of(w, defect, symptom), defect->has_two_hosts });
	free(body);
	free(variables);
	free(functions);
	free(w->objects);
	free(w->symbols);
	free(w->areas);
	free(w->buffers);
	free(w);
	return failure;
}

int bf_export(FILE *in, const char *path, const struct bf_defect *defect, FILE *out,
	      struct bf_error *error)
{
	struct trace trace = { 0 };
	struct bf_trace_sink sink = { keep_record, &trace };
	const char *failure = NULL;
	int status = bf_trace_read(in, path, &trace.device, &sink, error);
	struct symptom symptom = { .index = trace.count - 1 };

	if (!status && (!trace.count || trace.is_too_long))
		failure = trace.count ? "it is too long; minimize the program first"
				      : "it holds no call";
	if (!status && !failure && defect->violation)
		status = find_symptom(&trace, defect, &symptom, error);
	if (!status && !failure)
		failure = write_file(out, &trace, defect, &symptom);
	free_trace(&trace);
	return failure ? bf_fail(error, BF_EXIT_USAGE, "%s has no reproducer in C: %s", path,
				 failure)
		       : status;
}
