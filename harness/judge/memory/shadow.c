#include "harness/judge/memory/shadow.h"

#include <stdlib.h>
#include <string.h>

/* Accesses that a buffer tells apart. Of further ones, only the bounds are kept. */
#define MAX_ACCESSES 24
/* Payload bytes kept at one time. What is read beyond them is unknown. */
#define MAX_PAYLOAD_BYTES (256 << 20)
/* Wrong bytes this close together are one run: some bytes of wrong data are right by chance. */
#define RUN_GAP 16

enum byte_state {
	KNOWN,
	UNKNOWN,
	CLAIMED,
	CLAIMED_AND_SEEN,
};

struct bounds {
	uint64_t start, end;
};

struct access {
	struct bounds bounds;
	const void *stream;
	const bool *over;
	enum role role;
};

struct buffer {
	uint64_t start, end;
	uint8_t *bytes;
	uint8_t *states; /* NULL while every byte is known */
	uint64_t written_at;
	uint64_t epoch; /* the accesses below count only in the shadow's current one */
	size_t access_count;
	struct access *accesses;
	struct bounds overflow[2]; /* of readers, and of writers */
};

struct recent_write {
	uint64_t address, length;
	const bool *over;
};

/* The part of a range that lies in one buffer. */
struct overlap {
	size_t index;
	uint64_t from, to; /* the whole range */
	struct buffer *buffer;
	uint64_t start, end;
	size_t offset, length; /* in the buffer */
};

#define AFTER(role) (1U << ROLE_##role)

/* The accesses of the same stream that cannot overtake an earlier one, even with no fence. */
static const unsigned follows[ROLE_COUNT] = {
	[ROLE_GATHER] = AFTER(RESPONSE),
	[ROLE_RESPONSE] = AFTER(RESPONSE),
	[ROLE_REMOTE_WRITE] = AFTER(REMOTE_READ) | AFTER(REMOTE_WRITE) | AFTER(ATOMIC),
	[ROLE_ATOMIC] = AFTER(REMOTE_READ) | AFTER(REMOTE_WRITE) | AFTER(ATOMIC),
	[ROLE_RECEIVE] = AFTER(RECEIVE),
};

static bool writes(enum role role)
{
	return role != ROLE_GATHER && role != ROLE_REMOTE_READ;
}

static bool is_claimed(enum byte_state state)
{
	return state == CLAIMED || state == CLAIMED_AND_SEEN;
}

