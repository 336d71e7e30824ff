#include "src/vnic/device/numbers.h"

#include "src/vnic/device/memory.h"

#define SMALLEST_TABLE 64
#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL

static uint32_t home_of(const struct nic_table *table, uint32_t number)
{
	return ((number & ~table->generation_mask) * GOLDEN_RATIO >> 32) & (table->capacity - 1);
}

/* The entry of the number, in whatever generation, or else the free one where it belongs. */
static struct nic_entry *entry_of(const struct nic_table *table, uint32_t number)
{
	uint32_t index = home_of(table, number);

	while (table->entries[index].object &&
	       ((table->entries[index].number ^ number) & ~table->generation_mask))
		index = (index + 1) & (table->capacity - 1);
	return &table->entries[index];
}

struct nic_object *bf_nic_table_find(const struct nic_table *table, uint64_t number)
{
	const struct nic_entry *entry = table->used ? entry_of(table, number) : NULL;

	return entry && entry->number == number ? entry->object : NULL;
}

void bf_nic_table_free(struct nic_table *table)
{
	bf_nic_free(table->entries, table->capacity * sizeof(*table->entries));
}

static bool make_room(struct nic_table *table)
{
	struct nic_table larger = *table;

	if (table->used == table->limit)
		return false;
	if (table->used < table->capacity / 2)
		return true;
	larger.capacity = BF_MAX(2 * table->capacity, SMALLEST_TABLE);
	larger.entries = bf_nic_alloc(larger.capacity * sizeof(*larger.entries));
	if (!larger.entries)
		return false;
	for (uint32_t i = 0; i < table->capacity; i++)
		if (table->entries[i].object)
			*entry_of(&larger, table->entries[i].number) = table->entries[i];
	bf_nic_table_free(table);
	*table = larger;
	return true;
}

bool bf_nic_table_put(struct nic_table *table, struct nic_object *object, uint32_t number)
{
	struct nic_entry *entry = make_room(table) ? entry_of(table, number) : NULL;

	if (!entry || entry->object)
		return false;
	*entry = (struct nic_entry){ object, number };
	table->used++;
	return true;
}

bool bf_nic_table_add(struct nic_table *table, struct nic_object *object, uint32_t *number)
{
	uint32_t step = bf_nic.choices[BF_VNIC_NUMBER_STEP];
	bool is_chosen = step || bf_nic.choices[BF_VNIC_NEXT_NUMBER];
	uint32_t last = is_chosen ? table->last : table->first + table->limit - 1;

	if (!make_room(table))
		return false;
	*number = table->next & (BF_BIT(bf_nic_order(table->last + 1ULL)) - 1);
	for (;; ++*number) {
		if (*number < table->first || *number > last)
			*number = table->first;
		if (bf_nic_table_put(table, object, *number))
			break;
	}
	table->next = *number + BF_MAX(step, 1);
	return true;
}

/* The entries behind the gap are entered again, as a search would stop short of them. */
void bf_nic_table_remove(struct nic_table *table, uint32_t number)
{
	struct nic_entry *entry = entry_of(table, number);

	entry->object = NULL;
	table->used--;
	for (;;) {
		struct nic_entry moved;

		entry = &table->entries[(entry - table->entries + 1) & (table->capacity - 1)];
		moved = *entry;
		if (!moved.object)
			return;
		entry->object = NULL;
		*entry_of(table, moved.number) = moved;
	}
}
