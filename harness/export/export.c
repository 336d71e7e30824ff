/* Finds where in a trace its defect shows, and writes the C file that goes that far. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "harness/export/writer.h"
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
struct climax {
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
static struct climax find(struct bf_judge *judge, const struct trace *trace,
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
				return (struct climax){ verdict.violations[known], i, true };
	}
	return (struct climax){ .index = trace->count - 1 };
}

static int find_climax(const struct trace *trace, const struct bf_defect *defect,
		       struct climax *climax, struct bf_error *error)
{
	struct bf_profile *profile = bf_profile_load(&trace->device, defect->profile, error);
	struct bf_judge *judge;

	if (!profile)
		return -1;
	judge = bf_judge_new(&trace->device, profile);
	*climax = find(judge, trace, defect->violation);
	if (climax->found &&
	    !export_can_check(&trace->records[climax->index], &climax->violation)) {
		struct climax visible = find(judge, trace, NULL);

		if (visible.found || trace->records[climax->index].kind != BF_RECORD_COMPLAINT)
			*climax = visible;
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

static void survey(struct writer *w, size_t count)
{
	for (const struct bf_record *record = w->records; record < w->records + count; record++) {
		if (record->kind == BF_RECORD_WRITE)
			export_add_area(w, GET(record, ADDRESS), record->byte_count);
		if (record->kind == BF_RECORD_CALL && record->op == BF_OP_REG_MR)
			export_add_area(w, GET(record, ADDRESS), GET(record, LEN));
	}
	w->thing_count = count + 1;
	w->things = bf_alloc(w->thing_count, sizeof(*w->things));
	for (size_t i = 0; i < w->area_count; i++) {
		fprintf(w->variables, "static uint8_t *memory%zu;\n", i);
		export_line(w, "memory%zu = map(%" PRIu64 ");", i,
			    w->areas[i].end - w->areas[i].start);
	}
}

static void write_aside(struct writer *w, const struct bf_record *record,
			const struct climax *climax)
{
	if (record->kind == BF_RECORD_WRITE)
		write_bytes(w, record);
	if (record->kind == BF_RECORD_EVENT && climax->violation.field == BF_F_EVENT)
		export_line(w, "count_events(%s);", WORDS(w, record, EVENT));
	if (record->kind == BF_RECORD_TEARDOWN && w->has_injected)
		export_line(w, "virtual_nic(\"fail_command\", 0), virtual_nic(\"fail_mmap\", 0), "
			       "failing_allocation = 0;");
	if (record->kind == BF_RECORD_SETTLED && !w->is_settled) {
		export_line(w, "let_time_pass();");
		w->is_settled = true;
	}
}

/* Goes up to the climax, and on to the end of the call in which that lies. Returns an open call. */
static const struct bf_record *write_calls(struct writer *w, size_t count,
					   const struct climax *climax)
{
	const struct bf_record *call = NULL;
	unsigned line = 0;

	for (size_t i = 0; i < count && (i <= climax->index || call); i++) {
		const struct bf_record *record = &w->records[i];

		if (record->line != line && record->kind != BF_RECORD_MEMORY &&
		    record->kind != BF_RECORD_SKIP) {
			line = record->line;
			fprintf(w->body,
				line ? "\n\t/* line %u */\n" : "\n\t/* the end of the program */\n",
				line);
		}
		if (record->kind == BF_RECORD_CALL) {
			call = record;
			w->has_injected |= GET(call, FAIL_COMMAND) || GET(call, FAIL_MMAP) ||
					   GET(call, FAIL_ALLOC);
		} else if (record->kind == BF_RECORD_RETURN && call) {
			w->is_decisive = climax->found && i == climax->index;
			export_call(w, call, record);
			call = NULL;
		} else {
			write_aside(w, record, climax);
		}
	}
	return call;
}

static void write_body(struct writer *w, const struct trace *trace, const struct bf_defect *defect,
		       const struct climax *climax)
{
	const struct bf_record *unreturned;

	survey(w, trace->count);
	unreturned = write_calls(w, trace->count, climax);
	if (climax->found && trace->records[climax->index].kind != BF_RECORD_CENSUS) {
		export_check(w, climax->index, &climax->violation);
	} else if (defect->violation && !climax->found) {
		export_check_history(w, trace->count);
	} else {
		/* A poll is recorded only when it has returned. */
		if (unreturned)
			export_call(w, unreturned, NULL);
		else
			export_drain_all(w);
		export_line(w, "return 0;");
	}
}

/* Whatever its bytes, the text stays inside a comment or a string. */
static void print_text(FILE *out, const char *text)
{
	for (; *text; text++)
		fputc(isalnum((unsigned char)*text) || strchr(" _.,:;=+-|()<>'", *text) ? *text
											: '_',
		      out);
}

