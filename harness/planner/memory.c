#include "harness/planner/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/planner/context.h"

#define MARGIN (64ULL << 10) /* around all buffers, for addresses that are a little off */
#define LARGEST_SPARSE BF_BIT(40)
#define SPARSE_END 4096	    /* what is filled and watched at each end of a sparse buffer */
#define PATTERN_STRIDE 4099 /* each buffer starts at another part of the pattern */
#define DM_WORD 4	    /* a device may copy only whole, aligned ones */

void plan_start_memory(struct bf_planner *p, uint64_t base)
{
	p->memory = (struct memory){ .base = base, .used = MARGIN, .watches = p->memory.watches };
}

void plan_new_finish(const struct bf_planner *p, struct bf_record *finish)
{
	bf_record_init(finish, BF_RECORD_FINISH, 0);
	SET(finish, LEN, p->memory.used);
}

/* In loopback there is one memory, which counts as the local side's. */
static void start_record(const struct bf_planner *p, struct bf_record *record,
			 enum bf_record_kind kind, const struct extent *range)
{
	bf_record_init(record, kind, 0);
	SET(record, ADDRESS, range->start);
	if (!FEATURE(p, LOOPBACK))
		SET(record, SIDE, range->side);
}

static void ask_for_range(const struct bf_planner *p, const struct extent *range,
			  struct bf_record *read)
{
	start_record(p, read, BF_RECORD_READ, range);
	SET(read, LEN, range->length);
}

static bool is_gone(const struct bf_planner *p, const struct extent *range)
{
	return p->run.has_killed_peer && range->side == BF_SIDE_PEER;
}

static void read_range(struct bf_planner *p, const struct extent *range, struct bf_record *memory)
{
	struct bf_record read;

	if (is_gone(p, range))
		plan_abandon(p, "the memory has gone with the peer");
	ask_for_range(p, range, &read);
	plan_control(p, &read, memory);
}

static bool lies_in(uint64_t address, uint64_t length, uint64_t start, uint64_t size)
{
	uint64_t offset = address - start;

	return offset <= size && length <= size - offset;
}

/* Copies between device memory and its image. The statement keeps the reply of its own call. */
static void copy_image(struct bf_planner *p, enum bf_op op, const struct object *dm,
		       uint64_t offset, uint64_t length)
{
	struct bf_record call, reply = p->calls.reply;

	bf_record_init(&call, BF_RECORD_CALL, op);
	SET(&call, TARGET, dm->id);
	SET(&call, OFFSET, offset);
	SET(&call, LEN, length / DM_WORD * DM_WORD);
	SET(&call, ADDRESS, dm->region.memory + offset);
	if (dm->region.memory && !dm->is_stale && GET(&call, LEN))
		plan_call(p, &call);
	p->calls.reply = reply;
}

/* The latest handle of the device memory whose image has this address, or NULL. */
static const struct object *device_memory_at(struct bf_planner *p, uint64_t address)
{
	const struct object *dm;

	TAILQ_FOREACH_REVERSE(dm, LIVING(p, BF_KIND_DM), object_list, living)
	if (dm->region.memory && lies_in(address, 1, dm->region.memory, dm->region.length))
		break;
	return dm;
}

const uint8_t *plan_read(struct bf_planner *p, const struct extent *range)
{
	const struct object *dm = device_memory_at(p, range->start);
	struct bf_record memory;

	if (dm)
		copy_image(p, BF_OP_COPY_FROM_DM, dm, 0, dm->region.length);
	read_range(p, range, &memory);
	return memory.bytes;
}

int plan_watch(struct bf_planner *p, const struct extent *range, struct request *owner)
{
	struct watch *watch = &p->memory.watches[p->memory.watch_count];
	struct bf_record pattern, write;

	if (p->memory.watch_count == MAX_WATCHES)
		return plan_run_out(p);
	*watch = (struct watch){ *range, NULL, owner, p->memory.active_watches };
	start_record(p, &pattern, BF_RECORD_PATTERN, range);
	SET(&pattern, LEN, range->length);
	SET(&pattern, OFFSET, p->memory.watch_count * PATTERN_STRIDE);
	plan_control(p, &pattern, &write);
	if (p->memory.keeps_shadows) {
		watch->shadow = plan_scratch(p, range->length, 1);
		if (!watch->shadow)
			return SKIPPED;
		memcpy(watch->shadow, write.bytes, range->length);
	}
	p->memory.watch_count++;
	p->memory.active_watches = watch;
	plan_record(p, &write);
	return 0;
}

static int add_mapping(struct bf_planner *p, uint64_t start, uint64_t length)
{
	struct mapping *mapping = plan_scratch(p, 1, sizeof(*mapping));

	if (!mapping)
		return SKIPPED;
	*mapping = (struct mapping){ start, length, .next = p->memory.mappings };
	p->memory.mappings = mapping;
	return 0;
}

