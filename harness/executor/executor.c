/* The executor's public face: opening a device, and running one program from start to census. */
#include "harness/executor/internal.h"

#include <stdlib.h>

#include "harness/host/host.h"
#include "harness/trigger/words.h"
#include "src/vnic/control.h"

#define DEFAULT_PIN_BUDGET (256ULL << 20)
#define DEFAULT_OBJECT_BUDGET 1024
#define CONFIRMING_RUNS 16 /* libmlx5 takes a new doorbell page for each of its first QPs */
#define VIRTUAL_PIN_BUDGET BF_BIT(42)
#define DEFAULT_ACK_TIMEOUT 14 /* 67 ms: a loaded host still answers within seven of these */

static struct bf_executor *new_executor(struct link *link, struct bf_error *error)
{
	struct bf_executor *x = bf_alloc(1, sizeof(*x));

	x->link = link;
	exec_index_signatures(x);
	x->tracker = bf_tracker_new(&link->device, link->profile);
	x->spare_tracker = bf_tracker_new(&link->device, link->profile);
	if (!exec_map_memory(x, error))
		return x;
	bf_executor_close(x);
	return NULL;
}

static char *copy(const char *text)
{
	return text ? bf_strdup(text) : NULL;
}

static struct link *new_link(const struct bf_target *target)
{
	struct link *link = bf_alloc(1, sizeof(*link));
	bool has_peer = target->peer_device && strcmp(target->peer_device, target->device) != 0;

	link->is_virtual = bf_vnic_is_device(target->device);
	link->target = (struct bf_target){
		.device = copy(target->device),
		.peer_device = has_peer ? copy(target->peer_device) : NULL,
		.gid_index = target->gid_index,
		.exclusive = target->exclusive || link->is_virtual || bf_host_is_guest(),
	};
	link->port = target->port ? target->port : 1;
	link->ack_timeout = DEFAULT_ACK_TIMEOUT;
	link->timeout_scale = target->timeout_scale > 0 ? target->timeout_scale : 1;
	link->pin_budget = target->pin_budget;
	link->object_budget = target->object_budget;
	if (!link->pin_budget)
		link->pin_budget = link->is_virtual ? VIRTUAL_PIN_BUDGET : DEFAULT_PIN_BUDGET;
	if (!link->object_budget)
		link->object_budget = link->is_virtual ? MAX_OBJECTS : DEFAULT_OBJECT_BUDGET;
	pthread_mutex_init(&link->lock, NULL);
	return link;
}

static void free_link(struct link *link)
{
	if (link->is_virtual)
		bf_vnic_watch_wqes(NULL, NULL);
	exec_close_link(link);
	if (link->profile)
		bf_profile_free(link->profile);
	pthread_mutex_destroy(&link->lock);
	free((char *)link->target.device);
	free((char *)link->target.peer_device);
	free(link);
}

static int prepare_link(struct link *link, const char *profile, struct bf_error *error)
{
	const char *peer = link->target.peer_device;

	if (peer && bf_vnic_is_device(peer) != link->is_virtual)
		return bf_fail(error, BF_EXIT_USAGE,
			       "%s cannot reach %s: only one of them is virtual",
			       link->target.device, peer);
	if (bf_words_load(error) || (link->is_virtual && bf_vnic_attach(error)) ||
	    exec_open_link(link, error) || exec_describe_devices(link, error))
		return -1;
	link->profile = bf_profile_load(&link->device, profile, error);
	return link->profile ? 0 : -1;
}

struct bf_executor *bf_executor_open(const struct bf_target *target, struct bf_error *error)
{
	struct link *link = new_link(target);
	struct bf_executor *x =
		prepare_link(link, target->profile, error) ? NULL : new_executor(link, error);

	if (!x) {
		free_link(link);
		return NULL;
	}
	x->owns_link = true;
	if (!exec_preflight(x, error))
		return x;
	bf_executor_close(x);
	return NULL;
}

struct bf_executor *bf_executor_share(struct bf_executor *original, struct bf_error *error)
{
	original->link->shared = true;
	bf_vnic_watch_wqes(NULL, NULL);
	return new_executor(original->link, error);
}

void bf_executor_close(struct bf_executor *x)
{
	if (!x)
		return;
	bf_tracker_free(x->tracker);
	bf_tracker_free(x->spare_tracker);
	free(x->repairs);
	if (x->owns_link)
		free_link(x->link);
	exec_unmap_memory(x);
	free(x->bindings);
	free(x->batch.requests);
	free(x);
}

const struct bf_device *bf_executor_device(const struct bf_executor *x)
{
	return &x->link->device;
}

const char *bf_executor_summary(const struct bf_executor *x)
{
	return x->link->summary;
}

const char *bf_unmet_need(const struct bf_device *device, const struct bf_program *program,
			  char *reason, size_t size)
{
	uint64_t missing = program->needs & ~device->features;
	uint64_t unwanted = program->shuns & device->features;
	uint64_t first = missing ? missing & -missing : unwanted & -unwanted;
	const char *word = bf_word_text(bf_words_features, first);

	if (!first)
		return NULL;
	if (!missing)
		snprintf(reason, size, "does not apply to %s", word);
	else if (first == BF_BIT(BF_HAS_EXCLUSIVE))
		snprintf(reason, size, "needs --exclusive");
	else if ((device->features & BF_BIT(BF_HAS_EFA)) &&
		 (first & (BF_BIT(BF_HAS_WRITE) | BF_BIT(BF_HAS_UNSOLICITED))))
		snprintf(reason, size, "needs %s: a newer libefa than %.20s, or a newer EFA", word,
			 device->library);
	else
		snprintf(reason, size, "needs %s", word);
	return reason;
}

