/* Keys and identities, and findings made from what the judge and the supervisor saw. */
#include "harness/results/finding.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <xxhash.h>

#include "harness/host/host.h"
#include "harness/trigger/circumstances.h"
#include "src/util/terminal.h"
#include "src/vnic/control.h"

#define NO_CIRCUMSTANCES "none"

/* For each law: the kind of its findings, and what they take on trust from a virtual NIC. */
static const struct {
	const char *kind, *model;
} laws[] = {
	[BF_LAW_EXPECTATION] = { "expectation", "what it makes of this program" },
	[BF_LAW_COMPLETION] = { "completion", "how it reads WQEs and writes CQEs" },
	[BF_LAW_STATUS] = { "status", "how it reads WQEs and which status it gives them" },
	[BF_LAW_MEMORY] = { "memory", "how it reads WQEs and moves their data" },
	[BF_LAW_RETURN] = { "return", "its limits, and which commands it refuses" },
	[BF_LAW_STATE] = { "state", "when it changes QP states and raises events" },
	[BF_LAW_RESOURCES] = { "resources", "which commands it refuses, and its count of objects" },
};

void bf_set_text(char *array, size_t size, const char *text)
{
	size_t length = BF_MIN(strlen(text), size - 1);

	memmove(array, text, length);
	array[length] = '\0';
}

void bf_finding_log(struct bf_finding *finding, const char *text)
{
	size_t used = strlen(finding->log);
	size_t length = strlen(text);

	if (length)
		snprintf(finding->log + used, sizeof(finding->log) - used, "%s%s", text,
			 text[length - 1] == '\n' ? "" : "\n");
}

struct bf_finding *bf_findings_add(struct bf_findings *findings, const struct bf_finding *finding)
{
	findings->items = bf_reserve(findings->items, &findings->capacity, findings->count + 1,
				     sizeof(*finding));
	findings->items[findings->count] = *finding;
	return &findings->items[findings->count++];
}

struct bf_finding *bf_findings_find(const struct bf_findings *findings, const char *id)
{
	for (size_t i = 0; i < findings->count; i++)
		if (!strcmp(findings->items[i].id, id))
			return &findings->items[i];
	return NULL;
}

void bf_findings_free(struct bf_findings *findings)
{
	free(findings->items);
	*findings = (struct bf_findings){ 0 };
}

void bf_key_id(const struct bf_key *key, char id[BF_FINDING_ID_SIZE])
{
	char text[sizeof(*key)];
	int length = snprintf(text, sizeof(text), "%s\n%s\n%s\n%s\n%s\n%s", key->provider,
			      key->operation, key->check, key->fault, key->expected, key->observed);

	snprintf(id, BF_FINDING_ID_SIZE, "%012llx",
		 (unsigned long long)(XXH3_64bits(text, length) >> 16));
}

bool bf_finding_is_of_trigger(const struct bf_finding *finding)
{
	char id[BF_FINDING_ID_SIZE];

	bf_key_id(&finding->key, id);
	return strcmp(id, finding->id) != 0;
}

bool bf_key_is_crash(const struct bf_key *key)
{
	return !strcmp(key->check, "crash") || !strcmp(key->check, "sanitizer") ||
	       !strcmp(key->check, "hang");
}

bool bf_key_is_of(const struct bf_key *key, const char *check)
{
	size_t length = strlen(check);

	return !strncmp(key->check, check, length) &&
	       (!key->check[length] || key->check[length] == '.');
}

bool bf_key_is_of_receive(const struct bf_key *key)
{
	return !strcmp(key->operation, "post_recv") || !strcmp(key->operation, "post_srq_recv");
}

bool bf_key_has_fault(const struct bf_key *key)
{
	return key->fault[0] && strcmp(key->fault, NO_CIRCUMSTANCES) != 0;
}

static bool list_has(const char *list, const char *word, size_t length)
{
	while (*list) {
		size_t item = strcspn(list, ",");

		if (item == length && !memcmp(list, word, length))
			return true;
		list += item + (list[item] == ',');
	}
	return false;
}

static bool is_subset(const char *fewer, const char *more)
{
	while (*fewer) {
		size_t item = strcspn(fewer, ",");

		if (!list_has(more, fewer, item))
			return false;
		fewer += item + (fewer[item] == ',');
	}
	return true;
}

