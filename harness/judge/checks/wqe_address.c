/* Compares where a WQE of UD, DC or SRD goes with what its request and its address handle say. */
#include <inttypes.h>

#include "harness/judge/checks/report.h"

#define ECN_BITS 3

enum {
	ALWAYS = 1 << 0,
	GLOBAL = 1 << 1,
	INFINIBAND = 1 << 2,
	IN_WQE = 1 << 3, /* the device is shown all of the address, and not a handle */
	EFA = 1 << 4,
	GOOD_AH = 1 << 5,
	HAS_RATE = 1 << 6,
};

static unsigned conditions_of(const struct checks *checks, const struct ah *ah)
{
	const struct address *address = &ah->address;
	unsigned conditions = ALWAYS | (DEVICE_HAS(checks, EFA) ? EFA : IN_WQE);

	if (DEVICE_HAS(checks, MLX5) || DEVICE_HAS(checks, INFINIBAND))
		conditions |= HAS_RATE;
	if (DEVICE_HAS(checks, INFINIBAND))
		conditions |= INFINIBAND;
	if (address->known && !address->doubtful && ah->object.alive)
		conditions |= GOOD_AH;
	if (address->global)
		conditions |= GLOBAL;
	return conditions;
}

/* Not every device has a code for the rates after 120 Gb/s. The next higher one stands in. */
static uint64_t wanted_rate(uint64_t asked, const struct bf_record *wqe)
{
	if (asked <= IBV_RATE_120_GBPS || bf_get(wqe, BF_F_STATIC_RATE) == asked)
		return asked;
	switch (asked) {
	case IBV_RATE_14_GBPS:
		return IBV_RATE_20_GBPS;
	case IBV_RATE_25_GBPS:
	case IBV_RATE_28_GBPS:
		return IBV_RATE_30_GBPS;
	case IBV_RATE_50_GBPS:
	case IBV_RATE_56_GBPS:
		return IBV_RATE_60_GBPS;
	case IBV_RATE_100_GBPS:
	case IBV_RATE_112_GBPS:
		return IBV_RATE_120_GBPS;
	default:
		return IBV_RATE_MAX;
	}
}

/* Where the high bit asks for the QP's own Q_Key, the library may put that in. */
static uint64_t wanted_qkey(const struct request *request, const struct bf_record *wqe)
{
	uint64_t own = request->qp->attr.qkey;

	return request->qkey >> 31 && bf_get(wqe, BF_F_QKEY) == own ? own : request->qkey;
}

uint8_t bfj_wanted_class(const struct checks *checks, const struct bf_record *seen, uint8_t given)
{
	uint8_t dscp = given & ~ECN_BITS;

	return PROFILE(checks)->drops_ecn_bits && bf_get(seen, BF_F_TRAFFIC_CLASS) == dscp ? dscp
											   : given;
}

bool bfj_check_wqe_address(struct checks *checks, const struct request *request,
			   const struct bf_record *wqe)
{
	const struct address *address = &((const struct ah *)request->ah)->address;
	unsigned conditions = conditions_of(checks, (const struct ah *)request->ah);
	const struct {
		enum bf_field field;
		unsigned when;
		uint64_t wanted;
	} parts[] = {
		{ BF_F_REMOTE_QPN, ALWAYS,
		  low_bits(request->remote_number, PROFILE(checks)->qp_num_bits) },
		{ BF_F_QKEY, ALWAYS, wanted_qkey(request, wqe) },
		{ BF_F_STREAM, ALWAYS, request->stream },
		{ BF_F_HINTS, ALWAYS, request->hints & BF_BURST_HINT },
		{ BF_F_SL, EFA, request->qp->sl },
		{ BF_F_SL, GOOD_AH | IN_WQE, address->sl },
		{ BF_F_STATIC_RATE, GOOD_AH | HAS_RATE, wanted_rate(address->static_rate, wqe) },
		{ BF_F_DLID, GOOD_AH | INFINIBAND, address->dlid },
		{ BF_F_PATH_BITS, GOOD_AH | INFINIBAND, address->path_bits },
		{ BF_F_GRH, GOOD_AH | INFINIBAND, address->global },
		{ BF_F_DGID, GOOD_AH | GLOBAL | IN_WQE, address->dgid },
		{ BF_F_SGID_INDEX, GOOD_AH | GLOBAL | IN_WQE, address->sgid_index },
		{ BF_F_TRAFFIC_CLASS, GOOD_AH | GLOBAL | IN_WQE,
		  bfj_wanted_class(checks, wqe, address->traffic_class) },
		{ BF_F_HOP_LIMIT, GOOD_AH | GLOBAL | IN_WQE, address->hop_limit },
		{ BF_F_FLOW_LABEL, GOOD_AH | GLOBAL | IN_WQE, address->flow_label },
	};
	bool is_right = true;

	for (size_t i = 0; i < BF_COUNT(parts) && bf_has(wqe, BF_F_QKEY); i++) {
		const char *name = bf_fields[parts[i].field].name;
		uint64_t seen = value_or(wqe, parts[i].field, parts[i].wanted);

		if ((parts[i].when & ~conditions) || seen == parts[i].wanted)
			continue;
		is_right = false;
		bfj_report(checks,
			   SYMPTOM(CHECK_WQE, request, .aspect = name, .expected = "as_posted",
				   .observed = "other"),
			   "the WQE of wr_id %#" PRIx64 " has %s %#" PRIx64 ", and not %#" PRIx64,
			   request->wr_id, name, seen, parts[i].wanted);
	}
	return is_right;
}
