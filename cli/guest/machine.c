#include "cli/guest/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/guest/board.h"
#include "cli/guest/child.h"
#include "src/util/files.h"
#include "src/util/process.h"
#include "src/util/resource.h"

#define MAX_CONSOLE_BYTES (4 << 20)
#define EXIT_NOT_FOUND 127
#define EXIT_SECONDS 3

/* Where QEMU finds what it is handed. */
#define IMAGE_PATH "/dev/fd/3"
#define INITRAMFS_PATH "/dev/fd/4"
#define CHANNEL_DESCRIPTOR "5"
#define FIRST_LINK 6
#define FIRST_NIC_SOCKET 8

/*
 * A panic reboots, which ends QEMU. The timer checks fail on a loaded host, and the mitigations and
 * self-tests only slow an emulated CPU down. Addresses stay the same from boot to boot, for KCOV.
 */
#define KERNEL_ARGUMENTS                                                                           \
	"quiet panic=-1 no_timer_check tsc=reliable mitigations=off cryptomgr.notests nokaslr "    \
	"printk.devkmsg=on kasan_multi_shot"

/* The guest runs the host's own programs, so it has the host's architecture. */
static const struct architecture {
	const char *name;
	const char *qemu;
	const char *package;
	const char *machine;
	const char *emulated_cpu;
	const char *console;
} architectures[] = {
	/* libFuzzer needs POPCNT, and emulated AVX is slower than none. */
	{ "x86_64", "qemu-system-x86_64", "qemu-system-x86", "q35", "Westmere", "ttyS0" },
	{ "aarch64", "qemu-system-aarch64", "qemu-system-arm", "virt,gic-version=max",
	  "neoverse-n1", "ttyAMA0" },
};

static const struct architecture *find_architecture(struct bf_error *error)
{
	struct utsname names = { 0 };

	uname(&names);
	for (size_t i = 0; i < BF_COUNT(architectures); i++)
		if (!strcmp(architectures[i].name, names.machine))
			return &architectures[i];
	bf_fail(error, BF_EXIT_ENVIRONMENT, "there is no guest for %s hosts", names.machine);
	return NULL;
}

static int run_prepare(struct bf_machine *machine, const char *script, const struct bf_guest *guest)
{
	pid_t child = bf_fork_tied(SIGTERM, (int[]){ machine->image, machine->initramfs }, 2);
	int status;

	if (!child) {
		char *self = realpath("/proc/self/exe", NULL);

		execlp("bash", "bash", script, guest->kernel, self, machine->cache,
		       guest->nic ?: "", (const char *[]){ "", "1", "2" }[machine->place.number],
		       NULL);
		perror("badflow: bash");
		_exit(BF_EXIT_ENVIRONMENT);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0 || !WIFEXITED(status))
		return BF_EXIT_ENVIRONMENT;
	return WEXITSTATUS(status);
}