static struct overlap first_overlap(const struct shadow *shadow, uint64_t address, uint64_t length)
{
	size_t low = 0, high = shadow->buffers.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (shadow->buffers.items[middle]->end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return (struct overlap){ .index = low, .from = address, .to = bfj_end_of(address, length) };
}

static bool next_overlap(const struct shadow *shadow, struct overlap *part)
{
	if (part->index == shadow->buffers.count)
		return false;
	part->buffer = shadow->buffers.items[part->index];
	part->start = BF_MAX(part->from, part->buffer->start);
	part->end = BF_MIN(part->to, part->buffer->end);
	if (part->start >= part->end)
		return false;
	part->offset = part->start - part->buffer->start;
	part->length = part->end - part->start;
	part->index++;
	return true;
}

static uint8_t *states_of(struct shadow *shadow, const struct overlap *part)
{
	struct buffer *buffer = part->buffer;

	if (!buffer->states)
		buffer->states = bfj_arena_zeroed(&shadow->arena, buffer->end - buffer->start);
	return buffer->states + part->offset;
}

void bfj_shadow_reset(struct shadow *shadow)
{
	bfj_arena_empty(&shadow->arena);
	shadow->buffers.count = 0;
	shadow->recent.count = 0;
	shadow->epoch = 0;
	shadow->generation = 0;
}

void bfj_shadow_free(struct shadow *shadow)
{
	bfj_arena_free(&shadow->arena);
	free(shadow->buffers.items);
	free(shadow->recent.items);
}

static void watch(struct shadow *shadow, size_t index, uint64_t address, const uint8_t *bytes,
		  size_t length)
{
	struct buffer *buffer = bfj_arena_zeroed(&shadow->arena, sizeof(*buffer));
	size_t later = shadow->buffers.count - index;

	buffer->start = address;
	buffer->end = address + length;
	buffer->bytes = memcpy(bfj_arena_take(&shadow->arena, length), bytes, length);
	APPEND(shadow->buffers) = NULL;
	memmove(&shadow->buffers.items[index + 1], &shadow->buffers.items[index],
		later * sizeof(*shadow->buffers.items));
	shadow->buffers.items[index] = buffer;
}

void bfj_shadow_fill(struct shadow *shadow, uint64_t address, const uint8_t *bytes, size_t length,
		     uint64_t now)
{
	static const struct accessor cpu = { .role = ROLE_CPU };
	struct overlap part = first_overlap(shadow, address, length);

	if (!length || part.to - part.from != length)
		return;
	if (!next_overlap(shadow, &part))
		watch(shadow, part.index, address, bytes, length);
	else if (bfj_shadow_access(shadow, address, length, &cpu, now))
		bfj_shadow_forget(shadow, address, length);
	else
		bfj_shadow_write(shadow, address, bytes, length);
}

bool bfj_shadow_written_since(const struct shadow *shadow, uint64_t address, uint64_t length,
			      uint64_t time)
{
	struct overlap part = first_overlap(shadow, address, length);

	while (next_overlap(shadow, &part))
		if (part.buffer->written_at > time)
			return true;
	return false;
}

static void drop_finished(const struct shadow *shadow, struct buffer *buffer)
{
	size_t kept = 0;

	if (buffer->epoch != shadow->epoch) {
		buffer->epoch = shadow->epoch;
		buffer->access_count = 0;
		memset(buffer->overflow, 0, sizeof(buffer->overflow));
	}
	for (size_t i = 0; i < buffer->access_count; i++)
		if (!*buffer->accesses[i].over)
			buffer->accesses[kept++] = buffer->accesses[i];
	buffer->access_count = kept;
}

static bool is_ordered(const struct access *earlier, const struct accessor *later)
{
	if (!later->stream || later->stream != earlier->stream)
		return false;
	if (later->fenced && (earlier->role == ROLE_RESPONSE || earlier->role == ROLE_REMOTE_READ))
		return true;
	return follows[earlier->role] & (1U << later->role);
}

static bool meets(struct bounds bounds, const struct overlap *part)
{
	return bounds.start < part->end && part->start < bounds.end;
}

static bool races(const struct overlap *part, const struct accessor *accessor)
{
	const struct buffer *buffer = part->buffer;
	bool writing = writes(accessor->role);

	for (size_t i = 0; i < buffer->access_count; i++) {
		const struct access *access = &buffer->accesses[i];

		if (meets(access->bounds, part) && (writing || writes(access->role)) &&
		    !is_ordered(access, accessor))
			return true;
	}
	return meets(buffer->overflow[1], part) || (writing && meets(buffer->overflow[0], part));
}

static void remember(struct shadow *shadow, const struct overlap *part,
		     const struct accessor *accessor)
{
	struct buffer *buffer = part->buffer;
	struct bounds *overflow = &buffer->overflow[writes(accessor->role)];

	/* A stream finishes in order, so its later access can stand for one that it adjoins. */
	for (size_t i = 0; accessor->stream && i < buffer->access_count; i++) {
		struct access *access = &buffer->accesses[i];

		if (access->stream == accessor->stream && access->role == accessor->role &&
		    access->bounds.start <= part->end && part->start <= access->bounds.end) {
			access->bounds.start = BF_MIN(access->bounds.start, part->start);
			access->bounds.end = BF_MAX(access->bounds.end, part->end);
			access->over = accessor->over;
			return;
		}
	}
	if (buffer->access_count == MAX_ACCESSES) {
		overflow->start =
			overflow->end ? BF_MIN(overflow->start, part->start) : part->start;
		overflow->end = BF_MAX(overflow->end, part->end);
		return;
	}
	if (!buffer->accesses)
		buffer->accesses =
			bfj_arena_take(&shadow->arena, MAX_ACCESSES * sizeof(struct access));
	buffer->accesses[buffer->access_count++] = (struct access){
		{ part->start, part->end }, accessor->stream, accessor->over, accessor->role
	};
}

bool bfj_shadow_access(struct shadow *shadow, uint64_t address, uint64_t length,
		       const struct accessor *accessor, uint64_t now)
{
	struct overlap part = first_overlap(shadow, address, length);
	bool writing = writes(accessor->role);
	bool raced = false;

	while (next_overlap(shadow, &part)) {
		drop_finished(shadow, part.buffer);
		raced |= races(&part, accessor);
		if (accessor->over)
			remember(shadow, &part, accessor);
		if (writing)
			part.buffer->written_at = now;
	}
	/* What a racing access read may have travelled on, by way of any other access in flight. */
	if (raced && writing)
		bfj_shadow_forget_in_flight(shadow);
	if (writing && accessor->over && accessor->role != ROLE_RECEIVE)
		APPEND(shadow->recent) = (struct recent_write){ address, length, accessor->over };
	return raced;
}

void bfj_shadow_forget_in_flight(struct shadow *shadow)
{
	for (size_t i = 0; i < shadow->recent.count; i++) {
		const struct recent_write *write = &shadow->recent.items[i];

		if (!*write->over)
			bfj_shadow_forget(shadow, write->address, write->length);
	}
	shadow->recent.count = 0;
	shadow->generation++;
}

void bfj_shadow_quiesce(struct shadow *shadow)
{
	shadow->recent.count = 0;
	shadow->epoch++;
}

void bfj_shadow_forget(struct shadow *shadow, uint64_t address, uint64_t length)
{
	struct overlap part = first_overlap(shadow, address, length);

	while (next_overlap(shadow, &part))
		memset(states_of(shadow, &part), UNKNOWN, part.length);
}

void bfj_shadow_write(struct shadow *shadow, uint64_t address, const uint8_t *bytes,
		      uint64_t length)
{
	struct overlap part = first_overlap(shadow, address, length);

	while (next_overlap(shadow, &part)) {
		memcpy(part.buffer->bytes + part.offset, bytes + (part.start - address),
		       part.length);
		if (part.buffer->states)
			memset(part.buffer->states + part.offset, KNOWN, part.length);
	}
}

uint8_t *bfj_payload_extend(struct payload *payload, uint64_t length, struct arena *arena)
{
	struct piece *piece = bfj_arena_take(arena, sizeof(*piece) + length);

	piece->next = NULL;
	piece->offset = payload->length;
	piece->length = length;
	*(payload->last ? &payload->last->next : &payload->first) = piece;
	payload->last = piece;
	payload->length += length;
	return piece->bytes;
}

bool bfj_payload_copy(const struct payload *payload, uint64_t offset, uint64_t length,
		      uint8_t *bytes)
{
	uint64_t copied = 0;

	for (const struct piece *piece = payload->first; piece; piece = piece->next) {
		uint64_t start = BF_MAX(offset, piece->offset);
		uint64_t end = BF_MIN(offset + length, piece->offset + piece->length);

		if (start < end) {
			memcpy(bytes + (start - offset), piece->bytes + (start - piece->offset),
			       end - start);
			copied += end - start;
		}
	}
	return copied == length;
}

/* How many bytes from the start have the state of the first. */
static size_t run_length(const uint8_t *states, size_t length)
{
	size_t run = 1;

	if (!memcmp(states, states + 1, length - 1))
		return length;
	while (states[run] == states[0])
		run++;
	return run;
}

void bfj_shadow_read(const struct shadow *shadow, uint64_t address, uint64_t length,
		     struct payload *payload, struct arena *arena)
{
	struct overlap part = first_overlap(shadow, address, length);
	uint64_t base = payload->length;