static void print_head(FILE *out, const struct trace *trace, const char *title, const char *body)
{
	const struct bf_device *device = &trace->device;
	bool has_mlx5 = strstr(body, "mlx5dv_") || strstr(body, "cancel("),
	     has_efa = strstr(body, "efadv_");

	fputs("/*\n * ", out);
	print_text(out, device->provider);
	fputs(": ", out);
	print_text(out, title);
	fputs("\n *\n * Found by badflow with rdma-core ", out);
	print_text(out, device->library);
	fputs(device->features & BF_BIT(BF_HAS_VIRTUAL)
		      ? ", on a virtual NIC; not confirmed on hardware.\n"
		      : ".\n",
	      out);
	fprintf(out,
		" *\n *   cc repro.c -o repro -libverbs%s%s%s -ldl\n *   ./repro [DEVICE "
		"[GID_INDEX]]\n",
		has_mlx5 ? " -lmlx5" : "", has_efa ? " -lefa" : "",
		strstr(body, "connect_iwarp") ? " -lrdmacm" : "");
	if (device->features & BF_BIT(BF_HAS_VIRTUAL))
		fputs(" *   badflow exec -- ./repro          with no hardware\n", out);
	fputs(" *\n * It crashes or exits with 1 if the defect shows, with 0 if not, and with 2 if "
	      "it cannot tell.\n */\n"
	      "#define _GNU_SOURCE\n#include <dlfcn.h>\n#include <endian.h>\n#include "
	      "<errno.h>\n#include <fcntl.h>\n"
	      "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include "
	      "<sys/mman.h>\n#include <unistd.h>\n\n"
	      "#include <infiniband/verbs.h>\n",
	      out);
	fprintf(out, "%s%s\n", has_mlx5 ? "#include <infiniband/mlx5dv.h>\n" : "",
		has_efa ? "#include <infiniband/efadv.h>\n" : "");
}

static void print_main(FILE *out, const struct bf_device *device, bool is_leak)
{
	fputs("\nint main(int argc, char **argv)\n{\n\tconst char *name = argc > 1 ? argv[1] : \"",
	      out);
	print_text(out, device->name);
	fputs("\";\n\tstruct ibv_device **device;\n\tint shows;\n\n"
	      "\tsetvbuf(stdout, NULL, _IONBF, 0);\n"
	      "\tgid_index = argc > 2 ? atoi(argv[2]) : 0;\n"
	      "\talarm(virtual_nic(\"manual\", 1) < 0 ? 300 : 10); /* ends a hang */\n"
	      "\tNEED(device = ibv_get_device_list(NULL));\n"
	      "\twhile (*device && strcmp(ibv_get_device_name(*device), name))\n\t\tdevice++;\n"
	      "\terrno = ENODEV;\n"
	      "\tNEED(*device && (context = ibv_open_device(*device)));\n",
	      out);
	fputs(is_leak ? "\tfor (int i = 0; i < 20; i++)\n\t\tscenario();\n\tlong before = "
			"resources();\n"
			"\tfor (int i = 0; i < 20; i++)\n\t\tscenario();\n\tshows = resources() >= "
			"before + 20;\n"
		      : "\tshows = scenario();\n",
	      out);
	fputs("\tputs(shows ? \"The defect shows.\" : \"The defect does not "
	      "show.\");\n\t_exit(shows);\n}\n",
	      out);
}

static void assemble(FILE *out, const struct trace *trace, const char *title, const char *variables,
		     const char *body, bool is_leak)
{
	size_t length;
	char *rest;
	FILE *text = bf_text_open(&rest, &length);

	fprintf(text, "\n%s\nstatic int scenario(void)\n{\n%s}\n", variables, body);
	print_main(text, &trace->device, is_leak);
	bf_text_close(text);
	print_head(out, trace, title, body);
	export_helpers(out, rest);
	fputs(rest, out);
	free(rest);
}

static const char *write_file(FILE *out, const struct trace *trace, const struct bf_defect *defect,
			      const struct climax *climax)
{
	struct writer *w = bf_alloc(1, sizeof(*w));
	size_t body_length, variables_length;
	const char *obstacle;
	char *body, *variables;

	w->device = &trace->device;
	w->records = trace->records;
	w->body = bf_text_open(&body, &body_length);
	w->variables = bf_text_open(&variables, &variables_length);
	write_body(w, trace, defect, climax);
	bf_text_close(w->body);
	bf_text_close(w->variables);
	obstacle = w->obstacle;
	if (!obstacle)
		assemble(out, trace, defect->title, variables, body,
			 climax->found && trace->records[climax->index].kind == BF_RECORD_CENSUS);
	free(body);
	free(variables);
	free(w->things);
	free(w->symbols);
	free(w->areas);
	free(w);
	return obstacle;
}

int bf_export(FILE *in, const char *path, const struct bf_defect *defect, FILE *out,
	      struct bf_error *error)
{
	struct trace trace = { 0 };
	struct bf_trace_sink sink = { keep_record, &trace };
	const char *obstacle = NULL;
	int status = bf_trace_read(in, path, &trace.device, &sink, error);
	struct climax climax = { .index = trace.count - 1 };

	if (!status && (!trace.count || trace.is_too_long))
		obstacle = trace.count ? "it is too long; minimize the program first"
				       : "it holds no call";
	if (!status && !obstacle && defect->violation)
		status = find_climax(&trace, defect, &climax, error);
	if (!status && !obstacle)
		obstacle = write_file(out, &trace, defect, &climax);
	free_trace(&trace);
	return obstacle ? bf_fail(error, BF_EXIT_USAGE, "%s has no reproducer in C: %s", path,
				  obstacle)
			: status;
}
