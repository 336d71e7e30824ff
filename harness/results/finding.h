/* Findings: what makes two of them one defect, and how they are stored and shown. */
#ifndef BF_HARNESS_RESULTS_FINDING_H
#define BF_HARNESS_RESULTS_FINDING_H

#include <jansson.h>

#include "harness/executor/executor.h"

#define BF_FINDING_FORMAT 1
#define BF_FINDING_ID_SIZE 13
#define BF_DEFECT_NAME_SIZE 64

/*
 * Classes only: no address or count. Where the process ended, `check` is "crash", "sanitizer" or
 * "hang", `observed` is the signal or the kind of report, and `fault` holds the circumstances,
 * sorted and joined by commas, or "none".
 */
struct bf_key {
	char provider[32];
	char operation[40];
	char check[40];
	char fault[512];
	char expected[96];
	char observed[96];
};

/* Which of two hosts. 0 if there is one, or that has not been asked. */
enum bf_blame {
	BF_BLAME_LOCAL = 1 << BF_SIDE_LOCAL,
	BF_BLAME_PEER = 1 << BF_SIDE_PEER,
	BF_BLAME_BOTH = BF_BLAME_LOCAL | BF_BLAME_PEER,
	BF_BLAME_UNKNOWN = 1 << BF_SIDES, /* neither shows it by itself */
};

/* Plain data, so it may be copied and sent between processes. */
struct bf_finding {
	char id[BF_FINDING_ID_SIZE]; /* a hash of the key, or of a known defect with a trigger */
	struct bf_key key;
	char kind[16]; /* docs/run-folder.md lists them */
	enum bf_layer layer;
	enum bf_blame blames;
	enum bf_standing standing;
	bool has_standing; /* not if it needs no rule, or was saved by an older badflow */
	bool known;
	bool presumed;	     /* known by versions, where no reproducer or experiment could be run */
	bool late;	     /* it rests on a missed deadline */
	bool is_of_one_host; /* known by a symptom that the other of two hosts must not have; not
				saved */
	struct bf_candidates candidates; /* not saved */
	uint64_t count;			 /* how many cases or inputs met it */
	unsigned reproduced, tries;	 /* of its program, the first occurrence included */
	int64_t time;			 /* of the first occurrence, in seconds since 1970 */
	unsigned line;			 /* in the program's canonical text; 0 in teardown */
	char statement[256];
	char device[64];
	char peer[400]; /* the second host, its device and its versions; or "" */
	char library[64], kernel[96], firmware[64]; /* that showed it first; set when it is saved */
	char gone[400];	  /* if its program no longer shows it: with which versions */
	char name[256];	  /* of the case, or "" */
	char source[512]; /* PATH:LINE in the case's file, or "" */
	char title[200];
	char detail[512];
	char basis[128]; /* what the rule rests on */
	char model[256]; /* on a virtual NIC: the modelled behaviour that it depends on */
	char defect[BF_DEFECT_NAME_SIZE]; /* the name of the baseline's entry */
	char repairs[256]; /* the known defects that were repaired, joined by spaces */
	char reason[512];  /* the baseline's, if it is known */
	char options[512]; /* that a replay needs, quoted for the shell: "-d rxe0 -x 1" */
	char site[96];	   /* of a crash: LIBRARY+OFFSET of the innermost frame in rdma-core */
	char stack[3072];  /* a frame a line */
	char log[4096];	   /* what the kernel, the watchers and the libraries said */
};

/* All zeros is the empty list. */
struct bf_findings {
	struct bf_finding *items;
	size_t count, capacity;
};

/* Appends a copy, and returns it. Earlier pointers into the list go stale. */
struct bf_finding *bf_findings_add(struct bf_findings *findings, const struct bf_finding *finding);
struct bf_finding *bf_findings_find(const struct bf_findings *findings, const char *id);
void bf_findings_free(struct bf_findings *findings);

void bf_key_id(const struct bf_key *key, char id[BF_FINDING_ID_SIZE]);

/* Whether its id is that of a known defect with a trigger, and not that of its key. */
bool bf_finding_is_of_trigger(const struct bf_finding *finding);

/* Whether it is the key of a crash, sanitizer report or hang. */
bool bf_key_is_crash(const struct bf_key *key);

