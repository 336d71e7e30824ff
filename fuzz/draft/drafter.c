#include "fuzz/draft/drafter.h"

#include <stdlib.h>
#include <string.h>

#include "fuzz/draft/entry.h"
#include "fuzz/draft/probe.h"
#include "fuzz/engine/shared_state.h"
#include "fuzz/minimizer/on_device.h"
#include "src/util/json.h"

#define MINIMIZE_SECONDS 20
#define VIRTUAL_HANG_SECONDS 0.3
#define MOST_ENTRIES_OF_A_PROGRAM 8
#define MOST_REPRODUCERS 12
#define VIRTUAL_MUTANTS 4000
#define REAL_MUTANTS 40
#define MUTANT_SECONDS 20
#define MUTANT_GENERATIONS 5
#define MOST_STRAYS 8 /* mutants of one finding that need entries or patterns of their own */
#define MOST_CHECKS 4 /* with more, any symptom can follow */

struct bf_drafter {
	json_t *entries;
	size_t inherited; /* the first so many are not its own */
	struct bf_findings accepted;
	struct bf_worker *worker;
	struct bf_profile *profile;
	struct bf_baseline baseline; /* as the entries stand */
	struct bf_known_defects *defects;
	struct bf_job job;
	struct bf_texts strays;
	bool is_at_stray;
	struct bf_error *error;
};

static bool is_virtual(const struct bf_drafter *drafter)
{
	return bf_worker_device(drafter->worker)->features & BF_BIT(BF_HAS_VIRTUAL);
}

/* Entries are only ever added at the end or taken from there, so the others keep their states. */
static int reload(struct bf_drafter *drafter)
{
	json_t *document =
		json_pack("{si sO}", "format", BF_BASELINE_FORMAT, "entries", drafter->entries);
	char *text = json_dumps(document, 0);
	struct bf_known_defects *old = drafter->defects;
	int status;

	json_decref(document);
	bf_baseline_free(&drafter->baseline);
	status = bf_baseline_parse(&drafter->baseline, text, strlen(text), "the draft",
				   drafter->error);
	free(text);
	drafter->defects =
		status ? NULL
		       : bf_known_defects_new(&drafter->baseline, bf_worker_device(drafter->worker),
					      NULL, drafter->error);
	for (size_t i = 0; old && drafter->defects && i < drafter->defects->count; i++)
		drafter->defects->items[i].state =
			i < old->count ? old->items[i].state : BF_ENTRY_SHOWN;
	bf_known_defects_free(old);
	return drafter->defects ? 0 : -1;
}

struct bf_drafter *bf_drafter_new(const struct bf_target *target, json_t *entries,
				  const struct bf_findings *findings, struct bf_error *error)
{
	struct bf_drafter *drafter = bf_alloc(1, sizeof(*drafter));
	struct bf_runner runner;

	*drafter = (struct bf_drafter){ entries, json_array_size(entries),
					.worker = bf_worker_new(target, error), .error = error };
	for (size_t i = 0; i < findings->count; i++)
		bf_finding_forget(bf_findings_add(&drafter->accepted, &findings->items[i]));
	runner = bf_worker_runner(drafter->worker);
	if (drafter->worker)
		drafter->profile =
			bf_profile_load(bf_worker_device(drafter->worker), target->profile, error);
	if (!drafter->profile || reload(drafter) ||
	    bf_known_try_all(drafter->defects, &runner, error)) {
		bf_drafter_free(drafter);
		return NULL;
	}
	drafter->job.hang_seconds = is_virtual(drafter) ? VIRTUAL_HANG_SECONDS : 0;
	return drafter;
}

void bf_drafter_free(struct bf_drafter *drafter)
{
	if (!drafter)
		return;
	bf_worker_free(drafter->worker);
	if (drafter->profile)
		bf_profile_free(drafter->profile);
	bf_known_defects_free(drafter->defects);
	bf_baseline_free(&drafter->baseline);
	bf_texts_free(&drafter->strays);
	bf_findings_free(&drafter->accepted);
	free(drafter);
}

/* Mutants are many, and what one does to the process is among the symptoms that are sought. */
static int run_in_used_process(void *worker, const struct bf_program *program,
			       const struct bf_job *job, struct bf_attempt *attempt,
			       struct bf_error *error)
{
	return bf_worker_run(worker, program, job, attempt, error);
}

static int conclude(struct bf_drafter *drafter, const struct bf_program *program,
		    struct bf_runner runner, struct bf_job job, struct bf_conclusions *conclusions)
{
	struct bf_experiment experiment = { drafter->defects, runner, program, job,
					    .tries_repairs = true };

