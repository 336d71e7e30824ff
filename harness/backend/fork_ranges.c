#include "harness/backend/fork_ranges.h"

#include <errno.h>

#include "harness/backend/redirect.h"

/* They are exported, and declared only for providers. */
int ibv_dontfork_range(void *base, size_t size);
int ibv_dofork_range(void *base, size_t size);

static uint64_t checksum, failures;
static unsigned countdown;

/* An MR on device memory is given back though it was never protected. Its address of 0 adds
 * nothing. */
static uint64_t term_of(const void *base, size_t size)
{
	return (uintptr_t)base * (2 * size + 1);
}

static int protect(void *base, size_t size)
{
	int result;

	if (countdown && !--countdown) {
		failures++;
		errno = ENOMEM;
		return -1;
	}
	result = ibv_dontfork_range(base, size);
	if (!result)
		__atomic_add_fetch(&checksum, term_of(base, size), __ATOMIC_RELAXED);
	return result;
}

static int give_back(void *base, size_t size)
{
	__atomic_sub_fetch(&checksum, term_of(base, size), __ATOMIC_RELAXED);
	return ibv_dofork_range(base, size);
}

void backend_watch_fork_ranges(void)
{
	static const struct replacement replacements[] = {
		{ "ibv_dontfork_range", protect },
		{ "ibv_dofork_range", give_back },
		{ 0 },
	};

	backend_redirect(replacements);
}

uint64_t backend_fork_ranges(void)
{
	return __atomic_load_n(&checksum, __ATOMIC_RELAXED);
}

void backend_fail_fork_range(unsigned nth)
{
	countdown = nth;
}

uint64_t backend_failed_fork_ranges(void)
{
	return failures;
}
