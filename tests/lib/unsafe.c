/* Preloaded, it gives the libraries the defect of threads or forks that $DEFECT names. */
#include <dlfcn.h>
#include <infiniband/verbs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MARKED_SIZE 77 /* of the CQs whose resizes must not overlap */

static int is_planted(const char *word)
{
	return !strcmp(getenv("DEFECT") ?: "", word);
}

int madvise(void *address, size_t length, int advice)
{
	int (*real)(void *, size_t, int) = dlsym(RTLD_NEXT, "madvise");

	if ((advice == MADV_DOFORK && is_planted("never_given_back")) ||
	    (advice == MADV_DONTFORK && is_planted("never_protected")))
		return 0;
	return real(address, length, advice);
}

/* It takes no lock and sends no command while it waits, so a schedule cannot switch there. */
int ibv_resize_cq(struct ibv_cq *cq, int entries)
{
	int (*real)(struct ibv_cq *, int) = dlsym(RTLD_NEXT, "ibv_resize_cq");
	static int inside;

	if (entries == MARKED_SIZE && is_planted("overlap")) {
		if (__atomic_fetch_add(&inside, 1, __ATOMIC_SEQ_CST))
			abort();
		usleep(50000);
		__atomic_fetch_sub(&inside, 1, __ATOMIC_SEQ_CST);
	}
	return real(cq, entries);
}
