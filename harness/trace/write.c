#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "harness/trace/answers.h"
#include "harness/trace/hosts.h"
#include "harness/trace/ranges.h"
#include "harness/trace/text.h"

/* Shorter runs of one byte, and shorter gaps between changes, get no piece of their own. */
#define SHORTEST_RUN 8

const char *const bf_record_kind_names[BF_RECORD_KIND_COUNT] = {
	[BF_RECORD_CALL] = "call",	   [BF_RECORD_RETURN] = "return",
	[BF_RECORD_REQUEST] = "request",   [BF_RECORD_COMPLETION] = "completion",
	[BF_RECORD_EVENT] = "event",	   [BF_RECORD_WRITE] = "write",
	[BF_RECORD_MEMORY] = "memory",	   [BF_RECORD_SETTLED] = "settled",
	[BF_RECORD_WQE] = "wqe",	   [BF_RECORD_COMPLAINT] = "complaint",
	[BF_RECORD_SKIP] = "skip",	   [BF_RECORD_TEARDOWN] = "teardown",
	[BF_RECORD_CENSUS] = "census",	   [BF_RECORD_DEVICE] = "device",
	[BF_RECORD_BEGIN] = "begin",	   [BF_RECORD_FINISH] = "finish",
	[BF_RECORD_MAP] = "map",	   [BF_RECORD_PATTERN] = "pattern",
	[BF_RECORD_READ] = "read",	   [BF_RECORD_RUN] = "run",
	[BF_RECORD_ADVANCE] = "advance",   [BF_RECORD_GET_EVENTS] = "get_events",
	[BF_RECORD_PEEK] = "peek",	   [BF_RECORD_GET_COMPLAINTS] = "get_complaints",
	[BF_RECORD_PROGRESS] = "progress", [BF_RECORD_SWITCH] = "switch",
	[BF_RECORD_CONFLICT] = "conflict", [BF_RECORD_YIELD] = "yield",
};

struct bf_trace_writer {
	FILE *out;
	struct bf_trace_ranges ranges;
};

bool bf_record_has_op(enum bf_record_kind kind)
{
	return kind == BF_RECORD_CALL || kind == BF_RECORD_RETURN || kind == BF_RECORD_REQUEST ||
	       kind == BF_RECORD_WQE || kind == BF_RECORD_SKIP;
}

static void write_quoted(FILE *out, const char *name, const char *text, size_t length)
{
	fprintf(out, " %s=\"", name);
	for (size_t i = 0; i < length && text[i]; i++) {
		unsigned char letter = text[i];

		if (letter < ' ' || letter > '~' || letter == '"' || letter == '\\')
			fprintf(out, "\\x%02x", letter);
		else
			fputc(letter, out);
	}
	fputc('"', out);
}

static void write_field(FILE *out, enum bf_field field, uint64_t value)
{
	const struct bf_field_info *info = &bf_fields[field];

	fprintf(out, " %s=", info->name);
	if (info->words)
		bf_field_print_words(out, field, value);
	else if (bf_field_is_hex(field) || info->type == BF_TYPE_PLACE)
		fprintf(out, "%#" PRIx64, value);
	else
		fprintf(out, "%" PRId64, (int64_t)value);
}

static void write_fields(FILE *out, const struct bf_record *record)
{
	for (enum bf_field field = BF_F_NONE + 1; field < BF_FIELD_COUNT; field++)
		if (field != BF_F_SGE && bf_has(record, field))
			write_field(out, field, record->values[field]);
}

static void write_answer(FILE *out, const struct bf_record *reply)
{
	for (size_t i = 0; i < bf_answered_count(reply); i++) {
		const struct bf_answered *answered = bf_answered_at(reply, i);

		fprintf(out, " %s=%#" PRIx64, bf_fields[answered->member].name, answered->value);
		if (answered->has_witness)
			fprintf(out, "/%#" PRIx64, answered->witness);
	}
}

static size_t run_length(const uint8_t *bytes, size_t count)
{
	size_t length = 1;

	while (length < count && bytes[length] == bytes[0])
		length++;
	return length;
}

