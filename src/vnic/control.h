/*
 * The only way in which the harness reaches the virtual NIC. Apart from these calls it sees real
 * libibverbs and real providers, and cannot tell the device from hardware.
 *
 * The state is per process, since the hooks under the libraries are. Until bf_vnic_attach is called
 * the hooks pass everything through, and the other calls here do nothing and return false or zero.
 * All calls are thread-safe.
 */
#ifndef BF_VNIC_CONTROL_H
#define BF_VNIC_CONTROL_H

#include "src/vnic/device/inspect.h"
#include "src/vnic/pci/config.h"

/*
 * The virtual devices are those of src/vnic/catalogue.c. Each has a twin on
 * the same fabric, named with the suffix "_peer". Returns the name at `index`, or NULL at the end.
 */
const char *bf_vnic_device_name(size_t index);
bool bf_vnic_is_device(const char *name);

/*
 * Makes the virtual devices the only ones that this process sees. Call it before the first verbs
 * call. It leaves no file behind, however the process ends. Calling it again does nothing.
 * For tests of the judge, BADFLOW_TEST_LIE names a way in which the device then misbehaves.
 */
int bf_vnic_attach(struct bf_error *error);
bool bf_vnic_attached(void);
/*
 * Lists these two, of which the second may be NULL, and the devices of mlx5 and EFA. So a run on
 * those does not meet what the other providers do with a device that is only listed.
 */
void bf_vnic_list_with(const char *name, const char *peer_name);

/*
 * The same, but unless the seed is 0 the devices are like hardware. They run on their own thread
 * and the real clock, and the seed picks their delays and outcomes. Of the calls below, only
 * bf_vnic_notice and the next four then do anything.
 */
int bf_vnic_attach_like_hardware(uint32_t seed, struct bf_error *error);

/* For devices like hardware, before they are opened: they reach those of this user's other
 * processes. */
int bf_vnic_join_fabric(struct bf_error *error);

/* Stands for a doorbell's write. Call it after anything that may give the device work. */
void bf_vnic_wake(void);

/* Call it before looking at what the device has done. It keeps the device to its times where the
 * host is short of CPUs. */
void bf_vnic_keep_time(void);

/* The outcome at `index` that a seed picks for a device, or false at the end. Works unattached. */
bool bf_vnic_outcome(const char *device, uint32_t seed, size_t index,
		     struct bf_vnic_outcome *outcome);

/*
 * Starts a program: choices, the clock, complaints and the order in which numbers and keys are
 * issued go back to their defaults, so that a program behaves the same whatever ran before it.
 * Device contexts may stay open across programs.
 */
void bf_vnic_begin(void);

/* In the child of a fork: what it has inherited goes on working in the parent, and only there. */
void bf_vnic_leave_to_parent(void);

/*
 * The device runs only here. Does all that can be done without the clock moving, and returns
 * whether that was anything.
 */
bool bf_vnic_step(void);

/*
 * Moves the virtual clock past every retry and RNR timer, so that each waiting request is tried
 * once more, and steps. A request gives up after at most eight calls. Returns false if no timer
 * runs, or if all that happened was that endless retries (rnr_retry 7) failed again.
 */
bool bf_vnic_advance(void);

/*
 * Lets the device see that CQs have been armed, and does no other work. Call it after
 * ibv_req_notify_cq: EFA's doorbell is a register, which the next poll overwrites.
 */
void bf_vnic_notice(void);

void bf_vnic_choose(enum bf_vnic_choice choice, uint64_t value);

/* The same, by the name that programs use. Returns false if the NIC has no such choice. */
bool bf_vnic_choose_by_name(const char *name, uint64_t value);

/* BF_VNIC_CHOICE_COUNT if there is none of that name. */
enum bf_vnic_choice bf_vnic_find_choice(const char *name);

/* Destroy commands that are spared neither fail by choice nor count towards one that will. */
void bf_vnic_spare_destroys(bool spares);

struct bf_vnic_census {
	uint64_t objects;	    /* live kernel objects, over all contexts */
	uint64_t mappings;	    /* live mappings of device memory */
	uint64_t injected_failures; /* commands and mmaps failed by choice so far */
	uint64_t events;	    /* async events raised so far */
};

void bf_vnic_census(struct bf_vnic_census *census);

/* Finds what a context's handle stands for. `type` is a UVERBS_OBJECT_. */
bool bf_vnic_inspect(int cmd_fd, uint16_t type, uint32_t handle, struct bf_vnic_queue *queue);

/*
 * What the library gave under that name in the latest command that had it, where no query returns
 * it. Returns false if there is none since the last call. docs/virtual-nic.md has the names.
 */
bool bf_vnic_told(const char *name, uint64_t *value);

/* Takes the oldest complaint. Returns false if there is none. */
bool bf_vnic_take_complaint(struct bf_vnic_complaint *complaint);

/* Calls `watch` once for each WQE that the device takes, in ring order. NULL stops it. */
void bf_vnic_watch_wqes(void (*watch)(const struct bf_vnic_wqe *wqe, void *context), void *context);

/*
 * Whether a device of the kernel's is a virtual NIC: the PCI function of `badflow guest --nic`. The
 * calls from here on are for such a one, and need no attaching.
 */
bool bf_vnic_is_function(const char *name);
#define BF_FIRMWARE_IS_MODEL "the driver is real and the firmware is a model"

/*
 * Returns a descriptor for the calls below, or -1 if it is none or this user may not steer it. It
 * waits while another process has taken the card, and restores one that was left with a fault.
 */
int bf_vnic_function_open(const char *name);

/*
 * Choices hold for the whole device. So a process uses it only between entering and leaving, and
 * one that chooses first waits until it is alone. Its choices end as it leaves.
 */
void bf_vnic_function_enter(int function);
void bf_vnic_function_choose(int function, enum bf_vnic_choice choice, uint64_t value);
void bf_vnic_function_leave(int function);

/* The firmware's commands that have been failed on purpose so far. */
uint32_t bf_vnic_function_failures(int function);
/* Those that the firmware has, for all processes and the driver itself. */
uint32_t bf_vnic_function_objects(int function);

/* Before a fault. It fails while another process has the card open, and holds until restoring. */
bool bf_vnic_function_take(int function);
bool bf_vnic_function_ask(int function, enum bf_pci_request request, uint32_t number);
/* Only starts it, since a driver may wait for the caller to close its contexts. */
bool bf_vnic_function_unbind(int function);
/* Differs each time that the driver offers the device to programs, and is 0 while it does not. */
uint64_t bf_vnic_function_instance(int function);

#endif