static bool equal_but_for_fault(const struct bf_key *a, const struct bf_key *b)
{
	return !strcmp(a->check, b->check) && !strcmp(a->operation, b->operation) &&
	       !strcmp(a->observed, b->observed) && !strcmp(a->expected, b->expected) &&
	       !strcmp(a->provider, b->provider);
}

/* "none" counts as a circumstance here, or one unexplained crash would stand for all others. */
bool bf_key_covers(const struct bf_key *general, const struct bf_key *key)
{
	if (!equal_but_for_fault(general, key))
		return false;
	if (bf_key_is_crash(key))
		return is_subset(general->fault, key->fault);
	return !strcmp(general->fault, key->fault);
}

bool bf_key_avoidance(const struct bf_key *key, struct bf_avoidance *avoidance)
{
	int wanted = 1;

	*avoidance = (struct bf_avoidance){ .op = bf_operation_find(key->operation,
								    strlen(key->operation)) };
	for (const char *comma = key->fault; (comma = strchr(comma, ',')); comma++)
		wanted++;
	for (unsigned bit = 0; bit < BF_MAX_CIRCUMSTANCES; bit++) {
		const char *name = bf_circumstance_name(bit);

		if (name && list_has(key->fault, name, strlen(name)))
			avoidance->circumstances |= BF_BIT(bit);
	}
	return bf_key_is_crash(key) && avoidance->op != BF_OP_COUNT &&
	       __builtin_popcountll(avoidance->circumstances) == wanted;
}

bool bf_finding_repeats(const struct bf_finding *finding, const struct bf_finding *earlier)
{
	if (finding->known || earlier->known)
		return !strcmp(finding->id, earlier->id);
	if (bf_key_covers(&earlier->key, &finding->key))
		return true;
	return finding->site[0] && !strcmp(finding->site, earlier->site) &&
	       equal_but_for_fault(&earlier->key, &finding->key);
}

struct bf_finding *bf_finding_adopt(struct bf_finding *finding, const struct bf_findings *earlier)
{
	struct bf_finding *best = bf_findings_find(earlier, finding->id);

	if (best)
		return best;
	for (size_t i = 0; i < earlier->count; i++)
		if (bf_finding_repeats(finding, &earlier->items[i]) &&
		    (!best || strcmp(earlier->items[i].id, best->id) < 0))
			best = &earlier->items[i];
	if (best) {
		finding->key = best->key;
		BF_SET_TEXT(finding->id, best->id);
	}
	return best;
}

