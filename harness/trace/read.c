#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "harness/trace/answers.h"
#include "harness/trace/ranges.h"
#include "harness/trace/text.h"

#define SPACES " \t\r\n"
#define MOST_DEVICE_LINES 3

struct reader {
	const char *path;
	unsigned line;
	struct bf_error *error;
	char *rest;			     /* of the line, which is cut up in place */
	struct bf_device *device, described; /* the second is that of the line */
	size_t device_lines;
	struct bf_record record;
	struct bf_sge *sges;
	uint8_t *bytes;
	size_t sge_capacity, byte_capacity;
	struct bf_trace_ranges ranges;
};

static BF_PRINTF(2, 3) int refuse(struct reader *reader, const char *format, ...)
{
	va_list arguments;
	char cause[200];

	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	for (char *letter = cause; *letter; letter++)
		if (!isprint((unsigned char)*letter))
			*letter = '?';
	return bf_fail(reader->error, BF_EXIT_USAGE, "%s:%u: %s", reader->path, reader->line,
		       cause);
}

/* The next word, in which spaces between quotes count as letters, or NULL. */
static char *next_word(struct reader *reader)
{
	char *word = reader->rest + strspn(reader->rest, SPACES), *end = word;
	bool quoted = false;

	for (; *end && (quoted || !strchr(SPACES, *end)); end++)
		quoted ^= *end == '"';
	reader->rest = *end ? end + 1 : end;
	*end = 0;
	return *word ? word : NULL;
}

/* Reads a number up to one of `stops` or the end, and moves past it and the stop. */
static int read_number(struct reader *reader, char **text, const char *stops, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(*text, &end, strncmp(*text, "0x", 2) ? 10 : 16);
	if (errno || end == *text || !strchr(stops, *end))
		return refuse(reader, "`%.40s` is not a number", *text);
	*text = *end ? end + 1 : end;
	return 0;
}

static int read_value(struct reader *reader, enum bf_field field, char *text, uint64_t *value)
{
	const struct bf_field_info *info = &bf_fields[field];
	const char *separator = info->type == BF_TYPE_FLAGS ? "|" : "";

	*value = 0;
	if (*separator && !strcmp(text, "none"))
		return 0;
	while (text) {
		char *part = strsep(&text, separator);
		const struct bf_word *word =
			info->words ? bf_word_find(info->words, part, strlen(part)) : NULL;
		uint64_t number = word ? word->value : 0;

		if (!word && info->words && isalpha((unsigned char)*part))
			return refuse(reader, "unknown word `%.40s`", part);
		if (!word && read_number(reader, &part, "", &number))
			return -1;
		*value |= number;
	}
	return 0;
}

static int hex_byte(const char *text)
{
	char digits[3] = "";

	if (!isxdigit((unsigned char)text[0]) || !isxdigit((unsigned char)text[1]))
		return -1;
	memcpy(digits, text, 2);
	return (int)strtoul(digits, NULL, 16);
}

/* Takes the quotes and escapes out, in place. */
static int unquote(struct reader *reader, char *text)
{
	const char *from = text + 1;

	if (*text != '"')
		return refuse(reader, "expected quoted text, found `%.40s`", text);
	for (; *from != '"'; text++) {
		int escaped = from[0] == '\\' && from[1] == 'x' ? hex_byte(from + 2) : -1;

		if (!*from)
			return refuse(reader, "a quote is not closed");
		*text = escaped < 0 ? *from : escaped;
		from += escaped < 0 ? 1 : 4;
	}
	if (from[1])
		return refuse(reader, "text follows a closing quote");
	*text = 0;
	return 0;
}

static int set_size(struct reader *reader, uint64_t size)
{
	if (size > BF_TRACE_MAX_BYTES)
		return refuse(reader, "more than %d bytes of memory", BF_TRACE_MAX_BYTES);
	reader->bytes = bf_reserve(reader->bytes, &reader->byte_capacity, size + 1, 1);
	reader->record.bytes = reader->bytes;
	reader->record.byte_count = size;
	return 0;
}

/* Writes the pieces from `offset` on. With `grows`, the bytes end where the pieces do. */
static int read_hex(struct reader *reader, char *text, uint64_t offset, bool grows)
{
	while (*text) {
		int byte = hex_byte(text);
		uint64_t count = 1;

		if (byte < 0)
			return refuse(reader, "`%.10s` is not hex", text);
		text += 2;
		if (*text == '*') {
			text++;
			if (read_number(reader, &text, ",", &count))
				return -1;
		} else if (*text == ',') {
			text++;
		}
		if (grows && set_size(reader, offset + BF_MIN(count, BF_TRACE_MAX_BYTES + 1)))
			return -1;
		if (offset > reader->record.byte_count ||
		    count > reader->record.byte_count - offset)
			return refuse(reader, "a change lies outside its range");
		if (count)
			memset(reader->bytes + offset, byte, count);
		offset += count;
	}
	return 0;
}

