/*
 * Records are complete: the plan of a run, as text, gives a fresh backend with no planner the same
 * results as the run had, as often as it is played.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "harness/backend/backend.h"
#include "harness/executor/executor.h"
#include "harness/trace/access.h"
#include "harness/trace/text.h"
#include "src/util/arena.h"

#include <cmocka.h>

#define REPLAYS 3

struct example {
	const char *name, *device, *peer_device, *program;
	const char *shows; /* in the results, so that the program has reached what it is for */
};

/* clang-format off */
static const struct example examples[] = {
	{ "batches and memory", "virt_mlx5", NULL,
	  "a, b = pair\nm = reg_mr\nhuge = reg_mr pd=b len=2^32\nfill m:8:8 byte=0x5a\n"
	  "post_recv b sge=huge:0:64\nbatch a\npost a sge=m:0:64\npost a op=write sges=2\nend\n",
	  "opcode=recv" },
	{ "windows", "virt_mlx5", NULL,
	  "a, b = pair\nm = reg_mr pd=b\nw = alloc_mw pd=b mw_type=1\n"
	  "repeat 2: post_bind b mw=w mr=m\nsettle\npost a op=read remote=w:0\n",
	  "status=success opcode=read" },
	{ "events", "virt_mlx5", NULL,
	  "e = create_channel\nc = create_cq channel=e via=ex\ns = create_srq\n"
	  "a, b = pair cq=c srq=s\nrepeat 2: post_recv s\nmodify_srq s limit=2\narm_cq c\npost a\n"
	  "get_cq_event e\nquery_srq s\n",
	  "event=srq_limit_reached" },
	{ "DevX and mkeys", "virt_mlx5_roce", NULL,
	  "a, b = pair via=devx\npost a op=read\nc, d = pair\nk = create_mkey pd=c\n"
	  "post_mkey c mkey=k\npost_memcpy c\n",
	  "opcode=read" },
	{ "an injected failure", "virt_mlx5", NULL,
	  "choose fail_command=2\nalloc_pd\nalloc_pd\n",
	  "injected=yes" },
	{ "SRD", "virt_efa", NULL,
	  "a, b = pair\npost_recv b\npost a\npost a op=read\n",
	  "opcode=recv" },
	{ "memory on two sides", "virt_mlx5", "virt_mlx5_peer",
	  "a, b = pair type=dc\npost_recv b\npost a\n",
	  "memory side=peer" },
};
/* clang-format on */

struct text {
	char *bytes;
	size_t length;
	FILE *out;
	struct bf_trace_writer *writer;
};

static void open_text(struct text *text, const struct bf_device *device)
{
	text->out = bf_text_open(&text->bytes, &text->length);
	text->writer = bf_trace_writer_new(text->out, device);
}

static void close_text(struct text *text)
{
	bf_trace_writer_free(text->writer);
	bf_text_close(text->out);
}

/* Those of a backend's results that a trace shows too. */
static bool is_compared(const struct bf_record *record)
{
	if (record->kind == BF_RECORD_RETURN && record->op == BF_OP_POLL)
		return GET(record, RETURNED);
	if (record->kind == BF_RECORD_RETURN && record->op == BF_OP_START_POLL)
		return !GET(record, RESULT);
	if (record->kind == BF_RECORD_RETURN)
		return record->op != BF_OP_CHOOSE;
	return record->kind == BF_RECORD_COMPLETION || record->kind == BF_RECORD_EVENT ||
	       record->kind == BF_RECORD_WRITE || record->kind == BF_RECORD_MEMORY ||
	       record->kind == BF_RECORD_WQE || record->kind == BF_RECORD_COMPLAINT;
}

static void keep_result(void *results, const struct bf_record *record)
{
	struct bf_record copy = *record;

	copy.line = copy.statement = 0;
	if (is_compared(record))
		bf_trace_write(((struct text *)results)->writer, &copy);
}

static void take_result(void *results, struct bf_record *record)
{
	keep_result(results, record);
}

