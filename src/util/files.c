#include "src/util/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/util/string_list.h"

#define MAX_COPIED_BYTES (1UL << 30)
#define OPEN_FOLDERS 16

/* The buffer is longer than PATH_MAX, so the kernel refuses any path that was cut short. */
const char *bf_path_format(char *buffer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(buffer, BF_PATH_SIZE, format, arguments);
	va_end(arguments);
	return buffer;
}

/* What to do about an error that is the host's, or NULL. */
static const char *cure_for(int cause)
{
	switch (cause) {
	case ENOSPC:
	case EDQUOT:
		return "; what was saved is intact, so make room and run the command again";
	case EMFILE:
		return "; raise the limit on open files (ulimit -n), or lower -j";
	case EAGAIN:
		return "; raise the limit on processes (ulimit -u, or the cgroup's), or lower -j";
	case ENOMEM:
		return "; raise the limit on memory (ulimit -v, or the cgroup's), or lower -j";
	case EFBIG:
		return "; raise the limit on the size of files (ulimit -f)";
	default:
		return NULL;
	}
}

int bf_file_fail(struct bf_error *error, const char *verb, const char *path)
{
	const char *cure = cure_for(errno);

	return bf_fail(error,
		       cure || strcmp(verb, "read") != 0 ? BF_EXIT_ENVIRONMENT : BF_EXIT_USAGE,
		       "cannot %s %s: %s%s", verb, path, strerror(errno), cure ?: "");
}

bool bf_file_exists(const char *path)
{
	return access(path, F_OK) == 0;
}

int bf_check_plain(const char *path, struct bf_error *error)
{
	struct stat file;
	char **names;
	int status = 0;

	if (lstat(path, &file))
		return errno == ENOENT || errno == ENOTDIR ? 0 : bf_file_fail(error, "read", path);
	if (S_ISREG(file.st_mode))
		return 0;
	if (!S_ISDIR(file.st_mode))
		return bf_fail(
			error, BF_EXIT_USAGE, "%s is %s; only files and folders are read", path,
			S_ISLNK(file.st_mode) ? "a symbolic link" : "a FIFO, socket or device");
	if (access(path, R_OK | X_OK) && errno != ENOENT)
		return bf_file_fail(error, "read", path);
	names = bf_list_folder(path);
	for (size_t i = 0; names[i] && !status; i++)
		status = bf_check_plain(BF_PATH("%s/%s", path, names[i]), error);
	bf_free_names(names);
	return status;
}

int bf_write_all(int descriptor, const void *bytes, size_t length)
{
	while (length) {
		ssize_t written = write(descriptor, bytes, length);

		if (written < 0 && errno == EINTR)
			continue;
		if (written < 0)
			return -1;
		bytes = (const char *)bytes + written;
		length -= written;
	}
	return 0;
}

int bf_file_append(int descriptor, const char *path, const char *line, struct bf_error *error)
{
	off_t end = lseek(descriptor, 0, SEEK_END);

	if (!bf_write_all(descriptor, line, strlen(line)))
		return 0;
	bf_file_fail(error, "write", path);
	return ftruncate(descriptor, end) ?: -1;
}

int bf_check_output(const char *path, const char *ending, struct bf_error *error)
{
	struct stat status;

	if (!path || stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size ||
	    !strcasecmp(path + strlen(path) - BF_MIN(strlen(path), strlen(ending)), ending))
		return 0;
	return bf_fail(error, BF_EXIT_USAGE, "%s exists and is no %s file, so it is left alone",
		       path, ending);
}

const char *bf_partial_path(char *buffer, const char *path)
{
	const char *slash = strrchr(path, '/');
	int folder_length = slash ? slash - path + 1 : 0;

	/* Hosts that share a folder can have equal process ids, but hardly equal clocks too. */
	return bf_path_format(buffer, "%.*s" BF_PARTIAL_PREFIX "%d-%llx", folder_length, path,
			      getpid(), (unsigned long long)bf_now());
}

