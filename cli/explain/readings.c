#include "cli/explain/readings.h"

#include <string.h>

#include "src/util/terminal.h"

/* From here on, a prov_errno of libfabric's EFA provider is not the device's. */
#define FIRST_LIBFABRIC_CODE 4096

static void print_heading(const struct bf_explanation *entry, enum bf_colour colour)
{
	if (entry->topic == BF_TOPIC_VENDOR)
		bf_say(stdout, colour, "%s vendor_err %u (%#x), with %s: %s [%s]", entry->provider,
		       entry->code, entry->code, entry->name, entry->meaning,
		       entry->source ?: "no source");
	else if (entry->topic == BF_TOPIC_SYNDROME)
		bf_say(stdout, colour,
		       "%s syndrome %#x, which the library reports as %s (status %u)",
		       entry->provider, entry->code, entry->name,
		       bf_explain_name(entry->name)->code);
	else
		bf_say(stdout, colour, "%s (%s %u): %s", entry->name,
		       entry->topic == BF_TOPIC_STATUS ? "status" : "event", entry->code,
		       entry->meaning);
}

void bf_explain_all(void)
{
	for (const struct bf_explanation *entry = bf_explanations; entry->name; entry++)
		print_heading(entry, BF_PLAIN);
}

static void print_causes(struct bf_explainer *explainer, const struct bf_explanation *entry)
{
	const struct bf_explanation *general = bf_explain_name(entry->name);

	if (explainer->told[general->topic] & BF_BIT(general->code))
		return;
	explainer->told[general->topic] |= BF_BIT(general->code);
	for (const char *cause = general->causes; *cause;) {
		int length = strcspn(cause, "\n");

		printf("  - %.*s\n", length, cause);
		cause += length + (cause[length] == '\n');
	}
}

static void print_entry(struct bf_explainer *explainer, const struct bf_explanation *entry)
{
	print_heading(entry, BF_BOLD);
	print_causes(explainer, entry);
}

/* Only mlx5's codes are ever printed in hex with no 0x. */
static bool is_hex_reading(const struct bf_explanation *entry, struct bf_number number)
{
	return entry->code == number.hex && number.hex != number.value && entry->provider &&
	       !strcmp(entry->provider, "mlx5");
}

static struct bf_number whole_number(const char *word)
{
	return strchr(word, ' ') ? (struct bf_number){ 0 } : bf_word_number(word);
}

bool bf_explain_knows(const char *word)
{
	struct bf_number number = whole_number(word);

	for (const struct bf_explanation *entry = bf_explanations; entry->name; entry++)
		if (number.is_given &&
		    (entry->code == number.value || is_hex_reading(entry, number)))
			return true;
	return bf_explain_name(word);
}

/* What is known of a number, beside its value. NULL stands for any. */
struct filter {
	unsigned topics; /* a bit each */
	const char *provider;
};

static bool passes(const struct bf_explanation *entry, const struct filter *filter)
{
	return filter->topics & BF_BIT(entry->topic) &&
	       (!filter->provider || !entry->provider ||
		!strcmp(filter->provider, entry->provider));
}

/* Returns whether it has any. */
static bool print_readings(struct bf_explainer *explainer, struct bf_number number,
			   const struct filter *filter)
{
	size_t count = 0, hex_count = 0;

	for (const struct bf_explanation *entry = bf_explanations; entry->name; entry++) {
		if (passes(entry, filter) && entry->code == number.value) {
			print_entry(explainer, entry);
			count++;
		}
	}
	for (const struct bf_explanation *entry = bf_explanations; entry->name; entry++) {
		if (!passes(entry, filter) || !is_hex_reading(entry, number))
			continue;
		if (!hex_count++)
			printf("%s %u is hex:\n", count ? "Or, if" : "If", number.value);
		print_entry(explainer, entry);
	}
	return count + hex_count;
}

void bf_explain_word(struct bf_explainer *explainer, const char *word)
{
	const struct bf_explanation *named = bf_explain_name(word);

	if (named)
		print_entry(explainer, named);
	else
		print_readings(explainer, whole_number(word), &(struct filter){ .topics = ~0U });
}

/* The entry of a vendor code that goes with the status, in either reading. */
static const struct bf_explanation *find_vendor(struct bf_number number, const char *provider,
						const struct bf_explanation *status)
{
	const struct filter filter = { BF_BIT(BF_TOPIC_VENDOR), provider };
	const struct bf_explanation *found = NULL;

	for (const struct bf_explanation *entry = bf_explanations; entry->name; entry++)
		if (number.is_given && status && passes(entry, &filter) &&
		    !strcmp(entry->name, status->name) &&
		    (entry->code == number.value || (!found && is_hex_reading(entry, number))))
			found = entry;
	return found;
}