	while (arena->total < MAX_PAYLOAD_BYTES && next_overlap(shadow, &part)) {
		const uint8_t *states = part.buffer->states;
		size_t end = part.offset + part.length;

		for (size_t at = part.offset, run; at < end; at += run) {
			run = states ? run_length(states + at, end - at) : end - at;
			if (states && states[at] != KNOWN)
				continue;
			payload->length = base + (part.buffer->start + at - address);
			memcpy(bfj_payload_extend(payload, run, arena), part.buffer->bytes + at,
			       run);
		}
	}
	payload->length = base + length;
}

void bfj_shadow_claim(struct shadow *shadow, uint64_t address, uint64_t length)
{
	struct overlap part = first_overlap(shadow, address, length);

	while (next_overlap(shadow, &part)) {
		uint8_t *states = states_of(shadow, &part);

		for (size_t i = 0; i < part.length; i++)
			states[i] = is_claimed(states[i]) ? UNKNOWN : CLAIMED;
	}
}

const uint8_t *bfj_shadow_end_claim(struct shadow *shadow, uint64_t address, uint64_t length)
{
	struct overlap part = first_overlap(shadow, address, length);
	const uint8_t *bytes = NULL;
	size_t seen = 0;

	while (next_overlap(shadow, &part)) {
		uint8_t *states = states_of(shadow, &part);

		for (size_t i = 0; i < part.length; i++) {
			seen += states[i] == CLAIMED_AND_SEEN;
			if (is_claimed(states[i]))
				states[i] = states[i] == CLAIMED ? UNKNOWN : KNOWN;
		}
		if (part.length == length)
			bytes = part.buffer->bytes + part.offset;
	}
	return seen == length ? bytes : NULL;
}

/* Where the stretch from `start` ends that is all under a write in flight, or all clear of one. */
static uint64_t stretch_end(const struct buffer *buffer, uint64_t start, bool *in_flight)
{
	uint64_t end = buffer->end;

	for (size_t i = 0; i <= buffer->access_count; i++) {
		bool is_access = i < buffer->access_count;
		struct bounds bounds = is_access ? buffer->accesses[i].bounds : buffer->overflow[1];

		if (is_access && !writes(buffer->accesses[i].role))
			continue;
		*in_flight = bounds.start <= start && start < bounds.end;
		if (*in_flight)
			return bounds.end;
		if (bounds.start > start)
			end = BF_MIN(end, bounds.start);
	}
	return end;
}

static size_t compare_known(const uint8_t *known, const uint8_t *bytes, size_t length,
			    struct mismatch *mismatch)
{
	size_t first = 0, last;

