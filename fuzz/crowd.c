#include "fuzz/crowd.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "fuzz/harness.h"
#include "harness/host/host.h"
#include "src/util/files.h"

#define ALONE_SHARE 10 /* the bystander first runs alone, for this part of the time */
#define LONGEST_ALONE 5000000000ULL
#define STRIDE 7919 /* a prime, so that threads meet in ever new pairs of programs */

/* An operation that the device lacks is skipped. The judge checks every byte of the rest. */
static const char bystander[] = "badflow 1\n"
				"a, b = pair\n"
				"repeat 60\n"
				"  repeat 3\n"
				"    post_recv b len=300 sges=2\n"
				"    post a len=i*100+20\n"
				"  end\n"
				"  post a op=read len=200\n"
				"  settle query=no\n"
				"end\n";

struct crowd {
	const struct bf_texts *programs;
	pthread_rwlock_t gate; /* threads share it while they run a program */
	atomic_bool is_over;
};

struct member {
	struct crowd *crowd;
	struct bf_harness *harness;
	size_t seat;
	pthread_t thread;
};

static void *work(void *context)
{
	struct member *member = context;
	const struct bf_texts *programs = member->crowd->programs;

	for (size_t turn = 0; !member->crowd->is_over; turn++) {
		const char *text = bystander;

		if (member->seat != BF_BYSTANDER_SEAT)
			text = programs->items[(turn * STRIDE +
						turn / programs->count * member->seat +
						member->seat * 97) %
					       programs->count];
		pthread_rwlock_rdlock(&member->crowd->gate);
		bf_harness_run(member->harness, (struct bf_text){ text, strlen(text) }, NULL);
		pthread_rwlock_unlock(&member->crowd->gate);
	}
	return NULL;
}

static int64_t count_descriptors(void)
{
	char **names = bf_list_folder("/proc/self/fd");
	int64_t count = 0;

	while (names[count])
		count++;
	bf_free_names(names);
	return count;
}

static int64_t resident_kib(void)
{
	struct bf_error ignored;
	char *sizes = bf_file_read("/proc/self/statm", BUFSIZ, NULL, &ignored);
	int64_t pages = sizes ? strtoll(sizes + strcspn(sizes, " "), NULL, 10) : 0;

	free(sizes);
	return pages * (getpagesize() / 1024);
}

static void sample(struct crowd *crowd, struct bf_host *host, struct bf_crowd_report *report)
{
	int64_t *gauges = report->samples[report->sample_count];
	struct bf_host_news news = { 0 };
	struct bf_census census;

	pthread_rwlock_wrlock(&crowd->gate);
	bf_take_census(&census);
	gauges[BF_GAUGE_HEAP] = census.heap;
	gauges[BF_GAUGE_MAPPINGS] = census.mappings;
	gauges[BF_GAUGE_OBJECTS] = census.objects;
	if (host) {
		/* The watcher reports each kind of object that has grown since it was last asked.
		 */
		bf_host_check_objects(host, getpid(), &news);
		gauges[BF_GAUGE_OBJECTS] =
			news.report_count +
			(report->sample_count
				 ? report->samples[report->sample_count - 1][BF_GAUGE_OBJECTS]
				 : 0);
		bf_host_news_clear(&news);
	}
	gauges[BF_GAUGE_DESCRIPTORS] = count_descriptors();
	gauges[BF_GAUGE_RESIDENT] = resident_kib();
	report->sample_count++;
	pthread_rwlock_unlock(&crowd->gate);
}

static void sleep_until(uint64_t time)
{
	struct timespec until = { time / 1000000000, time % 1000000000 };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL))
		continue;
}

static uint64_t bystanders_requests(struct crowd *crowd, const struct bf_board *board)
{
	uint64_t requests;

	pthread_rwlock_wrlock(&crowd->gate);
	requests = board->seats[BF_BYSTANDER_SEAT].tally.requests;
	pthread_rwlock_unlock(&crowd->gate);
	return requests;
}

static void start(struct bf_board *board, struct member *member)
{
	errno = pthread_create(&member->thread, NULL, work, member);
	if (!errno)
		return;
	bf_file_fail(&board->seats->error, "start a thread for", board->device.name);
	_exit(BF_EXIT_ENVIRONMENT);
}

static struct member *gather(struct crowd *crowd, struct bf_board *board)
{
	struct member *members = bf_alloc(board->seat_count, sizeof(*members));
	pthread_rwlockattr_t fair;

	pthread_rwlockattr_init(&fair);
	pthread_rwlockattr_setkind_np(&fair, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
	pthread_rwlock_init(&crowd->gate, &fair);
	for (size_t seat = 0; seat < board->seat_count; seat++) {
		members[seat] = (struct member){ crowd, .seat = seat };
		members[seat].harness =
			seat ? bf_harness_share(members->harness, &board->seats[seat])
			     : bf_harness_join(board, board->seats);
		if (!members[seat].harness)
			_exit(BF_EXIT_ENVIRONMENT);
	}
	return members;
}

void bf_crowd_main(struct bf_board *board, const struct bf_texts *programs, uint64_t deadline,
		   struct bf_crowd_report *report)
{
	struct crowd crowd = { .programs = programs };
	struct member *members = gather(&crowd, board);
	struct bf_target target = bf_board_target(board);
	struct bf_host *host = NULL;
	uint64_t before = bystanders_requests(&crowd, board), begin = bf_now(), requests;
	uint64_t length = deadline > begin ? deadline - begin : 0;

	if (!(board->device.features & BF_BIT(BF_HAS_VIRTUAL)))
		host = bf_host_open(target.device, target.peer_device, target.port);
	report->sample_count = 0;
	board->seats[BF_BYSTANDER_SEAT].is_bystander = true;
	board->has_threads = true;
	start(board, members);
	sleep_until(begin + BF_MIN(length / ALONE_SHARE, LONGEST_ALONE));
	requests = bystanders_requests(&crowd, board);
	report->alone = (requests - before) * 1e9 / (bf_now() - begin);
	begin = bf_now();
	length = deadline > begin ? deadline - begin : 0;
	for (size_t seat = 1; seat < board->seat_count; seat++)
		start(board, &members[seat]);
	for (unsigned i = 1; i <= BF_CROWD_SAMPLES; i++) {
		sleep_until(begin + length / BF_CROWD_SAMPLES * i);
		sample(&crowd, host, report);
		report->disturbed =
			(bystanders_requests(&crowd, board) - requests) * 1e9 / (bf_now() - begin);
	}
	crowd.is_over = true;
	for (size_t seat = 0; seat < board->seat_count; seat++)
		pthread_join(members[seat].thread, NULL);
	_exit(BF_EXIT_OK);
}
