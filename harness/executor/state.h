/* The executor's state. Nothing outside this folder includes it. */
#ifndef BF_HARNESS_EXECUTOR_STATE_H
#define BF_HARNESS_EXECUTOR_STATE_H

#include <infiniband/mlx5dv.h>
#include <infiniband/verbs.h>
#include <pthread.h>
#include <sys/queue.h>
#include <sys/socket.h>

#include "harness/executor/executor.h"

#define SIDES 2
#define OBJECT_KINDS 11
#define QP_TYPES (BF_QP_DEVX + 1)
#define MAX_OBJECTS 65536
#define MAX_SGES 255
#define MAX_FACTS 4
#define MAILBOX_SIZE 1024
#define GRH_BYTES 40

#define MICROSECOND 1000ULL
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)

/* One end of the traffic. In loopback the two are copies of each other. */
struct side {
	struct ibv_context *context;
	struct ibv_port_attr port;
	struct ibv_gid_entry gid;
	struct mlx5dv_devx_uar *uar;
	uint32_t eqn;
	struct sockaddr_storage address; /* iWARP */
	struct rdma_cm_id *listener;
};

/* The open devices and what is known of them. Executors in several threads may share it. */
struct link {
	struct side sides[SIDES];
	struct bf_device device;
	struct bf_profile *profile;
	char summary[256];
	unsigned port;
	bool is_virtual;
	bool shared;
	bool has_devx;
	bool broken;	   /* it was closed and did not open again */
	bool global_route; /* addresses carry a GID */
	unsigned gid_rank;
	struct bf_target target;
	bool srd_rnr_retry;
	unsigned ack_timeout; /* the default `timeout` */
	double timeout_scale;
	uint64_t round_trip; /* nanoseconds, as measured */
	uint64_t retry_time; /* of one try at the default timeout */
	uint64_t event_time;
	uint64_t pin_budget, pinned;
	uint64_t object_budget, objects;
	struct rdma_event_channel *cm_channel;
	pthread_mutex_t lock; /* async events, mailboxes and rdma_cm */
};

/* Address space that is handed out in order and taken back all at once. */
struct arena {
	uint8_t *base;
	size_t size, used;
};

/* A range of memory whose bytes the judge follows. */
struct watch {
	uint8_t *start;
	size_t length;
	uint8_t *shadow;       /* what the CPU wrote, kept only if an expectation will ask */
	struct request *owner; /* of an implicit buffer */
	struct watch *next_active;
};

/* A buffer that is too large to fill. */
struct sparse {
	uint8_t *start;
	size_t length;
	struct sparse *next;
};

struct span {
	struct object *region;
	uint64_t address;
	uint64_t length;
};

/* What an mkey was last configured with. */
struct layout {
	uint32_t skip, rounds;
	bool has_signature;
	size_t count;
	struct span *pieces;
};

struct domain {
	struct object *root; /* the PD itself, or the one under a parent domain */
	struct object *pool; /* the MR that implicit buffers come from */
	uint64_t pool_used;
	struct object *ah;
};

struct region {
	uint64_t base; /* the address by which the key reaches the first byte */
	uint64_t length;
	uint8_t *memory;
	uint8_t *first_memory; /* what an MR was registered on */
	uint64_t first_length;
	uint32_t lkey, rkey, old_rkey;
	uint32_t max_entries;
	bool unusable; /* after a failed re-registration it can only be deregistered */
	struct layout layout;
};

enum session {
	SESSION_NONE,
	SESSION_OPEN,
	SESSION_SPENT, /* ibv_next_poll has failed, so only ibv_end_poll is left */
};

struct cq {
	struct ibv_cq_ex *extended;
	struct devx_cq *devx;
	uint64_t readers;
	uint32_t entries;
	uint32_t completions, notifications, errors;
	enum session session;
};

struct srq {
	struct object *cq, *xrcd;
	uint32_t max_wr, max_sge, limit, number;
	bool datagrams; /* a UD QP takes from it */
};

/* Slots of a work queue that have been filled, and that are known to be free again. */
struct fill {
	uint32_t posted, retired;
};

struct qp {
	enum bf_qp_type type;
	struct ibv_qp_ex *extended;
	struct devx_qp *devx;
	struct rdma_cm_id *cm_id;
	struct object *cq, *recv_cq, *srq, *peer;
	struct ibv_qp_cap caps;
	uint64_t ops;
	uint32_t number, qkey;
	enum ibv_qp_state state; /* after the last modify or query */
	enum ibv_qp_state queried_state;
	bool queried, numbered, signals_all;
	bool scatters_receives, scatters_reads;
	uint8_t timeout, retry, rnr_retry, rnr_timer;
	struct fill sends, receives;
};

struct object {
	enum bf_kind kind;
	uint32_t id;
	enum bf_side side;
	bool alive, implicit;
	void *handle;
	struct object *pd;
	struct bf_executor *owner;
	uint64_t pinned;
	uint32_t in_use; /* requests that may still need this AH, or be sent to this QP */
	uint64_t events; /* a bit for each async event that it has had */
	TAILQ_ENTRY(object) living;
	union {
		struct domain domain;
		struct region region;
		struct cq cq;
		struct srq srq;
		struct qp qp;
	};
};

