/* Opens a router, and has its two backends meet. routing.c has the calls. */
#include "harness/peer/router.h"

#include <stdlib.h>

#include "harness/peer/ends.h"
#include "harness/peer/exchange.h"
#include "src/util/json.h"

/* Takes the answer, which has the far end as it is now. */
static int meet(struct bf_router *router, json_t *answer, struct bf_error *error)
{
	struct bf_backend_end near;

	if (!answer)
		return -1;
	bf_end_from_json(json_object_get(answer, "end"), &router->far);
	router->far.process = bf_json_count(answer, "process");
	router->budgets = (struct bf_budgets){ bf_json_count(answer, "pin_budget"),
					       bf_json_count(answer, "object_budget") };
	json_decref(answer);
	bf_backend_describe_end(router->near, &near);
	if (bf_backend_meet(router->near, &router->far, error))
		return -1;
	answer = peer_ask(router, json_pack("{ss so}", "do", "meet", "end", bf_end_to_json(&near)),
			  error);
	json_decref(answer);
	return answer ? 0 : -1;
}

struct bf_router *bf_router_open(const struct bf_router_target *target, struct bf_backend *near,
				 struct bf_error *error)
{
	static uint64_t taken;
	const struct bf_backend_target *far = &target->far;
	struct bf_router *router = bf_alloc(1, sizeof(*router));
	json_t *question = json_pack(
		"{ss so si si si sb sI sI sI}", "do", "open", "device", bf_json_text(far->device),
		"port", far->port, "gid_index", far->gid_index, "pkey_index", far->pkey_index,
		"exclusive", far->exclusive, "like_hardware", (json_int_t)far->like_hardware,
		"pin_budget", (json_int_t)BF_MIN(target->budgets.pinned, INT64_MAX),
		"object_budget", (json_int_t)target->budgets.objects);

	router->near = near;
	router->buffers =
		peer_take_addresses(BF_BUFFER_BYTES, WINDOW_START - WINDOW_BYTES / 2, &taken);
	bf_router_place(router, BF_PLACE_ACROSS);
	bf_connection_open(&router->connection, &target->host, target->timeout_scale);
	if (!meet(router, peer_ask(router, question, error), error))
		return router;
	bf_router_close(router);
	return NULL;
}

void bf_router_close(struct bf_router *router)
{
	if (!router)
		return;
	bf_connection_close(&router->connection);
	bf_wire_storage_free(&router->results);
	bf_wire_storage_free(&router->returned);
	bf_wire_storage_free(&router->shown);
	free(router);
}

const struct bf_backend_end *bf_router_far_end(const struct bf_router *router)
{
	return &router->far;
}

struct bf_budgets bf_router_budgets(const struct bf_router *router)
{
	return router->budgets;
}

int bf_router_reopen(struct bf_router *router, struct bf_error *error)
{
	return meet(router, peer_ask(router, json_pack("{ss}", "do", "reopen"), error), error);
}

bool bf_router_choose_gids(struct bf_router *router, unsigned rank)
{
	struct bf_error error;

	return !meet(router,
		     peer_ask(router, json_pack("{ss si}", "do", "gids", "rank", rank), &error),
		     &error);
}

void bf_router_place(struct bf_router *router, enum bf_placement placement)
{
	router->far_sides = bf_far_sides(placement);
}

void bf_router_add_census(struct bf_router *router, struct bf_peer_census *census)
{
	struct bf_error error;
	json_t *answer = peer_ask(router, json_pack("{ss}", "do", "census"), &error);

	census->heap += json_integer_value(json_object_get(answer, "heap"));
	census->mappings += json_integer_value(json_object_get(answer, "mappings"));
	census->descriptors += json_integer_value(json_object_get(answer, "descriptors"));
	json_decref(answer);
}
