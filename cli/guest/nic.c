#include "cli/guest/nic.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "cli/guest/child.h"
#include "src/util/files.h"
#include "src/util/process.h"
#include "src/vnic/pci/cards.h"
#include "src/vnic/pci/connection.h"
#include "src/vnic/pci/proxy.h"
#include "src/vnic/pci/vfio_user.h"

#define FIRST_QEMU_WITH_VFIO_USER 10
#define QUESTION_SECONDS 60
#define EXIT_SECONDS 2

/* Empty if QEMU is missing, which its start will report. */
static char *ask_qemu(const char *const *arguments)
{
	const struct bf_process process = { arguments, .seconds = QUESTION_SECONDS };
	struct bf_error ignored;
	char *output = NULL;

	bf_process_run(&process, &output, &ignored);
	return output ?: bf_strdup("");
}

static void choose_transport(struct bf_guest_nic *nic, const char *qemu)
{
	char *text = ask_qemu((const char *[]){ qemu, "--version", NULL });

	nic->qemu_version = strtoul(text + strcspn(text, "0123456789"), NULL, 10);
	free(text);
	if (nic->qemu_version < FIRST_QEMU_WITH_VFIO_USER)
		return;
	text = ask_qemu((const char *[]){ qemu, "-device", "vfio-user-pci,help", NULL });
	nic->uses_vfio_user = strstr(text, "vfio-user-pci options");
	free(text);
}

static int serve(const struct bf_guest_nic *nic, const struct pci_front_end *card, unsigned host)
{
	int cable = BF_FIRST_HANDED + (int)nic->socket_count;
	struct bf_error error;

	prctl(PR_SET_NAME, "badflow-nic");
	closefrom(host ? cable + 1 : cable);
	if (host)
		bf_pci_plug_cable(cable, host == 2);
	if (!(nic->uses_vfio_user
		      ? bf_pci_serve_vfio_user(card, BF_FIRST_HANDED, &error)
		      : bf_pci_serve_proxy(card, BF_FIRST_HANDED, BF_FIRST_HANDED + 1, &error)))
		return BF_EXIT_OK;
	fprintf(stderr, "badflow: the virtual NIC: %s\n", error.message);
	return error.status;
}

static void close_all(const int *descriptors, unsigned count)
{
	while (count)
		close(descriptors[--count]);
}

static bool make_pairs(struct bf_guest_nic *nic, int *ours)
{
	for (int ends[2]; nic->socket_count < BF_NIC_MAX_SOCKETS; nic->socket_count++) {
		if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
			return false;
		ours[nic->socket_count] = ends[0];
		nic->sockets[nic->socket_count] = ends[1];
	}
	return true;
}

/* QEMU wants a path. It gets a descriptor of a socket whose name is gone, and goes through /proc.
 */
static bool make_listener(struct bf_guest_nic *nic, int *ours)
{
	struct sockaddr_un address = { AF_UNIX, "" };
	char folder[sizeof(address.sun_path) - sizeof("/nic")];

	snprintf(folder, sizeof(folder), "%s/badflow-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	if (!mkdtemp(folder))
		return false;
	snprintf(address.sun_path, sizeof(address.sun_path), "%s/nic", folder);
	*ours = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	nic->sockets[0] = -1;
	nic->socket_count = 1;
	if (*ours >= 0 && !bind(*ours, (struct sockaddr *)&address, sizeof(address)) &&
	    !listen(*ours, 1))
		nic->sockets[0] = open(address.sun_path, O_PATH | O_CLOEXEC);
	unlink(address.sun_path);
	rmdir(folder);
	return nic->sockets[0] >= 0;
}

int bf_guest_nic_start(struct bf_guest_nic *nic, const char *card, const char *qemu, int console,
		       const struct bf_host_place *place, struct bf_error *error)
{
	int ours[BF_NIC_MAX_SOCKETS + 1];
	pid_t child = -1;

	*nic = (struct bf_guest_nic){ 0 };
	choose_transport(nic, qemu);
	if (nic->uses_vfio_user ? make_listener(nic, ours) : make_pairs(nic, ours)) {
		ours[nic->socket_count] = place->cable;
		child = bf_fork_detached(console, ours, (int)nic->socket_count + !!place->number);
	}
	if (!child)
		_exit(serve(nic, bf_pci_find_card(card), place->number));
	if (child < 0) {
		bf_file_fail(error, "start", "the NIC's process");
		close_all(nic->sockets, nic->socket_count);
	}
	close_all(ours, nic->socket_count);
	nic->process = BF_MAX(child, 0);
	return child < 0 ? -1 : 0;
}

/* It ends when QEMU has, unless it is busy. */
void bf_guest_nic_stop(struct bf_guest_nic *nic)
{
	int status;

	if (!nic->process)
		return;
	if (bf_process_reap(nic->process, EXIT_SECONDS, &status))
		nic->has_failed = status;
	else
		bf_kill_child(nic->process);
	nic->process = 0;
}
