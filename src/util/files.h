/*
 * Files that appear whole or not at all, also on NFS and when the disk is full. A failure to write
 * has the status BF_EXIT_ENVIRONMENT, and a failure to read BF_EXIT_USAGE; both name the file.
 */
#ifndef BF_UTIL_FILES_H
#define BF_UTIL_FILES_H

#include "src/util/util.h"

/* How the names of unfinished files and folders start. Readers skip names that start with a dot. */
#define BF_PARTIAL_PREFIX ".partial-"

/* Formats a path into a buffer that lasts until the end of the caller's block. */
#define BF_PATH(...) bf_path_format((char[BF_PATH_SIZE]){ 0 }, __VA_ARGS__)
#define BF_PATH_SIZE 4352
const char *bf_path_format(char *buffer, const char *format, ...) BF_PRINTF(2, 3);

/* Fills in "cannot VERB PATH: " and errno's cause, with the limit if it met one. Returns -1. */
int bf_file_fail(struct bf_error *error, const char *verb, const char *path);

bool bf_file_exists(const char *path);

/*
 * Refuses a symbolic link, FIFO, socket or device at or under `path`, and a folder that cannot be
 * listed. What others send must not make us read another file, or wait. A missing path passes.
 */
int bf_check_plain(const char *path, struct bf_error *error);

/* Refuses an output that would replace a file whose name does not end so. `path` may be NULL. */
int bf_check_output(const char *path, const char *ending, struct bf_error *error);

/* A new name for something unfinished, beside `path`. The buffer has BF_PATH_SIZE bytes. */
const char *bf_partial_path(char *buffer, const char *path);

/* Removes what killed writers left in a folder. No writer may be at work there. */
void bf_remove_partials(const char *path);

/* Writes a new file beside `path`, syncs it, and renames it. */
int bf_file_write(const char *path, const void *bytes, size_t length, struct bf_error *error);

/* The same without the sync, for files that need not survive the host. */
int bf_file_write_unsynced(const char *path, const void *bytes, size_t length,
			   struct bf_error *error);

/* The whole file with a NUL after it, for the caller to free, or NULL. `length` may be NULL. */
char *bf_file_read(const char *path, size_t limit, size_t *length, struct bf_error *error);

/* At most `limit` bytes, with no NUL after them, of a file that the user named. */
char *bf_file_read_start(const char *path, size_t limit, size_t *length, struct bf_error *error);

/* Returns -1 with errno set unless all was written. */
int bf_write_all(int descriptor, const void *bytes, size_t length);

/* Appends to a file that is open with O_APPEND. A line that does not fit is taken back. */
int bf_file_append(int descriptor, const char *path, const char *line, struct bf_error *error);

/* As `mkdir -p`. */
int bf_make_folders(const char *path, struct bf_error *error);

/*
 * Gives `to` the plain files and folders under `from` that it lacks, as hard links where it can. A
 * missing `from` is empty.
 */
int bf_copy_tree(const char *from, const char *to, struct bf_error *error);

/* As `rm -rf`. */
void bf_remove_tree(const char *path);

/*
 * The names in a folder that do not start with a dot, in byte order and NULL-terminated. A missing
 * folder is empty.
 */
char **bf_list_folder(const char *path);
/* How many names that gives. */
size_t bf_count_entries(const char *path);
void bf_free_names(char **names);

#endif
