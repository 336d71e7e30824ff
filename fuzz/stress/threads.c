#include "fuzz/stress/threads.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "fuzz/engine/fuzz_target.h"
#include "harness/host/host.h"
#include "src/util/files.h"

#define ALONE_SHARE 10 /* the bystander first runs alone, for this part of the time */
#define LONGEST_ALONE 5000000000ULL
#define SHARING_PERIOD 8 /* one program in so many is the one whose threads share objects */
#define STRIDE 7919	 /* a prime, so that threads meet in ever new pairs of programs */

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

/* Its own threads share QPs, an MR, a CQ and an SRQ, while QPs come and go on that CQ. */
static const char sharing[] = "badflow 1\n"
			      "queue = create_cq cqe=256\n"
			      "a, b = pair cq=queue max_send_wr=64 max_recv_wr=64\n"
			      "memory = reg_mr pd=a\n"
			      "shared = create_srq side=peer max_wr=64\n"
			      "c, d = pair cq=queue srq=shared\n"
			      "repeat 32: post_recv b\n"
			      "repeat 8: post_recv shared\n"
			      "parallel\n"
			      "  repeat 16: post a sge=memory:i*8:8\n"
			      "  repeat 16: post a sge=memory:i*8:64\n"
			      "  repeat 8\n"
			      "    post_recv shared\n"
			      "    post c\n"
			      "    poll d\n"
			      "  end\n"
			      "  repeat 16: poll queue count=2\n"
			      "  repeat 16: poll queue\n"
			      "  repeat 4\n"
			      "    passing = create_qp cq=queue\n"
			      "    destroy passing\n"
			      "  end\n"
			      "end\n";

struct thread_group {
	struct bf_shared_state *shared;
	const struct bf_texts *programs;
	pthread_rwlock_t pause_lock; /* threads share it while they run a program */
	atomic_bool is_over;
};

struct thread {
	struct thread_group *group;
	struct bf_fuzz_target *fuzz_target;
	size_t slot;
	pthread_t id;
};

static const char *choose_program(const struct thread *thread, size_t turn)
{
	const struct bf_texts *programs = thread->group->programs;

	if (thread->slot == BF_BYSTANDER_SLOT)
		return bystander;
	if (turn % SHARING_PERIOD == 0)
		return sharing;
	turn -= turn / SHARING_PERIOD + 1;
	return programs->items[(turn * STRIDE + turn / programs->count * thread->slot +
				thread->slot * 97) %
			       programs->count];
}

static void *work(void *context)
{
	struct thread *thread = context;

	for (size_t turn = 0; !thread->group->is_over; turn++) {
		const char *text = choose_program(thread, turn);

		thread->group->shared->slots[thread->slot].is_healthy =
			text == bystander || text == sharing;
		pthread_rwlock_rdlock(&thread->group->pause_lock);
		bf_fuzz_target_run(thread->fuzz_target, (struct bf_text){ text, strlen(text) },
				   NULL);
		pthread_rwlock_unlock(&thread->group->pause_lock);
	}
	return NULL;
}

static int64_t resident_kib(void)
{
	struct bf_error ignored;
	char *sizes = bf_file_read("/proc/self/statm", BUFSIZ, NULL, &ignored);
	int64_t pages = sizes ? strtoll(sizes + strcspn(sizes, " "), NULL, 10) : 0;

	free(sizes);
	return pages * (getpagesize() / 1024);
}

static void sample(struct thread_group *group, const struct thread *threads, struct bf_host *host,
		   struct bf_stress_report *report)
{
	int64_t *gauges = report->samples[report->sample_count];
	struct bf_host_events events = { 0 };
	struct bf_peer_census far = { 0 };
	struct bf_census census;

