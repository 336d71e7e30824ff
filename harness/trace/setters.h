/* The setters of a request and their order, for the backend and the exporter alike. */
#ifndef BF_HARNESS_TRACE_SETTERS_H
#define BF_HARNESS_TRACE_SETTERS_H

#include "harness/trace/record.h"

#define BF_MOST_SETTERS 4

enum bf_mkey_setter {
	BF_SET_ACCESS,
	BF_SET_LAYOUT,
	BF_SET_SIGNATURE,
};

/* Lists those of a post_mkey in their order, and returns how many there are. */
static inline size_t bf_mkey_setters(const struct bf_record *request,
				     enum bf_mkey_setter setters[BF_MOST_SETTERS])
{
	uint64_t way = bf_get(request, BF_F_SETTERS);
	bool lays_out = bf_get(request, BF_F_LAYOUT) != BF_LAYOUT_KEEP;
	bool signs = bf_get(request, BF_F_MEM_SIG) || bf_get(request, BF_F_WIRE_SIG);
	const struct {
		enum bf_mkey_setter setter;
		bool is_called;
	} order[] = {
		{ BF_SET_ACCESS, way != BF_SETTERS_NO_ACCESS && way != BF_SETTERS_ACCESS_LAST },
		{ BF_SET_ACCESS, way == BF_SETTERS_ACCESS_TWICE },
		{ BF_SET_LAYOUT, lays_out },
		{ BF_SET_LAYOUT, lays_out && way == BF_SETTERS_LAYOUT_TWICE },
		{ BF_SET_SIGNATURE, signs },
		{ BF_SET_SIGNATURE, signs && way == BF_SETTERS_SIG_TWICE },
		{ BF_SET_ACCESS, way == BF_SETTERS_ACCESS_LAST },
	};
	size_t count = 0;

	for (size_t i = 0; i < BF_COUNT(order); i++)
		if (order[i].is_called)
			setters[count++] = order[i].setter;
	return count;
}

/* ibv_wr_post(3) lets a request's data be set before or after its address, so both are used. */
static inline bool bf_sets_data_first(const struct bf_record *request)
{
	return bf_get(request, BF_F_SETTER) == BF_SETTER_LIST || bf_get(request, BF_F_LEN) % 2;
}

#endif
