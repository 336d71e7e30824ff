/*
 * Async events and completion events. The program's descriptor is an eventfd that is readable while
 * events wait, so poll and epoll work; the events themselves are handed over by the hook on read.
 */
#ifndef BF_VNIC_SHIM_CHANNEL_H
#define BF_VNIC_SHIM_CHANNEL_H

#include "src/vnic/shim/shim.h"

#include <sys/types.h>

struct shim_channel {
	int descriptor; /* -1 once the program has closed it */
	unsigned references;
	unsigned waiters;
	bool is_async;
	bool is_readable;
	bool is_nonblocking; /* as far as the hook on fcntl has seen */
	/* A driver's own channel carries records of any size in place of events. */
	uint16_t type;
	bool omits_data;
	int short_read; /* the errno of a read that is too short for the next one */
	size_t record_bytes;
	TAILQ_HEAD(, shim_event) events;
};

/* Where one kind of an object's events goes. */
struct shim_subscription {
	struct shim_channel *channel; /* NULL drops them */
	uint64_t user_handle;
	uint32_t events_read;
};

/* Returns a channel whose one reference is its descriptor's, or NULL. */
struct shim_channel *bf_shim_channel_new(bool is_async);

/* These accept NULL. */
struct shim_channel *bf_shim_channel_hold(struct shim_channel *channel);
void bf_shim_channel_release(struct shim_channel *channel);

/* As read(2). Call it with the lock held once: it lets go while it waits. */
ssize_t bf_shim_channel_read(struct shim_channel *channel, int descriptor, void *to, size_t size);

void bf_shim_queue_event(struct shim_subscription *subscription, int type);

/* Returns zeroed room for a record, or NULL. Of those with one `tag`, only one waits at a time. */
void *bf_shim_queue_record(struct shim_channel *channel, const void *tag, size_t size);
void bf_shim_cancel_record(struct shim_channel *channel, const void *tag);

/* Discards the unread events, and lets go of the channel. A fork shares its descriptor. */
void bf_shim_unsubscribe(struct shim_subscription *subscription, bool is_inherited);

#endif
