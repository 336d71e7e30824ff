#include "tests/unit/judge/fixture.h"

#include <stdlib.h>
#include <string.h>

#include "harness/trace/text.h"

static void read_trace(const char *trace, struct bf_device *device, struct bf_trace_sink sink)
{
	FILE *in = fmemopen((void *)trace, strlen(trace), "r");
	struct bf_error error;

	if (bf_trace_read(in, "trace", device, &sink, &error))
		fail_msg("%s", error.message);
	fclose(in);
}

static void judge_record(void *context, const struct bf_record *record)
{
	struct fixture *fixture = context;
	struct bf_error error;

	if (!fixture->judge) {
		fixture->profile = bf_profile_load(&fixture->device, NULL, &error);
		if (!fixture->profile)
			fail_msg("%s", error.message);
		fixture->judge = bf_judge_new(&fixture->device, fixture->profile);
	}
	bf_judge_record(fixture->judge, record);
}

void fixture_open(struct fixture *fixture, const char *trace)
{
	*fixture = (struct fixture){ 0 };
	read_trace(trace, &fixture->device, (struct bf_trace_sink){ judge_record, fixture });
	bf_judge_verdict(fixture->judge, &fixture->verdict);
}

void fixture_close(struct fixture *fixture)
{
	bf_judge_free(fixture->judge);
	bf_profile_free(fixture->profile);
}

char *edit_trace(const char *trace, const char *old, const char *new)
{
	const char *at = strstr(trace, old);

	assert_non_null(at);
	return bf_format("%.*s%s%s", (int)(at - trace), trace, new, at + strlen(old));
}

void assert_verdicts(const struct judged_trace *cases, size_t count)
{
	size_t wrong = 0;

	for (size_t i = 0; i < count; i++) {
		struct fixture fixture;
		char found[1024] = "";
		size_t length = 0;

		fixture_open(&fixture, cases[i].trace);
		for (size_t j = 0; j < fixture.verdict.violation_count; j++)
			length += snprintf(found + length, sizeof(found) - length, "%s%s",
					   j ? " " : "", fixture.verdict.violations[j].check);
		if (fixture.verdict.gave_up)
			snprintf(found, sizeof(found), "gave up");
		if (strcmp(found, cases[i].verdict) != 0) {
			print_error("case %zu gives \"%s\" and not \"%s\"\n", i, found,
				    cases[i].verdict);
			wrong++;
		}
		fixture_close(&fixture);
	}
	assert_int_equal(wrong, 0);
}

int fixture_setup(void **state)
{
	*state = bf_alloc(1, sizeof(struct fixture));
	fixture_open(*state, PAIR);
	return 0;
}

int fixture_teardown(void **state)
{
	fixture_close(*state);
	free(*state);
	return 0;
}

struct kept_record {
	struct bf_record record;
	struct bf_sge sges[4];
};

static void keep_record(void *context, const struct bf_record *record)
{
	struct kept_record *kept = context;

	assert_true(record->sge_count <= BF_COUNT(kept->sges) && !record->byte_count);
	kept->record = *record;
	kept->record.sges = kept->sges;
	for (size_t i = 0; i < record->sge_count; i++)
		kept->sges[i] = record->sges[i];
}

const struct bf_record *parse_record(const char *line)
{
	static struct kept_record kept;
	char *trace = bf_format("%s%s\n", HEADER, line);
	struct bf_device device;

	read_trace(trace, &device, (struct bf_trace_sink){ keep_record, &kept });
	free(trace);
	return &kept.record;
}
