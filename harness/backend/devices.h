/* The open devices, their addresses and their features. Backends in several threads share them. */
#ifndef BF_HARNESS_BACKEND_DEVICES_H
#define BF_HARNESS_BACKEND_DEVICES_H

#include <pthread.h>

#include "harness/backend/backend.h"
#include "harness/trace/access.h"

#define FEATURE_BIT(name) BF_BIT(BF_HAS_##name)

/* One end of the traffic. In loopback the two are copies of each other. */
struct side {
	struct ibv_context *context;
	const struct provider *provider;
	char provider_name[32];
	bool is_direct; /* the provider's own call has opened the context */
	struct ibv_port_attr port;
	struct ibv_gid_entry gid;
};

struct devices {
	struct bf_backend_target target;
	struct bf_backend_info info, alone; /* the second knows of no second host */
	struct side sides[BF_SIDES];
	struct bf_backend_end far; /* all zeros until a second host has been met */
	const struct provider *provider;
	void *own;	 /* the provider's state */
	bool is_virtual; /* not if it is like hardware */
	int function;	 /* what steers a virtual NIC under a real driver, or -1 */
	bool shared;
	bool global_route; /* addresses carry a GID */
	unsigned gid_rank;
	uint32_t ece_vendor;  /* as the provider names itself to ibv_set_ece */
	pthread_mutex_t lock; /* async events and rdma_cm */
};

/* A PD and a CQ with which to try what a device can do. */
struct probe {
	struct devices *devices;
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct bf_device *device;
};

/* devices.c. After backend_close_devices they can be opened again. */
int backend_open_devices(struct devices *devices, struct bf_error *error);
void backend_close_devices(struct devices *devices);
/* With its provider's own call if that works. The side starts as zeros. */
bool backend_open_context(struct side *side, struct ibv_device *device);

/* address.c */
bool backend_choose_gids(struct devices *devices);
void backend_describe_port(const struct devices *devices, struct bf_port_address *port);
/* Returns the index of the P_Key that both sides use, or -1. */
int backend_choose_pkey(const struct devices *devices, struct bf_error *error);

/* memory_features.c */
void backend_describe_memory(const struct probe *probe,
			     const struct ibv_device_attr_ex *attributes);

/* features.c */
int backend_describe_devices(struct devices *devices, struct bf_error *error);
/* Leaves the features and limits that the second host has too, if there is one. */
void backend_narrow_to_far_end(struct devices *devices);
void backend_offer(struct bf_device *device, uint64_t features, bool condition);
void backend_try_features(const struct probe *probe);
void backend_try_inline(const struct probe *probe);

#endif
