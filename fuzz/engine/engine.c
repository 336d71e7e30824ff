#include "fuzz/engine/engine.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "src/util/files.h"
#include "src/util/process.h"
#include "src/util/resource.h"

#define STOP_SECONDS 2

/* A second run gives the stacks, so the first records none. */
static const char sanitizer_options[] =
	"abort_on_error=1:symbolize=0:detect_leaks=0:malloc_context_size=0:quarantine_size_mb=16:"
	"allocator_may_return_null=1:handle_segv=0:handle_sigbus=0:handle_sigfpe=0:handle_abort=0";

static const char *const afl_switches[] = {
	"AFL_CUSTOM_MUTATOR_ONLY",
	"AFL_DISABLE_TRIM",
	"AFL_NO_UI",
	"AFL_SKIP_CPUFREQ",
	"AFL_NO_AFFINITY",
	"AFL_FAST_CAL",
	"AFL_AUTORESUME",
	"AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES",
};

static bool has_afl_fuzz(void)
{
	const char *arguments[] = { "afl-fuzz", "-h", NULL };
	struct bf_error ignored;
	char *output = NULL;
	int status = bf_process_run(&(struct bf_process){ .arguments = arguments, .seconds = 10 },
				    &output, &ignored);

	free(output);
	return status != BF_PROCESS_MISSING;
}

int bf_engine_find(struct bf_engine *engine, const char *name, struct bf_error *error)
{
	*engine = (struct bf_engine){ .is_afl = !strcasecmp(name, "afl") ||
						!strcasecmp(name, "afl++") };
	if (!engine->is_afl && strcasecmp(name, "libfuzzer") != 0)
		return bf_fail(error, BF_EXIT_USAGE, "--engine is libfuzzer or afl, not \"%s\"",
			       name);
	engine->harness =
		bf_resource_path(engine->is_afl ? "badflow-afl" : "badflow-libfuzzer", error);
	if (!engine->harness)
		return bf_fail(error, BF_EXIT_ENVIRONMENT,
			       "this badflow was built without %s, and build it again",
			       engine->is_afl ? "AFL++. Install afl++"
					      : "libFuzzer. Install clang and its runtime");
	if (!engine->is_afl)
		return 0;
	if (!has_afl_fuzz())
		return bf_fail(error, BF_EXIT_ENVIRONMENT,
			       "afl-fuzz is not in PATH. Install afl++");
	engine->mutator = bf_resource_path("libbadflow-afl-mutator.so", error);
	return engine->mutator ? 0 : -1;
}

void bf_engine_free(struct bf_engine *engine)
{
	free(engine->harness);
	free(engine->mutator);
}

static void run_libfuzzer(const struct bf_engine *engine, unsigned seed)
{
	execl(engine->harness, engine->harness, BF_PATH("-seed=%u", seed),
	      BF_PATH("-max_len=%u", BF_MAX_INPUT_BYTES - 1), "-len_control=0", "-verbosity=0",
	      "-print_funcs=0", "-timeout=0", "-rss_limit_mb=0", "-detect_leaks=0", "-reload=10",
	      "-report_slow_units=1000000", "-entropic_scale_per_exec_time=1", "-use_cmp=0",
	      "-handle_segv=0", "-handle_bus=0", "-handle_fpe=0", "-handle_ill=0", "-handle_abrt=0",
	      "-handle_int=0", "-handle_term=0", BF_ENGINE_POOL, NULL);
}

static void run_afl(const struct bf_engine *engine, const struct bf_shared_state *shared,
		    unsigned slot, unsigned seed)
{
	/* The campaign tells a hang, so AFL++'s own limit lies far beyond that. */
	static const char milliseconds[] = "200000";
	const char *name = BF_PATH("worker%u", slot);

	for (size_t i = 0; i < BF_COUNT(afl_switches); i++)
		setenv(afl_switches[i], "1", true);
	setenv("AFL_CUSTOM_MUTATOR_LIBRARY", engine->mutator, true);
	setenv("AFL_MAP_SIZE", BF_PATH("%u", BF_MAP_SIZE + 64), true);
	setenv("AFL_SYNC_TIME", "1", true);
	setenv(BF_FEATURES_VARIABLE, BF_PATH("%#" PRIx64, shared->device.features), true);
	execlp("afl-fuzz", "afl-fuzz", "-i", BF_ENGINE_POOL, "-o", BF_ENGINE_AFL, "-S", name, "-s",
	       BF_PATH("%u", seed), "-t", milliseconds, "-m", "none", "-G",
	       BF_PATH("%u", BF_MAX_INPUT_BYTES - 1), "--", engine->harness, NULL);
}

static int prepare_child(const struct bf_engine *engine, const struct bf_shared_state *shared,
			 unsigned slot, const char *folder)
{
	int log = open(BF_PATH("%s/worker%u.log", folder, slot),
		       O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);

	if (log < 0 || nothing < 0 || chdir(folder))
		return -1;
	dup2(nothing, STDIN_FILENO);
	/* afl-fuzz prints a line for every entry that it takes, for as long as it runs. */
	dup2(engine->is_afl && !getenv("AFL_DEBUG") ? nothing : log, STDOUT_FILENO);
	dup2(log, STDERR_FILENO);
	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, engine->is_afl ? SIGTERM : SIGKILL);
	/* Some kernels randomise more address bits than ASan can live with. */
	personality(ADDR_NO_RANDOMIZE);
	setenv("ASAN_OPTIONS", sanitizer_options, true);
	setenv(BF_SHARED_STATE_VARIABLE, BF_PATH("%d:%u", shared->descriptor, slot), true);
	return fcntl(shared->descriptor, F_SETFD, 0);
}

pid_t bf_engine_start(const struct bf_engine *engine, struct bf_shared_state *shared, unsigned slot,
		      const char *folder, uint64_t seed, struct bf_error *error)
{
	/* libFuzzer takes 0 to mean a random seed. */
	unsigned own_seed =
		1 + (seed * 1000003 + slot * 7919ULL + shared->slots[slot].generation) % INT32_MAX;
	pid_t child = fork();

	if (child < 0)
		return bf_file_fail(error, "start an engine for", shared->device.name);
	if (child)
		return child;
	if (prepare_child(engine, shared, slot, folder)) {
		bf_file_fail(&shared->slots[slot].error, "write", folder);
		_exit(BF_EXIT_ENVIRONMENT);
	}
	if (engine->is_afl)
		run_afl(engine, shared, slot, own_seed);
	else
		run_libfuzzer(engine, own_seed);
	bf_file_fail(&shared->slots[slot].error, "run", engine->harness);
	_exit(BF_EXIT_ENVIRONMENT);
}

void bf_engine_stop(const struct bf_engine *engine, pid_t process)
{
	/* afl-fuzz has statistics to write and shared memory to free. */
	if (engine->is_afl && !kill(process, SIGTERM) &&
	    bf_process_reap(process, STOP_SECONDS, NULL))
		return;
	kill(process, SIGKILL);
	bf_process_reap(process, STOP_SECONDS, NULL);
}
