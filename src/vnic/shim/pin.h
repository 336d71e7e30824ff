/*
 * Whether memory may be registered. No page is touched, so a huge sparse range stays sparse.
 *
 * Ranges that are known to be mapped are remembered, and follow the program's calls to mmap, munmap
 * and mprotect. Anything else is looked up in the kernel's list, so a refusal is always current.
 */
#ifndef BF_VNIC_SHIM_PIN_H
#define BF_VNIC_SHIM_PIN_H

#include "src/vnic/shim/shim.h"

/* As the kernel would pin the program's pages: EFAULT unless they are mapped with the right. */
int bf_shim_pin(uint64_t address, uint64_t length, bool writable);

/* The program has changed a mapping. One that is gone has PROT_NONE. */
void bf_shim_note_mapping(uint64_t address, uint64_t length, int protection);

#endif