static void write_hex(FILE *out, const uint8_t *bytes, size_t count)
{
	static const char digits[] = "0123456789abcdef";
	bool after_run = false;

	for (size_t i = 0; i < count;) {
		size_t run = run_length(bytes + i, count - i);
		bool is_run = run >= SHORTEST_RUN;

		if (i && (is_run || after_run))
			fputc_unlocked(',', out);
		fputc_unlocked(digits[bytes[i] >> 4], out);
		fputc_unlocked(digits[bytes[i] & 15], out);
		if (is_run)
			fprintf(out, "*%zu", run);
		i += is_run ? run : 1;
		after_run = is_run;
	}
}

static void write_differences(FILE *out, const uint8_t *before, const uint8_t *now, size_t size)
{
	fprintf(out, " size=%zu", size);
	for (size_t start = 0; start < size; start++) {
		size_t last = start;

		if (before[start] == now[start])
			continue;
		for (size_t i = start; i < size && i - last <= SHORTEST_RUN; i++)
			if (before[i] != now[i])
				last = i;
		fprintf(out, " at=%zu:", start);
		write_hex(out, now + start, last + 1 - start);
		start = last;
	}
}

static bool is_printable(const uint8_t *bytes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!isprint(bytes[i]))
			return false;
	return true;
}

static void write_bytes(struct bf_trace_writer *writer, const struct bf_record *record)
{
	const struct bf_trace_range *range = NULL;

	if (record->kind == BF_RECORD_MEMORY)
		range = bf_trace_ranges_find(&writer->ranges, bf_get(record, BF_F_ADDRESS),
					     record->byte_count);
	if (range) {
		write_differences(writer->out, range->bytes, record->bytes, range->size);
	} else if ((record->kind == BF_RECORD_COMPLAINT || record->kind == BF_RECORD_CONFLICT ||
		    record->op == BF_OP_CONVERT) &&
		   is_printable(record->bytes, record->byte_count)) {
		write_quoted(writer->out, "ascii", (const char *)record->bytes, record->byte_count);
	} else {
		fputs(" hex=", writer->out);
		write_hex(writer->out, record->bytes, record->byte_count);
	}
	bf_trace_ranges_update(&writer->ranges, record);
}

void bf_trace_write(void *context, const struct bf_record *record)
{
	struct bf_trace_writer *writer = context;
	FILE *out = writer->out;

	fputs(bf_record_kind_names[record->kind], out);
	if (record->op < BF_OP_COUNT && (record->op || bf_record_has_op(record->kind)))
		fprintf(out, " %s", bf_operations[record->op].name);
	if (record->line || record->statement)
		fprintf(out, " @%u/%u", record->line, record->statement);
	write_fields(out, record);
	for (size_t i = 0; i < record->sge_count; i++)
		fprintf(out, " sge=%#" PRIx64 ":%" PRIu32 ":%#" PRIx32, record->sges[i].address,
			record->sges[i].length, record->sges[i].key);
	if (record->text)
		write_quoted(out, "text", record->text, SIZE_MAX);
	if (bf_answered_count(record))
		write_answer(out, record);
	else if (record->byte_count)
		write_bytes(writer, record);
	fputc('\n', out);
}

static void write_device(FILE *out, const struct bf_device *device)
{
	fputs(bf_record_kind_names[BF_RECORD_DEVICE], out);
	write_quoted(out, "name", device->name, sizeof(device->name));
	write_quoted(out, "provider", device->provider, sizeof(device->provider));
	write_quoted(out, "firmware", device->firmware, sizeof(device->firmware));
	write_quoted(out, "library", device->library, sizeof(device->library));
	fputs(" features=", out);
	bf_field_print_words(out, BF_F_IF, device->features);
	write_fields(out, &device->limits);
	fputc('\n', out);
}

struct bf_trace_writer *bf_trace_writer_new(FILE *out, const struct bf_device *device)
{
	struct bf_trace_writer *writer = bf_alloc(1, sizeof(*writer));

	writer->out = out;
	fprintf(out, "badflow-trace %d\n", BF_TRACE_FORMAT);
	write_device(out, device);
	for (enum bf_side host = 0; bf_has_second_host(device) && host <= BF_SIDE_PEER; host++) {
		struct bf_device own = bf_device_of_host(device, host);

		write_device(out, &own);
	}
	return writer;
}

void bf_trace_writer_free(struct bf_trace_writer *writer)
{
	if (!writer)
		return;
	bf_trace_ranges_free(&writer->ranges);
	free(writer);
}
