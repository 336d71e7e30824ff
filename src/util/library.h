/*
 * The rdma-core that this process has loaded, which may not be the one that it was built against.
 */
#ifndef BF_UTIL_LIBRARY_H
#define BF_UTIL_LIBRARY_H

/* "56.1", or "unknown". */
const char *bf_library_version(void);

#endif