static int compare_words(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

void bf_circumstances_sort(char *list, size_t size)
{
	char *copy = bf_strdup(list), *rest = NULL;
	char *words[BF_MAX_CIRCUMSTANCES];
	size_t count = 0, used = 0;

	for (char *word = strtok_r(copy, ", ", &rest); word && count < BF_COUNT(words);
	     word = strtok_r(NULL, ", ", &rest))
		words[count++] = word;
	qsort(words, count, sizeof(*words), compare_words);
	bf_set_text(list, size, NO_CIRCUMSTANCES);
	for (size_t i = 0; i < count && used < size; i++)
		used += snprintf(list + used, size - used, "%s%s", i ? "," : "", words[i]);
	free(copy);
}

void bf_finding_quote(struct bf_finding *finding, const char *program)
{
	for (unsigned line = 1; program && line < finding->line; line++)
		program = strchr(program, '\n') ? strchr(program, '\n') + 1 : NULL;
	if (program && finding->line)
		snprintf(finding->statement, sizeof(finding->statement), "%.*s",
			 (int)strcspn(program, "\n"), program);
}

const struct bf_statement *bf_finding_statement(const struct bf_finding *finding,
						const struct bf_program *program)
{
	size_t index = (size_t)finding->line - bf_program_first_line(program);

	return index < program->statement_count ? &program->statements[index] : NULL;
}

static void print_option(FILE *out, const char *name, const char *value)
{
	if (!value)
		return;
	fprintf(out, "%s%s ", ftell(out) ? " " : "", name);
	bf_print_quoted(out, value);
}

void bf_finding_set_options(struct bf_finding *finding, const struct bf_target *target)
{
	size_t length;
	char *text;
	FILE *out = bf_text_open(&text, &length);

	print_option(out, "-d", target->device);
	if (target->like_hardware)
		fprintf(out, " --like-hardware %u", target->like_hardware);
	if (target->port > 1)
		fprintf(out, " -i %u", target->port);
	if (target->gid_index >= 0)
		fprintf(out, " -x %d", target->gid_index);
	if (target->pkey_index >= 0)
		fprintf(out, " --pkey-index %d", target->pkey_index);
	print_option(out, "--peer-host", target->peer_host.name);
	if (bf_peer_is_lossy(&target->peer_host))
		fputs(" --lossy", out);
	print_option(out, "--peer-dev", target->peer_device);
	print_option(out, "--profile", target->profile);
	if (target->exclusive)
		fputs(" --exclusive", out);
	/* Last, since a bundle cuts it off. */
	print_option(out, "--peer-command", target->peer_host.command);
	fclose(out);
	BF_SET_TEXT(finding->options, text);
	free(text);
}

void bf_finding_init(struct bf_finding *finding, const struct bf_device *device, const char *kind,
		     const struct bf_key *key)
{
	const struct bf_far_device *far = &device->far;

	*finding = (struct bf_finding){
		.key = *key, .count = 1, .reproduced = 1, .tries = 1, .time = time(NULL)
	};
	BF_SET_TEXT(finding->key.provider, device->provider);
	BF_SET_TEXT(finding->kind, kind);
	BF_SET_TEXT(finding->device, device->name);
	snprintf(finding->options, sizeof(finding->options), "-d %s", device->name);
	if (far->host[0])
		snprintf(finding->peer, sizeof(finding->peer),
			 "%s on %.60s; rdma-core %s; kernel %s; firmware %s", far->name, far->host,
			 far->library, far->kernel, far->firmware);
	if (bf_has_real_driver_on_model(device))
		BF_SET_TEXT(finding->model, "its firmware, which is a model under the real driver");
	bf_key_id(&finding->key, finding->id);
}

void bf_finding_take_defects_id(struct bf_finding *finding)
{
	struct bf_key defect = finding->is_of_one_host ? finding->key : (struct bf_key){ 0 };

	BF_SET_TEXT(defect.provider, finding->key.provider);
	BF_SET_TEXT(defect.check, "defect");
	BF_SET_TEXT(defect.fault, finding->defect);
	bf_key_id(&defect, finding->id);
}

void bf_finding_forget(struct bf_finding *finding)
{
	finding->known = finding->presumed = finding->is_of_one_host = false;
	finding->reason[0] = finding->defect[0] = '\0';
	bf_key_id(&finding->key, finding->id);
}

void bf_finding_from_observation(struct bf_finding *finding, const struct bf_device *device,
				 const struct bf_observation *observation)
{
	const struct bf_violation *violation = &observation->violation;
	bool is_event = violation->law == BF_LAW_STATE && strstr(violation->check, "event");
	struct bf_key key = { 0 };

	BF_SET_TEXT(key.operation, violation->operation);
	BF_SET_TEXT(key.check, violation->check);
	BF_SET_TEXT(key.fault, violation->fault);
	BF_SET_TEXT(key.expected, violation->expected);
	BF_SET_TEXT(key.observed, violation->observed);
	bf_finding_init(finding, device, is_event ? "event" : laws[violation->law].kind, &key);
	BF_SET_TEXT(finding->title, violation->title);
	BF_SET_TEXT(finding->detail, violation->detail);
	BF_SET_TEXT(finding->basis, violation->basis ?: "");
	finding->has_standing = true;
	finding->standing = violation->standing;
	finding->line = violation->line;
	finding->late = violation->late;
	finding->candidates = observation->candidates;
	finding->layer = violation->layer;
	if (bf_vnic_is_device(device->name)) {
		bool has_sources = device->features & (BF_BIT(BF_HAS_MLX5) | BF_BIT(BF_HAS_EFA));

		BF_SET_TEXT(
			finding->model,
			violation->law == BF_LAW_STATUS && !has_sources
				? "which status a fault earns, which no source gives for this chip"
				: laws[violation->law].model);
		/* The device is ours. */
		if (finding->layer == BF_LAYER_DEVICE)
			finding->layer = BF_LAYER_BADFLOW;
	}
}

bool bf_finding_to_violation(const struct bf_finding *finding, struct bf_violation *violation)
{
	const char *kind = strcmp(finding->kind, "event") ? finding->kind : laws[BF_LAW_STATE].kind;
	size_t law = 0;

	while (law < BF_COUNT(laws) && strcmp(laws[law].kind, kind) != 0)
		law++;
	*violation = (struct bf_violation){ .law = law,
					    .standing = finding->standing,
					    .line = finding->line,
					    .layer = finding->layer,
					    .late = finding->late };
	BF_SET_TEXT(violation->operation, finding->key.operation);
	BF_SET_TEXT(violation->check, finding->key.check);
	BF_SET_TEXT(violation->basis, finding->basis);
	BF_SET_TEXT(violation->fault, finding->key.fault);
	BF_SET_TEXT(violation->expected, finding->key.expected);
	BF_SET_TEXT(violation->observed, finding->key.observed);
	BF_SET_TEXT(violation->title, finding->title);
	BF_SET_TEXT(violation->detail, finding->detail);
	return law < BF_COUNT(laws);
}

static void blame_host(struct bf_finding *finding, bool is_far)
{
	if (finding->peer[0])
		finding->blames = is_far ? BF_BLAME_PEER : BF_BLAME_LOCAL;
}

void bf_finding_from_report(struct bf_finding *finding, const struct bf_device *device,
			    const struct bf_host_report *report)
{
	struct bf_key key = { .operation = "host", .fault = "none", .expected = "no report" };

	BF_SET_TEXT(key.check, report->check);
	BF_SET_TEXT(key.observed, report->subject);
	bf_finding_init(finding, device, "kernel", &key);
	BF_SET_TEXT(finding->title, report->title);
	blame_host(finding, report->is_far);
	bf_finding_log(finding, report->text ?: "");
	finding->layer = report->in_device ? BF_LAYER_DEVICE : BF_LAYER_UNKNOWN;
}

static void name_circumstances(char *list, size_t size, uint64_t circumstances)
{
	size_t used = 0;

	for (unsigned bit = 0; bit < BF_MAX_CIRCUMSTANCES && used < size; bit++)
		if (circumstances & BF_BIT(bit) && bf_circumstance_name(bit))
			used += snprintf(list + used, size - used, "%s,",
					 bf_circumstance_name(bit));
	bf_circumstances_sort(list, size);
}

void bf_finding_from_crash(struct bf_finding *finding, const struct bf_device *device,
			   const struct bf_breadcrumb *breadcrumb, const char *check,
			   const char *observed)
{
	struct bf_key key = { .expected = "return" };
	bool in_call = breadcrumb->in_library && breadcrumb->op < BF_OP_COUNT;
	const char *verb = !strcmp(check, "crash") ? "dies of " : "trips ";
	bool is_hang = !strcmp(check, "hang");
	char circumstances[96] = "";

	/* Outside a call the last operation has no part in it, and must not match a known crash. */
	BF_SET_TEXT(key.operation, in_call ? bf_operations[breadcrumb->op].name : "harness");
	BF_SET_TEXT(key.check, check);
	BF_SET_TEXT(key.observed, observed);
	name_circumstances(key.fault, sizeof(key.fault), in_call ? breadcrumb->circumstances : 0);
	bf_finding_init(finding, device, check, &key);
	if (strcmp(key.fault, NO_CIRCUMSTANCES) != 0)
		snprintf(circumstances, sizeof(circumstances), " with %.80s", key.fault);
	snprintf(finding->title, sizeof(finding->title), "%s %s%.48s%s",
		 in_call ? key.operation : "between library calls, the process",
		 is_hang ? "never returns" : verb, is_hang ? "" : observed, circumstances);
	finding->line = breadcrumb->line;
	blame_host(finding, breadcrumb->is_far);
	if (!in_call && !is_hang)
		finding->layer = BF_LAYER_BADFLOW;
	if (bf_vnic_is_device(device->name))
		BF_SET_TEXT(finding->model, "its limits, and its answers to the calls so far");
}