uint64_t plan_page_size(const struct bf_planner *p)
{
	return BF_MAX((uint64_t)getpagesize(), BF_BIT(p->link->device.far.page_bits));
}

uint64_t plan_map(struct bf_planner *p, enum bf_side side, uint64_t length)
{
	struct bf_record map, mapped;

	start_record(p, &map, BF_RECORD_MAP, &(struct extent){ .side = side });
	SET(&map, LEN, length + 2 * MARGIN);
	if (length <= LARGEST_SPARSE + MARGIN)
		plan_control(p, &map, &mapped);
	if (length > LARGEST_SPARSE + MARGIN || !HAS(&mapped, ADDRESS)) {
		plan_skip_case(p, "a buffer of this length cannot be mapped");
		return 0;
	}
	return add_mapping(p, GET(&mapped, ADDRESS), GET(&map, LEN))
		       ? 0
		       : GET(&mapped, ADDRESS) + MARGIN;
}

uint64_t plan_new_image(struct bf_planner *p, enum bf_side side, uint64_t length)
{
	uint64_t start = plan_map(p, side, length);

	if (start)
		p->memory.mappings->is_image = true;
	return start;
}

void plan_fill_image(struct bf_planner *p, const struct object *dm)
{
	struct extent image = { dm->side, dm->region.memory,
				dm->region.length / DM_WORD * DM_WORD };

	if (image.start && image.length && !plan_watch(p, &image, NULL))
		copy_image(p, BF_OP_COPY_TO_DM, dm, 0, image.length);
}

int plan_adopt_memory(struct bf_planner *p, const struct extent *range)
{
	struct extent watched = { range->side, range->start, BF_MIN(range->length, LARGEST_DENSE) };

	return add_mapping(p, range->start, range->length)
		       ?: watched.length ? plan_watch(p, &watched, NULL)
					 : 0;
}

static uint64_t new_sparse_buffer(struct bf_planner *p, enum bf_side side, uint64_t length,
				  uint64_t offset)
{
	uint64_t start = plan_map(p, side, length > LARGEST_SPARSE ? UINT64_MAX : offset + length);

	if (!start)
		return 0;
	start += offset;
	if (plan_watch(p, &(struct extent){ side, start - GUARD, GUARD + SPARSE_END }, NULL) ||
	    plan_watch(p, &(struct extent){ side, start + length - SPARSE_END, SPARSE_END + GUARD },
		       NULL))
		return 0;
	return start;
}

uint64_t plan_take_memory(struct bf_planner *p, uint64_t length, uint64_t alignment)
{
	uint64_t start = (p->memory.used + alignment - 1) & ~(alignment - 1);

	if (start + length > BF_BUFFER_BYTES - MARGIN) {
		plan_run_out(p);
		return 0;
	}
	p->memory.used = start + length;
	return p->memory.base + start;
}

uint64_t plan_new_buffer(struct bf_planner *p, enum bf_side side, uint64_t length, uint64_t offset,
			 size_t alignment)
{
	uint64_t start;

	offset %= MARGIN;
	if (length > LARGEST_DENSE)
		return new_sparse_buffer(p, side, length, offset);
	p->memory.used += GUARD;
	start = plan_take_memory(p, offset + length + GUARD, alignment);
	if (!start ||
	    plan_watch(p, &(struct extent){ side, start + offset - GUARD, length + 2ULL * GUARD },
		       NULL))
		return 0;
	return start + offset;
}

static bool is_in_memory(const struct bf_planner *p, uint64_t address, uint64_t length,
			 bool or_image)
{
	if (lies_in(address, length, p->memory.base, BF_BUFFER_BYTES))
		return true;
	for (const struct mapping *mapping = p->memory.mappings; mapping; mapping = mapping->next)
		if (lies_in(address, length, mapping->start, mapping->length))
			return or_image || !mapping->is_image;
	return false;
}

bool plan_is_mapped(const struct bf_planner *p, uint64_t address, uint64_t length)
{
	return is_in_memory(p, address, length, false);
}

bool plan_is_readable(const struct bf_planner *p, uint64_t address, uint64_t length)
{
	return is_in_memory(p, address, length, true) &&
	       (!p->calls.router || length <= BF_WIRE_MAX_BYTES);
}

/* Between the buffers lie bytes that a later one may get, after the judge has run the request. */
static bool is_between_buffers(const struct bf_planner *p, uint64_t address, uint64_t length)
{
	if (!lies_in(address, length, p->memory.base, BF_BUFFER_BYTES))
		return false;
	for (size_t i = p->memory.watch_count; i-- > 0;)
		if (lies_in(address, length, p->memory.watches[i].range.start,
			    p->memory.watches[i].range.length))
			return false;
	return true;
}