	pthread_rwlock_wrlock(&group->pause_lock);
	bf_take_census(&census);
	for (size_t slot = 0; slot < group->shared->slot_count; slot++)
		bf_executor_add_far_census(bf_fuzz_target_executor(threads[slot].fuzz_target),
					   &far);
	gauges[BF_GAUGE_HEAP] = census.heap + far.heap;
	gauges[BF_GAUGE_MAPPINGS] = census.mappings + far.mappings;
	gauges[BF_GAUGE_OBJECTS] = census.objects;
	if (host) {
		/* The watcher reports each kind of object that has grown since the last call. */
		bf_host_check_objects(host, (pid_t[]){ getpid(), 0 }, NULL, &events);
		gauges[BF_GAUGE_OBJECTS] = events.report_count;
		if (report->sample_count)
			gauges[BF_GAUGE_OBJECTS] +=
				report->samples[report->sample_count - 1][BF_GAUGE_OBJECTS];
		bf_host_events_clear(&events);
	}
	gauges[BF_GAUGE_DESCRIPTORS] = bf_count_entries("/proc/self/fd") + far.descriptors;
	gauges[BF_GAUGE_RESIDENT] = resident_kib();
	report->sample_count++;
	pthread_rwlock_unlock(&group->pause_lock);
}

static void sleep_until(uint64_t time)
{
	struct timespec until = { time / 1000000000, time % 1000000000 };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL))
		continue;
}

static uint64_t bystanders_requests(struct thread_group *group,
				    const struct bf_shared_state *shared)
{
	uint64_t requests;

	pthread_rwlock_wrlock(&group->pause_lock);
	requests = shared->slots[BF_BYSTANDER_SLOT].tally.requests;
	pthread_rwlock_unlock(&group->pause_lock);
	return requests;
}

static void start(struct bf_shared_state *shared, struct thread *thread)
{
	errno = pthread_create(&thread->id, NULL, work, thread);
	if (!errno)
		return;
	bf_file_fail(&shared->slots->error, "start a thread for", shared->device.name);
	_exit(BF_EXIT_ENVIRONMENT);
}

static struct thread *prepare_threads(struct thread_group *group, struct bf_shared_state *shared)
{
	struct thread *threads = bf_alloc(shared->slot_count, sizeof(*threads));
	pthread_rwlockattr_t fair;

	pthread_rwlockattr_init(&fair);
	pthread_rwlockattr_setkind_np(&fair, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
	pthread_rwlock_init(&group->pause_lock, &fair);
	for (size_t slot = 0; slot < shared->slot_count; slot++) {
		threads[slot] = (struct thread){ group, .slot = slot };
		threads[slot].fuzz_target =
			slot ? bf_fuzz_target_share(threads->fuzz_target, &shared->slots[slot])
			     : bf_fuzz_target_join(shared, shared->slots);
		if (!threads[slot].fuzz_target)
			_exit(BF_EXIT_ENVIRONMENT);
	}
	return threads;
}

void bf_stress_threads_main(struct bf_shared_state *shared, const struct bf_texts *programs,
			    uint64_t deadline, struct bf_stress_report *report)
{
	struct thread_group group = { .shared = shared, .programs = programs };
	struct thread *threads = prepare_threads(&group, shared);
	struct bf_target target = bf_shared_target(shared);
	struct bf_host_target hosts = bf_target_hosts(&target);
	struct bf_host *host = NULL;
	uint64_t before = bystanders_requests(&group, shared), begin = bf_now(), requests;
	uint64_t length = deadline > begin ? deadline - begin : 0;

	if (!(shared->device.features & BF_BIT(BF_HAS_VIRTUAL)))
		host = bf_host_open(&hosts);
	report->sample_count = 0;
	shared->has_threads = true;
	start(shared, threads);
	sleep_until(begin + BF_MIN(length / ALONE_SHARE, LONGEST_ALONE));
	requests = bystanders_requests(&group, shared);
	report->alone = (requests - before) * 1e9 / (bf_now() - begin);
	begin = bf_now();
	length = deadline > begin ? deadline - begin : 0;
	for (size_t slot = 1; slot < shared->slot_count; slot++)
		start(shared, &threads[slot]);
	for (unsigned i = 1; i <= BF_STRESS_SAMPLES; i++) {
		sleep_until(begin + length / BF_STRESS_SAMPLES * i);
		sample(&group, threads, host, report);
		report->disturbed =
			(bystanders_requests(&group, shared) - requests) * 1e9 / (bf_now() - begin);
	}
	group.is_over = true;
	for (size_t slot = 0; slot < shared->slot_count; slot++)
		pthread_join(threads[slot].id, NULL);
	_exit(BF_EXIT_OK);
}
