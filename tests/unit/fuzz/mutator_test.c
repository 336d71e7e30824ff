/* Seeded properties of the mutator and the minimiser. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "fuzz/minimizer/minimizer.h"
#include "fuzz/mutator/statements.h"

#define POOL_SIZE 32
#define ALL_BUT_EFA (UINT64_MAX >> (64 - BF_FEATURE_COUNT) & ~HAS(EFA))
#define LIKE_EFA (HAS(SRD) | HAS(UD) | HAS(READ) | HAS(WR_API) | HAS(EFA) | HAS(VIRTUAL))

static const struct bf_mutator_device device = { .features = ALL_BUT_EFA };

struct pool {
	char texts[POOL_SIZE][BF_MAX_INPUT_BYTES + 1];
};

static struct bf_text text_of(const char *text)
{
	return (struct bf_text){ text, strlen(text) };
}

static void parse(struct bf_program *program, const char *text)
{
	struct bf_error error;

	*program = (struct bf_program){ 0 };
	if (bf_program_parse(program, text, strlen(text), "mutant", &error))
		fail_msg("%s\n%s", error.message, text);
}

/* Mutates one of the pool in place, as an engine would. */
static const char *breed(struct pool *pool, uint64_t features, unsigned seed)
{
	char *text = pool->texts[seed % POOL_SIZE];
	size_t length = bf_mutate(text_of(text), text_of(pool->texts[seed / 3 % POOL_SIZE]),
				  (struct bf_mutator_device){ .features = features }, seed, text,
				  BF_MAX_INPUT_BYTES);

	assert_in_range(length, 1, BF_MAX_INPUT_BYTES);
	text[length] = '\0';
	return text;
}

/* No campaign makes a fault or kills a peer, which takes seconds and needs the device to itself. */
static bool is_never_made(enum bf_op op)
{
	return bf_op_is(op, BF_TRAIT_EXPECTATION) || op == BF_OP_FAULT || op == BF_OP_SIGNAL_PEER;
}

static bool has_seen_all(const bool *seen)
{
	enum bf_op op = 0;

	while (op < BF_OP_COUNT && (seen[op] || is_never_made(op)))
		op++;
	return op == BF_OP_COUNT;
}

/* The rarest operations are so rare that chance may call for some more mutants. */
static void note_operations(uint64_t features, unsigned mutants, bool *seen)
{
	struct pool *pool = bf_alloc(1, sizeof(*pool));

	for (unsigned seed = 0; seed < mutants || (seed < 3 * mutants && !has_seen_all(seen));
	     seed++) {
		struct bf_program program;

		parse(&program, breed(pool, features, seed));
		for (size_t i = 0; i < program.statement_count; i++)
			seen[program.statements[i].op] = true;
		bf_program_free(&program);
	}
	free(pool);
}

static void mutants_parse_and_reach_every_operation(BF_UNUSED void **state)
{
	bool seen[BF_OP_COUNT] = { false };

	note_operations(ALL_BUT_EFA | HAS(EFA), 25000, seen);
	for (enum bf_op op = 0; op < BF_OP_COUNT; op++)
		if (!seen[op] && !is_never_made(op))
			fail_msg("no mutant has %s", bf_operations[op].name);
}

static bool is_given_by_change(enum bf_op op, enum bf_field field, uint64_t seed)
{
	struct bf_program program;
	struct mutation mutation = { &program, .features = ALL_BUT_EFA | HAS(EFA), .random = seed,
				     .at = 2 };
	bool is_given;

	parse(&program, "badflow 1\na, b = pair\npost a\n");
	is_given = bf_generate(&mutation, op) && bf_change_argument(&mutation) &&
		   bf_statement_find(current(&mutation), field);
	bf_program_free(&program);
	return is_given;
}

static void a_change_reaches_every_parameter(BF_UNUSED void **state)
{
	const struct bf_parameter *parameter;

	for (enum bf_op op = 0; op < BF_OP_COUNT; op++) {
		if (bf_op_is(op, BF_TRAIT_EXPECTATION))
			continue;
		for (size_t i = 0; (parameter = bf_parameter_at(op, i)); i++)
			for (unsigned seed = 0; !is_given_by_change(op, parameter->field, seed);
			     seed++)
				if (seed == 20000)
					fail_msg("no %s has %s", bf_operations[op].name,
						 bf_fields[parameter->field].name);
	}
}

