#include "cli/guest/link.h"

#include <net/ethernet.h>
#include <netinet/ip6.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <unistd.h>
#include <xxhash.h>

#include "cli/guest/child.h"
#include "src/util/files.h"

#define SECOND 1000000000ULL
#define LONGEST_FRAME 65550
#define REORDERED_BY 3000000 /* nanoseconds; an emulated guest sends a few packets in that time */
#define TIMES_PER_CUT 10

enum draw {
	DRAW_DROP,
	DRAW_DUPLICATE,
	DRAW_REORDER,
	DRAW_CUT,
};

struct packet {
	TAILQ_ENTRY(packet) link;
	uint64_t arrival;
	size_t length;
	uint8_t frame[];
};

TAILQ_HEAD(packets, packet);

bool bf_link_is_lossy(const struct bf_link_faults *faults)
{
	return faults->drop > 0 || faults->duplicate > 0 || faults->reorder > 0 || faults->cut > 0;
}

static uint64_t draw(const struct bf_link_faults *faults, enum draw what, uint64_t number)
{
	uint64_t words[] = { what, number };

	return XXH3_64bits_withSeed(words, sizeof(words), faults->seed);
}

static bool happens(const struct bf_link_fate *fate, enum draw what, double percent)
{
	return (double)draw(fate->faults, what, fate->packets) < percent / 100 * 0x1p64;
}

static bool is_cut(const struct bf_link_faults *faults, uint64_t now)
{
	uint64_t time = faults->cut > 0 ? (uint64_t)((double)now / SECOND / faults->cut) : 0;

	return faults->cut > 0 &&
	       draw(faults, DRAW_CUT, time / TIMES_PER_CUT) % TIMES_PER_CUT == time % TIMES_PER_CUT;
}

static bool may_suffer(const uint8_t *frame, size_t length)
{
	const uint8_t *type = frame + offsetof(struct ether_header, ether_type);

	if (length < ETHER_HDR_LEN + sizeof(struct ip6_hdr))
		return false;
	if ((type[0] << 8 | type[1]) == ETHERTYPE_IPV6)
		return frame[ETHER_HDR_LEN + offsetof(struct ip6_hdr, ip6_nxt)] != IPPROTO_ICMPV6;
	return (type[0] << 8 | type[1]) == ETHERTYPE_IP;
}

unsigned bf_link_decide(struct bf_link_fate *fate, const uint8_t *frame, size_t length,
			uint64_t now, uint64_t arrivals[2])
{
	const struct bf_link_faults *faults = fate->faults;

	arrivals[0] = arrivals[1] = now + (uint64_t)(faults->delay * SECOND);
	if (!may_suffer(frame, length))
		return 1;
	fate->packets++;
	if (is_cut(faults, now) || happens(fate, DRAW_DROP, faults->drop))
		return 0;
	if (happens(fate, DRAW_REORDER, faults->reorder))
		arrivals[0] += REORDERED_BY;
	return 1 + happens(fate, DRAW_DUPLICATE, faults->duplicate);
}

static void enqueue(struct packets *queue, const uint8_t *frame, size_t length, uint64_t arrival)
{
	struct packet *packet = bf_alloc(1, sizeof(*packet) + length), *before;

	packet->arrival = arrival;
	packet->length = length;
	memcpy(packet->frame, frame, length);
	before = TAILQ_LAST(queue, packets);
	while (before && before->arrival > arrival)
		before = TAILQ_PREV(before, packets, link);
	if (before)
		TAILQ_INSERT_AFTER(queue, before, packet, link);
	else
		TAILQ_INSERT_HEAD(queue, packet, link);
}

static void take_frames(int socket, struct bf_link_fate *fate, struct packets *queue,
			uint64_t start)
{
	static uint8_t frame[LONGEST_FRAME];
	uint64_t arrivals[2];

	for (ssize_t length; (length = recv(socket, frame, sizeof(frame), MSG_DONTWAIT)) > 0;)
		for (unsigned i = bf_link_decide(fate, frame, length, bf_now() - start, arrivals);
		     i--;)
			enqueue(queue, frame, length, arrivals[i]);
}

/* Returns how long until the next is due. One that finds no room waits for that instead. */
static uint64_t deliver(struct pollfd *to, struct packets *queue, uint64_t now)
{
	struct packet *packet = TAILQ_FIRST(queue), *next;

	to->events = POLLIN;
	for (; packet && packet->arrival <= now; packet = next) {
		if (send(to->fd, packet->frame, packet->length, MSG_DONTWAIT) < 0) {
			to->events |= POLLOUT;
			return SECOND;
		}
		next = TAILQ_NEXT(packet, link);
		TAILQ_REMOVE(queue, packet, link);
		free(packet);
	}
	return packet ? packet->arrival - now : SECOND;
}

static __attribute__((noreturn)) void carry(const struct bf_link_faults *faults)
{
	struct pollfd ends[] = { { .fd = BF_FIRST_HANDED }, { .fd = BF_FIRST_HANDED + 1 } };
	struct bf_link_fate fate = { .faults = faults };
	uint64_t start = bf_now();
	struct packets towards[2];

	prctl(PR_SET_NAME, "badflow-link");
	prctl(PR_SET_TIMERSLACK, 1UL);
	closefrom(BF_FIRST_HANDED + 2);
	TAILQ_INIT(&towards[0]);
	TAILQ_INIT(&towards[1]);
	for (;;) {
		uint64_t pause = SECOND;

		for (unsigned i = 0; i < 2; i++) {
			uint64_t due;

			take_frames(ends[!i].fd, &fate, &towards[i], start);
			due = deliver(&ends[i], &towards[i], bf_now() - start);
			pause = BF_MIN(pause, due);
		}
		ppoll(ends, 2, &(struct timespec){ pause / SECOND, pause % SECOND }, NULL);
	}
}

int bf_guest_link_open(struct bf_guest_link *link, const struct bf_link_faults *faults,
		       struct bf_error *error)
{
	int first[2], second[2];

	*link = (struct bf_guest_link){ .ends = { -1, -1 } };
	if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, first))
		return bf_file_fail(error, "create", "a link between the guests");
	memcpy(link->ends, first, sizeof(first));
	if (!bf_link_is_lossy(faults) && faults->delay <= 0)
		return 0;
	if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, second))
		return bf_file_fail(error, "create", "a link between the guests");
	link->ends[1] = second[0];
	link->process = bf_fork_detached(STDERR_FILENO, (int[]){ first[1], second[1] }, 2);
	if (!link->process)
		carry(faults);
	close(first[1]);
	close(second[1]);
	return link->process < 0 ? bf_file_fail(error, "start", "the link's process") : 0;
}

void bf_guest_link_close(struct bf_guest_link *link)
{
	if (link->process > 0)
		bf_kill_child(link->process);
	close(link->ends[0]);
	close(link->ends[1]);
}
