/* The libFuzzer target for the PCI function. $CARD chooses one; bench/pci-fuzz runs both. */
#include <stdlib.h>

#include "src/vnic/device/memory.h"
#include "tests/unit/vnic/hostile_guest.h"

#define MOST_MEMORY (64U << 20) /* so that running out of it is tried too */

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static size_t used;

/* These take the place of the device's own allocator, into whose one range ASan cannot see. */
uint8_t *bf_nic_memory_start(void)
{
	static uint8_t unused;

	bf_nic.page_size = 4096;
	return &unused;
}

void *bf_nic_alloc_raw(size_t size)
{
	if (size > MOST_MEMORY - used)
		return NULL;
	used += size;
	return malloc(size);
}

void *bf_nic_alloc(size_t size)
{
	void *memory = bf_nic_alloc_raw(size);

	return memory ? memset(memory, 0, size) : NULL;
}

void bf_nic_free(void *memory, size_t size)
{
	used -= memory ? size : 0;
	free(memory);
}

int LLVMFuzzerInitialize(int *argc BF_UNUSED, char ***argv BF_UNUSED)
{
	if (hostile_guest_attach(getenv("CARD") ?: ""))
		return 0;
	fputs("CARD must be efa or mlx5\n", stderr);
	exit(BF_EXIT_USAGE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	hostile_guest_run(data, size);
	if (bf_nic.object_count)
		abort();
	return 0;
}
