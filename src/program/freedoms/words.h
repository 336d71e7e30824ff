/* The values of those choices that have words. */
#ifndef BF_SRC_PROGRAM_FREEDOMS_WORDS_H
#define BF_SRC_PROGRAM_FREEDOMS_WORDS_H

/* How the kernel takes commands, from the newest way to the oldest. */
enum bf_vnic_commands {
	BF_VNIC_METHODS,
	BF_VNIC_WRAPPED, /* those that began as calls to write(2) have no methods of their own */
	BF_VNIC_WRITTEN, /* and do not come by ioctl */
	BF_VNIC_NO_IOCTL,
};

enum bf_vnic_llq {
	BF_VNIC_EXACT_LLQ,
	BF_VNIC_SMALL_LLQ,
	BF_VNIC_LARGE_LLQ,
};

/* What a card, its firmware or its kernel may be without. */
enum bf_vnic_lack {
	BF_VNIC_NO_ODP = 1 << 0,
	BF_VNIC_NO_IMPLICIT_ODP = 1 << 1,
	BF_VNIC_NO_DM = 1 << 2,
	BF_VNIC_NO_DMABUF = 1 << 3,
	BF_VNIC_NO_NULL_MR = 1 << 4,
	BF_VNIC_NO_WINDOWS = 1 << 5,
	BF_VNIC_NO_XRC = 1 << 6,
	BF_VNIC_NO_ATOMICS = 1 << 7,
	BF_VNIC_NO_DEVX = 1 << 8,
	BF_VNIC_NO_SIGNATURE = 1 << 9,
	BF_VNIC_NO_MEMCPY = 1 << 10,
	BF_VNIC_NO_KEY_UPDATE = 1 << 11,
	BF_VNIC_NO_BLUEFLAME = 1 << 12,
	BF_VNIC_NO_CLOCK = 1 << 13,
	BF_VNIC_NO_CLOCK_INFO = 1 << 14,
	BF_VNIC_NO_EXTENDED_QUERY = 1 << 15,
	BF_VNIC_NO_DRIVER_QUERY = 1 << 16,
	BF_VNIC_NO_READ = 1 << 17,
	BF_VNIC_NO_WRITE = 1 << 18,
	BF_VNIC_NO_RNR_RETRY = 1 << 19,
	BF_VNIC_NO_NOTIFICATIONS = 1 << 20,
	BF_VNIC_NO_SGID = 1 << 21,
	BF_VNIC_NO_UNSOLICITED = 1 << 22,
	BF_VNIC_NO_CQE_PAD = 1 << 23,
	BF_VNIC_NO_CQE_COMPRESSION = 1 << 24,
	BF_VNIC_NO_DCT_SCATTER = 1 << 25,
	BF_VNIC_NO_SQD2RTS = 1 << 26,
	BF_VNIC_NO_ECE = 1 << 27,
	BF_VNIC_NO_DATA_IN_ORDER = 1 << 28,
	BF_VNIC_NO_COUNTERS = 1 << 29,
	BF_VNIC_NO_WIDE_WQE = 1 << 30,
	BF_VNIC_NO_LAG = 1ULL << 31,
	BF_VNIC_NO_GENERAL_OBJECTS = 1ULL << 32,
	BF_VNIC_NO_RECORDS = 1ULL << 33,
	BF_VNIC_NO_PUSH = 1ULL << 34,
	BF_VNIC_NO_EXTRA_SGES = 1ULL << 35,
	BF_VNIC_NO_CQE_INLINE = 1ULL << 36,
	BF_VNIC_NO_RQ_INLINE = 1ULL << 37,
	BF_VNIC_NO_VARIABLE_WQE = 1ULL << 38,
	BF_VNIC_NO_EXACT_DEPTHS = 1ULL << 39,
	BF_VNIC_NO_TOGGLE_PAGES = 1ULL << 40,
	BF_VNIC_NO_PACING = 1ULL << 41,
};

#endif
