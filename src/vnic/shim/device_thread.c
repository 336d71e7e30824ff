#include "src/vnic/shim/device_thread.h"

#include "src/vnic/device/step.h"
#include "src/vnic/shim/context.h"

#include <pthread.h>
#include <signal.h>

bool bf_shim_run_device(uint64_t time, bool (*first)(void))
{
	int saved_errno = errno, cancellation;
	bool progress;

	/* Raising an event and the fabric's calls are cancellation points, and the lock is held. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
	bf_nic.clock = BF_MAX(bf_nic.clock, time);
	progress = first && first();
	progress |= bf_nic_step();
	bf_shim_show_time();
	pthread_setcancelstate(cancellation, NULL);
	errno = saved_errno;
	return progress;
}

static void *run_in_background(void *turn)
{
	while (((bool (*)(void))turn)())
		continue;
	return NULL;
}

/* The program's signals are none of this thread's business, but its handlers see any crash. */
int bf_shim_start_thread(bool (*turn)(void))
{
	sigset_t blocked, before;
	pthread_t thread;
	int error;

	sigfillset(&blocked);
	sigdelset(&blocked, SIGSEGV);
	sigdelset(&blocked, SIGBUS);
	pthread_sigmask(SIG_SETMASK, &blocked, &before);
	error = pthread_create(&thread, NULL, run_in_background, (void *)turn);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (error)
		return error;
	pthread_setname_np(thread, "badflow-vnic");
	return pthread_detach(thread);
}
