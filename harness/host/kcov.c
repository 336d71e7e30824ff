#include "harness/host/kcov.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/kcov.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define KCOV_PATH "/sys/kernel/debug/kcov"
#define TRACE_WORDS (1UL << 18)
#define TRACE_BYTES (TRACE_WORDS * sizeof(unsigned long))
#define TEXT_BYTES (1UL << 26) /* addresses that are this far apart count as one */
#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL

struct bf_kcov {
	int file;
	unsigned long *trace; /* a count, then that many program counters */
	FILE *log;
	uint8_t *logged; /* a bit for each address */
	char lines[TRACE_WORDS * sizeof("ffffffff81000000")];
};

static void open_log(struct bf_kcov *kcov, const char *path)
{
	kcov->log = fopen(path, "ae");
	if (!kcov->log) {
		fprintf(stderr, "badflow: BADFLOW_KCOV_LOG: %s: %s\n", path, strerror(errno));
		return;
	}
	/* One write for each collection: the workers share the file, and a guest's is slow. */
	setvbuf(kcov->log, kcov->lines, _IOFBF, sizeof(kcov->lines));
	kcov->logged = bf_alloc(TEXT_BYTES / 8, 1);
}

static void log_once(struct bf_kcov *kcov, unsigned long address)
{
	uint8_t *bits = &kcov->logged[address % TEXT_BYTES / 8];

	if (!(*bits & BF_BIT(address % 8)))
		fprintf(kcov->log, "%lx\n", address);
	*bits |= BF_BIT(address % 8);
}

struct bf_kcov *bf_kcov_open(struct bf_error *error)
{
	const char *log = getenv("BADFLOW_KCOV_LOG");
	struct bf_kcov *kcov;
	void *trace = MAP_FAILED;
	int file = open(KCOV_PATH, O_RDWR | O_CLOEXEC);

	if (file < 0) {
		bf_fail(error, BF_EXIT_ENVIRONMENT,
			KCOV_PATH ": %s (it needs root, debugfs and a kernel with CONFIG_KCOV)",
			strerror(errno));
		return NULL;
	}
	if (!ioctl(file, KCOV_INIT_TRACE, TRACE_WORDS))
		trace = mmap(NULL, TRACE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	if (trace == MAP_FAILED || ioctl(file, KCOV_ENABLE, KCOV_TRACE_PC)) {
		bf_fail(error, BF_EXIT_ENVIRONMENT, KCOV_PATH ": cannot start tracing: %s",
			strerror(errno));
		if (trace != MAP_FAILED)
			munmap(trace, TRACE_BYTES);
		close(file);
		return NULL;
	}
	kcov = bf_alloc(1, sizeof(*kcov));
	kcov->file = file;
	kcov->trace = trace;
	if (log)
		open_log(kcov, log);
	return kcov;
}

void bf_kcov_close(struct bf_kcov *kcov)
{
	if (!kcov)
		return;
	ioctl(kcov->file, KCOV_DISABLE, 0);
	munmap(kcov->trace, TRACE_BYTES);
	close(kcov->file);
	if (kcov->log)
		fclose(kcov->log);
	free(kcov->logged);
	free(kcov);
}

size_t bf_kcov_collect(struct bf_kcov *kcov, uint8_t *counters, size_t size)
{
	size_t count = __atomic_load_n(&kcov->trace[0], __ATOMIC_RELAXED);
	uint32_t previous = 0;

	for (size_t i = 1; i <= count; i++) {
		uint32_t block = (kcov->trace[i] * GOLDEN_RATIO) >> 32;
		uint8_t *counter = &counters[(block ^ previous) & (size - 1)];

		*counter += *counter != UINT8_MAX;
		/* The shift tells A to B from B to A. */
		previous = block >> 1;
		if (kcov->log)
			log_once(kcov, kcov->trace[i]);
	}
	if (kcov->log)
		fflush(kcov->log);
	__atomic_store_n(&kcov->trace[0], 0, __ATOMIC_RELAXED);
	return count;
}
