/* Guards that others have published. The judge and the virtual NIC are each tested against them. */
#ifndef BF_TESTS_UNIT_PUBLISHED_GUARDS_H
#define BF_TESTS_UNIT_PUBLISHED_GUARDS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include "src/program/words.h"

#include <cmocka.h>

#define LONGEST_PUBLISHED 4096

struct published_guard {
	enum bf_signature type;
	enum bf_seed start;
	const char *text; /* or NULL: the bytes go up by `step` from `first` */
	uint8_t first;
	int step;
	uint32_t length;
	const char *guard; /* in hex, in the order of memory */
};

#define TEXT(type, start, text, guard)                                                             \
	{                                                                                          \
		BF_SIGNATURE_##type, BF_SEED_##start, text, 0, 0, sizeof(text) - 1, guard          \
	}
#define RUN(type, start, first, step, length, guard)                                               \
	{                                                                                          \
		BF_SIGNATURE_##type, BF_SEED_##start, NULL, first, step, length, guard             \
	}

static const struct published_guard published_guards[] = {
	/* The CRC catalogue: CRC-16/T10-DIF, CRC-32/BZIP2, CKSUM and ISCSI, and CRC-64/NVME. */
	TEXT(T10DIF_CRC, ZEROS, "123456789", "d0db"),
	TEXT(CRC32, ONES, "123456789", "fc891918"),
	TEXT(CRC32, ZEROS, "123456789", "765e7680"),
	TEXT(CRC32C, ONES, "123456789", "839206e3"),
	TEXT(CRC64, ONES, "123456789", "8898790a86148bae"),
	/* RFC 3720, B.4. */
	RUN(CRC32C, ONES, 0x00, 0, 32, "aa36918a"),
	RUN(CRC32C, ONES, 0xff, 0, 32, "43aba862"),
	RUN(CRC32C, ONES, 0x00, 1, 32, "4e79dd46"),
	RUN(CRC32C, ONES, 0x1f, -1, 32, "5cdb3f11"),
	/* The test cases of the NVM Command Set, low byte first. */
	RUN(CRC64, ONES, 0x00, 0, 4096, "4eb622eb67d38264"),
	RUN(CRC64, ONES, 0xff, 0, 4096, "aca3ec0273baddc0"),
	RUN(CRC64, ONES, 0x00, 1, 4096, "9c4450675f9f723e"),
	RUN(CRC64, ONES, 0xff, -1, 4096, "7e519e8e4bf62d9a"),
	/* RFC 1071: its example, and the two zeros of its arithmetic. */
	TEXT(T10DIF_CSUM, ZEROS, "\x00\x01\xf2\x03\xf4\xf5\xf6\xf7", "220d"),
	RUN(T10DIF_CSUM, ZEROS, 0x00, 0, 512, "ffff"),
	RUN(T10DIF_CSUM, ZEROS, 0xff, 0, 512, "0000"),
	/* tests/mkey/sig.cc of SergeyGorenko/ibverbs-tests. For the last three it asks for ones. */
	RUN(T10DIF_CRC, ONES, 0xa5, 0, 512, "ec7d"),
	RUN(T10DIF_CRC, ZEROS, 0xa5, 0, 512, "9ec6"),
	RUN(CRC32, ZEROS, 0xa5, 0, 512, "699aca21"),
	RUN(CRC32C, ZEROS, 0xa5, 0, 512, "4207e6b4"),
	RUN(CRC64, ZEROS, 0xa5, 0, 512, "8c8adb450cce85aa"),
};

#undef TEXT
#undef RUN

/* Checks a function that writes a guard. */
static inline void check_published_guards(void (*compute)(enum bf_signature, enum bf_seed,
							  const uint8_t *, size_t, uint8_t *))
{
	for (size_t i = 0; i < BF_COUNT(published_guards); i++) {
		const struct published_guard *row = &published_guards[i];
		uint8_t data[LONGEST_PUBLISHED], guard[8];
		char hex[2 * sizeof(guard) + 1] = "";

		for (int at = 0; at < (int)row->length; at++)
			data[at] = row->text ? row->text[at] : row->first + at * row->step;
		compute(row->type, row->start, data, row->length, guard);
		for (size_t at = 0; row->guard[2 * at]; at++)
			snprintf(hex + 2 * at, 3, "%02x", guard[at]);
		assert_string_equal(hex, row->guard);
	}
}

#endif
