/* Needs no C library, so that a test can build it for any architecture. */
#include "harness/backend/providers/mlx5/doorbell.h"

/*
 * ORDER_WRITES: earlier writes to memory reach a device before later ones.
 * ORDER_READS: earlier reads of what a device wrote come before all later accesses.
 * FLUSH_WRITES: earlier writes have left the CPU, and its write-combining buffers too.
 */
#if defined(__x86_64__)
#define ORDER_WRITES ""
#define ORDER_READS "lfence"
#define FLUSH_WRITES "sfence"
#elif defined(__aarch64__)
#define ORDER_WRITES "dmb oshst"
#define ORDER_READS "dmb oshld"
#define FLUSH_WRITES "dsb st"
#endif

#if defined(ORDER_WRITES)
/* NOLINTNEXTLINE(bugprone-macro-parentheses): asm takes a bare string */
#define BARRIER(instruction) __asm__ volatile(instruction ::: "memory")
#elif defined(__riscv)
#define BARRIER(instruction) __asm__ volatile("fence iorw, iorw" ::: "memory")
#else
#define BARRIER(instruction) __sync_synchronize()
#endif

void doorbell_post_receives(volatile uint32_t *record, uint32_t count)
{
	BARRIER(ORDER_WRITES);
	*record = count;
}

void doorbell_post_sends(volatile uint32_t *record, uint32_t count, volatile uint64_t *reg,
			 uint64_t head)
{
	BARRIER(ORDER_WRITES);
	*record = count;
	BARRIER(FLUSH_WRITES);
	/* One plain store. Any stronger order makes it an exchange, which locks the bus. */
	__atomic_store_n(reg, head, __ATOMIC_RELAXED);
	BARRIER(FLUSH_WRITES);
}

uint8_t doorbell_read_owner(const volatile uint8_t *op_own)
{
	uint8_t owner = *op_own;

	BARRIER(ORDER_READS);
	return owner;
}

void doorbell_return_cqes(volatile uint32_t *record, uint32_t count)
{
	BARRIER(ORDER_READS);
	*record = count;
}
