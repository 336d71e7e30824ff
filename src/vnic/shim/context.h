/* Open devices, and the handles by which a context names the device's objects. */
#ifndef BF_VNIC_SHIM_CONTEXT_H
#define BF_VNIC_SHIM_CONTEXT_H

#include "src/vnic/shim/channel.h"
#include "src/vnic/shim/dmabuf.h"

#define SHIM_NO_HANDLE UINT32_MAX

struct shim_context {
	struct nic_device *device;
	const struct shim_driver *driver;
	void *data;   /* the driver's */
	bool is_open; /* GET_CONTEXT has succeeded */
	unsigned descriptors;
	struct nic_table handles;
	uint32_t least_free; /* no handle below it is */
	TAILQ_HEAD(shim_handles, shim_handle) objects;
	struct shim_channel *events;
	struct shim_subscription port_events, device_events;
	bool is_imported; /* several contexts of the library stand for it */
	uint64_t clock;	  /* if not 0, the bus address at which the program reads the time */
	LIST_ENTRY(shim_context) link;
	/* As they were when it was opened. */
	unsigned memory_rights;
	uint64_t choices[BF_VNIC_CHOICE_COUNT];
	struct ib_uverbs_ex_query_device_resp attributes; /* the device's, without what it lacks */
};

extern LIST_HEAD(shim_contexts, shim_context) bf_shim_contexts;

#define SHIM_CHOICE(context, id) ((context)->choices[BF_VNIC_##id])
#define SHIM_LACKS(context, id) (SHIM_CHOICE(context, LACKS) & BF_VNIC_NO_##id)

struct shim_capability {
	enum bf_vnic_lack lack; /* 0 ends a list */
	uint32_t bits;
};

/* A mask of the device's capabilities, as the context is to see it. */
uint32_t bf_shim_capabilities(const struct shim_context *context, uint32_t mask,
			      const struct shim_capability *optional);

/* A limit on the depth of queues, as the context has it. No card is known to have less than 2,048.
 */
static inline uint32_t bf_shim_deepest(const struct shim_context *context, uint32_t limit)
{
	uint64_t shift = SHIM_CHOICE(context, QUEUE_SHIFT);

	for (; shift && limit > 2048; shift--)
		limit /= 2;
	return limit;
}

/* What the kernel keeps of a QP, and the device does not. */
struct shim_qp {
	enum ibv_qp_type type;
	struct ibv_qp_cap cap;
	uint32_t create_flags;	       /* IB_UVERBS_QP_CREATE_*, without SQ_SIG_ALL */
	bool signal_all;	       /* the device goes by each WQE's flags */
	enum ibv_qp_state known_state; /* what the last modify set */
};

/* The kernel's part of an object. It lives as long as the object does. */
struct shim_handle {
	struct nic_object *object;
	struct shim_context *context; /* NULL once the handle is closed */
	uint32_t id;
	uint32_t program; /* in which it was made */
	uint16_t type;	  /* UVERBS_OBJECT_QP, MLX5_IB_OBJECT_DEVX_OBJ, ... */
	struct shim_subscription events;
	struct shim_subscription completions;
	struct shim_pages *pages[3]; /* the driver's; released when the handle is closed */
	uint32_t doorbell_offset;    /* likewise the driver's */
	struct shim_dmabuf dmabuf;   /* detached when the handle is closed */
	TAILQ_ENTRY(shim_handle) link;
	union {
		struct shim_qp qp;
		uint32_t cq_flags; /* IB_UVERBS_CQ_FLAGS_* */
		struct {
			uint32_t offset; /* in its first page */
			uint32_t length;
		} dm;
		struct shim_dmabuf error_dmabuf; /* a counter's second */
		bool is_pinned;			 /* an MR of ordinary memory */
		uint64_t file[2];		 /* an XRC domain's device and inode, or zeros */
	};
};

/* Takes an object of any kind. */
static inline struct shim_handle *bf_shim_handle(const void *object)
{
	return ((const struct nic_object *)object)->user;
}

struct shim_context *bf_shim_context_new(struct nic_device *device,
					 const struct shim_driver *driver);

/* Brings the clocks that programs have mapped up to date. */
void bf_shim_show_time(void);

/* Drops a descriptor's reference. The last one closes all of the context's handles. */
void bf_shim_context_release(struct shim_context *context);

/* Gives a new object, which may be NULL, a handle and returns it; or else destroys it. */
void *bf_shim_add_handle(struct shim_context *context, void *object, uint16_t type);

/* Makes an object with a handle, or returns NULL. */
void *bf_shim_object_new(struct shim_context *context, enum nic_kind kind, uint16_t type);

/* Closes an object's handle, discards its unread events, and releases it. */
void bf_shim_close_handle(struct nic_object *object);

/* Returns the error, having destroyed the half-made object unless it is 0. */
int bf_shim_keep_unless(int error, struct nic_object *object);

/* The object, or NULL if there is none of that type. */
void *bf_shim_by_handle(const struct shim_context *context, uint16_t type, uint64_t id);

/* The pages that an offset in the device's file stands for, or NULL. */
struct shim_pages *bf_shim_find_pages(struct shim_context *context, uint64_t offset,
				      int protection);

/* As mmap(2) of the device's file. */
int bf_shim_map(struct shim_context *context, uint64_t offset, size_t length, int protection,
		void **address);

#endif
