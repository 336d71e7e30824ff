/* Records and bytes come back from the wire as they were, and what is malformed is refused. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "harness/peer/stream.h"
#include "harness/trace/access.h"
#include "harness/trace/answers.h"
#include "harness/trace/pattern.h"

#include <cmocka.h>

#define LARGE (2 << 20)

static struct bf_buffer wire;
static struct bf_wire_storage storage;

static bool take(size_t count, struct bf_record *record)
{
	return bf_wire_take_record(
		(struct bf_wire_input){ .next = wire.bytes, .end = wire.bytes + count }, &storage,
		record);
}

static void send_back(const struct bf_record *record, struct bf_record *back)
{
	wire.count = 0;
	bf_wire_put_record(&wire, record);
	assert_true(take(wire.count, back));
}

/* Returns how many bytes they took on the wire. */
static size_t carry(const uint8_t *bytes, size_t count)
{
	struct bf_record memory, back;

	bf_record_init(&memory, BF_RECORD_MEMORY, 0);
	memory.bytes = bytes;
	memory.byte_count = count;
	send_back(&memory, &back);
	assert_int_equal(back.byte_count, count);
	assert_memory_equal(back.bytes, bytes, count);
	return wire.count;
}

static void a_record_comes_back_whole_and_no_part_of_it_does(BF_UNUSED void **state)
{
	const struct bf_sge sges[] = { { UINT64_MAX, UINT32_MAX, 1 }, { 0, 0, UINT32_MAX } };
	struct bf_record request, back;

	bf_record_init(&request, BF_RECORD_REQUEST, BF_OP_POST);
	SET(&request, WR_ID, BF_WR_ID_BASE);
	SET(&request, IMM, 0);
	request.line = 7;
	request.sges = sges;
	request.sge_count = BF_COUNT(sges);
	request.text = "some text";
	send_back(&request, &back);
	assert_true(back.kind == BF_RECORD_REQUEST && back.op == BF_OP_POST && back.line == 7);
	assert_memory_equal(back.present, request.present, sizeof(back.present));
	assert_true(GET(&back, WR_ID) == BF_WR_ID_BASE);
	assert_int_equal(back.sge_count, BF_COUNT(sges));
	assert_memory_equal(back.sges, sges, sizeof(sges));
	assert_string_equal(back.text, "some text");
	for (size_t count = 0; count < wire.count; count++)
		assert_false(take(count, &back));
	*bf_buffer_grow(&wire, 1) = 0;
	assert_false(take(wire.count, &back));
}

static void an_answer_keeps_its_witness(BF_UNUSED void **state)
{
	struct bf_answered answered = { BF_M_fork_status, true, 2, UINT64_MAX };
	struct bf_record reply, back;

	bf_record_init(&reply, BF_RECORD_RETURN, BF_OP_QUERY_FORK);
	reply.bytes = (const uint8_t *)&answered;
	reply.byte_count = sizeof(answered);
	send_back(&reply, &back);
	assert_int_equal(bf_answered_find(&back, BF_M_fork_status)->value, 2);
	assert_true(bf_answered_find(&back, BF_M_fork_status)->witness == UINT64_MAX);
	answered.member = BF_F_LEN;
	wire.count = 0;
	bf_wire_put_record(&wire, &reply);
	assert_false(take(wire.count, &back));
}

static void a_large_buffer_takes_a_few_bytes_with_each_wrong_one_in_place(BF_UNUSED void **state)
{
	uint8_t *bytes = bf_alloc(LARGE, 1);

	assert_in_range(carry(bytes, LARGE), 1, 32);
	bf_pattern_fill(bytes, LARGE, 4099);
	assert_in_range(carry(bytes, LARGE), 1, 32);
	bf_pattern_fill(bytes + 1000, LARGE / 2, BF_PATTERN_BYTES - 3);
	bytes[0] ^= 1;
	bytes[LARGE / 4] ^= 0x80;
	bytes[LARGE - 1] ^= 1;
	assert_in_range(carry(bytes, LARGE), 1, 96);
	free(bytes);
}

static void any_mixture_of_bytes_comes_back(BF_UNUSED void **state)
{
	unsigned seed = 1;
	uint8_t bytes[600];

	for (unsigned round = 0; round < 2000; round++) {
		size_t count = 0;

		while (count < sizeof(bytes) - 40) {
			size_t length = rand_r(&seed) % 40;
			unsigned kind = rand_r(&seed) % 3;

			memset(bytes + count, rand_r(&seed), length);
			if (kind == 1)
				bf_pattern_fill(bytes + count, length, rand_r(&seed));
			for (size_t i = 0; kind == 2 && i < length; i++)
				bytes[count + i] = rand_r(&seed);
			count += length;
		}
		carry(bytes, rand_r(&seed) % count);
	}
}

static void too_many_bytes_are_refused(BF_UNUSED void **state)
{
	uint8_t *bytes = bf_alloc(BF_WIRE_MAX_BYTES + 1, 1);
	struct bf_stream stream = { .in = -1 };
	struct bf_wire_input contents;
	struct bf_record memory, back;
	enum bf_frame_type type;

	carry(bytes, BF_WIRE_MAX_BYTES);
	bf_record_init(&memory, BF_RECORD_MEMORY, 0);
	memory.bytes = bytes;
	memory.byte_count = BF_WIRE_MAX_BYTES + 1;
	wire.count = 0;
	bf_wire_put_record(&wire, &memory);
	assert_false(take(wire.count, &back));
	memcpy(bf_buffer_grow(&stream.received, BF_FRAME_HEADER),
	       (uint8_t[]){ 0, 0, 0, 1, BF_FRAME_CALL }, BF_FRAME_HEADER);
	assert_int_equal(bf_stream_take(&stream, &type, &contents), EPROTO);
	bf_stream_free(&stream);
	free(bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_record_comes_back_whole_and_no_part_of_it_does),
		cmocka_unit_test(an_answer_keeps_its_witness),
		cmocka_unit_test(a_large_buffer_takes_a_few_bytes_with_each_wrong_one_in_place),
		cmocka_unit_test(any_mixture_of_bytes_comes_back),
		cmocka_unit_test(too_many_bytes_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