/* Any key may turn out to be an implicit MR's, even of one that is registered later. */
const char *plan_reach_obstacle(struct bf_planner *p, uint64_t address, uint64_t length)
{
	bool is_stray;

	if (!length || lies_in(address, length, 0, BF_NEVER_MAPPED))
		return NULL;
	is_stray = !plan_is_mapped(p, address, length);
	if (p->memory.has_implicit_mr && (is_stray || is_between_buffers(p, address, length)))
		return "an implicit MR could let the device reach other memory than a buffer";
	p->memory.has_stray_range |= is_stray;
	return NULL;
}

static bool is_finished(const struct request *request)
{
	return request && (request->completions || request->result ||
			   (!request->is_receive && !request->signalled));
}

/* A second host gets the questions about many buffers in one round trip. */
struct readings {
	const struct extent *ranges[BF_MOST_AHEAD];
	size_t count;
};

static void record_readings(struct bf_planner *p, struct readings *readings)
{
	struct bf_record memory;

	for (size_t i = 0; i < readings->count; i++) {
		read_range(p, readings->ranges[i], &memory);
		plan_record(p, &memory);
	}
	readings->count = 0;
}

static void add_reading(struct bf_planner *p, struct readings *readings, const struct extent *range)
{
	struct bf_record read;

	if (is_gone(p, range))
		return;
	if (p->calls.router) {
		ask_for_range(p, range, &read);
		if (bf_router_makes_call(p->calls.router, &read))
			bf_router_send_ahead(p->calls.router, &read);
	}
	readings->ranges[readings->count++] = range;
	if (readings->count == BF_COUNT(readings->ranges))
		record_readings(p, readings);
}

/*
 * The buffer of a finished request is shown once more and then left until teardown. Otherwise a
 * loop that posts and settles would take quadratic time.
 */
void plan_record_memory(struct bf_planner *p, bool everything,
			void (*send_next)(struct bf_planner *p))
{
	struct watch **next = &p->memory.active_watches;
	struct readings readings;
	const struct object *dm;

	TAILQ_FOREACH(dm, LIVING(p, BF_KIND_DM), living)
		if (!plan_other_handle(p, dm, dm))
			copy_image(p, BF_OP_COPY_FROM_DM, dm, 0, dm->region.length);
	readings.count = 0;
	for (size_t i = 0; everything && i < p->memory.watch_count; i++)
		add_reading(p, &readings, &p->memory.watches[i].range);
	while (!everything && *next) {
		add_reading(p, &readings, &(*next)->range);
		if (is_finished((*next)->owner))
			*next = (*next)->next_active;
		else
			next = &(*next)->next_active;
	}
	if (p->calls.router && send_next)
		send_next(p);
	record_readings(p, &readings);
}

static uint8_t filled_byte(const struct bf_record *call, size_t index, uint8_t old)
{
	size_t from_end = GET(call, LEN) - 1 - index;

	if (HAS(call, NUMBER))
		return from_end < sizeof(uint64_t) ? GET(call, NUMBER) >> (8 * from_end) : 0;
	if (HAS(call, XOR))
		return (HAS(call, BYTE) ? GET(call, BYTE) : old) ^ GET(call, XOR);
	return GET(call, BYTE);
}

static void fill_range(struct bf_planner *p, const struct bf_record *call,
		       const struct watch *watch)
{
	struct extent range = { watch->range.side, GET(call, BYTES), GET(call, LEN) };
	const uint8_t *old = HAS(call, XOR) ? plan_read(p, &range) : NULL;
	uint8_t *bytes = bf_alloc(range.length, 1);
	struct bf_record write, reply;

	for (size_t i = 0; i < range.length; i++)
		bytes[i] = filled_byte(call, i, old ? old[i] : 0);
	if (watch->shadow)
		memcpy(watch->shadow + (range.start - watch->range.start), bytes, range.length);
	start_record(p, &write, BF_RECORD_WRITE, &range);
	write.bytes = bytes;
	write.byte_count = range.length;
	plan_control(p, &write, &reply);
	plan_record(p, &write);
	free(bytes);
}

int plan_fill(struct bf_planner *p, struct bf_record *call)
{
	const struct object *dm = device_memory_at(p, GET(call, BYTES));

	if (dm && (GET(call, BYTES) | GET(call, LEN)) % DM_WORD)
		return plan_skip(p, "device memory is written in aligned words of 4 bytes");
	for (const struct watch *watch = p->memory.active_watches; watch;
	     watch = watch->next_active) {
		if (!lies_in(GET(call, BYTES), GET(call, LEN), watch->range.start,
			     watch->range.length))
			continue;
		if (GET(call, LEN))
			fill_range(p, call, watch);
		if (dm)
			copy_image(p, BF_OP_COPY_TO_DM, dm, GET(call, BYTES) - dm->region.memory,
				   GET(call, LEN));
		return 0;
	}
	return plan_skip(p, "the bytes lie outside a buffer and its guard zones");
}
