/* Small things that every module uses. */
#ifndef BF_UTIL_UTIL_H
#define BF_UTIL_UTIL_H

#include <assert.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define BF_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define BF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define BF_MAX(a, b) ((a) > (b) ? (a) : (b))
#define BF_BIT(n) (1ULL << (n))
#define BF_PRINTF(string, first) __attribute__((format(printf, string, first)))
#define BF_UNUSED __attribute__((unused))

/* The exit statuses of every command. */
enum bf_exit {
	BF_EXIT_OK = 0,
	BF_EXIT_FINDINGS = 1,
	BF_EXIT_USAGE = 2,
	BF_EXIT_ENVIRONMENT = 3,
};

/* Why a call failed, in words for the user, and the exit status that goes with it. */
struct bf_error {
	enum bf_exit status;
	char message[1024];
};

void bf_set_error(struct bf_error *error, enum bf_exit status, const char *format, ...)
	BF_PRINTF(3, 4);
/* A mistake at `offset` in a file's text: "PATH:LINE:COLUMN: cause". */
void bf_set_error_at(struct bf_error *error, const char *path, const char *text, size_t offset,
		     const char *format, va_list arguments) BF_PRINTF(5, 0);
/* Fills in the error and gives -1, in a way that the compiler's analyses can see. */
#define bf_fail(...)                                                                               \
	({                                                                                         \
		bf_set_error(__VA_ARGS__);                                                         \
		-1;                                                                                \
	})

/* These end the process with BF_EXIT_ENVIRONMENT when memory runs out. bf_alloc zeroes. */
void *bf_alloc(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *bf_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *bf_strdup(const char *text) __attribute__((returns_nonnull));
char *bf_format(const char *format, ...) BF_PRINTF(1, 2) __attribute__((returns_nonnull));

/* open_memstream and fclose, which end the process in the same way. */
FILE *bf_text_open(char **text, size_t *length) __attribute__((returns_nonnull));
void bf_text_close(FILE *out);

/* Returns the array with room for `count` elements, doubling *capacity as needed. */
void *bf_reserve(void *array, size_t *capacity, size_t count, size_t size);

/* Turns each CR that ends a line by itself into LF. */
void bf_mend_line_ends(char *text);

/* Nanoseconds on the monotonic clock. */
uint64_t bf_now(void);

#endif
