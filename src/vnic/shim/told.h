/* What commands have told the kernel and no query returns, so that a test can look at it. */
#ifndef BF_VNIC_SHIM_TOLD_H
#define BF_VNIC_SHIM_TOLD_H

#include <stdbool.h>
#include <stdint.h>

/* `name` is a literal. A value replaces the last of its name, and is forgotten when it is taken. */
void bf_shim_tell(const char *name, uint64_t value);
bool bf_shim_take_told(const char *name, uint64_t *value);
void bf_shim_forget_told(void);

#endif
