/*
 * A shadow of watched memory: what each byte should hold, or that nobody can say. It also keeps
 * the accesses that are in flight, so that it can tell when two of them race. Addresses outside the
 * watched ranges are unknown, and a range of any length costs only its watched part.
 */
#ifndef BF_HARNESS_JUDGE_MEMORY_SHADOW_H
#define BF_HARNESS_JUDGE_MEMORY_SHADOW_H

#include "harness/judge/base/containers.h"

/* What an access does. */
enum role {
	ROLE_GATHER,	  /* a requester reads its own memory */
	ROLE_REMOTE_READ, /* a responder reads for it */
	ROLE_RESPONSE,	  /* a read, an atomic or a memcpy brings bytes back */
	ROLE_REMOTE_WRITE,
	ROLE_ATOMIC,
	ROLE_RECEIVE, /* the bytes are certain only when the completion is polled */
	ROLE_CPU,
	ROLE_COUNT,
};

struct accessor {
	enum role role;
	const void *stream; /* accesses of one stream may be ordered; NULL orders nothing */
	const bool *over;   /* true once it has certainly happened; NULL if it has already */
	bool fenced;
};

struct shadow {
	struct arena arena;
	VECTOR(struct buffer *) buffers; /* by address */
	VECTOR(struct recent_write) recent;
	uint64_t epoch;
	uint64_t generation; /* bytes that were read before this last grew are in doubt */
};

/* Bytes on their way: the pieces that are known, in order. */
struct piece {
	struct piece *next;
	uint64_t offset, length;
	uint8_t bytes[];
};

struct payload {
	struct piece *first, *last;
	uint64_t length;
	uint64_t generation; /* the shadow's, when the bytes were read */
};

struct mismatch {
	uint64_t address; /* of the first wrong byte */
	uint64_t count;
	uint8_t expected, observed;
};

void bfj_shadow_reset(struct shadow *shadow);
void bfj_shadow_free(struct shadow *shadow);

/* The CPU wrote these bytes. A range that overlaps nothing watched becomes watched. */
void bfj_shadow_fill(struct shadow *shadow, uint64_t address, const uint8_t *bytes, size_t length,
		     uint64_t now);
/* Whether anything has written to the buffers of a range since `time`. */
bool bfj_shadow_written_since(const struct shadow *shadow, uint64_t address, uint64_t length,
			      uint64_t time);

/* Notes an access. Returns true if it races, in which case its own bytes are in doubt. */
bool bfj_shadow_access(struct shadow *shadow, uint64_t address, uint64_t length,
		       const struct accessor *accessor, uint64_t now);
/* Everything that is in flight may turn out otherwise. */
void bfj_shadow_forget_in_flight(struct shadow *shadow);
/* Nothing is in flight any more. */
void bfj_shadow_quiesce(struct shadow *shadow);

void bfj_shadow_forget(struct shadow *shadow, uint64_t address, uint64_t length);
void bfj_shadow_write(struct shadow *shadow, uint64_t address, const uint8_t *bytes,
		      uint64_t length);
/* Appends a range to a payload. */
void bfj_shadow_read(const struct shadow *shadow, uint64_t address, uint64_t length,
		     struct payload *payload, struct arena *arena);

/* Makes a range unknown, but remembers whether anything else writes to it afterwards. */
void bfj_shadow_claim(struct shadow *shadow, uint64_t address, uint64_t length);
/* Ends a claim. Returns the bytes last seen there, or NULL if they are not those of the claim. */
const uint8_t *bfj_shadow_end_claim(struct shadow *shadow, uint64_t address, uint64_t length);

/*
 * Compares real bytes with the shadow and adopts them, except where a write is in flight. Stops
 * after the first run of wrong bytes, and returns how many bytes it has dealt with.
 */
size_t bfj_shadow_compare(struct shadow *shadow, uint64_t address, const uint8_t *bytes,
			  size_t length, struct mismatch *mismatch);

/* Appends `length` known bytes to a payload and returns them, for the caller to fill in. */
uint8_t *bfj_payload_extend(struct payload *payload, uint64_t length, struct arena *arena);
/* Copies out a range of a payload. Returns false if any of it is unknown. */
bool bfj_payload_copy(const struct payload *payload, uint64_t offset, uint64_t length,
		      uint8_t *bytes);

#endif