	bf_job_protect_host(&experiment.job, drafter->defects);
	return bf_experiment_run(&experiment, conclusions, drafter->error);
}

static struct bf_known_defect *defect_of(const struct bf_drafter *drafter, const json_t *entry)
{
	struct bf_known_defect *defect = drafter->defects->items;

	while (strcmp(defect->entry->name ?: "", bf_json_string(entry, "name")) != 0)
		defect++;
	return defect;
}

/* Returns 1 if the program, as the entry's only reproducer, would make it count. */
static int reproduces(struct bf_drafter *drafter, const json_t *entry, const char *program)
{
	struct bf_runner runner = bf_worker_runner(drafter->worker);
	struct bf_known_defect defect = *defect_of(drafter, entry);
	struct bf_known alone = *defect.entry;

	alone.programs = (struct bf_strings){ &program, .count = 1 };
	defect.entry = &alone;
	defect.state = BF_ENTRY_UNTRIED;
	bf_worker_refresh(drafter->worker);
	return bf_known_try(drafter->defects, &defect, &runner, drafter->error)
		       ?: defect.state == BF_ENTRY_SHOWN;
}

static int add_reproducers(struct bf_drafter *drafter, json_t *entry,
			   const struct bf_texts *programs)
{
	size_t count = json_array_size(json_object_get(entry, "program"));
	int shows = 0;

	for (size_t i = 0; i < programs->count && count < MOST_REPRODUCERS && shows >= 0; i++) {
		shows = reproduces(drafter, entry, programs->items[i]);
		if (shows > 0)
			count = bf_entry_add_value(entry, "program", programs->items[i]);
	}
	return BF_MIN(shows, 0);
}

/* The pattern's arguments go back to their defaults, unless that changes the request. */
static void set_repair(json_t *entry, const struct bf_draft_pattern *pattern)
{
	for (const struct bf_draft_term *term = pattern->terms;
	     term < pattern->terms + pattern->count; term++) {
		if (!term->field || term->path[0] || term->is_idle || term->field == BF_F_OP ||
		    term->field == BF_F_STATE)
			continue;
		json_object_set_new(entry, "repair",
				    json_sprintf("%s=default", bf_fields[term->field].name));
		return;
	}
}

/* Gives the entry the trigger if that explains the program: with a repair, or else without. */
static int try_trigger(struct bf_drafter *drafter, json_t *entry, const char *program)
{
	int shows = reload(drafter) ?: reproduces(drafter, entry, program);

	if (shows || json_object_del(entry, "repair"))
		return shows;
	return reload(drafter) ?: reproduces(drafter, entry, program);
}

static bool is_accepted(const struct bf_drafter *drafter, const struct bf_finding *finding)
{
	for (size_t i = 0; i < drafter->accepted.count; i++)
		if (bf_finding_repeats(finding, &drafter->accepted.items[i]) ||
		    bf_finding_repeats(&drafter->accepted.items[i], finding))
			return true;
	return false;
}

static void keep_other_program(struct bf_drafter *drafter, const char *text)
{
	if (drafter->strays.count < MOST_STRAYS)
		bf_texts_add(&drafter->strays, bf_strdup(text));
}

/* Beside an exact symptom, another one needs an entry of its own. */
static void note_symptom(struct bf_drafter *drafter, struct bf_finding symptom, const char *text,
			 json_t *seen)
{
	bf_finding_forget(&symptom);
	if (!bf_entry_is_exact(seen)) {
		bf_entry_add_value(seen, "check", symptom.key.check);
		if (json_object_get(seen, "observed"))
			bf_entry_add_value(seen, "observed", symptom.key.observed);
	} else if (!is_accepted(drafter, &symptom)) {
		bf_findings_add(&drafter->accepted, &symptom);
		keep_other_program(drafter, text);
	}
}

/* Notes the symptoms that a mutant has by the entry's trigger, and keeps one that escapes it. */
static int try_mutant(struct bf_drafter *drafter, const json_t *entry, const char *text,
		      json_t *seen)
{
	struct bf_job job = { bf_fuzz_execution(false), .hang_seconds = drafter->job.hang_seconds };
	struct bf_conclusions conclusions = { 0 };
	struct bf_program program = { 0 };
	const struct bf_conclusion *stray;
	int status;

	job.execution.repairs =
		bf_known_triggers(drafter->defects) & ~defect_of(drafter, entry)->trigger;
	status = bf_program_parse(&program, text, strlen(text), "a mutant", drafter->error)
			 ?: conclude(drafter, &program,
				     (struct bf_runner){ run_in_used_process, drafter->worker },
				     job, &conclusions);
	for (size_t i = 0; i < conclusions.count; i++) {
		const struct bf_conclusion *next = &conclusions.items[i];

		if (strcmp(next->finding.defect, bf_json_string(entry, "name")) != 0)
			continue;
		note_symptom(drafter, next->finding, text, seen);
		for (size_t j = 0; j < next->others.count; j++)
			note_symptom(drafter, next->others.items[j], text, seen);
	}
	stray = bf_first_new(&conclusions);
	if (stray && is_accepted(drafter, &stray->finding) && !bf_entry_is_exact(seen))
		keep_other_program(drafter, text);
	bf_conclusions_free(&conclusions);
	bf_program_free(&program);
	return status;
}

