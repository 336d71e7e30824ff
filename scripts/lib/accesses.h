/*
 * Included in each file of an instrumented rdma-core. clang's trace-loads and trace-stores call
 * these before each access, and its runtimes do not define them. They pass the access on while
 * badflow runs threads, and do nothing in any other program, such as those that CMake links.
 */
extern int bf_running_threads __attribute__((weak));
void bf_library_access(const void *address, unsigned size, int is_write, const void *site,
		       const void *caller) __attribute__((weak));
void bf_library_exchange(const void *address) __attribute__((weak));

/* The compiler traces no atomic operation, and libbnxt_re hands out its push buffers by this one.
 */
#define __sync_bool_compare_and_swap(address, ...)                                                 \
	({                                                                                         \
		__auto_type bf_address = (address);                                                \
		_Bool bf_swapped = __sync_bool_compare_and_swap(bf_address, __VA_ARGS__);          \
                                                                                                   \
		if (bf_swapped && &bf_running_threads && bf_running_threads)                       \
			bf_library_exchange(bf_address);                                           \
		bf_swapped;                                                                        \
	})

/* Every function has a frame pointer, so the second return address is there to be read. */
#define BF_HOOK(name, size, is_write)                                                              \
	__attribute__((weak, visibility("hidden"),                                                 \
		       no_sanitize("address", "undefined", "coverage"))) void                      \
	name(const void *address);                                                                 \
	void name(const void *address)                                                             \
	{                                                                                          \
		if (__builtin_expect(&bf_running_threads && bf_running_threads, 0))                \
			bf_library_access(address, size, is_write, __builtin_return_address(0),    \
					  ((void ***)__builtin_frame_address(0))[0][1]);           \
	}
#define BF_HOOKS(size)                                                                             \
	BF_HOOK(__sanitizer_cov_load##size, size, 0) BF_HOOK(__sanitizer_cov_store##size, size, 1)

BF_HOOKS(1)
BF_HOOKS(2)
BF_HOOKS(4)
BF_HOOKS(8)
BF_HOOKS(16)
