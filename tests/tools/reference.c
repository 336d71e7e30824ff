/* Prints the reference pages that follow from the tables and the scenario files. */
#include <inttypes.h>
#include <string.h>

#include "src/program/scenario.h"

/* A table cell cannot hold a bare bar. */
static void print_cell(const char *text)
{
	for (; *text; text++)
		fputs(*text == '|' ? "\\|" : (char[]){ *text == '\n' ? ' ' : *text, '\0' }, stdout);
}

static void print_default(const struct bf_parameter *parameter)
{
	enum bf_field field = parameter->field;

	if (parameter->presence == BF_OPTIONAL)
		printf(" (%s)", parameter->absent);
	if (parameter->presence == BF_REQUIRED)
		printf(" (required)");
	if (parameter->presence != BF_DEFAULTED)
		return;
	fputs(" (", stdout);
	if (bf_fields[field].words)
		bf_field_print_words(stdout, field, parameter->fallback);
	else
		printf(bf_field_is_hex(field) ? "%#" PRIx64 : "%" PRIu64, parameter->fallback);
	putchar(')');
}

static void print_kinds(unsigned kinds)
{
	for (const char *separator = ""; kinds; kinds &= kinds - 1, separator = ", ")
		printf("%s%s", separator, bf_kind_name(kinds & -kinds));
}

static void print_operation(enum bf_op op)
{
	const struct bf_operation *operation = &bf_operations[op];
	const struct bf_parameter *parameter;
	size_t i = 0;

	printf("\n### `%s", operation->name);
	for (; (parameter = bf_parameter_at(op, i)) && parameter->presence == BF_POSITIONAL; i++)
		printf(" <%s>", bf_fields[parameter->field].name);
	printf("`\n\n%s\n", operation->help);
	if (parameter)
		putchar('\n');
	for (; (parameter = bf_parameter_at(op, i)); i++) {
		printf("- `%s`", bf_fields[parameter->field].name);
		print_default(parameter);
		putchar('\n');
	}
}

static void print_field(const struct bf_field_info *field)
{
	printf("| `%s` | ", field->name);
	print_cell(field->help);
	fputs(" | ", stdout);
	for (const struct bf_word *word = field->words; word && word->text; word++)
		printf("%s%s", word == field->words ? "" : ", ", word->text);
	print_kinds(field->kinds);
	fputs(" | ", stdout);
	print_kinds(field->owners);
	puts(" |");
}

/* The other fields stand only in traces. */
static bool is_in_language(enum bf_field field)
{
	for (enum bf_op op = 0; op < BF_OP_COUNT; op++)
		if (bf_parameter_find(op, field))
			return true;
	return bf_fields[field].owners;
}

static void print_members(void)
{
	puts("\n## Answers\n\nThe members of each [query](queries.md)'s result.\n\n"
	     "| Operation | Members |\n|---|---|");
	for (enum bf_op op = 0; op < BF_OP_COUNT; op++) {
		if (!bf_operations[op].answers)
			continue;
		printf("| `%s` |", bf_operations[op].name);
		for (enum bf_field field = BF_FIELD_COUNT; field < BF_MEMBERS_END; field++)
			if (bf_op_answers(op, field))
				printf(" `%s`", bf_fields[field].name);
		puts(" |");
	}
}

static int print_operations(void)
{
	puts("# Operations and fields\n\n"
	     "Generated from `src/program` by `scripts/update-docs`. [The language](language.md) "
	     "has the syntax.\n\n"
	     "## Operations\n\nDefaults are in brackets.");
	for (enum bf_op op = 0; op < BF_OP_COUNT; op++)
		print_operation(op);
	puts("\n## Fields\n\nThe last column says what has the field, for `NAME.field` and for "
	     "`expect`.\n\n"
	     "| Field | Meaning | Takes | Belongs to |\n|---|---|---|---|");
	for (enum bf_field field = BF_F_NONE + 1; field < BF_FIELD_COUNT; field++)
		if (is_in_language(field))
			print_field(&bf_fields[field]);
	print_members();
	return 0;
}

static size_t print_file(const struct bf_cases *cases, size_t first)
{
	const struct bf_case *one = &cases->cases[first];
	const char *file = strrchr(one->path, '/') + 1;
	size_t end = first;

	while (end < cases->count && !strcmp(cases->cases[end].path, one->path))
		end++;
	if (!first || strcmp(one->family, one[-1].family) != 0)
		printf("\n## %s\n\n| Scenario | Cases | Contract | Mirrors |\n|---|---|---|---|\n",
		       one->family);
	printf("| [%.*s](../scenarios/%s/%s) | %zu | ", (int)strcspn(file, "."), file, one->family,
	       file, end - first);
	print_cell(one->contract);
	fputs(" |", stdout);
	for (const char *last = ""; one < cases->cases + end; one++)
		for (size_t i = 0; i < one->mirror_count; last = one->mirrors[i++])
			if (strcmp(last, one->mirrors[i]) != 0)
				printf(" %s", one->mirrors[i]);
	puts(" |");
	return end;
}

static int print_scenarios(const char *folder)
{
	struct bf_cases cases = { 0 };
	struct bf_error error;

	if (bf_cases_load(&cases, folder, &error)) {
		fprintf(stderr, "%s\n", error.message);
		return 1;
	}
	printf("# Scenarios\n\nGenerated from `scenarios/` by `scripts/update-docs`. There are %zu "
	       "cases, and no two make the same calls.\n"
	       "The last column names the tests of rdma-core that a scenario covers.\n",
	       cases.count);
	for (size_t i = 0; i < cases.count;)
		i = print_file(&cases, i);
	bf_cases_free(&cases);
	return 0;
}

int main(int argc, char **argv)
{
	return argc > 1 ? print_scenarios(argv[1]) : print_operations();
}