/* A campaign will meet the defect in other surroundings, where it may have other symptoms. */
static int survey_symptoms(struct bf_drafter *drafter, json_t *entry,
			   const struct bf_texts *programs)
{
	json_t *seen = json_deep_copy(entry);
	uint64_t features = bf_worker_device(drafter->worker)->features;
	uint64_t deadline = bf_now() + MUTANT_SECONDS * 1000000000ULL;
	unsigned count = is_virtual(drafter) ? VIRTUAL_MUTANTS : REAL_MUTANTS;
	char text[BF_MAX_INPUT_BYTES];
	int status;

	json_object_del(entry, "check");
	bf_entry_open_symptom(entry);
	status = reload(drafter);
	for (unsigned i = 0; i < count && !status && bf_now() < deadline; i++) {
		const char *first = programs->items[i / MUTANT_GENERATIONS % programs->count];
		const char *parent = i % MUTANT_GENERATIONS ? text : first;

		text[bf_mutate((struct bf_text){ parent, strlen(parent) }, (struct bf_text){ 0 },
			       (struct bf_mutator_device){ .features = features }, i, text,
			       sizeof(text) - 1)] = '\0';
		status = try_mutant(drafter, entry, text, seen);
	}
	if (json_array_size(json_object_get(seen, "check")) <= MOST_CHECKS)
		bf_entry_restore(entry, seen);
	json_decref(seen);
	bf_worker_refresh(drafter->worker);
	return status ?: reload(drafter);
}

/* An entry of its own that has the same symptom and mends it in the same way, or NULL. */
static json_t *find_same_trigger(const struct bf_drafter *drafter, const json_t *entry)
{
	for (size_t i = drafter->inherited; i + 1 < json_array_size(drafter->entries); i++) {
		json_t *other = json_array_get(drafter->entries, i);

		if (json_object_get(other, "trigger") && !bf_entry_is_exact(other) &&
		    !strcmp(bf_json_string(other, "reason"), bf_json_string(entry, "reason")) &&
		    !strcmp(bf_json_string(other, "repair"), bf_json_string(entry, "repair")))
			return other;
	}
	return NULL;
}

/*
 * Whether the pattern says what is unusual about the call. It does not if plain traffic meets it,
 * or if the finding needs a fault that no fact stands for, such as a bad rkey.
 */
static bool is_narrow(const struct bf_draft_pattern *pattern, const struct bf_key *key)
{
	bool has_fault = !bf_key_is_crash(key) && strcmp(key->fault, "none") != 0;

	for (const struct bf_draft_term *term = pattern->terms;
	     term < pattern->terms + pattern->count; term++)
		if (!term->is_idle &&
		    (!has_fault || !term->field || bf_fields[term->field].type == BF_TYPE_NUMBER))
			return true;
	return false;
}

/* The entry keeps its exact symptom too, but for a run's own finding with a narrow trigger. */
static int add_trigger(struct bf_drafter *drafter, json_t **entry, const struct bf_probing *probing,
		       struct bf_texts *programs)
{
	json_t *plain = json_deep_copy(*entry), *same = NULL;
	struct bf_draft_pattern pattern;
	int shows = bf_pattern_propose(&probing->evidence, &pattern);

	if (shows)
		shows = bf_pattern_probe(probing, &pattern, programs, drafter->error)
				?: pattern.count > 0;
	if (shows > 0) {
		char *text = bf_pattern_text(&pattern);

		bf_entry_add_value(*entry, "trigger", text);
		free(text);
		set_repair(*entry, &pattern);
		if (is_narrow(&pattern, &probing->evidence.finding->key)) {
			same = find_same_trigger(drafter, *entry);
			if (!drafter->is_at_stray)
				bf_entry_open_symptom(*entry);
		}
		shows = try_trigger(drafter, *entry, programs->items[0]);
	}
	if (!shows) {
		bf_entry_restore(*entry, plain);
	} else if (shows > 0 && same) {
		bf_entry_add_value(same, "trigger", bf_json_string(*entry, "trigger"));
		json_array_remove(drafter->entries, json_array_size(drafter->entries) - 1);
		*entry = same;
	} else if (shows > 0 && !drafter->is_at_stray) {
		shows = survey_symptoms(drafter, *entry, programs);
	}
	json_decref(plain);
	return shows < 0 ? -1 : reload(drafter);
}

