#include "harness/peer/stream.h"

#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define READ_AT_ONCE (64 << 10)

void bf_peer_greeting(char text[BF_GREETING_SIZE])
{
	snprintf(text, BF_GREETING_SIZE, BF_PEER_GREETING "%d %08x", BF_PEER_PROTOCOL,
		 bf_wire_vocabulary());
}

static void write_header(uint8_t *header, enum bf_frame_type type, size_t count)
{
	uint32_t length = htole32(count);

	memcpy(header, &length, sizeof(length));
	header[sizeof(length)] = type;
}

void bf_stream_put_empty(struct bf_stream *stream, enum bf_frame_type type)
{
	write_header(bf_buffer_grow(&stream->unsent, BF_FRAME_HEADER), type, 0);
}

void bf_stream_put_record(struct bf_stream *stream, enum bf_frame_type type,
			  const struct bf_record *record)
{
	struct bf_buffer *unsent = &stream->unsent;
	size_t start = unsent->count;

	bf_buffer_grow(unsent, BF_FRAME_HEADER);
	bf_wire_put_record(unsent, record);
	write_header(unsent->bytes + start, type, unsent->count - start - BF_FRAME_HEADER);
}

void bf_stream_put_json(struct bf_stream *stream, enum bf_frame_type type, json_t *object)
{
	size_t count = json_dumpb(object, NULL, 0, JSON_COMPACT);
	uint8_t *frame = bf_buffer_grow(&stream->unsent, BF_FRAME_HEADER + count);

	write_header(frame, type, count);
	json_dumpb(object, (char *)frame + BF_FRAME_HEADER, count, JSON_COMPACT);
	json_decref(object);
}

static int write_all(const struct bf_stream *stream, const uint8_t *bytes, size_t count)
{
	for (size_t done = 0; done < count;) {
		ssize_t written =
			stream->is_socket
				? send(stream->out, bytes + done, count - done, MSG_NOSIGNAL)
				: write(stream->out, bytes + done, count - done);

		if (written < 0 && errno != EINTR)
			return errno;
		done += BF_MAX(written, 0);
	}
	return 0;
}

int bf_stream_flush(struct bf_stream *stream)
{
	size_t count = stream->unsent.count;

	stream->unsent.count = 0;
	return write_all(stream, stream->unsent.bytes, count);
}

int bf_stream_send(const struct bf_stream *stream, enum bf_frame_type type, const void *bytes,
		   size_t count)
{
	uint8_t header[BF_FRAME_HEADER];

	write_header(header, type, count);
	return write_all(stream, header, sizeof(header)) ?: write_all(stream, bytes, count);
}

static int await_bytes(struct bf_stream *stream, size_t count)
{
	struct bf_buffer *received = &stream->received;

	while (received->count - stream->taken < count) {
		ssize_t got;

		received->count -= stream->taken;
		if (stream->taken)
			memmove(received->bytes, received->bytes + stream->taken, received->count);
		stream->taken = 0;
		got = read(stream->in, bf_buffer_grow(received, READ_AT_ONCE), READ_AT_ONCE);
		received->count -= READ_AT_ONCE - BF_MAX(got, 0);
		if (!got || (got < 0 && errno != EINTR))
			return got ? errno : EPIPE;
	}
	return 0;
}

int bf_stream_take(struct bf_stream *stream, enum bf_frame_type *type,
		   struct bf_wire_input *contents)
{
	int cause = await_bytes(stream, BF_FRAME_HEADER);
	const uint8_t *frame;
	uint32_t length;

	if (cause)
		return cause;
	frame = stream->received.bytes + stream->taken;
	memcpy(&length, frame, sizeof(length));
	length = le32toh(length);
	if (length > BF_MAX_FRAME || frame[sizeof(length)] >= BF_FRAME_TYPES)
		return EPROTO;
	*type = frame[sizeof(length)];
	cause = await_bytes(stream, BF_FRAME_HEADER + length);
	if (cause)
		return cause;
	frame = stream->received.bytes + stream->taken + BF_FRAME_HEADER;
	*contents = (struct bf_wire_input){ .next = frame, .end = frame + length };
	stream->taken += BF_FRAME_HEADER + length;
	return 0;
}

int bf_stream_take_line(struct bf_stream *stream, char *line, size_t size)
{
	size_t length = 0;
	int cause = 0;

	while (length + 1 < size && !(cause = await_bytes(stream, 1))) {
		line[length] = (char)stream->received.bytes[stream->taken++];
		if (line[length] == '\n')
			break;
		length++;
	}
	line[length] = '\0';
	return cause;
}

json_t *bf_frame_object(struct bf_wire_input contents)
{
	json_t *value =
		json_loadb((const char *)contents.next, contents.end - contents.next, 0, NULL);

	if (json_is_object(value))
		return value;
	json_decref(value);
	return NULL;
}

void bf_stream_free(struct bf_stream *stream)
{
	free(stream->unsent.bytes);
	free(stream->received.bytes);
}
