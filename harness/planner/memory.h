/*
 * Lays out the memory that programs use, by its addresses. A program lies at the same addresses
 * with the same contents whatever ran before it. Each buffer is filled with a pattern of its own,
 * between guard zones, and watched by the judge.
 */
#ifndef BF_HARNESS_PLANNER_MEMORY_H
#define BF_HARNESS_PLANNER_MEMORY_H

#include "harness/planner/requests.h"

#define MAX_WATCHES (2 * BF_MAX_STEPS)
#define GUARD 64
#define LARGEST_DENSE (2 << 20) /* of a longer buffer, only the ends are filled and watched */

/* Bytes in the memory of one side. */
struct extent {
	enum bf_side side;
	uint64_t start, length;
};

/* A range of memory whose bytes the judge follows. */
struct watch {
	struct extent range;
	uint8_t *shadow;       /* what the CPU wrote, kept only if an expectation will ask */
	struct request *owner; /* of an implicit buffer */
	struct watch *next_active;
};

/* Memory outside the backend's buffers. */
struct mapping {
	uint64_t start, length;
	struct mapping *next;
	bool is_image; /* of device memory, and so no address for a call or a request */
};

struct memory {
	uint64_t base, used; /* of the backend's BF_BUFFER_BYTES */
	struct mapping *mappings;
	uint64_t resident; /* what they count against the budget of pinned memory */
	struct watch *watches, *active_watches;
	size_t watch_count;
	bool keeps_shadows;
	bool has_implicit_mr;
	bool has_stray_range; /* a request names addresses where the process may have its own memory
			       */
};

void plan_start_memory(struct bf_planner *p, uint64_t base);
/* The control record that gives it back. */
void plan_new_finish(const struct bf_planner *p, struct bf_record *finish);
/* These two return an address, or 0 if the statement is skipped. The first fills in nothing. */
uint64_t plan_take_memory(struct bf_planner *p, uint64_t length, uint64_t alignment);
uint64_t plan_new_buffer(struct bf_planner *p, enum bf_side side, uint64_t length, uint64_t offset,
			 size_t alignment);
/* The same, for pages of their own with a margin on both sides, and for device memory's image. */
uint64_t plan_map(struct bf_planner *p, enum bf_side side, uint64_t length);

/* With two hosts, the larger one's. */
uint64_t plan_page_size(const struct bf_planner *p);
uint64_t plan_new_image(struct bf_planner *p, enum bf_side side, uint64_t length);
/* Watches the image of new device memory, and copies it there. */
void plan_fill_image(struct bf_planner *p, const struct object *dm);
/* Watches memory that a library has allocated. */
int plan_adopt_memory(struct bf_planner *p, const struct extent *range);
/* Fills the range with its pattern, and has the judge follow it. */
int plan_watch(struct bf_planner *p, const struct extent *range, struct request *owner);
bool plan_is_mapped(const struct bf_planner *p, uint64_t address, uint64_t length);
/* Whether plan_read takes the range: it is mapped, or in an image. */
bool plan_is_readable(const struct bf_planner *p, uint64_t address, uint64_t length);
/* Why the device may not be given a range, as an implicit MR's key would reach it, or NULL. */
const char *plan_reach_obstacle(struct bf_planner *p, uint64_t address, uint64_t length);
/* The bytes of a MEMORY record for a mapped range. They last until the backend's next call. */
const uint8_t *plan_read(struct bf_planner *p, const struct extent *range);
/* `send_next`, if any, may send the calls that follow to a second host, with the questions. */
void plan_record_memory(struct bf_planner *p, bool everything,
			void (*send_next)(struct bf_planner *p));
plan_handler plan_fill;

#endif