	if (!memcmp(known, bytes, length))
		return length;
	while (known[first] == bytes[first])
		first++;
	*mismatch = (struct mismatch){ first, 0, known[first], bytes[first] };
	last = first;
	for (size_t i = first; i < length && i - last <= RUN_GAP; i++)
		if (known[i] != bytes[i]) {
			mismatch->count++;
			last = i;
		}
	return last + 1;
}

/* Deals with the first run of bytes that are in one state, and returns its length. */
static size_t compare_run(struct buffer *buffer, uint64_t address, const uint8_t *bytes,
			  size_t length, struct mismatch *mismatch)
{
	size_t offset = address - buffer->start;
	uint8_t *states = buffer->states ? buffer->states + offset : NULL;
	size_t run = states ? run_length(states, length) : length;

	if (states && *states != KNOWN) {
		memset(states, *states == UNKNOWN ? KNOWN : CLAIMED_AND_SEEN, run);
	} else {
		run = compare_known(buffer->bytes + offset, bytes, run, mismatch);
		if (!mismatch->count)
			return run;
		mismatch->address += address;
	}
	memcpy(buffer->bytes + offset, bytes, run);
	return run;
}

size_t bfj_shadow_compare(struct shadow *shadow, uint64_t address, const uint8_t *bytes,
			  size_t length, struct mismatch *mismatch)
{
	struct overlap part = first_overlap(shadow, address, length);

	mismatch->count = 0;
	while (next_overlap(shadow, &part)) {
		drop_finished(shadow, part.buffer);
		for (uint64_t at = part.start; at < part.end;) {
			bool in_flight;
			uint64_t end = stretch_end(part.buffer, at, &in_flight);

			end = BF_MIN(end, part.end);
			if (in_flight)
				at = end;
			else
				at += compare_run(part.buffer, at, bytes + (at - address), end - at,
						  mismatch);
			if (mismatch->count)
				return at - address;
		}
	}
	return length;
}
