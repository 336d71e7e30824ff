/* What two threads have done to each other, or could do, kept until it is reported. */
#ifndef BF_HARNESS_BACKEND_CONFLICTS_H
#define BF_HARNESS_BACKEND_CONFLICTS_H

#include <limits.h>

#include "harness/backend/backend.h"

#define MOST_CONFLICTS 12 /* the judge gives up at 16 violations */
#define FUNCTION_NAME_SIZE 44
#define NO_THREAD UINT_MAX /* of an actor outside any `parallel` */

/* Who did something. */
struct actor {
	const char *call; /* as findings name it; the text lasts for ever */
	unsigned thread, line;
	uint32_t object;
	const void *site;   /* in a library's code */
	const void *caller; /* of that function, for a load or a store */
};

/* One side of a conflict, as its key has it. */
struct party {
	struct actor actor;
	char function[FUNCTION_NAME_SIZE]; /* of a race; otherwise "" */
};

struct conflict {
	enum bf_conflict kind;
	struct party first, second;
	char detail[320];
	struct conflicts *among;
};

struct conflicts {
	struct conflict items[MOST_CONFLICTS];
	size_t count;
	struct named_site *sites; /* all that have been looked up */
	size_t site_count, site_capacity;
};

void conflicts_free(struct conflicts *conflicts);
/* The name lasts until the next call. */
const char *conflicts_function_of(struct conflicts *conflicts, const void *site);

/*
 * Returns NULL if there already is one of this kind between these calls, and for a race between
 * these functions. Of a read and a write the reader must come first. For other kinds the order is
 * of no account.
 */
struct conflict *conflicts_add(struct conflicts *conflicts, enum bf_conflict kind,
			       const struct actor *first, const struct actor *second);
bool conflicts_would_add(struct conflicts *conflicts, enum bf_conflict kind,
			 const struct actor *first, const struct actor *second);

/* These append to its detail: any text, "thread 1 in poll (line 5)", and "poll_cq,
 * libmlx5.so.1+0x1f00". */
void conflict_say(struct conflict *conflict, const char *format, ...) BF_PRINTF(2, 3);
void conflict_say_actor(struct conflict *conflict, const struct actor *actor);
void conflict_say_site(struct conflict *conflict, const void *site);

/* Gives each to the sink as a CONFLICT record, and forgets it. */
void conflicts_emit(struct conflicts *conflicts, const struct bf_backend_sink *sink);

#endif
