#include "src/vnic/control.h"

#include "src/vnic/choices.h"
#include "src/vnic/device/devices.h"
#include "src/vnic/device/lies.h"
#include "src/vnic/device/memory.h"
#include "src/vnic/device/outcomes.h"
#include "src/vnic/device/requester.h"
#include "src/vnic/device/step.h"
#include "src/vnic/shim/announce.h"
#include "src/vnic/shim/bus.h"
#include "src/vnic/shim/descriptors.h"
#include "src/vnic/shim/driver.h"
#include "src/vnic/shim/like_hardware.h"
#include "src/vnic/shim/told.h"

#include <pthread.h>
#include <stdlib.h>

/* Timestamps start here, as some programs take 0 for none. */
#define FIRST_TIME 1000000000
#define TICKS_TO_WRAP 3

const char *bf_vnic_device_name(size_t index)
{
	return bf_nic_device_name(index);
}

/* NULL if there is no such device. */
static const char *provider_of(const char *name)
{
	for (size_t i = 0; i < NIC_DEVICE_COUNT; i++)
		if (!strcmp(bf_nic_device_name(i), name))
			return bf_nic_device_provider(i);
	return NULL;
}

bool bf_vnic_is_device(const char *name)
{
	return provider_of(name);
}

#define ALWAYS_LISTED 6

void bf_vnic_list_with(const char *name, const char *peer_name)
{
	for (unsigned i = ALWAYS_LISTED; i < NIC_DEVICE_COUNT; i++)
		bf_shim.is_hidden[i] = strcmp(bf_nic_catalogue[i].name, name) != 0 &&
				       strcmp(bf_nic_catalogue[i].name, peer_name ?: "") != 0;
}

bool bf_vnic_outcome(const char *device, uint32_t seed, size_t index,
		     struct bf_vnic_outcome *outcome)
{
	const char *provider = provider_of(device);

	for (enum nic_outcome i = 0; provider && i < NIC_OUTCOME_COUNT; i++)
		if (bf_nic_name_outcome(provider, i, seed, outcome) && !index--)
			return true;
	return false;
}

/* It never changes once the devices are attached, so this needs no lock. */
static bool is_like_hardware(void)
{
	return bf_shim_is_attached() && bf_nic.seed;
}

bool bf_vnic_attached(void)
{
	return bf_shim_is_attached();
}

static int attach(uint32_t seed, struct bf_error *error)
{
	const char *lie = getenv("BADFLOW_TEST_LIE");
	uint8_t *memory;
	int cause;

	if (lie && *lie && !bf_nic_choose_lie(lie))
		return bf_fail(error, BF_EXIT_USAGE, "BADFLOW_TEST_LIE: there is no lie named %s",
			       lie);
	memory = bf_nic_memory_start();
	cause = memory ? bf_shim_pages_start(memory) : errno;
	if (cause)
		return bf_fail(error, BF_EXIT_ENVIRONMENT,
			       "cannot reserve 1 GiB of address space for the virtual NIC: %s",
			       strerror(cause));
	bf_shim_link_hooks();
	bf_nic.random = bf_nic.seed = seed;
	bf_nic_start(&bf_shim_bus);
	bf_nic.clock = FIRST_TIME;
	if (seed)
		bf_shim_like_hardware();
	unsetenv("SYSFS_PATH");
	pthread_atfork(bf_shim_lock, bf_shim_unlock, bf_shim_unlock);
	__atomic_store_n(&bf_shim.is_attached, true, __ATOMIC_RELEASE);
	return 0;
}

int bf_vnic_attach_like_hardware(uint32_t seed, struct bf_error *error)
{
	return SHIM_LOCKED(bf_shim.is_attached ? 0 : attach(seed, error));
}

int bf_vnic_attach(struct bf_error *error)
{
	return bf_vnic_attach_like_hardware(0, error);
}

int bf_vnic_join_fabric(struct bf_error *error)
{
	int cause = SHIM_LOCKED(bf_shim_join_fabric());

	return cause ? bf_fail(error, BF_EXIT_ENVIRONMENT,
			       "the virtual NIC cannot reach other processes: %s", strerror(cause))
		     : 0;
}

void bf_vnic_wake(void)
{
	if (!is_like_hardware())
		return;
	bf_shim_lock();
	bf_shim_wake_device();
	bf_shim_unlock();
}

void bf_vnic_keep_time(void)
{
	if (!is_like_hardware())
		return;
	bf_shim_lock();
	bf_shim_catch_up();
	bf_shim_unlock();
}

void bf_vnic_begin(void)
{
	struct bf_vnic_complaint complaint;

	if (is_like_hardware())
		return;
	bf_shim_lock();
	memset(bf_nic.choices, 0, sizeof(bf_nic.choices));
	bf_nic.clock = FIRST_TIME;
	bf_nic.ticks = 0;
	while (bf_nic_take_complaint(&complaint))
		continue;
	bf_shim_forget_told();
	bf_shim_forget_announcements();
	bf_nic_devices_rewind();
	bf_shim.program++;
	bf_shim_show_time();
	bf_shim_unlock();
}

