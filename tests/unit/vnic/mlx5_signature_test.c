/* The bytes that the virtual mlx5 computes for block signatures, against published values. */
#include "src/vnic/device/mlx5/signature.h"

#include <endian.h>
#include <string.h>

#include "tests/unit/published_guards.h"

#define DIF(...)                                                                                   \
	{                                                                                          \
		.guard = BF_MLX5_GUARD_DIF_CRC, .block_size = 512, .seed_is_ones = true,           \
		.app_tag = 0x5678, .ref_tag = 0xffffffff, __VA_ARGS__                              \
	}

static uint8_t memory[9000];
static uint8_t wire[9000];

static void move(void *context, uint64_t offset, void *bytes, size_t length, bool is_write)
{
	assert_true(offset + length <= *(uint64_t *)context);
	if (is_write)
		memcpy(memory + offset, bytes, length);
	else
		memcpy(bytes, memory + offset, length);
}

/* Fails the test if the transfer touches more memory than it announced. */
static struct bf_mlx5_bad_block run(const struct bf_mlx5_signature *signature, uint64_t offset,
				    size_t length, bool is_receive)
{
	uint64_t limit = bf_mlx5_memory_offset(signature, offset + length);
	struct bf_mlx5_arrivals arrivals = { 0 };
	struct bf_mlx5_transfer transfer = {
		signature, move, &limit, is_receive ? &arrivals : NULL, { 0 }
	};

	if (is_receive)
		bf_mlx5_receive(&transfer, offset, wire + offset, length);
	else
		bf_mlx5_transmit(&transfer, offset, wire + offset, length);
	return transfer.bad;
}

static uint64_t number_at(const uint8_t *bytes)
{
	uint64_t number;

	memcpy(&number, bytes, sizeof(number));
	return be64toh(number);
}

static void compute_guard(enum bf_signature type, enum bf_seed seed, const uint8_t *data,
			  size_t length, uint8_t *guard)
{
	static const enum bf_mlx5_guard guards[] = {
		[BF_SIGNATURE_T10DIF_CRC] = BF_MLX5_GUARD_DIF_CRC,
		[BF_SIGNATURE_T10DIF_CSUM] = BF_MLX5_GUARD_DIF_CHECKSUM,
		[BF_SIGNATURE_CRC32] = BF_MLX5_GUARD_CRC32,
		[BF_SIGNATURE_CRC32C] = BF_MLX5_GUARD_CRC32C,
		[BF_SIGNATURE_CRC64] = BF_MLX5_GUARD_CRC64,
	};
	struct bf_mlx5_domain domain = { .guard = guards[type],
					 .block_size = length,
					 .seed_is_ones = seed == BF_SEED_ONES };
	uint64_t field = htobe64(bf_mlx5_field(&domain, 0, data));

	memcpy(guard, &field, sizeof(field));
}

static void guards_are_the_published_ones(void **state BF_UNUSED)
{
	check_published_guards(compute_guard);
}

static void fields_are_inserted_and_remapped(void **state BF_UNUSED)
{
	struct bf_mlx5_signature signature = { .wire = DIF(.remap = true) };

	memset(memory, 0xa5, 1024);
	run(&signature, 0, 1040, false);
	assert_memory_equal(wire + 520, memory + 512, 512);
	assert_int_equal(number_at(wire + 512), 0xec7d5678ffffffff);
	assert_int_equal(number_at(wire + 1032), 0xec7d567800000000);
}

/* Leaves two good blocks in memory and on the wire. */
static void make_blocks(const struct bf_mlx5_signature *signature)
{
	struct bf_mlx5_signature insert = { .wire = signature->wire };

	memset(memory, 0xa5, 1024);
	run(&insert, 0, 1040, false);
	memcpy(memory, wire, 1040);
}

