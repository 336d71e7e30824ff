#include "harness/run/fingerprint.h"

#include <link.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "src/util/files.h"

#define MAX_INPUT_BYTES (16 << 20)

static void add_contents(FILE *out, const char *path)
{
	struct bf_error ignored;
	char *text = path ? bf_file_read(path, MAX_INPUT_BYTES, NULL, &ignored) : NULL;

	fprintf(out, "%s\n", text ?: "");
	free(text);
}

/* A developer rebuilds a library without changing its version. */
static int add_object(struct dl_phdr_info *object, size_t size BF_UNUSED, void *out)
{
	struct stat file;

	if (!stat(object->dlpi_name[0] ? object->dlpi_name : "/proc/self/exe", &file))
		fprintf(out, "%jd %jd\n", (intmax_t)file.st_size, (intmax_t)file.st_mtime);
	return 0;
}

static void add_run(FILE *out, const struct bf_run *run, const char *options)
{
	static const char *const facts[] = { "kernel", "firmware", "rdma-core", "environment" };
	const struct bf_target *target = &run->settings->target;

	for (size_t i = 0; i < BF_COUNT(facts); i++)
		json_dumpf(json_object_get(run->folder.run, facts[i]), out,
			   JSON_ENCODE_ANY | JSON_SORT_KEYS);
	fprintf(out, "%s\n%s %u %d %d %g %d %ju %u %d\n", options, target->peer_device ?: "",
		target->port, target->gid_index, target->pkey_index, target->timeout_scale,
		target->exclusive, (uintmax_t)target->pin_budget, target->object_budget,
		run->settings->record);
	if (target->peer_host.name)
		fprintf(out, "peer %d\n", bf_peer_is_lossy(&target->peer_host));
	for (size_t i = 0; target->peer_host.name && i < BF_COUNT(facts); i++)
		json_dumpf(json_object_get(json_object_get(run->folder.run, "peer"), facts[i]), out,
			   JSON_ENCODE_ANY | JSON_SORT_KEYS);
	if (target->like_hardware)
		fprintf(out, "%u\n", target->like_hardware);
	add_contents(out, target->profile);
	add_contents(out, run->settings->require);
	add_contents(out, run->baseline.path);
	dl_iterate_phdr(add_object, out);
}

char *bf_fingerprint(const struct bf_run *run, const struct bf_cases *cases, const char *options)
{
	size_t length;
	char *all, *fingerprint;
	FILE *out = bf_text_open(&all, &length);

	if (run)
		add_run(out, run, options);
	for (size_t i = 0; i < cases->count; i++) {
		char *text = bf_program_text(&cases->cases[i].program, NULL);

		fprintf(out, "%s\n%s", cases->cases[i].name, text);
		free(text);
	}
	bf_text_close(out);
	fingerprint = bf_format("%016llx", (unsigned long long)XXH3_64bits(all, length));
	free(all);
	return fingerprint;
}
