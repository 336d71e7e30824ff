/*
 * The backend owns the devices, every handle and every buffer. It turns one record into its result
 * records, and knows nothing of programs, triggers or the judge. harness/trace/record.h says what
 * each record holds. It makes whatever call it is told to: preconditions are the caller's to check.
 *
 * A backend serves one thread at a time. Only plain data passes through bf_backend_call.
 */
#ifndef BF_HARNESS_BACKEND_BACKEND_H
#define BF_HARNESS_BACKEND_BACKEND_H

#include "harness/trace/packed.h"

#define BF_SIDES 2
#define BF_MAX_OBJECTS 65536 /* ids count from 1 in each program */
#define BF_MAX_SGES 255
#define BF_MAX_CHILDREN 4 /* of `fork`, at once */
#define BF_POLL_AT_ONCE 16
#define BF_BUFFER_BYTES (64ULL << 20) /* at the address that BEGIN gives */
#define BF_NO_ADDRESS_SPACE "cannot reserve 1 GiB of address space: %s. Raise `ulimit -v`"

struct bf_backend_target {
	const char *device;
	const char *peer_device; /* NULL for loopback */
	unsigned port;		 /* 0 is the first */
	int gid_index;		 /* -1 picks one */
	int pkey_index;		 /* the same */
	bool exclusive;
	bool inits_fork;	/* ibv_fork_init comes first */
	unsigned like_hardware; /* the seed of a virtual NIC that is to pass for a card, or 0 */
	uint32_t max_rq_wr;	/* as an earlier process found it by trial, or 0 */
	bool has_second_host;	/* which bf_backend_meet will tell of */
};

struct bf_backend_info {
	struct bf_device device;
	bool srd_rnr_retry; /* an SRD QP takes `rnr_retry` */
	uint32_t max_qps;   /* for all its users together */
};

#define BF_TABLE_ENTRIES 32 /* of a port's GIDs and P_Keys, that another host gets to know */

struct bf_gid {
	uint8_t bytes[16];
};

/* How to reach a port. */
struct bf_port_address {
	uint8_t link_layer, lmc;
	uint16_t lid, sm_lid;
	bool needs_grh;
	struct bf_gid gid; /* the one that was picked */
	struct bf_gid gids[BF_TABLE_ENTRIES];
	uint16_t pkeys[BF_TABLE_ENTRIES];
	uint32_t ip; /* where an iWARP device listens, in the network's byte order */
	uint16_t service;
};

/* What one host has to know of the other. */
struct bf_backend_end {
	struct bf_backend_info info;
	struct bf_port_address port;
	char kernel[96];
	char summary[160]; /* as bf_backend_print_address has it */
	int process;
	unsigned page_bits;
};

/* Takes the COMPLETION, EVENT, WQE, COMPLAINT and PROGRESS records, and may change them. */
struct bf_backend_sink {
	void (*take)(void *context, struct bf_record *record);
	void *context;
};

struct bf_backend;

/* Does the part of opening that needs no device, for the processes that this one forks. */
void bf_backend_prepare(void);
/* Attaches the virtual NICs if the device is one. Errors name the cause and the remedy. */
struct bf_backend *bf_backend_open(const struct bf_backend_target *target, struct bf_error *error);
/* Another backend on the same contexts, for another thread. Close the original last. */
struct bf_backend *bf_backend_share(struct bf_backend *original, struct bf_error *error);
void bf_backend_close(struct bf_backend *b);
const struct bf_backend_info *bf_backend_info(const struct bf_backend *b);

/*
 * Carries out a CALL, a WRITE or a control record. A batch comes with its `count` requests. The
 * reply is the last of the results, and its bytes last until the next call.
 */
void bf_backend_call(struct bf_backend *b, const struct bf_record *call,
		     const struct bf_packed_request *requests, const struct bf_backend_sink *sink,
		     struct bf_record *reply);

/* Whether GET_EVENTS may find any. It calls no library. */
bool bf_backend_has_events(struct bf_backend *b);

/*
 * What a child of `fork child=work` does again and again, once the backend has new contexts there.
 * It returns whether all went right.
 */
void bf_backend_set_child_work(struct bf_backend *b, bool (*work)(void *context), void *context);

struct bf_threads {
	unsigned count;
	unsigned schedule, switches;		      /* as `parallel` has them */
	void (*body)(void *context, unsigned thread); /* from 0 */
	void *context;
	const struct bf_backend_sink *sink; /* takes the SWITCH and CONFLICT records */
	unsigned free_run; /* unless 0, library calls overlap; each number times them differently */
};

/*
 * Runs the bodies in threads, of which one at a time is outside the libraries. A thread loses its
 * turn only inside bf_backend_call, and gives the sink a SWITCH when it gets one. Returns 0 or an
 * errno.
 */
int bf_backend_run_threads(struct bf_backend *b, const struct bf_threads *threads);

/*
 * Carries out a plan, which is the text form of all that a backend was told, and gives the sink
 * every result. The plan holds keys and QP numbers, so it suits only a device that issues the same
 * ones again, as a virtual NIC does.
 */
int bf_backend_replay(struct bf_backend *b, FILE *plan, const char *path,
		      const struct bf_backend_sink *sink, struct bf_error *error);

/* These are for the time between programs. */

void bf_backend_describe_end(const struct bf_backend *b, struct bf_backend_end *end);
/*
 * From now on the backend offers what both ends have, and its traffic can also go to the other, but
 * to no third. Call it again when that one's address has changed. Fails if the two do not fit.
 */
int bf_backend_meet(struct bf_backend *b, const struct bf_backend_end *other,
		    struct bf_error *error);

/* Takes new contexts, and so gets rid of objects that could not be destroyed. */
int bf_backend_reopen(struct bf_backend *b, struct bf_error *error);
/* Takes each side's best GID but `rank`. Returns false if a side has no such GID. */
bool bf_backend_choose_gids(struct bf_backend *b, unsigned rank);
/* "port 1, GID 1 (RoCE v2, ...)" */
void bf_backend_print_address(const struct bf_backend *b, FILE *out);
/* Fails if little can be registered. A limit that fits small cases only lowers the budget. */
int bf_backend_check_memlock(struct bf_backend *b, uint64_t *pin_budget, struct bf_error *error);

#endif
