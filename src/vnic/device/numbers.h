/* Objects by their numbers, which may be large and far apart. */
#ifndef BF_VNIC_DEVICE_NUMBERS_H
#define BF_VNIC_DEVICE_NUMBERS_H

#include "src/vnic/device/nic.h"

struct nic_table {
	struct nic_entry {
		struct nic_object *object;
		uint32_t number;
	} * entries; /* a hash table */
	uint32_t capacity;
	uint32_t used;
	uint32_t limit; /* how many there may be */
	uint32_t first; /* numbers count up from here, and start again after `limit` of them */
	uint32_t last;	/* but may go up to this one by a choice */
	/* Bits that count a slot's generations: no two objects differ in them alone. */
	uint32_t generation_mask;
	uint32_t next; /* where the search for a free number starts */
};

/* Enters an object under the next free number, and returns whether there was one. */
bool bf_nic_table_add(struct nic_table *table, struct nic_object *object, uint32_t *number);

/* Enters it under that number, unless it is taken or the table is full. */
bool bf_nic_table_put(struct nic_table *table, struct nic_object *object, uint32_t number);
void bf_nic_table_remove(struct nic_table *table, uint32_t number);
void bf_nic_table_free(struct nic_table *table);

/* Takes any number, and returns NULL if there is no such object. */
struct nic_object *bf_nic_table_find(const struct nic_table *table, uint64_t number);

#endif
