/*
 * Which sends the model has to run, and when it has to run them again.
 *
 * The model runs each send as soon as it can, like an infinitely fast device. The send stays
 * *unconfirmed* until something shows that the real device has got that far. If anything that it
 * used changes before then, its stream is run again.
 */
#ifndef BF_HARNESS_JUDGE_OBJECTS_SCHEDULE_H
#define BF_HARNESS_JUDGE_OBJECTS_SCHEDULE_H

#include "harness/judge/base/base.h"

/* This layer's part of a request. */
struct progress {
	struct stream *stream;
	struct progress *successor, *predecessor;
	uint64_t position, ran_at;
	bool ran, waited, confirmed;
};

/* This layer's part of a QP: its sends, in the order of posting. */
struct stream {
	struct stream *next;
	struct progress *unconfirmed; /* the first */
	struct progress *queued;      /* the first that the model has not run */
	struct progress *last;
	uint64_t total;
	uint64_t first_position; /* of the first send after the last RESET */
	unsigned resets;
	uint32_t paging; /* what it can surely do in an on-demand MR: ibv_odp_transport_cap_bits */
	bool dirty, active;
};

/* The unconfirmed sends that depend on something. */
struct usage {
	struct progress *last;
	uint64_t epoch;
	bool shared; /* by more than one stream */
};

struct objects;

void bfj_add_stream(struct objects *objects, struct stream *stream);
void bfj_restart_stream(struct stream *stream);
void bfj_schedule(struct objects *objects, struct stream *stream, struct progress *progress);
void bfj_confirm_next(struct objects *objects, struct stream *stream);

void bfj_note_usage(struct objects *objects, struct usage *usage, struct progress *user);
bool bfj_in_use(const struct objects *objects, const struct usage *usage);
/* Something has changed under these sends, or under all of a stream's. */
void bfj_rerun_users(struct objects *objects, const struct usage *usage);
void bfj_rerun_stream(struct objects *objects, struct stream *stream);
/* What these sends were waiting for may have come. */
void bfj_wake(struct objects *objects, const struct usage *usage);
/* Takes a stream that has work to do, or NULL. *dirty says if its sends must be run again. */
struct stream *bfj_next_stream(struct objects *objects, bool *dirty);

static inline void bfj_note_wait(struct progress *progress)
{
	progress->waited = true;
}

static inline void bfj_note_run(struct progress *progress, uint64_t now)
{
	progress->ran = true;
	progress->ran_at = now;
}

static inline void bfj_dequeue(struct stream *stream)
{
	stream->queued = stream->queued->successor;
}

#endif
