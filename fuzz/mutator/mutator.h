/*
 * The mutator that both engines use. It changes programs, never bytes, so what it gives always
 * parses, has no `expect` line, and mostly still carries traffic. The same input, device and seed
 * give the same output.
 */
#ifndef BF_FUZZ_MUTATOR_MUTATOR_H
#define BF_FUZZ_MUTATOR_MUTATOR_H

#include "src/program/program.h"

/* The longest text that an engine is given. */
#define BF_MAX_INPUT_BYTES 8192

struct bf_text {
	const char *bytes;
	size_t length;
};

struct bf_experience;

/* What the mutator knows of the device. */
struct bf_mutator_device {
	uint64_t features;
	const struct bf_experience *experience; /* may be NULL */
};

/*
 * Writes a mutant of `input` to `out` and returns its length, which is 0 only if no program fits.
 * `donor`, which may be empty, is another program to take parts from. Text that does not parse
 * counts as the empty program. `out` may be the input's own memory. A program that the
 * experience has forgotten may come back unchanged, so that it runs again.
 */
size_t bf_mutate(struct bf_text input, struct bf_text donor, struct bf_mutator_device device,
		 uint64_t seed, char *out, size_t capacity);

#endif