static void mutants_keep_to_the_devices_operations(BF_UNUSED void **state)
{
	static struct pool pool;

	for (unsigned seed = 0; seed < 3000; seed++) {
		const char *text = breed(&pool, LIKE_EFA, seed);

		assert_null(strstr(text, "post_mkey"));
		assert_null(strstr(text, "create_srq"));
	}
}

static void a_seed_decides_the_mutant_and_expectations_go(BF_UNUSED void **state)
{
	struct bf_text input = text_of("badflow 1\nneeds rc\na, b = pair\nw = post a op=write\n"
				       "settle\nexpect w status=success\n");
	char first[BF_MAX_INPUT_BYTES], second[BF_MAX_INPUT_BYTES];

	for (unsigned seed = 0; seed < 300; seed++) {
		size_t length = bf_mutate(input, input, device, seed, first, sizeof(first));

		assert_int_equal(bf_mutate(input, input, device, seed, second, sizeof(second)),
				 length);
		assert_memory_equal(first, second, length);
		assert_null(memmem(first, length, "expect w", strlen("expect w")));
	}
}

static void junk_and_small_buffers_are_safe(BF_UNUSED void **state)
{
	char out[201];

	for (unsigned seed = 0; seed < 100; seed++) {
		struct bf_program program;
		size_t length =
			bf_mutate(text_of("\xff junk"), text_of("="), device, seed, out, 200);

		assert_in_range(length, 0, 200);
		out[length] = '\0';
		if (length) {
			parse(&program, out);
			bf_program_free(&program);
		}
		assert_int_equal(bf_mutate(text_of(""), text_of(""), device, seed, out, 4), 0);
	}
}

/* A stand-in for a defect: a request on a QP that is then destroyed. */
static enum bf_test_result shows_defect(BF_UNUSED void *context, const struct bf_program *program)
{
	const struct bf_statement *statements = program->statements;

	for (size_t i = 0; i < program->statement_count; i++)
		for (size_t j = i; statements[i].op == BF_OP_POST && j < program->statement_count;
		     j++)
			if (statements[j].op == BF_OP_DESTROY &&
			    bf_named(&statements[j], BF_F_TARGET) ==
				    bf_named(&statements[i], BF_F_TARGET))
				return BF_TEST_KEPT;
	return BF_TEST_LOST;
}

static void minimising_keeps_the_defect_and_little_else(BF_UNUSED void **state)
{
	static struct pool pool;

	for (unsigned seed = 0, found = 0; found < 200; seed++) {
		struct bf_program program;
		size_t length;
		char *text;

		parse(&program, breed(&pool, ALL_BUT_EFA, seed));
		if (shows_defect(NULL, &program) == BF_TEST_KEPT) {
			found++;
			bf_minimize(&program, shows_defect, NULL);
			bf_tidy_names(&program);
			text = bf_program_text(&program, &length);
			bf_program_free(&program);
			parse(&program, text);
			assert_int_equal(shows_defect(NULL, &program), BF_TEST_KEPT);
			if (bf_operation_count(&program) != 3)
				fail_msg("more than is needed:\n%s", text);
			free(text);
		}
		bf_program_free(&program);
	}
}

static enum bf_test_result is_long(BF_UNUSED void *context, const struct bf_program *program)
{
	for (size_t i = 0; i < program->statement_count; i++)
		if (bf_constant(&program->statements[i], BF_F_LEN) >= 777)
			return BF_TEST_KEPT;
	return BF_TEST_LOST;
}

static void minimising_finds_a_threshold(BF_UNUSED void **state)
{
	struct bf_program program;
	size_t length;
	char *text;

	parse(&program,
	      "badflow 1\nx, y = pair sig_all=yes\nrepeat 9: w = post x len=5000 sges=2\n");
	bf_minimize(&program, is_long, NULL);
	bf_tidy_names(&program);
	text = bf_program_text(&program, &length);
	assert_non_null(strstr(text, "\na, b = pair\npost a len=777\n"));
	free(text);
	bf_program_free(&program);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(mutants_parse_and_reach_every_operation),
		cmocka_unit_test(a_change_reaches_every_parameter),
		cmocka_unit_test(mutants_keep_to_the_devices_operations),
		cmocka_unit_test(a_seed_decides_the_mutant_and_expectations_go),
		cmocka_unit_test(junk_and_small_buffers_are_safe),
		cmocka_unit_test(minimising_keeps_the_defect_and_little_else),
		cmocka_unit_test(minimising_finds_a_threshold),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