/* The status that stands beside the code settles whether it is decimal. */
static void print_vendor(struct bf_explainer *explainer, struct bf_number number,
			 const char *provider, const struct bf_explanation *status)
{
	const struct filter filter = { BF_BIT(BF_TOPIC_VENDOR), provider };
	const struct bf_explanation *fitting = find_vendor(number, provider, status);

	if (fitting) {
		print_heading(fitting, BF_BOLD);
		for (const struct bf_explanation *entry = bf_explanations; entry->name; entry++)
			if (entry->code != fitting->code && passes(entry, &filter) &&
			    (entry->code == number.value || is_hex_reading(entry, number)))
				printf("(Read as %#x, it would go with %s, and not with this "
				       "status.)\n",
				       entry->code, entry->name);
	} else if (!number.value) {
		puts("vendor_err 0: the device gave no code of its own");
	} else if (status || !print_readings(explainer, number, &filter)) {
		printf("vendor_err %u (%#x): no source is known for this code%s%s%s%s\n",
		       number.value, number.value, status ? " with " : "",
		       status ? status->name : "", provider ? " on " : "", provider ?: "");
	}
}

static const struct bf_explanation *find_syndrome(struct bf_number number)
{
	if (!number.is_given)
		return NULL;
	return bf_explain_code(BF_TOPIC_SYNDROME, number.hex)
		       ?: bf_explain_code(BF_TOPIC_SYNDROME, number.value);
}

static const struct bf_explanation *find_status(const struct bf_logged_error *logged)
{
	const struct bf_explanation *syndrome = find_syndrome(logged->numbers[BF_LOGGED_SYNDROME]);
	struct bf_number number = logged->numbers[BF_LOGGED_STATUS];

	if (syndrome)
		return bf_explain_name(syndrome->name);
	if (logged->named && logged->named->topic == BF_TOPIC_STATUS)
		return logged->named;
	return number.is_given ? bf_explain_code(BF_TOPIC_STATUS, number.value) : NULL;
}

/* Some programs print a CQE's syndrome, in hex, and call it the status. */
static const struct bf_explanation *find_misnamed_syndrome(const struct bf_logged_error *logged,
							   const struct bf_explanation *status)
{
	struct bf_number number = logged->numbers[BF_LOGGED_STATUS];
	const struct bf_explanation *syndrome = number.is_hex ? find_syndrome(number) : NULL;

	if (!syndrome || logged->named || (status && !strcmp(status->name, syndrome->name)) ||
	    find_vendor(logged->numbers[BF_LOGGED_VENDOR], logged->provider, status))
		return NULL;
	return syndrome;
}

static void print_prov_errno(struct bf_explainer *explainer, const struct bf_logged_error *logged)
{
	struct bf_number number = logged->numbers[BF_LOGGED_PROV_ERRNO];
	bool is_efa = logged->provider && !strcmp(logged->provider, "efa");
	struct filter filter = { BF_BIT(BF_TOPIC_VENDOR) | (is_efa ? 0 : BF_BIT(BF_TOPIC_STATUS)),
				 "efa" };

	if (number.value >= FIRST_LIBFABRIC_CODE)
		printf("prov_errno %u is an error of libfabric's EFA provider, and no code of the "
		       "device: see efa_errno.h\n",
		       number.value);
	else if (!print_readings(explainer, number, &filter))
		printf("prov_errno %u: no source is known for this code\n", number.value);
}

void bf_explain_logged(struct bf_explainer *explainer, const struct bf_logged_error *logged)
{
	const struct bf_number *numbers = logged->numbers;
	const struct bf_explanation *syndrome = find_syndrome(numbers[BF_LOGGED_SYNDROME]);
	const struct bf_explanation *status = find_status(logged);
	const struct bf_explanation *misnamed = find_misnamed_syndrome(logged, status);

	if (logged->queue)
		printf("An error CQE from the %s queue of QP %#x\n", logged->queue,
		       logged->qp_number);
	if (syndrome)
		print_heading(syndrome, BF_BOLD);
	else if (numbers[BF_LOGGED_SYNDROME].is_given)
		printf("syndrome %#x is none of mlx5's\n", numbers[BF_LOGGED_SYNDROME].hex);
	if (misnamed) {
		if (status)
			print_entry(explainer, status);
		printf("%s that is the CQE's syndrome:\n", status ? "Or, if" : "If");
		print_heading(misnamed, BF_BOLD);
		status = bf_explain_name(misnamed->name);
	}
	if (status)
		print_entry(explainer, status);
	if (numbers[BF_LOGGED_VENDOR].is_given)
		print_vendor(explainer, numbers[BF_LOGGED_VENDOR],
			     syndrome ? syndrome->provider : logged->provider, status);
	if (numbers[BF_LOGGED_PROV_ERRNO].is_given && !status)
		print_prov_errno(explainer, logged);
	if (logged->named && logged->named->topic == BF_TOPIC_EVENT)
		print_entry(explainer, logged->named);
	else if (numbers[BF_LOGGED_EVENT].is_given)
		print_entry(explainer,
			    bf_explain_code(BF_TOPIC_EVENT, numbers[BF_LOGGED_EVENT].value));
}
