/*
 * The guest's side of config.h, through sysfs. The config file has two locks: flock is for each
 * program and its choices, and fcntl's for as long as a process has the device open.
 */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/util/files.h"
#include "src/util/process.h"
#include "src/vnic/control.h"

#define FUNCTIONS "/sys/bus/pci/devices"
#define FUNCTION_OF "/sys/class/infiniband/%s/device"
#define MAX_ID_BYTES 4096
#define BIND_PAUSES 600
#define PAUSE_MICROSECONDS 50000

static bool has_id(const char *folder, const char *file, unsigned long id)
{
	struct bf_error ignored;
	char *text = bf_file_read(BF_PATH("%s/%s", folder, file), MAX_ID_BYTES, NULL, &ignored);
	bool matches = text && strtoul(text, NULL, 0) == id;

	free(text);
	return matches;
}

static bool is_ours(const char *folder)
{
	return has_id(folder, "subsystem_vendor", BF_PCI_SUBSYSTEM_VENDOR) &&
	       has_id(folder, "subsystem_device", BF_PCI_SUBSYSTEM_DEVICE);
}

bool bf_vnic_is_function(const char *name)
{
	return is_ours(BF_PATH(FUNCTION_OF, name));
}

static bool lock(int function, int command, short type)
{
	return !fcntl(function, command, &(struct flock){ .l_type = type });
}

bool bf_vnic_function_ask(int function, enum bf_pci_request request, uint32_t number)
{
	uint32_t word =
		(uint32_t)request << BF_PCI_REQUEST_SHIFT | number % BF_BIT(BF_PCI_REQUEST_SHIFT);

	return pwrite(function, &word, sizeof(word), BF_PCI_REQUEST_REGISTER) == sizeof(word);
}

static uint32_t read_register(int function, off_t offset)
{
	uint32_t word;

	return pread(function, &word, sizeof(word), offset) > 0 ? word : 0;
}

/* A process that has died may have left its choices behind. */
void bf_vnic_function_enter(int function)
{
	flock(function, LOCK_SH);
	bf_vnic_function_ask(function, BF_PCI_FORGET_CHOICES, 0);
}

void bf_vnic_function_choose(int function, enum bf_vnic_choice choice, uint64_t value)
{
	flock(function, LOCK_EX);
	bf_vnic_function_ask(function, BF_PCI_CHOOSE + choice, value);
}

void bf_vnic_function_leave(int function)
{
	bf_vnic_function_ask(function, BF_PCI_FORGET_CHOICES, 0);
	flock(function, LOCK_UN);
}

uint32_t bf_vnic_function_failures(int function)
{
	return read_register(function, BF_PCI_REQUEST_REGISTER) & ~BF_PCI_MARK;
}

uint32_t bf_vnic_function_objects(int function)
{
	return read_register(function, BF_PCI_OBJECTS_REGISTER);
}

bool bf_vnic_function_take(int function)
{
	return lock(function, F_OFD_SETLK, F_WRLCK) &&
	       bf_vnic_function_ask(function, BF_PCI_SET_MARK, true);
}

static const char *folder_of(int function, char path[PATH_MAX])
{
	if (!realpath(BF_PATH("/proc/self/fd/%d", function), path))
		return "";
	*strrchr(path, '/') = '\0';
	return path;
}

/* The script gets the function's folder and its address. */
static bool run_script(int function, const char *script)
{
	char path[PATH_MAX];
	const char *folder = folder_of(function, path);
	const char *arguments[] = { "sh", "-c", script, "sh", folder, basename(folder), NULL };
	struct bf_error ignored;

	return folder[0] &&
	       !bf_process_run(&(struct bf_process){ .arguments = arguments }, NULL, &ignored);
}

bool bf_vnic_function_unbind(int function)
{
	return run_script(function, "echo \"$2\" >\"$1/driver/unbind\" &");
}

uint64_t bf_vnic_function_instance(int function)
{
	char path[PATH_MAX];
	struct stat status;

	return stat(BF_PATH("%s/infiniband_verbs", folder_of(function, path)), &status)
		       ? 0
		       : status.st_ino;
}

/* A probe does nothing while an unbind is still under way. */
static void bind_afresh(int function)
{
	run_script(function, "[ ! -e \"$1/driver\" ] || echo \"$2\" >\"$1/driver/unbind\"\n"
			     "until [ -e \"$1/driver\" ] || [ $((tries += 1)) -gt 60 ]; do\n"
			     "  echo \"$2\" >/sys/bus/pci/drivers_probe\n"
			     "  [ -e \"$1/driver\" ] || sleep 0.5\n"
			     "done");
	for (unsigned i = 0; i < BIND_PAUSES && !bf_vnic_function_instance(function); i++)
		usleep(PAUSE_MICROSECONDS);
}

/* If the card was taken, ends its faults and binds its driver afresh. */
static void restore(int function)
{
	if (!(read_register(function, BF_PCI_REQUEST_REGISTER) & BF_PCI_MARK))
		return;
	flock(function, LOCK_EX);
	if (read_register(function, BF_PCI_REQUEST_REGISTER) & BF_PCI_MARK) {
		bf_vnic_function_ask(function, BF_PCI_END_FAULTS, 0);
		bind_afresh(function);
		bf_vnic_function_ask(function, BF_PCI_SET_MARK, false);
	}
	flock(function, LOCK_UN);
	lock(function, F_OFD_SETLK, F_RDLCK);
}

static int open_function(const char *folder)
{
	int function =
		is_ours(folder) ? open(BF_PATH("%s/config", folder), O_RDWR | O_CLOEXEC) : -1;

	if (function >= 0 && lock(function, F_OFD_SETLKW, F_RDLCK))
		restore(function);
	return function;
}

/* A card whose driver is unbound has no name. */
static void restore_all(void)
{
	char **names = bf_list_folder(FUNCTIONS);

	for (size_t i = 0; names && names[i]; i++) {
		int function = open_function(BF_PATH(FUNCTIONS "/%s", names[i]));

		if (function >= 0)
			close(function);
	}
	bf_free_names(names);
}

int bf_vnic_function_open(const char *name)
{
	if (!bf_file_exists(BF_PATH("/sys/class/infiniband/%s", name)))
		restore_all();
	return open_function(BF_PATH(FUNCTION_OF, name));
}