void bf_vnic_leave_to_parent(void)
{
	struct nic_object *object;

	if (!bf_shim_is_attached())
		return;
	bf_shim_lock();
	bf_nic.watch = NULL;
	for (enum nic_kind kind = 0; kind < NIC_KIND_COUNT; kind++)
		TAILQ_FOREACH(object, &bf_nic_live[kind], in_kind)
			object->is_suspended = true;
	bf_shim_unlock();
}

static bool step(void)
{
	bool progress = bf_nic_step();

	bf_shim_show_time();
	return progress;
}

bool bf_vnic_step(void)
{
	return !is_like_hardware() && SHIM_LOCKED(step());
}

bool bf_vnic_advance(void)
{
	uint64_t deadline;
	bool progress;

	if (is_like_hardware())
		return false;
	bf_shim_lock();
	deadline = bf_nic_last_deadline();
	bf_nic.clock = BF_MAX(bf_nic.clock, deadline);
	progress = deadline && step();
	bf_shim_unlock();
	return progress;
}

void bf_vnic_notice(void)
{
	bf_shim_lock();
	bf_nic_notice();
	bf_shim_unlock();
}

/* mlx5 converts times modulo 2^41, in which a jump of 2^40 would have no direction. */
static void approach_wrap(uint64_t bits)
{
	uint64_t start = BF_BIT(bits == 40 ? 41 : bits % 63) - TICKS_TO_WRAP;

	if (bits % 63 < 31 || bf_nic.ticks || start < bf_nic.clock)
		return;
	bf_nic.ticks = start - bf_nic.clock;
	bf_shim_show_time();
}

void bf_vnic_choose(enum bf_vnic_choice choice, uint64_t value)
{
	if (is_like_hardware())
		return;
	bf_shim_lock();
	if (bf_shim.is_attached && choice < BF_VNIC_CHOICE_COUNT)
		bf_nic_choose(choice, value);
	if (choice == BF_VNIC_ANNOUNCE && bf_shim.is_attached)
		bf_shim_announce(value);
	if (choice == BF_VNIC_CLOCK_WRAP)
		approach_wrap(value);
	bf_shim_unlock();
}

enum bf_vnic_choice bf_vnic_find_choice(const char *name)
{
	enum bf_vnic_choice choice = 0;

	while (choice < BF_VNIC_CHOICE_COUNT && strcmp(name, bf_vnic_choice_name(choice)) != 0)
		choice++;
	return choice;
}

bool bf_vnic_choose_by_name(const char *name, uint64_t value)
{
	enum bf_vnic_choice choice = bf_vnic_find_choice(name);

	if (choice == BF_VNIC_CHOICE_COUNT)
		return false;
	bf_vnic_choose(choice, value);
	return true;
}

void bf_vnic_spare_destroys(bool spares)
{
	bf_shim_lock();
	bf_shim.spares_destroys = spares;
	bf_shim_unlock();
}

void bf_vnic_census(struct bf_vnic_census *census)
{
	*census = (struct bf_vnic_census){ 0 };
	if (is_like_hardware())
		return;
	bf_shim_lock();
	*census = bf_shim.census;
	census->objects += bf_nic.object_count;
	bf_shim_unlock();
}

void bf_vnic_watch_wqes(void (*watch)(const struct bf_vnic_wqe *wqe, void *context), void *context)
{
	bf_shim_lock();
	bf_nic.watch = is_like_hardware() ? NULL : watch;
	bf_nic.watch_context = context;
	bf_shim_unlock();
}

static bool inspect(int cmd_fd, uint16_t type, uint32_t handle, struct bf_vnic_queue *queue)
{
	const struct shim_context *context = bf_shim_descriptor_object(cmd_fd, SHIM_DEVICE_FILE);
	const struct nic_object *object = context ? bf_shim_by_handle(context, type, handle) : NULL;

	if (!object)
		return false;
	*queue = (struct bf_vnic_queue){ .number = object->number };
	context->driver->inspect(object, queue);
	return true;
}

bool bf_vnic_inspect(int cmd_fd, uint16_t type, uint32_t handle, struct bf_vnic_queue *queue)
{
	return !is_like_hardware() && SHIM_LOCKED(inspect(cmd_fd, type, handle, queue));
}

bool bf_vnic_told(const char *name, uint64_t *value)
{
	return !is_like_hardware() && SHIM_LOCKED(bf_shim_take_told(name, value));
}

bool bf_vnic_take_complaint(struct bf_vnic_complaint *complaint)
{
	return !is_like_hardware() && SHIM_LOCKED(bf_nic_take_complaint(complaint));
}
