#include "src/vnic/choices.h"

const char *bf_vnic_choice_name(enum bf_vnic_choice choice)
{
	static const char *const names[BF_VNIC_CHOICE_COUNT] = {
		[BF_VNIC_REUSE_QPN] = "reuse_qpn",	 [BF_VNIC_REUSE_KEYS] = "reuse_keys",
		[BF_VNIC_RING_OFFSET] = "ring_offset",	 [BF_VNIC_NO_SCATTER] = "no_scatter",
		[BF_VNIC_REORDER] = "reorder",		 [BF_VNIC_BURST] = "burst",
		[BF_VNIC_FAIL_COMMAND] = "fail_command", [BF_VNIC_FAIL_MMAP] = "fail_mmap",
	};

	return choice < BF_VNIC_CHOICE_COUNT ? names[choice] : NULL;
}
