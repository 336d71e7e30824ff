/*
 * Async events and completion events. The program's descriptor is an eventfd that is readable while
 * events wait, so poll and epoll work; the events themselves are handed over by the hook on read.
 */
#ifndef BF_VNIC_CORE_EVENTS_H
#define BF_VNIC_CORE_EVENTS_H

#include "src/vnic/core/objects.h"

#include <sys/types.h>

struct nic_channel {
	int descriptor; /* -1 once the program has closed it */
	unsigned references;
	unsigned waiters;
	bool is_async;
	bool is_readable;
	bool is_nonblocking; /* as far as the hook on fcntl has seen */
	TAILQ_HEAD(, nic_event) events;
};

/* Returns a channel whose one reference is its descriptor's, or NULL. */
struct nic_channel *bf_nic_channel_new(bool is_async);

/* These accept NULL. */
struct nic_channel *bf_nic_channel_hold(struct nic_channel *channel);
void bf_nic_channel_release(struct nic_channel *channel);

/* As read(2). Call it with the lock held once: it lets go while it waits. */
ssize_t bf_nic_channel_read(struct nic_channel *channel, int descriptor, void *to, size_t size);

/* Queues an async event of a QP, CQ or SRQ. */
void bf_nic_raise(struct nic_object *object, enum ibv_event_type event);

/* Queues a completion event if the CQ is armed and holds what it was armed for. */
void bf_nic_notify(struct nic_cq *cq);

/* A library counts the CQ's events, modulo 4, and gives the count each time that it arms it. */
void bf_nic_check_arm_sequence(const struct nic_cq *cq, uint32_t sequence);

/* Discards an object's unread events, and lets go of its channels. */
void bf_nic_events_detach(struct nic_object *object);

#endif