static int write_whole(const char *path, const void *bytes, size_t length, bool sync,
		       struct bf_error *error)
{
	char partial[BF_PATH_SIZE];
	int descriptor =
		open(bf_partial_path(partial, path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	int status = 0;

	if (descriptor < 0)
		return bf_file_fail(error, "write", path);
	if (bf_write_all(descriptor, bytes, length) || (sync && fdatasync(descriptor)))
		status = bf_file_fail(error, "write", path);
	if (close(descriptor) && !status)
		status = bf_file_fail(error, "write", path);
	if (!status && rename(partial, path))
		status = bf_file_fail(error, "write", path);
	if (status)
		unlink(partial);
	return status;
}

int bf_file_write(const char *path, const void *bytes, size_t length, struct bf_error *error)
{
	return write_whole(path, bytes, length, true, error);
}

int bf_file_write_unsynced(const char *path, const void *bytes, size_t length,
			   struct bf_error *error)
{
	return write_whole(path, bytes, length, false, error);
}

char *bf_file_read(const char *path, size_t limit, size_t *length, struct bf_error *error)
{
	int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	size_t used = 0, capacity = 0;
	char *text = NULL;
	ssize_t got;

	if (descriptor < 0) {
		bf_file_fail(error, "read", path);
		return NULL;
	}
	do {
		text = bf_reserve(text, &capacity, used + BUFSIZ, 1);
		got = read(descriptor, text + used, capacity - used - 1);
		used += BF_MAX(got, 0);
	} while (got > 0 && used <= limit);
	if (got < 0)
		bf_file_fail(error, "read", path);
	else if (got > 0)
		bf_fail(error, BF_EXIT_USAGE, "%s: larger than the limit of %zu bytes", path,
			limit);
	close(descriptor);
	if (got) {
		free(text);
		return NULL;
	}
	text[used] = '\0';
	if (length)
		*length = used;
	return text;
}

char *bf_file_read_start(const char *path, size_t limit, size_t *length, struct bf_error *error)
{
	char *text = bf_resize(NULL, limit, 1);
	FILE *in = fopen(path, "re");

	*length = in ? fread(text, 1, limit, in) : 0;
	if (!in || ferror(in)) {
		bf_set_error(error, BF_EXIT_USAGE, "%s: %s", path, strerror(errno));
		free(text);
		text = NULL;
	}
	if (in)
		fclose(in);
	return text;
}

int bf_make_folders(const char *path, struct bf_error *error)
{
	char *copy = bf_format("%s/", path);
	struct stat status;
	int result = 0;

	for (char *slash = strchr(copy + 1, '/'); slash && !result;
	     slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		if (!bf_file_exists(copy) && mkdir(copy, 0777) && errno != EEXIST)
			result = bf_file_fail(error, "create the folder", path);
		*slash = '/';
	}
	if (!result && stat(copy, &status))
		result = bf_file_fail(error, "create the folder", path);
	free(copy);
	return result;
}

static int remove_entry(const char *path, const struct stat *status BF_UNUSED, int type BF_UNUSED,
			struct FTW *place BF_UNUSED)
{
	remove(path);
	return 0;
}

void bf_remove_tree(const char *path)
{
	nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

void bf_remove_partials(const char *path)
{
	DIR *folder = opendir(path);

	if (!folder)
		return;
	for (struct dirent *entry; (entry = readdir(folder));)
		if (!strncmp(entry->d_name, BF_PARTIAL_PREFIX, strlen(BF_PARTIAL_PREFIX)))
			bf_remove_tree(BF_PATH("%s/%s", path, entry->d_name));
	closedir(folder);
}

char **bf_list_folder(const char *path)
{
	DIR *folder = opendir(path);
	struct bf_texts names = { 0 };

	for (struct dirent *entry; folder && (entry = readdir(folder));)
		if (entry->d_name[0] != '.')
			bf_texts_add(&names, bf_strdup(entry->d_name));
	if (folder)
		closedir(folder);
	bf_texts_sort(&names);
	bf_texts_add(&names, NULL);
	return names.items;
}

void bf_free_names(char **names)
{
	for (size_t i = 0; names && names[i]; i++)
		free(names[i]);
	free(names);
}

/* Files are replaced and never changed in place, so a link is as good as a copy. */
static int copy_file(const char *from, const char *to, struct bf_error *error)
{
	size_t length;
	char *bytes;
	int status;

	/* A running campaign may have dropped it since the folder was listed. */
	if (!link(from, to) || errno == EEXIST || errno == ENOENT || bf_file_exists(to))
		return 0;
	bytes = bf_file_read(from, MAX_COPIED_BYTES, &length, error);
	status = bytes ? bf_file_write_unsynced(to, bytes, length, error) : -1;
	free(bytes);
	return status;
}

int bf_copy_tree(const char *from, const char *to, struct bf_error *error)
{
	struct stat file;
	char **names;
	int status;

	if (lstat(from, &file))
		return 0;
	if (!S_ISDIR(file.st_mode))
		return S_ISREG(file.st_mode) ? copy_file(from, to, error) : 0;
	names = bf_list_folder(from);
	status = bf_make_folders(to, error);
	for (size_t i = 0; names[i] && !status; i++)
		status = bf_copy_tree(BF_PATH("%s/%s", from, names[i]),
				      BF_PATH("%s/%s", to, names[i]), error);
	bf_free_names(names);
	return status;
}

size_t bf_count_entries(const char *path)
{
	char **names = bf_list_folder(path);
	size_t count = 0;

	while (names[count])
		count++;
	bf_free_names(names);
	return count;
}