int bf_console_open(const char *path)
{
	if (path)
		return open(path, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
	return memfd_create("console", MFD_CLOEXEC);
}

static char *cache_folder(void)
{
	const char *cache = getenv("XDG_CACHE_HOME");

	if (cache && *cache)
		return bf_format("%s/badflow", cache);
	return bf_format("%s/.cache/badflow", getenv("HOME") ?: "");
}

int bf_machine_prepare(struct bf_machine *machine, const struct bf_guest *guest,
		       const struct bf_host_place *place, struct bf_error *error)
{
	char *script;
	int status;

	*machine = (struct bf_machine){
		.place = *place,
		.cache = cache_folder(),
		.image = memfd_create("kernel", MFD_CLOEXEC),
		.initramfs = memfd_create("initramfs", MFD_CLOEXEC),
		.console = bf_console_open(guest->console),
	};
	if (machine->image < 0 || machine->initramfs < 0 || machine->console < 0)
		return bf_file_fail(error, "create", guest->console ?: "a file in memory");
	script = bf_resource_path("guest/prepare", error);
	if (!script)
		return -1;
	status = run_prepare(machine, script, guest);
	free(script);
	if (status)
		return bf_fail(error, status == BF_EXIT_USAGE ? BF_EXIT_USAGE : BF_EXIT_ENVIRONMENT,
			       "no guest was started");
	return 0;
}

/* Named for this boot of this host, since a home folder may be shared by many. */
static const char *kvm_failure_marker(const struct bf_machine *machine, char *path)
{
	struct bf_error ignored;
	char *boot = bf_file_read("/proc/sys/kernel/random/boot_id", 64, NULL, &ignored);

	bf_path_format(path, "%s/kvm-failed-%.36s", machine->cache, boot ?: "");
	free(boot);
	return path;
}

bool bf_machine_may_use_kvm(const struct bf_machine *machine)
{
	char path[BF_PATH_SIZE];

	return !bf_file_exists(kvm_failure_marker(machine, path)) &&
	       !access("/dev/kvm", R_OK | W_OK);
}

void bf_machine_note_kvm_failure(const struct bf_machine *machine)
{
	char path[BF_PATH_SIZE];
	struct bf_error ignored;

	if (!bf_make_folders(machine->cache, &ignored))
		bf_file_write(kvm_failure_marker(machine, path), "", 0, &ignored);
}

/* In QEMU's options a comma is written twice. */
static char *escape_commas(const char *text)
{
	char *escaped = bf_alloc(2 * strlen(text) + 1, 1);

	for (char *next = escaped; *text; text++) {
		*next++ = *text;
		if (*text == ',')
			*next++ = ',';
	}
	return escaped;
}

static void execute_qemu(const struct architecture *architecture, struct bf_board *board,
			 const struct bf_guest *guest, const char *folder, bool kvm)
{
	const char *share = "local,security_model=none,multidevs=remap";
	const char *const options[][2] = {
		{ "-machine", board->machine },
		{ "-accel", board->accelerator },
		{ "-cpu", kvm ? "host" : architecture->emulated_cpu },
		{ "-smp", bf_format("%u", guest->cpus) },
		{ "-m", bf_format("%uM", board->megabytes) },
		{ "-nic", "none" },
		{ "-display", "none" },
		{ "-serial", "stdio" },
		{ "-kernel", IMAGE_PATH },
		{ "-initrd", INITRAMFS_PATH },
		{ "-append", board->kernel_arguments },
		{ "-virtfs", bf_format("%s,mount_tag=host,readonly=on,path=/", share) },
		{ "-fsdev", bf_format("%s,id=folder,readonly=%s,path=%s", share,
				      strcmp(folder, "/") ? "off" : "on", escape_commas(folder)) },
		{ "-device", "virtio-9p-pci,fsdev=folder,mount_tag=" BF_FOLDER_TAG },
		{ "-chardev", "socket,id=channel,fd=" CHANNEL_DESCRIPTOR },
		{ "-device", "virtio-serial-pci,max_ports=2" },
		{ "-device", "virtserialport,chardev=channel" },
		{ "-nodefaults", "-no-user-config" },
		{ "-no-reboot", NULL },
	};
	struct bf_strings *arguments = &board->arguments;

	for (size_t i = 0; i < BF_COUNT(options); i++) {
		bf_strings_add(arguments, options[i][0]);
		bf_strings_add(arguments, options[i][1]);
	}
	execvp(architecture->qemu, (char **)arguments->items);
	fprintf(stderr, "cannot run %s: %s (apt-get install %s)\n", architecture->qemu,
		strerror(errno), architecture->package);
}

static struct bf_board choose_board(const struct bf_machine *machine,
				    const struct architecture *architecture,
				    const struct bf_guest *guest, bool kvm)
{
	struct bf_board board = {
		.machine = architecture->machine,
		.accelerator = kvm ? "kvm" : "tcg",
		.kernel_arguments = bf_format("console=%s rdma_mtu=%u " KERNEL_ARGUMENTS,
					      architecture->console, guest->mtu),
		.megabytes = guest->memory >> 20,
	};

	bf_strings_add(&board.arguments, architecture->qemu);
	if (guest->nic)
		bf_board_add_nic(&board, &machine->nic, FIRST_NIC_SOCKET);
	if (machine->place.number)
		bf_board_add_links(&board, machine->place.number, FIRST_LINK);
	return board;
}

static int start_qemu(struct bf_machine *machine, const struct architecture *architecture,
		      const struct bf_guest *guest, const char *folder, bool kvm,
		      struct bf_error *error)
{
	int ends[2], handed[FIRST_NIC_SOCKET - BF_FIRST_HANDED + BF_NIC_MAX_SOCKETS];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return bf_file_fail(error, "create", "a socket for the guest");
	memcpy(handed,
	       (int[]){ machine->image, machine->initramfs, ends[1], machine->place.links[0],
			machine->place.links[1], machine->nic.sockets[0], machine->nic.sockets[1] },
	       sizeof(handed));
	machine->qemu = bf_fork_detached(machine->console, handed,
					 FIRST_NIC_SOCKET - BF_FIRST_HANDED +
						 (int)machine->nic.socket_count);
	if (!machine->qemu) {
		struct bf_board board = choose_board(machine, architecture, guest, kvm);

		execute_qemu(architecture, &board, guest, folder, kvm);
		_exit(EXIT_NOT_FOUND);
	}
	close(ends[1]);
	machine->channel = (struct bf_channel){ .descriptor = ends[0] };
	if (machine->qemu > 0)
		return 0;
	machine->qemu = 0;
	close(ends[0]);
	return bf_file_fail(error, "start", "QEMU");
}

int bf_machine_start(struct bf_machine *machine, const struct bf_guest *guest, const char *folder,
		     bool kvm, struct bf_error *error)
{
	const struct architecture *architecture = find_architecture(error);
	int status;

	if (!architecture)
		return -1;
	if (!ftruncate(machine->console, 0))
		lseek(machine->console, 0, SEEK_SET);
	if (guest->nic && bf_guest_nic_start(&machine->nic, guest->nic, architecture->qemu,
					     machine->console, &machine->place, error))
		return -1;
	status = start_qemu(machine, architecture, guest, folder, kvm, error);
	for (unsigned i = 0; i < machine->nic.socket_count; i++)
		close(machine->nic.sockets[i]);
	return status;
}

/* QEMU takes some signals as a request to leave, and says so. */
void bf_machine_await_end(struct bf_machine *machine)
{
	char *console;
	int status;

	if (!bf_process_reap(machine->qemu, EXIT_SECONDS, &status))
		return;
	console = bf_console_text(machine->console);
	machine->was_killed =
		bf_process_was_killed(status) || strstr(console, ": terminating on signal ");
	free(console);
	bf_channel_close(&machine->channel);
	machine->qemu = 0;
}

void bf_machine_stop(struct bf_machine *machine)
{
	if (machine->qemu) {
		bf_kill_child(machine->qemu);
		bf_channel_close(&machine->channel);
	}
	machine->qemu = 0;
	bf_guest_nic_stop(&machine->nic);
}

char *bf_console_text(int console)
{
	struct stat status = { 0 };
	char *text, *end;
	ssize_t length;

	fstat(console, &status);
	length = BF_MIN(status.st_size, MAX_CONSOLE_BYTES);
	end = text = bf_alloc(length + 1, 1);
	length = pread(console, text, length, status.st_size - length);
	for (ssize_t i = 0; i < length; i++)
		if (text[i] && text[i] != '\r')
			*end++ = text[i];
	*end = '\0';
	return text;
}

void bf_machine_close(struct bf_machine *machine)
{
	bf_machine_stop(machine);
	close(machine->console);
	close(machine->initramfs);
	close(machine->image);
	free(machine->cache);
}
