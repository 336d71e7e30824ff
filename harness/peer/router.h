/*
 * Stands before a backend, and hands the records of one side to a peer on a second host instead.
 * Each call returns with its reply, so the judge sees one order. Both hosts have the buffers at the
 * same addresses, and each byte belongs to one side.
 *
 * A peer that crashes ends this process as its own crash would, and so does a lost connection:
 * see harness/worker/deaths.h.
 */
#ifndef BF_HARNESS_PEER_ROUTER_H
#define BF_HARNESS_PEER_ROUTER_H

#include "harness/backend/backend.h"
#include "harness/peer/connection.h"

/* Which sides are on the second host. The others are for experiments. */
enum bf_placement {
	BF_PLACE_ACROSS, /* the peer side */
	BF_PLACE_MIRRORED,
	BF_PLACE_NEAR, /* none */
	BF_PLACE_FAR,
};

/* A bit for each side that the second host has. */
static inline unsigned bf_far_sides(enum bf_placement placement)
{
	static const unsigned sides[] = {
		[BF_PLACE_ACROSS] = BF_BIT(BF_SIDE_PEER),
		[BF_PLACE_MIRRORED] = BF_BIT(BF_SIDE_LOCAL),
		[BF_PLACE_FAR] = BF_BIT(BF_SIDES) - 1,
	};

	return sides[placement];
}

static inline bool bf_placement_is_split(enum bf_placement placement)
{
	return placement == BF_PLACE_ACROSS || placement == BF_PLACE_MIRRORED;
}

/* With both sides on the host that otherwise has this one. */
static inline enum bf_placement bf_placement_on(enum bf_side host)
{
	return host == BF_SIDE_PEER ? BF_PLACE_FAR : BF_PLACE_NEAR;
}

struct bf_budgets {
	uint64_t pinned, objects;
};

struct bf_router_target {
	struct bf_peer_host host;
	struct bf_backend_target far;
	struct bf_budgets budgets; /* as asked for */
	double timeout_scale;
};

struct bf_router;

/* Opens the far device, and has the two backends meet. The near one must outlive the router. */
struct bf_router *bf_router_open(const struct bf_router_target *target, struct bf_backend *near,
				 struct bf_error *error);
void bf_router_close(struct bf_router *router);

const struct bf_backend_end *bf_router_far_end(const struct bf_router *router);
/* Those that the peer keeps. */
struct bf_budgets bf_router_budgets(const struct bf_router *router);

/* For the programs from now on. */
void bf_router_place(struct bf_router *router, enum bf_placement placement);
/* Whether the second host makes it. */
bool bf_router_makes_call(const struct bf_router *router, const struct bf_record *call);
/* Whether a call or a request names objects of both hosts, where only one of them can be. */
bool bf_router_is_split(const struct bf_router *router, const struct bf_record *record);

/* As bf_backend_call. `*is_awaited` is true while it waits for the second host. */
void bf_router_call(struct bf_router *router, const struct bf_record *call,
		    const struct bf_packed_request *requests, const struct bf_backend_sink *sink,
		    struct bf_record *reply, bool *is_awaited);

#define BF_MOST_AHEAD 512 /* their frames fit any pipe, so the peer can always answer */
/*
 * Has the second host make a call before bf_router_call asks for it, so that many share a round
 * trip. The next calls for that host must be those given here, in their order. Returns false, and
 * sends nothing, if BF_MOST_AHEAD are waiting.
 */
bool bf_router_send_ahead(struct bf_router *router, const struct bf_record *call);
/* Whether the object is on a second host that still answers. */
bool bf_router_has_object(const struct bf_router *router, uint64_t id);

/* What a peer's process holds. */
struct bf_peer_census {
	int64_t heap, mappings, descriptors;
};

/* Between programs. It adds to the counts. */
void bf_router_add_census(struct bf_router *router, struct bf_peer_census *census);

/* These are for the far backend, after the same has been done to the near one. */
int bf_router_reopen(struct bf_router *router, struct bf_error *error);
bool bf_router_choose_gids(struct bf_router *router, unsigned rank);

#endif
