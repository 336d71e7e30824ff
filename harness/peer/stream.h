/*
 * The protocol between badflow and `badflow peer`. The peer prints its greeting, and the rest is
 * frames: four bytes of length, lowest first, then a byte of type and so many bytes.
 */
#ifndef BF_HARNESS_PEER_STREAM_H
#define BF_HARNESS_PEER_STREAM_H

#include <jansson.h>

#include "harness/peer/wire.h"

#define BF_PEER_PROTOCOL 2
#define BF_PEER_GREETING "badflow-peer "
#define BF_GREETING_SIZE 64
#define BF_FRAME_HEADER 5
#define BF_MAX_FRAME (BF_WIRE_MAX_BYTES + (1 << 20))

enum bf_frame_type {
	/* To the peer. */
	BF_FRAME_QUESTION, /* a JSON object, whose "do" says what for */
	BF_FRAME_CALL,	   /* a record for its backend */
	BF_FRAME_TOLD,	   /* the same, with no reply; or a request of the coming batch */
	/* From it. */
	BF_FRAME_ANSWER, /* a JSON object; with "error" and "status" if it has failed */
	BF_FRAME_RESULT, /* a record for the sink */
	BF_FRAME_REPLY,
	BF_FRAME_EVENTS,    /* before a reply: GET_EVENTS may find some */
	BF_FRAME_ALIVE,	    /* each second, even while a call hangs */
	BF_FRAME_UNDEFINED, /* a struct bf_incident: UBSan has reported something */
	BF_FRAME_DIED,	    /* the same, as its last words */
	BF_FRAME_TYPES,
};

/* "badflow-peer PROTOCOL VOCABULARY", with no line end. */
void bf_peer_greeting(char text[BF_GREETING_SIZE]);

/* Set the descriptors, and zero the rest. They stay the caller's. */
struct bf_stream {
	int in, out;
	bool is_socket; /* which raises no SIGPIPE */
	struct bf_buffer unsent, received;
	size_t taken; /* of those received */
};

/* These only buffer. The last takes the object. */
void bf_stream_put_empty(struct bf_stream *stream, enum bf_frame_type type);
void bf_stream_put_record(struct bf_stream *stream, enum bf_frame_type type,
			  const struct bf_record *record);
void bf_stream_put_json(struct bf_stream *stream, enum bf_frame_type type, json_t *object);
/* Returns 0 or an errno. */
int bf_stream_flush(struct bf_stream *stream);
/* Past the buffer, and safe in a signal handler. */
int bf_stream_send(const struct bf_stream *stream, enum bf_frame_type type, const void *bytes,
		   size_t count);

/*
 * The contents last until the next call. Returns 0; EPIPE at the end; EPROTO for what is no frame,
 * or is over BF_MAX_FRAME; or the errno of a read.
 */
int bf_stream_take(struct bf_stream *stream, enum bf_frame_type *type,
		   struct bf_wire_input *contents);
/* Whether a further frame has begun to arrive with the last. */
static inline bool bf_stream_has_input(const struct bf_stream *stream)
{
	return stream->taken < stream->received.count;
}

/* As bf_stream_take, for a line, which is cut to fit. */
int bf_stream_take_line(struct bf_stream *stream, char *line, size_t size);

/* NULL unless the contents are a JSON object. */
json_t *bf_frame_object(struct bf_wire_input contents);

void bf_stream_free(struct bf_stream *stream);

#endif
