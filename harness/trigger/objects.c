#include "harness/trigger/objects.h"

#include <infiniband/verbs.h>
#include <stdlib.h>
#include <string.h>

#define MOST_OBJECTS 65536
#define ARGUMENT_LISTS 32

struct object {
	bf_trigger_set triggers; /* of its group, if it is the root */
	enum bf_kind kind;
	uint32_t root; /* union-find: towards the root of its group; 0 if that is itself */
	uint32_t peer;
	uint32_t last_key; /* that its requests have used */
	/* Lists of its arguments, newest first, by the low bits of the field. */
	uint32_t arguments[ARGUMENT_LISTS];
};

struct argument {
	enum bf_field field;
	uint32_t older; /* like the start of a list, an index plus one, or 0 at the end */
	uint64_t value;
};

struct use {
	uint32_t user, used;
};

struct bf_objects {
	struct bf_judge *judge;
	bf_trigger_set everywhere;
	uint32_t creating; /* the object whose RETURN is next, or 0 */
	struct object *items;
	struct argument *arguments;
	struct use *uses;
	size_t count, capacity, argument_count, argument_capacity, use_count, use_capacity;
};

static const enum bf_field partners[] = {
	BF_F_PEER, BF_F_CQ, BF_F_RECV_CQ, BF_F_CHANNEL, BF_F_SRQ, BF_F_MW, BF_F_MKEY,
};
static const enum bf_field resources[] = { BF_F_PD, BF_F_TD, BF_F_XRCD, BF_F_AH, BF_F_MR };
static const enum bf_field keys[] = { BF_F_LKEY, BF_F_RKEY, BF_F_INVALIDATE };

struct bf_objects *bf_objects_new(struct bf_judge *judge)
{
	struct bf_objects *objects = bf_alloc(1, sizeof(*objects));

	objects->judge = judge;
	return objects;
}

void bf_objects_free(struct bf_objects *objects)
{
	free(objects->items);
	free(objects->arguments);
	free(objects->uses);
	free(objects);
}

void bf_objects_reset(struct bf_objects *objects)
{
	objects->everywhere = 0;
	objects->creating = 0;
	objects->count = objects->argument_count = objects->use_count = 0;
}

static struct object *find(const struct bf_objects *objects, uint64_t id)
{
	return id && id <= objects->count ? &objects->items[id - 1] : NULL;
}

static struct object *find_or_add(struct bf_objects *objects, uint64_t id)
{
	if (id > objects->count && id <= MOST_OBJECTS) {
		objects->items =
			bf_reserve(objects->items, &objects->capacity, id, sizeof(*objects->items));
		while (objects->count < id)
			objects->items[objects->count++] = (struct object){ 0 };
	}
	return find(objects, id);
}

static struct object *root_of(const struct bf_objects *objects, uint64_t id)
{
	struct object *member = find(objects, id), *root = member;

	while (root && root->root)
		root = find(objects, root->root);
	if (root != member)
		member->root = root - objects->items + 1;
	return root;
}

static void join(struct bf_objects *objects, uint64_t one, uint64_t other)
{
	struct object *first = root_of(objects, one), *second = root_of(objects, other);
	struct object *older = BF_MIN(first, second), *newer = BF_MAX(first, second);

	if (!first || !second || first == second)
		return;
	older->triggers |= newer->triggers;
	newer->root = older - objects->items + 1;
}

static void add_use(struct bf_objects *objects, uint64_t user, uint64_t used)
{
	const struct use *last = objects->use_count ? &objects->uses[objects->use_count - 1] : NULL;

	if (!find(objects, used) || (last && last->user == user && last->used == used))
		return;
	objects->uses = bf_reserve(objects->uses, &objects->use_capacity, objects->use_count + 1,
				   sizeof(*objects->uses));
	objects->uses[objects->use_count++] = (struct use){ user, used };
}

static void use_key(struct bf_objects *objects, uint64_t user, uint32_t key)
{
	uint32_t region;

	if (find(objects, user)->last_key == key)
		return;
	find(objects, user)->last_key = key;
	region = bf_judge_key_owner(objects->judge, key);
	if (bf_object_kind(objects, region) == BF_KIND_MR)
		add_use(objects, user, region);
	else
		join(objects, user, region);
}

static void link_objects(struct bf_objects *objects, const struct bf_record *record)
{
	uint64_t id = bf_get(record, BF_F_TARGET) ?: bf_get(record, BF_F_ID);

	if (!find(objects, id))
		return;
	if (record->kind == BF_RECORD_CALL && bf_has(record, BF_F_ID))
		join(objects, id, record->values[BF_F_ID]);
	for (size_t i = 0; i < BF_COUNT(partners); i++)
		if (bf_has(record, partners[i]))
			join(objects, id, record->values[partners[i]]);
	for (size_t i = 0; i < BF_COUNT(resources); i++)
		if (bf_has(record, resources[i]))
			add_use(objects, id, record->values[resources[i]]);
	if (record->kind == BF_RECORD_CALL && bf_has(record, BF_F_PEER))
		find(objects, id)->peer = record->values[BF_F_PEER];
	for (size_t i = 0; i < record->sge_count; i++)
		use_key(objects, id, record->sges[i].key);
	for (size_t i = 0; i < BF_COUNT(keys); i++)
		if (bf_has(record, keys[i]))
			use_key(objects, id, record->values[keys[i]]);
}