static void the_first_wrong_part_is_reported(void **state BF_UNUSED)
{
	static const struct {
		size_t flipped[2];
		uint8_t check_mask;
		enum bf_mlx5_bad_part part;
		uint64_t offset;
	} cases[] = {
		{ { 0, 1039 }, 0xff, BF_MLX5_BAD_GUARD, 519 },
		{ { 1033, 1035 }, 0xff, BF_MLX5_BAD_GUARD, 1039 },
		{ { 1035, 1039 }, 0xff, BF_MLX5_BAD_APP_TAG, 1039 },
		{ { 1035, 1039 }, 0xef, BF_MLX5_BAD_REF_TAG, 1039 },
		{ { 1035, 1039 }, 0xee, BF_MLX5_BAD_NOTHING, 0 },
	};

	for (size_t i = 0; i < 2 * BF_COUNT(cases); i++) {
		struct bf_mlx5_signature signature = { DIF(), DIF(), cases[i / 2].check_mask, 0 };
		bool is_receive = i % 2;
		struct bf_mlx5_bad_block bad;

		make_blocks(&signature);
		(is_receive ? wire : memory)[cases[i / 2].flipped[0]] ^= 0xff;
		(is_receive ? wire : memory)[cases[i / 2].flipped[1]] ^= 0xff;
		bad = run(&signature, 0, 1040, is_receive);
		assert_int_equal(bad.part, cases[i / 2].part);
		assert_int_equal(bad.offset, cases[i / 2].offset);
		assert_int_equal(bad.in_memory, bad.part && !is_receive);
		if (i / 2 == 0) {
			assert_int_equal(bad.computed >> 48, 0x9916);
			assert_int_equal(bad.found >> 48, 0xec7d);
		}
	}
}

static void escapes_need_their_tags(void **state BF_UNUSED)
{
	struct bf_mlx5_signature signature = { DIF(), DIF(), 0xff, 0 };

	make_blocks(&signature);
	memcpy(memory + 512, (uint8_t[]){ 0, 0, 0xff, 0xff, 0xff, 0xff, 0xff, 0 }, 8);
	assert_int_equal(run(&signature, 0, 520, false).part, BF_MLX5_BAD_GUARD);
	signature.memory.escape = BF_MLX5_ESCAPE_APP;
	assert_int_equal(run(&signature, 0, 520, false).part, BF_MLX5_BAD_NOTHING);
	signature.memory.escape = BF_MLX5_ESCAPE_APP_AND_REF;
	assert_int_equal(run(&signature, 0, 520, false).part, BF_MLX5_BAD_GUARD);
	memory[519] = 0xff;
	assert_int_equal(run(&signature, 0, 520, false).part, BF_MLX5_BAD_NOTHING);
}

static void the_copy_mask_picks_bytes(void **state BF_UNUSED)
{
	struct bf_mlx5_signature signature = { DIF(), DIF(), 0, 0x21 };

	make_blocks(&signature);
	memset(memory + 512, 0x11, 8);
	run(&signature, 0, 520, false);
	assert_int_equal(number_at(wire + 512), 0xec7d1178ffffff11);
	memset(wire + 512, 0x22, 8);
	run(&signature, 0, 520, true);
	assert_int_equal(number_at(memory + 512), 0xec7d2278ffffff22);
}

static void unlike_blocks_survive_a_round_trip_in_pieces(void **state BF_UNUSED)
{
	struct bf_mlx5_signature signature = {
		.memory = { .guard = BF_MLX5_GUARD_CRC32C, .block_size = 4096 },
		.wire = DIF(.remap = true),
		.check_mask = 0xff,
	};
	struct bf_mlx5_signature insert = { .wire = signature.wire };
	uint8_t sent[16 * 520];

	for (size_t i = 0; i < 8192; i++)
		memory[i] = i * 7 + i / 256;
	run(&insert, 0, sizeof(sent), false);
	memcpy(sent, wire, sizeof(sent));
	memset(memory, 0, sizeof(memory));
	assert_int_equal(bf_mlx5_memory_offset(&signature, sizeof(sent)), 8200);
	assert_false(run(&signature, 0, 700, true).part);
	assert_false(run(&signature, 700, sizeof(sent) - 700, true).part);
	memset(wire, 0, sizeof(wire));
	assert_false(run(&signature, 0, 515, false).part);
	assert_false(run(&signature, 515, sizeof(sent) - 515, false).part);
	assert_memory_equal(wire, sent, sizeof(sent));
	memory[8199] ^= 1;
	assert_int_equal(run(&signature, 0, sizeof(sent), false).offset, 8199);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(guards_are_the_published_ones),
		cmocka_unit_test(fields_are_inserted_and_remapped),
		cmocka_unit_test(the_first_wrong_part_is_reported),
		cmocka_unit_test(escapes_need_their_tags),
		cmocka_unit_test(the_copy_mask_picks_bytes),
		cmocka_unit_test(unlike_blocks_survive_a_round_trip_in_pieces),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
