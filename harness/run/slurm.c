#include "harness/run/slurm.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/util/files.h"
#include "src/util/json.h"
#include "src/util/process.h"
#include "src/util/terminal.h"

#define MAX_TEXT_BYTES (16 << 20)
#define JOB_ID_SIZE 32
/* Unless it is unbuffered, srun passes on only whole lines. */
#define PEER_COMMAND                                                                               \
	"'exec srun --unbuffered --overlap -N 1 -n 1 -w \"$1\" \"$BADFLOW_PROGRAM\" peer'"
#define FIND_PEER                                                                                  \
	"peer=$(scontrol show hostnames \"$SLURM_JOB_NODELIST\" | grep -vxF \"$SLURMD_NODENAME\")"

struct job {
	const struct bf_submission *submission;
	char program[PATH_MAX], folder[PATH_MAX], here[PATH_MAX];
};

static void print_words(FILE *out, const char *const *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		fputs(i ? " " : "", out);
		bf_print_quoted(out, words[i]);
	}
}

static void print_task(FILE *out, const struct job *job)
{
	const struct bf_submission *submission = job->submission;
	const struct bf_strings *command = &submission->command;

	fprintf(out, " %s -o \"$job/" BF_TASKS_FOLDER "/$SLURM_ARRAY_TASK_ID\"", command->items[0]);
	if (!strcmp(command->items[0], "sweep"))
		fprintf(out, " --shard \"$SLURM_ARRAY_TASK_ID/%u\" ", submission->tasks);
	else
		fprintf(out,
			" --exchange \"$job/exchange\" --seed \"$((%llu + SLURM_ARRAY_TASK_ID))\" ",
			(unsigned long long)submission->seed);
	if (submission->two_nodes)
		fputs("--peer-host \"$peer\" --peer-command " PEER_COMMAND " ", out);
	print_words(out, command->items + 1, command->count - 1);
	fputc('\n', out);
}

/* With exec, Slurm's signals reach badflow and not a shell. */
static int write_script(const struct job *job, bool is_task, struct bf_error *error)
{
	const char *path = BF_PATH("%s/%s.sh", job->folder, is_task ? "task" : "merge");
	size_t length;
	char *text;
	FILE *out = bf_text_open(&text, &length);
	int status;

	fputs("#!/bin/sh\n# Written by badflow submit.\njob=", out);
	bf_print_quoted(out, job->folder);
	fputs("\ncd ", out);
	bf_print_quoted(out, job->here);
	fputs(" || exit 3\n", out);
	if (is_task && job->submission->two_nodes) {
		fputs(FIND_PEER " || exit 3\nexport BADFLOW_PROGRAM=", out);
		bf_print_quoted(out, job->program);
		fputc('\n', out);
	}
	fputs("exec ", out);
	bf_print_quoted(out, job->program);
	if (is_task)
		print_task(out, job);
	else
		fputs(" merge -o \"$job/merged\" \"$job\"\n", out);
	bf_text_close(out);
	status = bf_file_write(path, text, length, error);
	free(text);
	return status;
}

/* With another number of tasks, the shards that are there would overlap the new ones. */
static int check_folder(const struct job *job, struct bf_error *error)
{
	const char *folder = job->submission->folder;
	const char *beyond =
		BF_PATH("%s/" BF_TASKS_FOLDER "/%u", folder, job->submission->tasks + 1);

	if (bf_file_exists(BF_PATH("%s/run.json", folder)))
		return bf_fail(error, BF_EXIT_USAGE,
			       "%s holds a run that is no Slurm job; choose another folder with -o",
			       folder);
	if (bf_file_exists(beyond))
		return bf_fail(error, BF_EXIT_USAGE,
			       "%s holds a job with more tasks; choose another folder with -o",
			       folder);
	return 0;
}

static int write_description(const struct job *job, struct bf_error *error)
{
	json_t *description =
		json_pack("{si si}", "format", BF_JOB_FORMAT, "tasks", job->submission->tasks);
	int status = bf_json_write(BF_PATH("%s/" BF_JOB_FILE, job->folder), description, error);

	json_decref(description);
	return status;
}

static int lay_out(struct job *job, struct bf_error *error)
{
	const char *folder = job->submission->folder;

	if (check_folder(job, error) || bf_make_folders(BF_PATH("%s/logs", folder), error) ||
	    bf_make_folders(BF_PATH("%s/" BF_TASKS_FOLDER, folder), error))
		return -1;
	if (!realpath(folder, job->folder) || !realpath("/proc/self/exe", job->program) ||
	    !getcwd(job->here, sizeof(job->here)))
		return bf_file_fail(error, "find", folder);
	if (strpbrk(job->folder, "%\\"))
		return bf_fail(error, BF_EXIT_USAGE,
			       "Slurm cannot write logs to a path with %% or \\ in it: %s",
			       job->folder);
	return -(write_description(job, error) || write_script(job, true, error) ||
		 write_script(job, false, error));
}