static void keep_arguments(struct bf_objects *objects, const struct bf_record *record)
{
	struct object *object = find(objects, objects->creating);

	objects->arguments =
		bf_reserve(objects->arguments, &objects->argument_capacity,
			   objects->argument_count + BF_FIELD_COUNT, sizeof(*objects->arguments));
	for (size_t word = 0; word < BF_FIELD_WORDS; word++)
		for (uint64_t bits = record->present[word]; bits; bits &= bits - 1) {
			enum bf_field field = word * 64 + __builtin_ctzll(bits);
			uint32_t *list = &object->arguments[field % ARGUMENT_LISTS];

			objects->arguments[objects->argument_count++] =
				(struct argument){ field, *list, record->values[field] };
			*list = objects->argument_count;
		}
}

static struct argument *find_argument(const struct bf_objects *objects, const struct object *object,
				      enum bf_field field)
{
	for (uint32_t next = object ? object->arguments[field % ARGUMENT_LISTS] : 0; next;
	     next = objects->arguments[next - 1].older)
		if (objects->arguments[next - 1].field == field)
			return &objects->arguments[next - 1];
	return NULL;
}

static void create(struct bf_objects *objects, const struct bf_record *call)
{
	struct object *object = find_or_add(objects, bf_get(call, BF_F_ID));

	objects->creating = object ? bf_get(call, BF_F_ID) : 0;
	if (!object)
		return;
	object->kind = bf_operations[call->op].result;
	memset(object->arguments, 0, sizeof(object->arguments));
	keep_arguments(objects, call);
}

static void move_to_domain(struct bf_objects *objects, const struct bf_record *call)
{
	struct argument *pd =
		find_argument(objects, find(objects, bf_get(call, BF_F_TARGET)), BF_F_PD);

	if (pd)
		pd->value = bf_get(call, BF_F_PD);
}

static void join_predecessor(struct bf_objects *objects, uint32_t id)
{
	uint64_t predecessor;

	if (bf_judge_fact(objects->judge, id, BF_FACT_PREDECESSOR, &predecessor))
		join(objects, id, predecessor);
}

void bf_objects_record(struct bf_objects *objects, const struct bf_record *record)
{
	if (record->kind == BF_RECORD_CALL)
		create(objects, record);
	if (record->kind == BF_RECORD_CALL && record->op == BF_OP_REREG_MR &&
	    (bf_get(record, BF_F_CHANGE) & IBV_REREG_MR_CHANGE_PD))
		move_to_domain(objects, record);
	if (record->kind == BF_RECORD_CALL || record->kind == BF_RECORD_REQUEST)
		link_objects(objects, record);
	if (record->kind == BF_RECORD_RETURN && objects->creating) {
		keep_arguments(objects, record);
		join_predecessor(objects, objects->creating);
		objects->creating = 0;
	}
}

enum bf_kind bf_object_kind(const struct bf_objects *objects, uint64_t id)
{
	return find(objects, id) ? find(objects, id)->kind : 0;
}

bool bf_object_field(const struct bf_objects *objects, uint64_t id, enum bf_field field,
		     uint64_t *value)
{
	const struct object *object = find(objects, id);
	const struct argument *argument;

	if (object && field == BF_F_PEER) {
		*value = object->peer;
		return object->peer;
	}
	argument = find_argument(objects, object, field);
	if (argument)
		*value = argument->value;
	return argument;
}

void bf_objects_touch(struct bf_objects *objects, uint64_t id, bf_trigger_set triggers)
{
	if (find_or_add(objects, id))
		root_of(objects, id)->triggers |= triggers;
	else
		objects->everywhere |= triggers;
}

bf_trigger_set bf_objects_touched_by(struct bf_objects *objects, uint64_t id)
{
	for (bool has_spread = true; has_spread;) {
		has_spread = false;
		for (size_t i = 0; i < objects->use_count; i++) {
			struct object *user = root_of(objects, objects->uses[i].user);
			bf_trigger_set more =
				root_of(objects, objects->uses[i].used)->triggers & ~user->triggers;

			user->triggers |= more;
			has_spread |= more != 0;
		}
	}
	return objects->everywhere | (find(objects, id) ? root_of(objects, id)->triggers : 0);
}

bf_trigger_set bf_objects_touched_users(struct bf_objects *objects, uint64_t id)
{
	bf_trigger_set triggers = bf_objects_touched_by(objects, id);

	for (size_t i = 0; i < objects->use_count; i++)
		if (objects->uses[i].used == id)
			triggers |= root_of(objects, objects->uses[i].user)->triggers;
	return triggers;
}