static int read_all_bytes(struct reader *reader, char *text)
{
	return read_hex(reader, text, 0, true);
}

static int read_ascii(struct reader *reader, char *text)
{
	if (unquote(reader, text) || set_size(reader, strlen(text)))
		return -1;
	memcpy(reader->bytes, text, strlen(text) + 1);
	return 0;
}

static int read_size(struct reader *reader, char *text)
{
	const struct bf_trace_range *range;
	uint64_t size;

	if (read_number(reader, &text, "", &size))
		return -1;
	range = bf_trace_ranges_find(&reader->ranges, bf_get(&reader->record, BF_F_ADDRESS), size);
	if (!range)
		return refuse(reader, "no range with this address and size has been written");
	if (set_size(reader, size))
		return -1;
	memcpy(reader->bytes, range->bytes, size);
	return 0;
}

static int read_change(struct reader *reader, char *text)
{
	uint64_t offset;

	if (read_number(reader, &text, ":", &offset))
		return -1;
	return read_hex(reader, text, offset, false);
}

static int read_text(struct reader *reader, char *text)
{
	reader->record.text = text;
	return unquote(reader, text);
}

static int read_sge(struct reader *reader, char *text)
{
	struct bf_record *record = &reader->record;
	uint64_t address, length, key;

	if (read_number(reader, &text, ":", &address) || read_number(reader, &text, ":", &length) ||
	    read_number(reader, &text, "", &key))
		return -1;
	reader->sges = bf_reserve(reader->sges, &reader->sge_capacity, record->sge_count + 1,
				  sizeof(*reader->sges));
	reader->sges[record->sge_count++] = (struct bf_sge){ address, length, key };
	record->sges = reader->sges;
	return 0;
}

static int read_member(struct reader *reader, enum bf_field member, char *text)
{
	struct bf_answered answered = { .member = member };
	size_t used = reader->record.byte_count;

	if (reader->record.kind != BF_RECORD_RETURN || reader->record.op == BF_OP_COUNT ||
	    !bf_op_answers(reader->record.op, member))
		return refuse(reader, "this record has no `%s`", bf_fields[member].name);
	if (read_number(reader, &text, "/", &answered.value))
		return -1;
	answered.has_witness = *text;
	if ((*text && read_number(reader, &text, "", &answered.witness)) ||
	    set_size(reader, used + sizeof(answered)))
		return -1;
	memcpy(reader->bytes + used, &answered, sizeof(answered));
	return 0;
}

static const struct {
	const char *name;
	int (*read)(struct reader *reader, char *text);
} attachments[] = {
	{ "sge", read_sge },	 { "text", read_text }, { "hex", read_all_bytes },
	{ "ascii", read_ascii }, { "size", read_size }, { "at", read_change },
};

static int read_field(struct reader *reader, const char *name, char *text)
{
	enum bf_field field = bf_field_find(name, strlen(name));
	uint64_t value;

	if (bf_is_member(field))
		return read_member(reader, field, text);
	/* The bytes of a query's RETURN are its members. */
	for (size_t i = 0; i < BF_COUNT(attachments) && !bf_has_answer(&reader->record); i++)
		if (!strcmp(name, attachments[i].name))
			return attachments[i].read(reader, text);
	if (!field)
		return refuse(reader, "unknown field `%.40s`", name);
	if (read_value(reader, field, text, &value))
		return -1;
	bf_set(&reader->record, field, value);
	return 0;
}

static int read_device_field(struct reader *reader, const char *name, char *text)
{
	struct bf_device *device = &reader->described;
	const struct {
		const char *name;
		char *text;
		size_t size;
	} strings[] = {
		{ "name", device->name, sizeof(device->name) },
		{ "provider", device->provider, sizeof(device->provider) },
		{ "firmware", device->firmware, sizeof(device->firmware) },
		{ "library", device->library, sizeof(device->library) },
	};

	if (!strcmp(name, "features"))
		return read_value(reader, BF_F_IF, text, &device->features);
	for (size_t i = 0; i < BF_COUNT(strings); i++) {
		if (strcmp(name, strings[i].name) != 0)
			continue;
		if (unquote(reader, text))
			return -1;
		snprintf(strings[i].text, strings[i].size, "%s", text);
		return 0;
	}
	return read_field(reader, name, text);
}

static int read_position(struct reader *reader, char *text)
{
	uint64_t line, statement = 0;

	if (read_number(reader, &text, "/", &line) ||
	    (*text && read_number(reader, &text, "", &statement)))
		return -1;
	reader->record.line = line;
	reader->record.statement = statement;
	return 0;
}