/* With --parsable the last line is the id, after any warnings. */
static bool find_id(const char *output, char id[JOB_ID_SIZE])
{
	*id = '\0';
	for (const char *line = output; line; line = strchr(line + 1, '\n')) {
		const char *start = line + (*line == '\n');
		int digits = strspn(start, "0123456789");

		if (digits && strchr(";\n", start[digits]))
			snprintf(id, JOB_ID_SIZE, "%.*s", digits, start);
		if (!*line)
			break;
	}
	return *id;
}

/* Takes the arguments. With --wait, sbatch's status is that of the job. */
static int sbatch(const struct job *job, struct bf_strings *arguments, char id[JOB_ID_SIZE],
		  struct bf_error *error)
{
	char *output = NULL;
	int status = 0;

	bf_strings_add(arguments, NULL);
	if (job->submission->dry_run) {
		print_words(stdout, arguments->items, arguments->count - 1);
		putchar('\n');
		snprintf(id, JOB_ID_SIZE, "ID");
	} else {
		status = bf_process_run(&(struct bf_process){ .arguments = arguments->items },
					&output, error);
	}
	if (status == BF_PROCESS_MISSING)
		status = bf_fail(error, BF_EXIT_ENVIRONMENT,
				 "this host has no sbatch; without Slurm, run `badflow sweep "
				 "--shard I/N` on each host, and then `badflow merge`");
	else if (output && !find_id(output, id))
		status = bf_fail(error, BF_EXIT_ENVIRONMENT, "Slurm refused the job: %.*s",
				 (int)strcspn(output, "\n"), output);
	free(output);
	bf_strings_free(arguments);
	return status;
}

static void add_words(struct bf_strings *arguments, const char *const *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		bf_strings_add(arguments, words[i]);
}

static int submit_tasks(const struct job *job, char id[JOB_ID_SIZE], struct bf_error *error)
{
	const struct bf_submission *submission = job->submission;
	const char *words[] = { "sbatch",
				"--parsable",
				"--requeue",
				"--open-mode=append",
				BF_PATH("--job-name=badflow-%s", submission->command.items[0]),
				BF_PATH("--array=1-%u", submission->tasks),
				BF_PATH("--output=%s/logs/%%a.log", job->folder) };
	const char *script = BF_PATH("%s/task.sh", job->folder);
	struct bf_strings arguments = { 0 };

	add_words(&arguments, words, BF_COUNT(words));
	add_words(&arguments, submission->sbatch.items, submission->sbatch.count);
	if (submission->two_nodes)
		bf_strings_add(&arguments, "--nodes=2");
	bf_strings_add(&arguments, script);
	return sbatch(job, &arguments, id, error);
}

/* It gets the user's options too, since a site may insist on an account or a partition. */
static int submit_merge(const struct job *job, const char *array, struct bf_error *error)
{
	const char *words[] = { "--job-name=badflow-merge",
				BF_PATH("--dependency=afterany:%s", array),
				BF_PATH("--output=%s/logs/merge.log", job->folder) };
	const char *script = BF_PATH("%s/merge.sh", job->folder);
	struct bf_strings arguments = { 0 };
	char id[JOB_ID_SIZE];

	add_words(&arguments, (const char *[]){ "sbatch", "--parsable" }, 2);
	add_words(&arguments, job->submission->sbatch.items, job->submission->sbatch.count);
	add_words(&arguments, words, BF_COUNT(words));
	if (job->submission->wait)
		bf_strings_add(&arguments, "--wait");
	bf_strings_add(&arguments, script);
	return sbatch(job, &arguments, id, error);
}

static void print_merge_log(const struct job *job)
{
	struct bf_error ignored;
	char *log = bf_file_read(BF_PATH("%s/logs/merge.log", job->folder), MAX_TEXT_BYTES, NULL,
				 &ignored);

	fputs(log ?: "", stdout);
	free(log);
}

int bf_submit(const struct bf_submission *submission, struct bf_error *error)
{
	struct job job = { .submission = submission };
	char id[JOB_ID_SIZE];
	int status;

	if (lay_out(&job, error) || submit_tasks(&job, id, error))
		return -1;
	if (!submission->dry_run)
		bf_say(stdout, BF_PLAIN,
		       "Submitted job %s with %u tasks. The result will be in %s/merged; until "
		       "then, `badflow report %s` shows it so far.",
		       id, submission->tasks, submission->folder, submission->folder);
	status = submit_merge(&job, id, error);
	if (status >= 0 && submission->wait && !submission->dry_run)
		print_merge_log(&job);
	return BF_MIN(status, BF_EXIT_ENVIRONMENT);
}
