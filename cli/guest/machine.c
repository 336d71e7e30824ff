#include "cli/guest/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/util/files.h"
#include "src/util/resource.h"

#define MAX_CONSOLE_BYTES (4 << 20)
#define EXIT_NOT_FOUND 127

/* Where a child finds what it is handed. */
#define FIRST_HANDED 3
#define IMAGE_PATH "/dev/fd/3"
#define INITRAMFS_PATH "/dev/fd/4"
#define CHANNEL_DESCRIPTOR "5"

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
	const char *package;
	const char *machine;
	const char *emulated_cpu;
	const char *console;
} architectures[] = {
	/* libFuzzer needs POPCNT, and emulated AVX is slower than none. */
	{ "x86_64", "qemu-system-x86", "q35", "Westmere", "ttyS0" },
	{ "aarch64", "qemu-system-arm", "virt,gic-version=max", "neoverse-n1", "ttyAMA0" },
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

/* In a child: ties it to the parent's life, and gives it the descriptors as 3, 4 and so on. */
static void hand_over(pid_t parent, int death_signal, int *descriptors, int count)
{
	prctl(PR_SET_PDEATHSIG, death_signal);
	if (getppid() != parent)
		_exit(BF_EXIT_ENVIRONMENT);
	for (int i = 0; i < count; i++)
		descriptors[i] = fcntl(descriptors[i], F_DUPFD_CLOEXEC, FIRST_HANDED + count);
	for (int i = 0; i < count; i++)
		dup2(descriptors[i], FIRST_HANDED + i);
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
}

static int run_prepare(struct bf_machine *machine, const char *script, const char *kernel)
{
	pid_t parent = getpid();
	pid_t child = fork();
	int status;

	if (!child) {
		char *self = realpath("/proc/self/exe", NULL);

		hand_over(parent, SIGTERM, (int[]){ machine->image, machine->initramfs }, 2);
		execlp("bash", "bash", script, kernel, self, machine->cache, NULL);
		perror("badflow: bash");
		_exit(BF_EXIT_ENVIRONMENT);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0 || !WIFEXITED(status))
		return BF_EXIT_ENVIRONMENT;
	return WEXITSTATUS(status);
}

static int open_console(const char *path)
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
		       struct bf_error *error)
{
	char *script;
	int status;

	*machine = (struct bf_machine){
		.cache = cache_folder(),
		.image = memfd_create("kernel", MFD_CLOEXEC),
		.initramfs = memfd_create("initramfs", MFD_CLOEXEC),
		.console = open_console(guest->console),
	};
	if (machine->image < 0 || machine->initramfs < 0 || machine->console < 0)
		return bf_file_fail(error, "create", guest->console ?: "a file in memory");
	script = bf_resource_path("guest/prepare", error);
	if (!script)
		return -1;
	status = run_prepare(machine, script, guest->kernel);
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

static void execute_qemu(const struct architecture *architecture, const struct bf_guest *guest,
			 const char *folder, bool kvm)
{
	const char *share = "local,security_model=none,multidevs=remap";
	const char *const options[][2] = {
		{ "-machine", architecture->machine },
		{ "-accel", kvm ? "kvm" : "tcg" },
		{ "-cpu", kvm ? "host" : architecture->emulated_cpu },
		{ "-smp", bf_format("%u", guest->cpus) },
		{ "-m", bf_format("%lluM", (unsigned long long)guest->memory >> 20) },
		{ "-nic", "none" },
		{ "-display", "none" },
		{ "-serial", "stdio" },
		{ "-kernel", IMAGE_PATH },
		{ "-initrd", INITRAMFS_PATH },
		{ "-append", bf_format("console=%s " KERNEL_ARGUMENTS, architecture->console) },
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
	const char *arguments[1 + 2 * BF_COUNT(options)];

	arguments[0] = bf_format("qemu-system-%s", architecture->name);
	memcpy(&arguments[1], options, sizeof(options));
	execvp(arguments[0], (char **)arguments);
	fprintf(stderr, "cannot run %s: %s (apt-get install %s)\n", arguments[0], strerror(errno),
		architecture->package);
}

int bf_machine_start(struct bf_machine *machine, const struct bf_guest *guest, const char *folder,
		     bool kvm, struct bf_error *error)
{
	const struct architecture *architecture = find_architecture(error);
	pid_t parent = getpid();
	int ends[2];

	if (!architecture)
		return -1;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return bf_file_fail(error, "create", "a socket for the guest");
	if (!ftruncate(machine->console, 0))
		lseek(machine->console, 0, SEEK_SET);
	machine->qemu = fork();
	if (!machine->qemu) {
		/* The terminal's signals are for the command, which needs its guest to tidy up. */
		setsid();
		dup2(machine->console, STDOUT_FILENO);
		dup2(machine->console, STDERR_FILENO);
		hand_over(parent, SIGKILL, (int[]){ machine->image, machine->initramfs, ends[1] },
			  3);
		execute_qemu(architecture, guest, folder, kvm);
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

void bf_machine_stop(struct bf_machine *machine)
{
	if (!machine->qemu)
		return;
	kill(machine->qemu, SIGKILL);
	while (waitpid(machine->qemu, NULL, 0) < 0 && errno == EINTR)
		;
	machine->qemu = 0;
	bf_channel_close(&machine->channel);
}

char *bf_machine_console(const struct bf_machine *machine)
{
	struct stat status = { 0 };
	char *text, *end;
	ssize_t length;

	fstat(machine->console, &status);
	length = BF_MIN(status.st_size, MAX_CONSOLE_BYTES);
	end = text = bf_alloc(length + 1, 1);
	length = pread(machine->console, text, length, status.st_size - length);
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