static int read_word(struct reader *reader, char *word)
{
	char *value = strchr(word, '=');

	if (*word == '@')
		return read_position(reader, word + 1);
	if (!value) {
		if (reader->record.byte_count)
			return refuse(reader, "an operation comes before its record's bytes");
		reader->record.op = bf_operation_find(word, strlen(word));
		if (reader->record.op == BF_OP_COUNT)
			return refuse(reader, "unknown operation `%.40s`", word);
		return 0;
	}
	*value++ = 0;
	if (reader->record.kind == BF_RECORD_DEVICE)
		return read_device_field(reader, word, value);
	return read_field(reader, word, value);
}

static int read_record(struct reader *reader, const char *kind_name)
{
	enum bf_record_kind kind = 0;
	char *word;

	while (kind < BF_RECORD_KIND_COUNT && strcmp(kind_name, bf_record_kind_names[kind]) != 0)
		kind++;
	if (kind == BF_RECORD_KIND_COUNT)
		return refuse(reader, "unknown record `%.40s`", kind_name);
	bf_record_init(&reader->record, kind, bf_record_has_op(kind) ? BF_OP_COUNT : 0);
	while ((word = next_word(reader)))
		if (read_word(reader, word))
			return -1;
	if (reader->record.op == BF_OP_COUNT)
		return refuse(reader, "a %s names its operation", kind_name);
	bf_trace_ranges_update(&reader->ranges, &reader->record);
	if (reader->ranges.total_size > BF_TRACE_MAX_BYTES)
		return refuse(reader, "more than %d bytes of memory", BF_TRACE_MAX_BYTES);
	return 0;
}

static int read_version(struct reader *reader, const char *magic)
{
	char *text = next_word(reader);
	uint64_t version;

	if (strcmp(magic, "badflow-trace") != 0 || !text)
		return refuse(reader, "not a trace, which starts with `badflow-trace 1`");
	if (read_number(reader, &text, "", &version))
		return -1;
	if (version != BF_TRACE_FORMAT)
		return refuse(reader, "this badflow reads traces of format %d, not %llu",
			      BF_TRACE_FORMAT, (unsigned long long)version);
	return 0;
}

/* The first line has the run's device, and any others that of each of two hosts. */
static void take_device(struct reader *reader)
{
	struct bf_device *run = reader->device, *described = &reader->described;
	struct bf_own_device *own = reader->device_lines == 1 ? &run->own : &run->far.own;

	if (!reader->device_lines) {
		*run = *described;
		run->limits = reader->record;
	} else {
		memcpy(own->provider, described->provider, sizeof(own->provider));
		own->features = described->features;
		own->limits = reader->record;
	}
	if (++reader->device_lines == MOST_DEVICE_LINES) {
		snprintf(run->far.host, sizeof(run->far.host), "peer");
		memcpy(run->far.name, described->name, sizeof(run->far.name));
		memcpy(run->far.firmware, described->firmware, sizeof(run->far.firmware));
		memcpy(run->far.library, described->library, sizeof(run->far.library));
	}
	*described = (struct bf_device){ 0 };
}

/* `index` counts the lines that are not blank or comments. */
static int read_line(struct reader *reader, const char *first, size_t index,
		     const struct bf_trace_sink *sink)
{
	bool is_device = !strcmp(first, bf_record_kind_names[BF_RECORD_DEVICE]);

	if (index == 0)
		return read_version(reader, first);
	if (is_device ? index != reader->device_lines + 1 || index > MOST_DEVICE_LINES
		      : reader->device_lines != 1 && reader->device_lines != MOST_DEVICE_LINES)
		return refuse(reader, "a trace has one device line after its version, or three");
	if (read_record(reader, first))
		return -1;
	if (is_device)
		take_device(reader);
	else
		sink->write(sink->context, &reader->record);
	return 0;
}

int bf_trace_read(FILE *in, const char *path, struct bf_device *device,
		  const struct bf_trace_sink *sink, struct bf_error *error)
{
	struct reader reader = { .path = path, .error = error, .device = device };
	size_t capacity = 0, index = 0;
	char *line = NULL;
	int result = 0;

	*device = (struct bf_device){ 0 };
	while (!result && getline(&line, &capacity, in) >= 0) {
		const char *first;

		reader.line++;
		reader.rest = line;
		first = next_word(&reader);
		if (first && *first != '#')
			result = read_line(&reader, first, index++, sink);
	}
	if (!result && !feof(in))
		result = refuse(&reader, "%s", strerror(errno));
	if (!result && index < 2)
		result = refuse(&reader, "the trace ends before its device line");
	free(line);
	free(reader.sges);
	free(reader.bytes);
	bf_trace_ranges_free(&reader.ranges);
	return result;
}
