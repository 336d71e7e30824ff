#include "harness/run/packed_cases.h"

#include <malloc.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>

#define ALIGNMENT _Alignof(max_align_t)

/* An arena that is not reserved yet only adds up the sizes, and gives back the original. */
static void *put(struct bf_arena *arena, void *original, size_t size)
{
	if (arena->base)
		return size ? memcpy(bf_arena_take(arena, size, ALIGNMENT), original, size) : NULL;
	arena->size += size + ALIGNMENT;
	return original;
}

static char *put_text(struct bf_arena *arena, char *text)
{
	return text ? put(arena, text, strlen(text) + 1) : NULL;
}

static void put_program(struct bf_arena *arena, struct bf_program *program)
{
	program->names = put(arena, program->names, program->name_count * sizeof(struct bf_name));
	program->statements = put(arena, program->statements,
				  program->statement_count * sizeof(struct bf_statement));
	for (size_t i = 0; i < program->statement_count; i++) {
		struct bf_statement *statement = &program->statements[i];

		statement->arguments = put(arena, statement->arguments,
					   statement->argument_count * sizeof(struct bf_argument));
	}
}

static struct bf_case *put_cases(struct bf_arena *arena, const struct bf_cases *cases)
{
	struct bf_case *copies = put(arena, cases->cases, cases->count * sizeof(*copies));

	for (size_t i = 0; i < cases->count; i++) {
		struct bf_case *one = &copies[i];

		one->name = put_text(arena, one->name);
		one->family = put_text(arena, one->family);
		one->path = put_text(arena, one->path);
		one->contract = put_text(arena, one->contract);
		one->mirrors = put(arena, one->mirrors, one->mirror_count * sizeof(char *));
		for (size_t m = 0; m < one->mirror_count; m++)
			one->mirrors[m] = put_text(arena, one->mirrors[m]);
		put_program(arena, &one->program);
	}
	return copies;
}

void bf_cases_pack(struct bf_cases *cases, struct bf_arena *arena)
{
	struct bf_cases packed = { .count = cases->count };
	struct bf_arena needed = { 0 };

	put_cases(&needed, cases);
	if (!bf_arena_reserve(arena, 0, needed.size))
		return;
	madvise(arena->base, arena->size, MADV_DONTFORK);
	packed.cases = put_cases(arena, cases);
	bf_cases_free(cases);
	*cases = packed;
	malloc_trim(0);
}
