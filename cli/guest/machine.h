/* The QEMU process and what it boots. All of it is in memory, so nothing is left however we end. */
#ifndef BF_CLI_GUEST_MACHINE_H
#define BF_CLI_GUEST_MACHINE_H

#include <sys/types.h>

#include "cli/guest/channel.h"
#include "cli/guest/guest.h"
#include "cli/guest/nic.h"

struct bf_machine {
	char *cache; /* the folder */
	int image, initramfs;
	int console; /* also takes what QEMU itself prints */
	pid_t qemu;  /* 0 when it is not running */
	struct bf_channel channel;
	struct bf_guest_nic nic;
};

/* Fetches the kernel if need be, and builds the initramfs. Close the machine even if it fails. */
int bf_machine_prepare(struct bf_machine *machine, const struct bf_guest *guest,
		       struct bf_error *error);

/* Whether KVM is worth a try: it opens, and has not failed since the host booted. */
bool bf_machine_may_use_kvm(const struct bf_machine *machine);
void bf_machine_note_kvm_failure(const struct bf_machine *machine);

/* `folder` is the one that the guest may write. */
int bf_machine_start(struct bf_machine *machine, const struct bf_guest *guest, const char *folder,
		     bool kvm, struct bf_error *error);

/* Ends QEMU and the NIC, and waits for them. The machine can be started again. */
void bf_machine_stop(struct bf_machine *machine);

/* The console log since the last start, for the caller to free. */
char *bf_machine_console(const struct bf_machine *machine);

void bf_machine_close(struct bf_machine *machine);

#endif
