/* Names code in this process, from the symbol table of its file. It starts no other program. */
#ifndef BF_UTIL_SYMBOLS_H
#define BF_UTIL_SYMBOLS_H

#include "src/util/util.h"

#define BF_UNKNOWN_FUNCTION "unknown"

/*
 * The function of a shared library or a position-independent program that holds the address, be it
 * static. It is unknown if the file has been stripped of it.
 */
void bf_function_name(const void *address, char *name, size_t size);

#endif
