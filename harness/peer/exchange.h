/* A router's state, and how records get to its peer and back. */
#ifndef BF_HARNESS_PEER_EXCHANGE_H
#define BF_HARNESS_PEER_EXCHANGE_H

#include "harness/peer/router.h"

/* Addresses that are free on both hosts: above a sanitizer's shadow, and far below all else. */
#define WINDOW_START 0x300000000000ULL
#define WINDOW_BYTES BF_BIT(44)
#define WINDOW_STEP BF_BIT(21)

struct bf_router {
	struct bf_backend *near;
	struct bf_connection connection;
	struct bf_backend_end far;
	struct bf_budgets budgets;
	unsigned far_sides; /* a bit for each */
	uint64_t buffers;
	bool has_told;	      /* it has told the peer things that may not have happened yet */
	bool has_no_events;   /* the peer had none at its last reply, which is news only once */
	bool is_gone;	      /* the program has killed the peer */
	unsigned calls_ahead; /* that have been sent, and not yet asked for */
	bool *is_awaited;
	bool is_far[BF_MAX_OBJECTS + 1];
	enum bf_kind kinds[BF_MAX_OBJECTS + 1];
	struct bf_wire_storage results, returned, shown;
	char complaint[200]; /* the text of a RETURN, which has to outlast its program */
};

/* The routers of a process's threads share the window. What a program maps is soon free again. */
static inline uint64_t peer_take_addresses(uint64_t length, uint64_t start, uint64_t *taken)
{
	uint64_t room = (length / WINDOW_STEP + 1) * WINDOW_STEP;

	return start + __atomic_fetch_add(taken, room, __ATOMIC_RELAXED) % WINDOW_BYTES;
}

/* All of these end this process if the peer is lost. */

/* Takes the question, and fails only with the peer's own error. */
json_t *peer_ask(struct bf_router *router, json_t *question, struct bf_error *error);

/* For a record that needs no reply. It travels with the next call. */
void peer_tell(struct bf_router *router, const struct bf_record *record);

void peer_start_call(struct bf_router *router, const struct bf_record *call);
void peer_finish_call(struct bf_router *router, const struct bf_record *call,
		      const struct bf_backend_sink *sink, struct bf_record *reply);

/* Returns when the peer's process has ended, and its kernel has freed all that it had. */
void peer_await_end(struct bf_router *router);

#endif
