/*
 * Preloaded under a provider's name, so that badflow follows its calls, it does the harm that
 * $CARELESS names when an MR or a CQ is destroyed.
 */
#include <dlfcn.h>
#include <infiniband/mlx5dv.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool is_asked(const char *harm)
{
	return !strcmp(getenv("CARELESS") ?: "", harm);
}

static void unmap_page(const void *address)
{
	munmap((void *)((uintptr_t)address & -(uintptr_t)getpagesize()), getpagesize());
}

static void use_mutex(bool releases)
{
	pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&mutex);
	if (releases)
		pthread_mutex_unlock(&mutex);
	pthread_mutex_destroy(&mutex);
}

static void use_spinlock(bool releases)
{
	pthread_spinlock_t spinlock;

	pthread_spin_init(&spinlock, PTHREAD_PROCESS_PRIVATE);
	pthread_spin_lock(&spinlock);
	if (releases)
		pthread_spin_unlock(&spinlock);
	pthread_spin_destroy(&spinlock);
}

int ibv_dereg_mr(struct ibv_mr *mr)
{
	typeof(ibv_dereg_mr) *next = dlvsym(RTLD_NEXT, "ibv_dereg_mr", "IBVERBS_1.1");
	bool is_chosen = mr->length % 1000 == 0;

	use_mutex(!is_chosen || !is_asked("mutex"));
	use_spinlock(!is_chosen || !is_asked("spinlock"));
	unmap_page(is_chosen && is_asked("buffer")
			   ? mr->addr
			   : mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	return next(mr);
}

int ibv_destroy_cq(struct ibv_cq *cq)
{
	typeof(ibv_destroy_cq) *next = dlvsym(RTLD_NEXT, "ibv_destroy_cq", "IBVERBS_1.1");
	typeof(mlx5dv_init_obj) *describe = dlsym(RTLD_DEFAULT, "mlx5dv_init_obj");
	struct mlx5dv_cq direct = { 0 };

	if (cq->cqe == 1023 && is_asked("ring") &&
	    !describe(&(struct mlx5dv_obj){ .cq = { cq, &direct } }, MLX5DV_OBJ_CQ))
		unmap_page(direct.buf);
	return next(cq);
}