struct growth {
	struct bf_census census;
	int descriptors;
	bool clean; /* every object was destroyed */
};

static void run_once(struct bf_executor *x, const struct bf_program *program,
		     const struct bf_execution *execution, struct bf_outcome *outcome,
		     struct growth *growth)
{
	struct bf_census before;

	x->run = (struct run){ .program = program, .execution = execution, .outcome = outcome };
	for (size_t i = 0; i < OBJECT_KINDS; i++)
		TAILQ_INIT(&x->living[i]);
	x->judge = bf_tracker_judge(x->tracker);
	bf_tracker_start(x->tracker, execution->triggers,
			 execution->breadcrumb || execution->avoid_count,
			 execution->observations ?: &x->observations);
	exec_watch_device(x);
	exec_survey(x);
	bf_take_census(&before);
	exec_interpret(x);
	growth->clean = exec_tear_down(x);
	bf_take_census(&growth->census);
	growth->census.heap -= before.heap;
	growth->census.mappings -= before.mappings;
	growth->census.objects -= before.objects;
	growth->descriptors = exec_descriptor_growth(x);
	pthread_mutex_lock(&x->link->lock);
	x->letter_count = 0;
	pthread_mutex_unlock(&x->link->lock);
	exec_recycle_memory(x);
}

static bool has_grown(const struct growth *growth)
{
	return growth->census.heap > 0 || growth->census.mappings > 0 ||
	       growth->census.objects > 0 || growth->descriptors > 0;
}

/* Libraries keep some things from their first uses. A leak is what each further run adds again. */
static void confirm_growth(struct bf_executor *x, struct growth *growth)
{
	struct bf_execution execution = *x->run.execution;
	struct bf_tracker *tracker = x->tracker;
	struct bf_outcome outcome = { 0 };
	struct run first = x->run;

	execution.sink = NULL;
	execution.ignore_expectations = true;
	execution.observations = &x->spare_observations;
	x->tracker = x->spare_tracker;
	run_once(x, first.program, &execution, &outcome, growth);
	x->tracker = tracker;
	x->judge = bf_tracker_judge(tracker);
	x->run = first;
}

static void record_census(struct bf_executor *x, struct growth *growth)
{
	struct bf_record census;

	if (x->link->shared || x->run.abandoned || !growth->clean)
		return;
	for (unsigned i = 0; i < CONFIRMING_RUNS && has_grown(growth); i++)
		confirm_growth(x, growth);
	bf_record_init(&census, BF_RECORD_CENSUS, 0);
	SET(&census, HEAP, BF_MAX(growth->census.heap, 0));
	SET(&census, MAPPINGS, BF_MAX(growth->census.mappings, 0));
	SET(&census, DESCRIPTORS, BF_MAX(growth->descriptors, 0));
	if (x->link->is_virtual)
		SET(&census, OBJECTS, BF_MAX(growth->census.objects, 0));
	exec_record(x, &census);
}

/* Objects that could not be destroyed go with their context, before they touch the next program. */
static void reopen(struct bf_executor *x, struct bf_outcome *outcome)
{
	struct bf_error error;

	outcome->left_objects = true;
	exec_close_link(x->link);
	/* Or the context's own objects would take their numbers from the program before. */
	if (x->link->is_virtual)
		bf_vnic_begin();
	x->link->broken = exec_open_link(x->link, &error);
	outcome->fatal |= x->link->broken;
	x->is_cold = true;
}

static void conclude(struct bf_executor *x, struct bf_outcome *outcome)
{
	const struct run *run = &x->run;

	if ((run->expects || !run->operations) && run->first_skipped && !outcome->skipped[0])
		snprintf(outcome->skipped, sizeof(outcome->skipped), "line %u: %s",
			 run->first_skipped_line, run->first_skipped);
	if (!run->operations && !outcome->skipped[0] && !outcome->repaired &&
	    !outcome->avoided_calls)
		snprintf(outcome->skipped, sizeof(outcome->skipped), "it calls no library");
	bf_judge_verdict(x->judge, &outcome->verdict);
	outcome->observations = run->execution->observations ?: &x->observations;
	outcome->abandoned = run->abandoned;
}

/* NOLINTNEXTLINE(misc-no-recursion): warming up is a program too, and runs once */
void bf_execute(struct bf_executor *x, const struct bf_program *program,
		const struct bf_execution *execution, struct bf_outcome *outcome)
{
	static const struct bf_observations nothing;
	struct growth growth;

	*outcome = (struct bf_outcome){ .observations = &nothing, .fatal = x->link->broken };
	if (x->link->broken)
		snprintf(outcome->skipped, sizeof(outcome->skipped),
			 "the device can no longer be opened");
	if (x->link->broken ||
	    bf_unmet_need(&x->link->device, program, outcome->skipped, sizeof(outcome->skipped)))
		return;
	if (x->is_cold) {
		x->is_cold = false;
		exec_warm_up(x);
	}
	x->breadcrumb = execution->breadcrumb ? execution->breadcrumb : &x->own_breadcrumb;
	run_once(x, program, execution, outcome, &growth);
	record_census(x, &growth);
	conclude(x, outcome);
	if (!growth.clean && !x->link->shared)
		reopen(x, outcome);
}