/* What the backend maps afterwards finds room elsewhere than at the plan's addresses. */
static void record_run(const struct example *example, struct text *plan, struct text *results)
{
	struct bf_target target = { example->device, example->peer_device, .gid_index = -1 };
	struct bf_trace_sink to_plan = { .write = bf_trace_write };
	struct bf_trace_sink to_results = { keep_result, results };
	struct bf_execution execution = { .sink = &to_results, .plan = &to_plan };
	char *text = bf_format("badflow 1\n%s", example->program);
	struct bf_program program = { 0 };
	struct bf_executor *executor;
	struct bf_outcome outcome;
	struct bf_error error;
	struct bf_arena room;

	if (bf_program_parse(&program, text, strlen(text), example->name, &error))
		fail_msg("%s", error.message);
	assert_true(bf_arena_reserve(&room, 0, BF_BIT(30)));
	executor = bf_executor_open(&target, &error);
	assert_non_null(executor);
	open_text(plan, bf_executor_device(executor));
	open_text(results, bf_executor_device(executor));
	to_plan.context = plan->writer;
	bf_execute(executor, &program, &execution, &outcome);
	assert_string_equal(outcome.skipped, "");
	assert_int_equal(outcome.skipped_statements, 0);
	close_text(plan);
	close_text(results);
	bf_executor_close(executor);
	bf_arena_release(&room);
	bf_program_free(&program);
	free(text);
}

static struct bf_backend *open_backend(const struct example *example)
{
	struct bf_backend_target target = { example->device, example->peer_device,
					    .gid_index = -1 };
	struct bf_error error;
	struct bf_backend *backend = bf_backend_open(&target, &error);

	assert_non_null(backend);
	return backend;
}

static int replay(struct bf_backend *backend, const struct text *plan, struct text *results,
		  struct bf_error *error)
{
	struct bf_backend_sink sink = { take_result, results };
	FILE *in = fmemopen(plan->bytes, plan->length, "r");
	int result;

	open_text(results, &bf_backend_info(backend)->device);
	result = bf_backend_replay(backend, in, "plan", &sink, error);
	close_text(results);
	fclose(in);
	return result;
}

static void gives_the_same_results(void **state)
{
	const struct example *example = *state;
	struct text plan, first, again;
	struct bf_backend *backend;
	struct bf_error error;

	record_run(example, &plan, &first);
	assert_non_null(strstr(first.bytes, example->shows));
	backend = open_backend(example);
	for (unsigned i = 0; i < REPLAYS; i++) {
		if (replay(backend, &plan, &again, &error))
			fail_msg("%s", error.message);
		assert_string_equal(again.bytes, first.bytes);
		free(again.bytes);
	}
	bf_backend_close(backend);
	free(plan.bytes);
	free(first.bytes);
}

static void refuses_addresses_that_are_in_use(BF_UNUSED void **state)
{
	struct bf_backend *backend = open_backend(&examples[0]);
	struct text plan, results;
	struct bf_error error;
	struct bf_arena taken;

	assert_true(bf_arena_reserve(&taken, 0, BF_BUFFER_BYTES));
	open_text(&plan, &bf_backend_info(backend)->device);
	fprintf(plan.out, "begin address=%p\npattern address=%p len=64\n", taken.base, taken.base);
	close_text(&plan);
	assert_int_equal(replay(backend, &plan, &results, &error), -1);
	assert_non_null(strstr(error.message, "in use"));
	assert_int_equal(taken.base[0], 0);
	bf_backend_close(backend);
	bf_arena_release(&taken);
	free(plan.bytes);
	free(results.bytes);
}

int main(void)
{
	struct CMUnitTest tests[BF_COUNT(examples) + 1] = {
		cmocka_unit_test(refuses_addresses_that_are_in_use),
	};

	for (size_t i = 0; i < BF_COUNT(examples); i++)
		tests[i + 1] = (struct CMUnitTest){ examples[i].name, gives_the_same_results,
						    .initial_state = (void *)&examples[i] };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