static int add_entry(struct bf_drafter *drafter, const struct bf_program *program,
		     const struct bf_conclusion *conclusion)
{
	struct bf_minimization minimization = { drafter->worker, drafter->defects,
						bf_conclusion_job(conclusion, drafter->job),
						conclusion->finding, MINIMIZE_SECONDS };
	struct bf_probing probing = { .runner = bf_worker_runner(drafter->worker),
				      .job = minimization.job };
	struct bf_attempt attempt = { 0 };
	struct bf_texts programs = { 0 };
	struct bf_program small = { 0 };
	const struct bf_finding *shown;
	json_t *entry;
	int status;

	bf_program_copy(&small, program);
	small.needs = small.shuns = 0;
	bf_job_protect_host(&probing.job, drafter->defects);
	probing.job.trace = true;
	status = bf_minimize_on_device(&minimization, &small, drafter->error)
			 ?: probing.runner.run(drafter->worker, &small, &probing.job, &attempt,
					       drafter->error);
	shown = bf_findings_show(&attempt.findings, &minimization.finding);
	entry = bf_entry_append(drafter->entries, &minimization.finding);
	bf_texts_add(&programs, bf_program_text(&small, NULL));
	probing.evidence =
		(struct bf_draft_evidence){ &small, shown, attempt.trace, drafter->profile,
					    bf_worker_device(drafter->worker) };
	status = status
			 ?: shown ? add_trigger(drafter, &entry, &probing, &programs)
				  : reload(drafter);
	status = status ?: add_reproducers(drafter, entry, &programs);
	bf_texts_free(&programs);
	bf_attempt_free(&attempt);
	bf_program_free(&small);
	return status;
}

/* A smaller program would fail the line for want of what it has lost, so this one stays whole. */
static int add_failed_line(struct bf_drafter *drafter, const struct bf_program *program,
			   const struct bf_finding *finding)
{
	json_t *entry = bf_entry_append(drafter->entries, finding);
	struct bf_texts programs = { 0 };
	int status;

	bf_texts_add(&programs, bf_program_text(program, NULL));
	status = reload(drafter) ?: add_reproducers(drafter, entry, &programs);
	bf_texts_free(&programs);
	return status;
}

static const struct bf_conclusion *next_to_accept(const struct bf_drafter *drafter,
						  const struct bf_conclusions *conclusions,
						  bool takes_any)
{
	for (size_t i = 0; i < conclusions->count; i++)
		if (!conclusions->items[i].finding.known &&
		    (takes_any || is_accepted(drafter, &conclusions->items[i].finding)))
			return &conclusions->items[i];
	return NULL;
}

/* What a program shows once its first finding is known would be the next run's new finding. */
static int explain(struct bf_drafter *drafter, const struct bf_finding *finding, const char *text)
{
	struct bf_conclusions conclusions = { 0 };
	struct bf_program program = { 0 };
	int status = bf_program_parse(&program, text, strlen(text), "program.bf", drafter->error);
	bool shows = false;

	for (unsigned i = 0; i < MOST_ENTRIES_OF_A_PROGRAM && !status; i++) {
		const struct bf_conclusion *next;

		status = conclude(drafter, &program, bf_worker_runner(drafter->worker),
				  drafter->job, &conclusions);
		shows |= finding && bf_conclusions_find(&conclusions, finding);
		next = status ? NULL : next_to_accept(drafter, &conclusions, shows);
		shows |= next && finding;
		if (!next)
			break;
		status = strcmp(next->finding.kind, "expectation")
				 ? add_entry(drafter, &program, next)
				 : add_failed_line(drafter, &program, &next->finding);
	}
	bf_conclusions_free(&conclusions);
	bf_program_free(&program);
	return status ?: shows;
}

int bf_drafter_explain(struct bf_drafter *drafter, const struct bf_finding *finding,
		       const char *program, struct bf_error *error)
{
	int shows;

	drafter->error = error;
	drafter->is_at_stray = false;
	shows = explain(drafter, finding, program);
	drafter->is_at_stray = true;
	for (size_t i = 0; i < drafter->strays.count && shows >= 0; i++)
		shows = explain(drafter, NULL, drafter->strays.items[i]) < 0 ? -1 : shows;
	bf_texts_free(&drafter->strays);
	return shows;
}
