/* Two hosts may have different devices. A run uses what both have, and holds each to its own. */
#ifndef BF_HARNESS_TRACE_HOSTS_H
#define BF_HARNESS_TRACE_HOSTS_H

#include "harness/trace/record.h"

static inline bool bf_has_second_host(const struct bf_device *run)
{
	return run->far.host[0];
}

/* The first host is BF_SIDE_LOCAL. With one host, both are the run's device. */
struct bf_device bf_device_of_host(const struct bf_device *run, enum bf_side host);

/* The features that either host has, but for those that the run as a whole has not. */
uint64_t bf_features_of_either(const struct bf_device *run);

/* The higher of the two hosts' limits, where the run's is the lower. */
uint64_t bf_limit_of_either(const struct bf_device *run, enum bf_field field);

#endif