TAILQ_HEAD(object_list, object);

struct fact {
	enum bf_field field;
	uint64_t value;
};

/* Bytes of the process. */
struct extent {
	uint8_t *start;
	size_t length;
};

/* What a request carried and where it writes, kept only if an expectation will ask. */
struct contents {
	uint8_t *carried;
	size_t carried_length;
	struct extent *destination;
	size_t destination_count;
};

struct request {
	struct request *previous; /* of the same name, in an earlier round */
	struct object *queue, *destination, *ah;
	struct object *window; /* of a bind */
	struct contents *contents;
	uint32_t rkey_before; /* of that window */
	uint32_t position;    /* its queue's `posted`, with it counted */
	int result;
	bool is_receive, signalled;
	uint32_t completions;
	uint32_t readable; /* of the last completion's fields, a bit for each */
	uint64_t completion[7];
};

/* A request that waits for the end of its batch. */
struct pending {
	const struct bf_statement *statement;
	struct request *request;
	struct fact *facts;
	struct bf_sge *sges;
	size_t fact_count, sge_count;
	struct object *changed; /* a window or mkey, and what it was, in case the post is refused */
	struct region *before;
};

struct batch {
	const struct bf_statement *statement; /* NULL unless one is open */
	struct object *target;
	enum bf_api api;
	enum bf_finish finish;
	bool receives;
	struct pending *requests;
	size_t count, capacity;
};

/* What a name stands for, and what the rest of the program will do with it. */
struct binding {
	size_t statement;
	bool defined;
	bool is_repaired; /* so the lines about it were written for another statement */
	const char *skipped;
	int result;
	struct object *object;
	uint32_t subject; /* the id of what the statement made or worked on */
	struct request *request;
	struct fact facts[MAX_FACTS];
	size_t fact_count;
	uint64_t named_ops; /* builders that need the new API */
	uint64_t auto_ops;  /* and those of requests with `api=auto` */
	bool polled_stepwise;
	bool contents_wanted;
};

/* The regions behind the addresses of the statement that is being run. */
struct operands {
	struct bf_sge sges[MAX_SGES];
	struct object *regions[MAX_SGES];
	struct object *remote, *from, *to;
};

struct loop {
	size_t statement;
	uint64_t round, rounds;
	size_t first_request; /* of this round */
};

struct letter {
	enum ibv_event_type event;
	struct object *object;
};

/* What starts from zero with each program. */
struct run {
	const struct bf_program *program;
	const struct bf_execution *execution;
	struct bf_outcome *outcome;
	const struct bf_statement *statement; /* NULL in teardown */
	struct loop loops[BF_MAX_DEPTH];
	size_t depth;
	const char *skip_reason;   /* of this statement */
	const char *first_skipped; /* the reason of the first statement that was */
	unsigned first_skipped_line;
	bool stopped;
	bool abandoned;	       /* a call that the judge counts on was stepped around */
	bool settled;	       /* nothing has happened since a full settle */
	enum bf_op announced;  /* the call in progress */
	bool tries_again;      /* the statement has met a trigger, and is to run again repaired */
	bool meets_trigger;    /* the statement itself does */
	size_t repaired_parts; /* of the statement or batch, that have an entry in `repairs` */
	unsigned operations;   /* statements that reached the library */
	bool eager, injecting, keeps_shadows;
	uint64_t injected;
	uint64_t moved; /* bytes */
	uint64_t completions;
	size_t object_count, request_count, watch_count;
	struct watch *active_watches;
	struct sparse *sparse;
	struct object *own_pd[SIDES], *own_xrcd[SIDES], *decoys[SIDES][QP_TYPES];
	int free_descriptor; /* the lowest, before the program opened any; 0 if not measured */
	int open_descriptors;
	bool expects, expectation_failed;
};

/* The parameters of one operation, flattened. */
struct signature {
	const struct bf_parameter *parameters[48];
	struct fact defaults[32];
	size_t parameter_count, default_count;
};

struct bf_executor {
	struct link *link;
	bool owns_link;
	bool is_cold; /* the context is new, and has not been warmed up */
	struct bf_tracker *tracker, *spare_tracker;
	struct bf_judge *judge; /* the tracker's */
	struct bf_observations observations, spare_observations;
	bf_trigger_set *repairs;
	size_t repair_capacity;
	struct bf_breadcrumb *breadcrumb, own_breadcrumb;
	struct run run;
	struct batch batch;
	struct operands operands;
	struct bf_record reply; /* the RETURN of the last call */
	struct signature signatures[BF_OP_COUNT];
	struct binding *bindings;
	size_t binding_capacity;
	struct object_list living[OBJECT_KINDS];
	struct object *objects;
	struct request *requests;
	struct watch *watches;
	struct arena tables, buffers, rings, scratch;
	uint8_t *pattern;
	struct letter mailbox[MAILBOX_SIZE];
	size_t letter_count;
	uint64_t raised_events; /* by a virtual NIC, when its descriptors were last read */
};

#endif
