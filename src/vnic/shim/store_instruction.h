/* The instructions with which compilers store 8 bytes. */
#ifndef BF_VNIC_SHIM_STORE_INSTRUCTION_H
#define BF_VNIC_SHIM_STORE_INSTRUCTION_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* If the machine stands at one, gives its value and moves past it. */
bool bf_shim_skip_store(ucontext_t *machine, uint64_t *value);

#endif
