/* The judge's guards have the published check values, and its conversion finds each bad field. */
#include <infiniband/mlx5dv.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "harness/judge/objects/signature.h"

#include <cmocka.h>

#define BLOCK 512
#define STRIDE (BLOCK + 8)

static void guards_have_their_check_values(void **state BF_UNUSED)
{
	static const uint8_t digits[] = "123456789";
	static const uint8_t rfc1071[] = { 0x00, 0x01, 0xf2, 0x03, 0xf4, 0xf5, 0xf6, 0xf7 };

	assert_int_equal(bfj_guard(BF_SIGNATURE_T10DIF_CRC, BF_SEED_ZEROS, digits, 9), 0xd0db);
	assert_int_equal(bfj_guard(BF_SIGNATURE_CRC32, BF_SEED_ONES, digits, 9), 0xfc891918);
	assert_int_equal(bfj_guard(BF_SIGNATURE_CRC32C, BF_SEED_ONES, digits, 9),
			 __builtin_bswap32(0xe3069283));
	assert_int_equal(bfj_guard(BF_SIGNATURE_CRC64, BF_SEED_ONES, digits, 9),
			 __builtin_bswap64(0xae8b14860a799888));
	assert_int_equal(bfj_guard(BF_SIGNATURE_T10DIF_CSUM, BF_SEED_ZEROS, rfc1071, 8), 0x220d);
}

/* The values that the vendor's own tests expect of its hardware. */
static void guards_are_those_of_the_hardware(void **state BF_UNUSED)
{
	uint8_t block[BLOCK];

	memset(block, 0xa5, sizeof(block));
	assert_int_equal(bfj_guard(BF_SIGNATURE_CRC32, BF_SEED_ZEROS, block, BLOCK), 0x699aca21);
	assert_int_equal(bfj_guard(BF_SIGNATURE_CRC32C, BF_SEED_ZEROS, block, BLOCK), 0x4207e6b4);
	assert_int_equal(bfj_guard(BF_SIGNATURE_T10DIF_CRC, BF_SEED_ZEROS, block, BLOCK), 0x9ec6);
	assert_int_equal(bfj_guard(BF_SIGNATURE_T10DIF_CRC, BF_SEED_ONES, block, BLOCK), 0xec7d);
}

static void each_bad_field_is_found(void **state BF_UNUSED)
{
	static const unsigned offset_and_error[][2] = {
		{ 0, MLX5DV_MKEY_SIG_BLOCK_BAD_GUARD },
		{ BLOCK + 2, MLX5DV_MKEY_SIG_BLOCK_BAD_APPTAG },
		{ BLOCK + 7, MLX5DV_MKEY_SIG_BLOCK_BAD_REFTAG },
	};
	const struct signature signature = { .wire = { BF_SIGNATURE_T10DIF_CRC, BLOCK },
					     .app_tag = 0x1234,
					     .ref_tag = 0xff,
					     .dif_flags = MLX5DV_SIG_T10DIF_FLAG_REF_REMAP,
					     .check_mask = 0xff };
	uint8_t memory[2 * BLOCK], data[2 * STRIDE], wire[2 * STRIDE], back[2 * BLOCK];
	struct signature_error error;

	memset(memory, 0x5a, sizeof(memory));
	bfj_convert(&signature, true, memory, sizeof(memory), data, wire, &error);
	assert_memory_equal(wire + STRIDE + BLOCK + 2, "\x12\x34\x00\x00\x01\x00", 6);
	bfj_convert(&signature, false, wire, sizeof(wire), data, back, &error);
	assert_int_equal(error.type, MLX5DV_MKEY_NO_ERR);
	assert_memory_equal(back, memory, sizeof(memory));
	for (size_t i = 0; i < BF_COUNT(offset_and_error); i++) {
		wire[STRIDE + offset_and_error[i][0]] ^= 1;
		bfj_convert(&signature, false, wire, sizeof(wire), data, back, &error);
		assert_int_equal(error.type, offset_and_error[i][1]);
		assert_int_equal(error.first_offset, BLOCK);
		wire[STRIDE + offset_and_error[i][0]] ^= 1;
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(guards_have_their_check_values),
		cmocka_unit_test(guards_are_those_of_the_hardware),
		cmocka_unit_test(each_bad_field_is_found),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
