#include "fuzz/draft/entry.h"

#include <ctype.h>
#include <string.h>

#include "harness/baseline/baseline.h"
#include "src/util/files.h"
#include "src/util/json.h"

static bool has_name(const json_t *entries, const char *name)
{
	for (size_t i = 0; i < json_array_size(entries); i++)
		if (!strcmp(bf_json_string(json_array_get(entries, i), "name"), name))
			return true;
	return false;
}

json_t *bf_entry_append(json_t *entries, const struct bf_finding *finding)
{
	const struct bf_key *key = &finding->key;
	char name[BF_DEFECT_NAME_SIZE];
	int length = snprintf(name, sizeof(name), "%.12s_%.20s_%.24s", key->provider,
			      key->operation, key->check);
	json_t *entry;

	for (char *letter = name; *letter; letter++)
		*letter = isalnum((unsigned char)*letter) ? *letter : '_';
	for (unsigned number = 2; has_name(entries, name); number++)
		snprintf(name + length, sizeof(name) - length, "_%u", number % 10000);
	entry = json_pack("{ss so ss}", "name", name, "reason",
			  bf_json_text(finding->known
					       ? finding->reason
					       : BF_PATH(BF_UNREVIEWED "%s", finding->title)),
			  "kind", "defect");
	for (enum bf_key_part part = 0; part < BF_KEY_PARTS; part++)
		json_object_set_new(entry, bf_key_part_name(part),
				    bf_json_text(bf_key_part(key, part)));
	json_array_append_new(entries, entry);
	return entry;
}

size_t bf_entry_add_value(json_t *entry, const char *member, const char *text)
{
	json_t *values = json_object_get(entry, member), *value = bf_json_text(text);
	json_t *list = json_is_array(values) ? json_incref(values) : json_array();
	size_t count, index = 0;

	if (json_is_string(values))
		json_array_append(list, values);
	while (index < json_array_size(list) && !json_equal(json_array_get(list, index), value))
		index++;
	if (index == json_array_size(list))
		json_array_append(list, value);
	count = json_array_size(list);
	json_object_set(entry, member, count > 1 ? list : value);
	json_decref(list);
	json_decref(value);
	return count;
}

bool bf_entry_is_exact(const json_t *entry)
{
	return json_object_get(entry, "expected");
}

void bf_entry_open_symptom(json_t *entry)
{
	struct bf_key key = { 0 };

	BF_SET_TEXT(key.check, bf_json_string(entry, "check"));
	for (enum bf_key_part part = BF_KEY_OPERATION; part < BF_KEY_PARTS; part++)
		if (part != BF_KEY_CHECK && !(part == BF_KEY_OBSERVED && bf_key_is_crash(&key)))
			json_object_del(entry, bf_key_part_name(part));
}

void bf_entry_restore(json_t *entry, json_t *copy)
{
	json_object_clear(entry);
	json_object_update(entry, copy);
}
