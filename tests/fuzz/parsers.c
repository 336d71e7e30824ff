/* libFuzzer targets for what badflow parses. $PARSER chooses one; bench/parsers runs them all. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/exec/choices_file.h"
#include "cli/explain/log.h"
#include "harness/baseline/baseline.h"
#include "harness/host/kernel_log.h"
#include "harness/judge/judge.h"
#include "harness/peer/admission.h"
#include "harness/peer/ends.h"
#include "harness/run/require.h"
#include "harness/trace/text.h"
#include "src/program/scenario.h"
#include "src/util/files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct bf_device device = { .name = "rxe0", .provider = "rxe", .library = "44.0" };
static struct bf_error error;

/* What was parsed prints, parses again, and prints the same. */
static void parse_program(const char *text, size_t length)
{
	struct bf_cases cases = { 0 };
	struct bf_program again = { 0 };
	char *first, *second;

	if (bf_cases_parse(&cases, text, length, "family/file.bf", &error) || !cases.count) {
		bf_cases_free(&cases);
		return;
	}
	first = bf_program_text(&cases.cases[cases.count - 1].program, &length);
	if (bf_program_parse(&again, first, length, "printed", &error)) {
		fprintf(stderr, "%s\n%s\n", first, error.message);
		abort();
	}
	second = bf_program_text(&again, NULL);
	if (strcmp(first, second) != 0)
		abort();
	free(first);
	free(second);
	bf_program_free(&again);
	bf_cases_free(&cases);
}

static void parse_baseline(const char *text, size_t length)
{
	struct bf_baseline baseline = { 0 };

	if (bf_baseline_parse(&baseline, text, length, "baseline.json", &error))
		return;
	bf_baseline_expects(&baseline, &device, "6.12.57+deb12-amd64", "family/file", "file.bf");
	bf_baseline_free(&baseline);
}

struct hearing {
	struct bf_device device;
	struct bf_profile *profile;
	struct bf_judge *judge;
};

static void hear(void *context, const struct bf_record *record)
{
	struct hearing *hearing = context;

	if (!hearing->profile)
		hearing->profile = bf_profile_load(&hearing->device, NULL, &error);
	if (hearing->profile && !hearing->judge)
		hearing->judge = bf_judge_new(&hearing->device, hearing->profile);
	if (hearing->judge)
		bf_judge_record(hearing->judge, record);
}

/* A bundle comes from elsewhere, so the judge too must take whatever the reader lets through. */
static void parse_trace(const char *text, size_t length)
{
	FILE *in = fmemopen((void *)text, length, "r");
	struct hearing hearing = { 0 };

	bf_trace_read(in, "trace.txt", &hearing.device, &(struct bf_trace_sink){ hear, &hearing },
		      &error);
	fclose(in);
	if (hearing.judge)
		bf_judge_free(hearing.judge);
	if (hearing.profile)
		bf_profile_free(hearing.profile);
}

static void parse_kernel_log(const char *text, size_t length)
{
	struct bf_host_events events = { 0 };

	(void)length;
	bf_kernel_log_sort(text, (const char *const[]){ "rxe0", NULL }, &events);
	bf_host_events_clear(&events);
}

/* A profile, a --require file and a file of choices. */
static void parse_settings(const char *text, size_t length)
{
	int file = memfd_create("settings", 0);
	const char *path = BF_PATH("/proc/self/fd/%d", file);
	struct bf_case only = { .name = "family/file" };
	struct bf_required required = { 0 };
	struct bf_profile *profile;

	if (write(file, text, length) != (ssize_t)length)
		abort();
	profile = bf_profile_load(&device, path, &error);
	if (profile)
		bf_profile_free(profile);
	bf_required_load(&required, path, &(struct bf_cases){ &only, 1, 1 }, &error);
	bf_required_free(&required);
	free(bf_choices_file_read(path, &error));
	close(file);
}

static void parse_pasted(const char *text, size_t length)
{
	FILE *in = fmemopen((void *)text, length, "r");

	bf_explain_log(in);
	fclose(in);
}

/* What was read is written, and reads the same. */
static void echo_record(const struct bf_record *record)
{
	struct bf_buffer first = { 0 }, second = { 0 };
	struct bf_wire_storage storage = { 0 };
	struct bf_record again;

	bf_wire_put_record(&first, record);
	if (!bf_wire_take_record(
		    (struct bf_wire_input){ .next = first.bytes, .end = first.bytes + first.count },
		    &storage, &again))
		abort();
	bf_wire_put_record(&second, &again);
	if (first.count != second.count || memcmp(first.bytes, second.bytes, first.count) != 0)
		abort();
	bf_wire_storage_free(&storage);
	free(first.bytes);
	free(second.bytes);
}

/* Each call that is admitted counts as a success. */
static void take_frame(struct bf_admission *admission, struct bf_wire_input contents)
{
	json_t *object = bf_frame_object(contents);
	struct bf_wire_storage storage = { 0 };
	struct bf_packed_request request;
	struct bf_backend_end end;
	struct bf_record record;

	bf_end_from_json(json_object_get(object, "end"), &end);
	json_decref(object);
	if (bf_wire_take_record(contents, &storage, &record)) {
		echo_record(&record);
		bf_request_pack(&record, bf_alloc(bf_packed_size(&record), 1), &request);
		if (!bf_admission_check(admission, &record, &request, record.op == BF_OP_BATCH))
			bf_admission_note(admission, &record, &record);
		free(request.fields);
	}
	bf_wire_storage_free(&storage);
}

/* What one host sends the other. */
static void parse_protocol(const char *text, size_t length)
{
	struct bf_admission *admission = bf_admission_new((struct bf_budgets){ 1 << 20, 16 });
	struct bf_stream stream = { .in = -1 };
	struct bf_wire_input contents;
	enum bf_frame_type type;

	memcpy(bf_buffer_grow(&stream.received, length), text, length);
	while (!bf_stream_take(&stream, &type, &contents))
		take_frame(admission, contents);
	bf_stream_free(&stream);
	bf_admission_free(admission);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct {
		const char *name;
		void (*parse)(const char *text, size_t length);
	} parsers[] = {
		{ "program", parse_program },	{ "baseline", parse_baseline },
		{ "trace", parse_trace },	{ "kernel_log", parse_kernel_log },
		{ "settings", parse_settings }, { "pasted", parse_pasted },
		{ "protocol", parse_protocol },
	};
	const char *wanted = getenv("PARSER") ?: "";

	for (size_t i = 0; i < BF_COUNT(parsers); i++) {
		if (!strcmp(wanted, parsers[i].name)) {
			char *text = memcpy(bf_alloc(size + 1, 1), data, size);

			if (size)
				parsers[i].parse(text, size);
			free(text);
			return 0;
		}
	}
	fputs("PARSER is program, baseline, trace, kernel_log, settings, pasted or protocol\n",
	      stderr);
	exit(2);
}
