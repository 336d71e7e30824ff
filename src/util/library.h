/* The rdma-core that this process has loaded, which it may not have been built against. */
#ifndef BF_UTIL_LIBRARY_H
#define BF_UTIL_LIBRARY_H

/* "56.1", or "unknown". */
const char *bf_library_version(void);

#endif
