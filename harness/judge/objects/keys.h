/* MRs, windows and mkeys, and the memory that their keys grant. */
#ifndef BF_HARNESS_JUDGE_OBJECTS_KEYS_H
#define BF_HARNESS_JUDGE_OBJECTS_KEYS_H

#include "harness/judge/objects/objects.h"
#include "harness/judge/objects/signature.h"

#define REMOTE_RIGHTS (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC)
#define WRITING_RIGHTS (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC)

#define SMALLEST_PAGE 4096
#define LARGEST_PAGE (64 << 10)

/* From here on lies what a null MR reaches: zeros, whatever is written there. */
#define NULL_MEMORY BF_BIT(63)

struct layout {
	struct bf_sge *entries;
	size_t count;
	uint64_t skip, rounds;
	uint64_t round_length, length;
};

struct mkey_change {
	struct layout layout;
	struct signature signature;
	bool interleaved, keeps_layout;
	bool sets_signature; /* or resets it */
	bool keeps_access, sets_key;
	bool has_wrong_setter;
};

/* An MR, a window or an mkey. */
struct region {
	struct object object;
	uint32_t lkey, rkey;
	bool valid;    /* registered, bound or configured */
	bool doubtful; /* it may or may not reach anything within its bounds */
	bool reregistered;
	bool receives; /* a message has been matched with a receive in it */
	uint32_t access;
	uint64_t start, length; /* as its keys address it */
	uint64_t address;	/* of the first byte: virtual for an MR, in the MR for a window */
	uint64_t low, high;	/* the bounds of all the memory that it has ever reached */
	uint64_t changed_at;
	struct progress *changer;     /* the last request to change it */
	const struct progress *rival; /* one of another QP, which may yet come after that */

	enum bf_backing backing;
	struct {
		uint64_t pd, addr, length;
	} members; /* of its struct ibv_mr */

	unsigned window_type;
	struct region *mr;
	/* Since it was last known to be unbound: */
	uint64_t first_bound_at;
	struct region *earlier_mr; /* to which it stays bound if a later bind fails */
	bool unconfined; /* it may have yet another MR, or other addresses than its MR's */
	const struct stream *bound_through; /* of a QP */
	unsigned bound_resets;		    /* of that QP, at the bind */

	uint32_t max_entries, mkey_flags;
	struct layout layout;
	struct signature signature;
	bool signature_doubtful;
	uint64_t longest_layout; /* that the library was given, whether or not it was ever run */
	bool library_doubtful;	 /* a batch that set its signature was dropped */
	/* The latest request to set or reset its signature, until the device has run that. */
	const struct mkey_change *awaited_change;
	unsigned lost_configurations; /* built, and then dropped, flushed, discarded or failed */
	unsigned transfers;	      /* since its signature was configured */
	enum certainty has_error;
	struct signature_error error;
	const struct progress *error_request; /* whose completion follows the error's */
	uint64_t error_at, checked_generation;
};

struct extent {
	uint64_t address, length;
};

/* The memory that some keys, addresses and lengths reach. If it is faulty, the granted part. */
struct place {
	enum certainty faulty;
	const char *cause;	  /* of a sure fault */
	bool foreign;		  /* a key is of another PD */
	bool approximate;	  /* the extents only bound it */
	bool paged;		  /* on demand */
	bool changed;		  /* since its user was last run */
	struct region *signed_by; /* the mkey whose signature applies */
	struct extent *extents;
	size_t count, capacity;
};

/* Who wants memory, and for what. */
struct key_use {
	struct progress *user;	     /* NULL for a look that depends on nothing */
	const struct stream *stream; /* of the QP through which the memory is reached, or NULL */
	const struct object *domain;
	bool side, remote;
	bool receiving;
	uint32_t rights;
};

void bfj_publish_key(struct objects *objects, struct region *region, uint32_t key, bool remote);
struct region *bfj_find_key(struct objects *objects, struct progress *user, bool side, uint32_t key,
			    bool remote);
/* Whether a null MR, which may have gone, was the last to have this lkey. */
bool bfj_is_null_key(struct objects *objects, bool side, uint32_t key);
bool bfj_is_doubtful(const struct region *region, const struct progress *user);
/* Finds the first `length` bytes of a list of SGEs. */
void bfj_resolve(struct objects *objects, const struct key_use *use, const struct bf_sge *sges,
		 size_t count, uint64_t length, struct place *place);
/* Adds the SGEs' bare addresses, where the CPU would copy a payload that came in a CQE. */
void bfj_add_unchecked(const struct bf_sge *sges, size_t count, uint64_t length,
		       struct place *place);

#endif