/* Whether its check is this one, or one of its aspects: "wqe.len" is of "wqe". */
bool bf_key_is_of(const struct bf_key *key, const char *check);
bool bf_key_is_of_receive(const struct bf_key *key);
bool bf_key_has_fault(const struct bf_key *key);

/* Whether the keys are equal, or are crashes alike but that `general` has fewer circumstances. */
bool bf_key_covers(const struct bf_key *general, const struct bf_key *key);

/* The calls that lead to a crash with this key. False if it is no crash or has no circumstances. */
bool bf_key_avoidance(const struct bf_key *key, struct bf_avoidance *avoidance);

/*
 * Whether a finding is the defect that an earlier one is: the earlier key covers it, or both crash
 * at one site. A known finding stands only for its own key, so that it hides nothing.
 */
bool bf_finding_repeats(const struct bf_finding *finding, const struct bf_finding *earlier);

/*
 * If it repeats one of the earlier findings, returns that and takes its key and id. The choice does
 * not depend on their order.
 */
struct bf_finding *bf_finding_adopt(struct bf_finding *finding, const struct bf_findings *earlier);

/* Copies text into an array, cut to fit. */
#define BF_SET_TEXT(array, text) bf_set_text(array, sizeof(array), text)
void bf_set_text(char *array, size_t size, const char *text);

/* Appends lines to the finding's log, as far as they fit. */
void bf_finding_log(struct bf_finding *finding, const char *text);

/* Rewrites a list of circumstances in its sorted form. */
void bf_circumstances_sort(char *list, size_t size);

/* The options with which a replay reaches the same target. */
void bf_finding_set_options(struct bf_finding *finding, const struct bf_target *target);

/* Starts a finding that has no violation or crash behind it, and gives it its id. */
void bf_finding_init(struct bf_finding *finding, const struct bf_device *device, const char *kind,
		     const struct bf_key *key);

/* Cheap, and free of I/O. */
void bf_finding_from_observation(struct bf_finding *finding, const struct bf_device *device,
				 const struct bf_observation *observation);

/* Gives a known finding an id that its key alone never has. */
void bf_finding_take_defects_id(struct bf_finding *finding);
/* Makes it a new finding again, with the id of its key. */
void bf_finding_forget(struct bf_finding *finding);

/* The other way. False if the finding is not the judge's or an `expect` line's. */
bool bf_finding_to_violation(const struct bf_finding *finding, struct bf_violation *violation);

struct bf_host_report;
void bf_finding_from_report(struct bf_finding *finding, const struct bf_device *device,
			    const struct bf_host_report *report);

/* `check` and `observed` are as in the key. */
void bf_finding_from_crash(struct bf_finding *finding, const struct bf_device *device,
			   const struct bf_breadcrumb *breadcrumb, const char *check,
			   const char *observed);

/* Sets the statement to the finding's line of a program's text, if there is one. */
void bf_finding_quote(struct bf_finding *finding, const char *program);
/* The statement on the finding's line, in the program that it came from, or NULL. */
const struct bf_statement *bf_finding_statement(const struct bf_finding *finding,
						const struct bf_program *program);

const char *bf_layer_name(enum bf_layer layer);

/* The entry of a device in a run.json, or NULL. */
const json_t *bf_device_facts(const json_t *facts, const char *name);
/* Unless it has versions, gives it those of `facts`, a run.json. */
void bf_finding_set_versions(struct bf_finding *finding, const json_t *facts);

json_t *bf_finding_to_json(const struct bf_finding *finding);

/* Reads FOLDER/finding.json. */
int bf_finding_load(struct bf_finding *finding, const char *folder, struct bf_error *error);

/* Appends all the findings of a run folder, in the order of their ids. */
int bf_findings_load(struct bf_findings *findings, const char *run, struct bf_error *error);

int bf_findings_load_from(struct bf_findings *findings, const char *parent, struct bf_error *error);
/* In a run folder: the findings that no longer show, and that no verdict counts. */
#define BF_GONE_FOLDER "gone"

/* The command that replays the finding stored at `path`, for the caller to free. */
char *bf_finding_replay_command(const struct bf_finding *finding, const char *path);

/* Prints it as a bug report. `path` is what to replay, or NULL. */
void bf_finding_print(FILE *out, const struct bf_finding *finding, const char *path);

#endif
