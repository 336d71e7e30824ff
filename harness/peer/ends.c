#include "harness/peer/ends.h"

#include <arpa/inet.h>

#include "src/util/json.h"

#define MOST_PAGE_BITS 16
#define TAKE_TEXT(array, object, name)                                                             \
	snprintf(array, sizeof(array), "%s", bf_json_string(object, name))

static json_t *gid_to_json(const struct bf_gid *gid)
{
	char text[INET6_ADDRSTRLEN];

	return json_string(inet_ntop(AF_INET6, gid, text, sizeof(text)));
}

static void gid_from_json(const json_t *text, struct bf_gid *gid)
{
	inet_pton(AF_INET6, json_string_value(text) ?: "", gid);
}

static json_t *port_to_json(const struct bf_port_address *port)
{
	json_t *gids = json_array(), *pkeys = json_array();

	for (size_t i = 0; i < BF_TABLE_ENTRIES; i++) {
		json_array_append_new(gids, gid_to_json(&port->gids[i]));
		json_array_append_new(pkeys, json_integer(port->pkeys[i]));
	}
	return json_pack("{si si si si sb so so so sI si}", "link_layer", port->link_layer, "lid",
			 port->lid, "sm_lid", port->sm_lid, "lmc", port->lmc, "needs_grh",
			 port->needs_grh, "gid", gid_to_json(&port->gid), "gids", gids, "pkeys",
			 pkeys, "ip", (json_int_t)port->ip, "service", port->service);
}

static void port_from_json(const json_t *object, struct bf_port_address *port)
{
	port->link_layer = bf_json_count(object, "link_layer");
	port->lid = bf_json_count(object, "lid");
	port->sm_lid = bf_json_count(object, "sm_lid");
	port->lmc = bf_json_count(object, "lmc");
	port->needs_grh = json_is_true(json_object_get(object, "needs_grh"));
	port->ip = bf_json_count(object, "ip");
	port->service = bf_json_count(object, "service");
	gid_from_json(json_object_get(object, "gid"), &port->gid);
	for (size_t i = 0; i < BF_TABLE_ENTRIES; i++) {
		gid_from_json(json_array_get(json_object_get(object, "gids"), i), &port->gids[i]);
		port->pkeys[i] =
			json_integer_value(json_array_get(json_object_get(object, "pkeys"), i));
	}
}

json_t *bf_end_to_json(const struct bf_backend_end *end)
{
	const struct bf_device *device = &end->info.device;
	json_t *limits = json_array();

	for (enum bf_field field = 0; field < BF_FIELD_COUNT; field++)
		if (bf_has(&device->limits, field))
			json_array_append_new(
				limits,
				json_pack("[iI]", field, (json_int_t)device->limits.values[field]));
	return json_pack("{so so so so so sI so sb sI so so si}", "name",
			 bf_json_text(device->name), "provider", bf_json_text(device->provider),
			 "firmware", bf_json_text(device->firmware), "rdma-core",
			 bf_json_text(device->library), "kernel", bf_json_text(end->kernel),
			 "features", (json_int_t)device->features, "limits", limits,
			 "srd_rnr_retry", end->info.srd_rnr_retry, "max_qps",
			 (json_int_t)end->info.max_qps, "port", port_to_json(&end->port), "summary",
			 bf_json_text(end->summary), "page_bits", end->page_bits);
}

void bf_end_from_json(const json_t *object, struct bf_backend_end *end)
{
	struct bf_device *device = &end->info.device;
	const json_t *limit;
	size_t index;

	*end = (struct bf_backend_end){ 0 };
	TAKE_TEXT(device->name, object, "name");
	TAKE_TEXT(device->provider, object, "provider");
	TAKE_TEXT(device->firmware, object, "firmware");
	TAKE_TEXT(device->library, object, "rdma-core");
	TAKE_TEXT(end->kernel, object, "kernel");
	TAKE_TEXT(end->summary, object, "summary");
	device->features = json_integer_value(json_object_get(object, "features"));
	bf_record_init(&device->limits, BF_RECORD_DEVICE, 0);
	json_array_foreach(json_object_get(object, "limits"), index, limit) {
		uint64_t field = json_integer_value(json_array_get(limit, 0));

		if (field && field < BF_FIELD_COUNT)
			bf_set(&device->limits, field,
			       json_integer_value(json_array_get(limit, 1)));
	}
	end->info.srd_rnr_retry = json_is_true(json_object_get(object, "srd_rnr_retry"));
	end->page_bits = BF_MIN(bf_json_count(object, "page_bits"), MOST_PAGE_BITS);
	end->info.max_qps = bf_json_count(object, "max_qps");
	port_from_json(json_object_get(object, "port"), &end->port);
}
