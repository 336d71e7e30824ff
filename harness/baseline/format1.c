/*
 * Format 1 had words for what a program had been through, such as after_queue_full. Each row of
 * "histories" in the table of words turns one of them into a trigger.
 */
#include <stdlib.h>
#include <string.h>

#include "harness/baseline/format1.h"
#include "harness/trigger/circumstances.h"
#include "src/util/json.h"

static void replace(struct bf_strings *list, const json_t *value)
{
	list->count = 0;
	if (json_is_string(value))
		bf_strings_add(list, json_string_value(value));
	for (size_t i = 0; i < json_array_size(value); i++)
		bf_strings_add(list, json_string_value(json_array_get(value, i)) ?: "");
}

static bool has_word(const struct bf_strings *list, const char *word)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strcasecmp(list->items[i], word))
			return true;
	return false;
}

/* A row may be only for entries with certain values of the other parts. */
static bool selects(const json_t *row, const struct bf_known *known)
{
	struct bf_strings wanted = { 0 };
	bool fits = true;

	for (enum bf_key_part part = 0; part < BF_KEY_PARTS && fits; part++) {
		replace(&wanted,
			json_object_get(json_object_get(row, "if"), bf_key_part_name(part)));
		fits = !wanted.count;
		for (size_t i = 0; i < wanted.count; i++)
			fits |= has_word(&known->key[part], wanted.items[i]);
	}
	bf_strings_free(&wanted);
	return fits;
}

/* The other circumstances of a fault that holds the word, or NULL. The document owns them. */
static const char *without_word(struct bf_baseline *baseline, const char *fault, const char *word)
{
	char *copy = bf_strdup(fault), *rest = NULL,
	     others[sizeof(((struct bf_key *)0)->fault)] = "";
	bool has_it = false;

	for (char *each = strtok_r(copy, ", ", &rest); each; each = strtok_r(NULL, ", ", &rest))
		if (!strcasecmp(each, word))
			has_it = true;
		else
			snprintf(others + strlen(others), sizeof(others) - strlen(others), "%s,",
				 each);
	free(copy);
	if (!has_it)
		return NULL;
	if (!json_object_get(baseline->document, others))
		json_object_set_new(baseline->document, others, bf_json_text(others));
	return json_string_value(json_object_get(baseline->document, others));
}

static void add_history(struct bf_baseline *baseline, size_t index, const json_t *row,
			const char *circumstances)
{
	struct bf_known *known = bf_baseline_add(baseline);
	const struct bf_known *original = &baseline->entries[index];
	const json_t *symptom =
		json_object_get(bf_format1_words("symptoms"), bf_json_string(row, "means"));

	*known = (struct bf_known){ .format = 1,
				    .name = bf_json_string(row, "word"),
				    .repair = json_string_value(json_object_get(row, "repair")),
				    .kernel = original->kernel,
				    .library = original->library,
				    .firmware = original->firmware,
				    .device = original->device,
				    .kind = original->kind,
				    .reason = original->reason };
	replace(&known->trigger, json_object_get(row, "trigger"));
	for (enum bf_key_part part = 0; part < BF_KEY_PARTS; part++) {
		const json_t *other = json_object_get(symptom, bf_key_part_name(part));

		for (size_t i = 0; part != BF_KEY_FAULT && i < original->key[part].count; i++)
			bf_strings_add(&known->key[part], original->key[part].items[i]);
		if (other)
			replace(&known->key[part], other);
	}
	/* With such a word, "post" stood for every request of a send queue. */
	if (has_word(&known->key[BF_KEY_OPERATION], "post")) {
		static const char *const sends[] = { "post.*", "post_bind", "post_memcpy",
						     "post_mkey" };

		for (size_t i = 0; i < BF_COUNT(sends); i++)
			bf_strings_add(&known->key[BF_KEY_OPERATION], sends[i]);
	}
	if (circumstances[0])
		bf_strings_add(&known->key[BF_KEY_FAULT], circumstances);
}

void bf_baseline_translate(struct bf_baseline *baseline, size_t index)
{
	size_t fault_count = baseline->entries[index].key[BF_KEY_FAULT].count;

	for (size_t i = 0; i < fault_count; i++) {
		const char *fault = baseline->entries[index].key[BF_KEY_FAULT].items[i];
		const json_t *row;
		size_t number;

		json_array_foreach(bf_format1_words("histories"), number, row) {
			const char *others =
				without_word(baseline, fault, bf_json_string(row, "word"));

			if (!others || !selects(row, &baseline->entries[index]))
				continue;
			add_history(baseline, index, row, others);
			break;
		}
	}
}
