/* The QEMU process and what it boots. All of it is in memory, so nothing is left however we end. */
#ifndef BF_CLI_GUEST_MACHINE_H
#define BF_CLI_GUEST_MACHINE_H

#include <sys/types.h>

#include "cli/guest/channel.h"
#include "cli/guest/guest.h"
#include "cli/guest/nic.h"

struct bf_machine {
	struct bf_host_place place;
	char *cache; /* the folder */
	int image, initramfs;
	int console;	 /* also takes what QEMU itself prints */
	pid_t qemu;	 /* 0 when it is not running */
	bool was_killed; /* from outside */
	struct bf_channel channel;
	struct bf_guest_nic nic;
};

/* Fetches the kernel if need be, and builds the initramfs. Close the machine even if it fails. */
int bf_machine_prepare(struct bf_machine *machine, const struct bf_guest *guest,
		       const struct bf_host_place *place, struct bf_error *error);

/* Whether KVM is worth a try: it opens, and has not failed since the host booted. */
bool bf_machine_may_use_kvm(const struct bf_machine *machine);
void bf_machine_note_kvm_failure(const struct bf_machine *machine);

/* `folder` is the one that the guest may write. */
int bf_machine_start(struct bf_machine *machine, const struct bf_guest *guest, const char *folder,
		     bool kvm, struct bf_error *error);

/* For one whose channel has ended. It sets `was_killed`. */
void bf_machine_await_end(struct bf_machine *machine);

/* Ends QEMU and the NIC, and waits for them. The machine can be started again. */
void bf_machine_stop(struct bf_machine *machine);

/* An empty console log, in memory if the path is NULL. Returns a descriptor, or -1. */
int bf_console_open(const char *path);
/* The console log since the last start, for the caller to free. */
char *bf_console_text(int console);

void bf_machine_close(struct bf_machine *machine);

#endif
