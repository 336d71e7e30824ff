/*
 * The firmware command that a DevX call stands for, as a list of fields. The backend writes them,
 * and so does a reproducer.
 */
#ifndef BF_HARNESS_TRACE_DEVX_H
#define BF_HARNESS_TRACE_DEVX_H

#include "harness/trace/access.h"

#define BF_DEVX_UNWRITTEN 0xee /* fills the room for an answer before the call */
#define BF_DEVX_HEADER 16      /* bytes of the shortest command, and of the shortest answer */
#define BF_DEVX_COOKIE 8       /* bytes before an event or an asynchronous answer */
#define BF_DEVX_EVENT 64
#define BF_DEVX_CQE 64
#define BF_DEVX_RECORD 64 /* a doorbell record, after the ring */
#define BF_DEVX_MAX_EVENTS 32
#define BF_DEVX_PACING_CONTEXT 48

struct bf_devx_setting {
	const char *name;
	unsigned offset, width;
	uint32_t value;
	/* Adds the device's number for the object in this field. BF_F_VECTOR stands for the first
	 * EQ. */
	enum bf_field number_of;
};

enum bf_devx_coding {
	BF_DEVX_PLAIN,
	BF_DEVX_LOG_RING, /* the field holds N, for a queue of 2^N-1 entries */
	BF_DEVX_QP_STATE,
};

struct bf_devx_reading {
	enum bf_field field; /* BF_F_NONE ends a list */
	unsigned offset, width;
	enum bf_devx_coding coding;
};

struct bf_devx_command {
	size_t own_in, own_out; /* the lengths that the firmware wants */
	size_t in_len, out_len; /* those to pass */
	const struct bf_devx_reading *readings;
	size_t count;
	struct bf_devx_setting settings[12];
};

/* For create_devx, devx_general, devx_query and devx_modify. It is empty if the call takes none. */
struct bf_devx_command bf_devx_command(const struct bf_record *call);

/* Of the ring and the doorbell record of a `cq`. */
uint64_t bf_devx_cq_bytes(uint64_t entries);

/* The firmware's numbers for `devx_events`. Returns how many there are. */
size_t bf_devx_event_numbers(uint64_t events, uint16_t numbers[BF_DEVX_MAX_EVENTS]);

/* The flags that create_devx passes. */
uint32_t bf_devx_flags(const struct bf_record *call);

static inline bool bf_umem_needs_ex(const struct bf_record *call)
{
	return HAS(call, UMEM_PAGE_SIZES) || GET(call, UMEM_SOURCE) || GET(call, DEVX_UNKNOWN_FLAG);
}

#endif
