#include "src/vnic/shim/hooks/sysfs.h"

#include "src/vnic/device/memory.h"
#include "src/vnic/device/model.h"
#include "src/vnic/shim/descriptors.h"
#include "src/vnic/shim/driver.h"

#include <ctype.h>
#include <endian.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/sysmacros.h>

#define CLASSES "/sys/class/infiniband"
#define VERBS_CLASS CLASSES "_verbs"
#define DEVICE_FILES "/dev/infiniband/"
#define VERBS_MAJOR 231
#define VERBS_FIRST_MINOR 192
#define TEXT_SIZE 96

struct listing {
	unsigned next;
	struct dirent entry;
};

static const struct shim_driver *const drivers[] = { &bf_mlx5_driver, &bf_efa_driver,
						     &bf_hns_driver, &bf_bnxt_driver };

static const struct shim_driver *driver_of(const struct nic_device *device)
{
	for (size_t i = 0; i < BF_COUNT(drivers); i++)
		if (drivers[i]->model == device->model)
			return drivers[i];
	abort();
}

/* Returns the rest of the text, or NULL if it does not start so. */
static const char *after(const char *text, const char *start)
{
	size_t length = strlen(start);

	return text && !strncmp(text, start, length) ? text + length : NULL;
}

bool bf_shim_sysfs_covers(int folder, const char *path)
{
	enum shim_file kind = bf_shim_descriptor_kind(folder);

	if (kind == SHIM_CLASS_FOLDER || kind == SHIM_VERBS_FOLDER)
		return true;
	return bf_shim_is_attached() && (after(path, CLASSES) || after(path, DEVICE_FILES));
}

dev_t bf_shim_sysfs_number(const struct nic_device *device)
{
	return makedev(VERBS_MAJOR, VERBS_FIRST_MINOR + device->index);
}

/* Finds "uverbsN" or a device's name at the start of *path, and moves past it and its slash. */
static struct nic_device *take_device(const char **path)
{
	for (unsigned i = 0; *path && i < NIC_DEVICE_COUNT; i++) {
		const char *rest = after(*path, bf_nic_devices[i].name);
		char file[sizeof("uverbs00")];

		snprintf(file, sizeof(file), "uverbs%u", i);
		if (!rest)
			rest = after(*path, file);
		if (rest && (!*rest || *rest == '/') && !bf_shim.is_hidden[i]) {
			*path = rest + (*rest == '/');
			return &bf_nic_devices[i];
		}
	}
	return NULL;
}

/* The index that a file of the port's folder names, or else one that no table has. */
static unsigned long index_in(const char *file, const char *folder)
{
	const char *name = after(after(file, "ports/1/"), folder);
	char *end;
	unsigned long index = name && isdigit(*name) ? strtoul(name, &end, 10) : ULONG_MAX;

	return index == ULONG_MAX || *end ? ULONG_MAX : index;
}

static int print_gid(const uint8_t gid[16], char text[TEXT_SIZE])
{
	int length = 0;

	for (unsigned i = 0; i < 16; i += 2)
		length += sprintf(text + length, "%02x%02x%c", gid[i], gid[i + 1],
				  i < 14 ? ':' : '\n');
	return length;
}

/* Returns -1 for the attributes of an empty entry, which cannot be read. */
static int describe_port(const struct nic_device *device, const char *file, char text[TEXT_SIZE])
{
	unsigned long index = index_in(file, "pkeys/");
	uint8_t gid[16] = { 0 };

	if (index < device->port.pkey_tbl_len)
		return sprintf(text, "0x%04x\n", bf_nic_pkey(index));
	index = index_in(file, "gids/");
	if (index < device->port.gid_tbl_len) {
		bf_nic_gid(device, index, gid);
		return print_gid(gid, text);
	}
	index = index_in(file, "gid_attrs/types/");
	if (index < device->port.gid_tbl_len)
		return bf_nic_gid(device, index, gid)
			       ? sprintf(text, index % 2 ? "RoCE v2\n" : "IB/RoCE v1\n")
			       : -1;
	index = index_in(file, "gid_attrs/ndevs/");
	if (index < device->port.gid_tbl_len)
		return device->is_roce && bf_nic_gid(device, index, gid) ? sprintf(text, "lo\n")
									 : -1;
	return 0;
}

static int describe(const struct nic_device *device, const char *file, char text[TEXT_SIZE])
{
	const struct shim_driver *driver = driver_of(device);
	uint64_t guid = be64toh(device->attributes.base.node_guid);

	if (!strcmp(file, "ibdev"))
		return snprintf(text, TEXT_SIZE, "%s\n", device->name);
	if (!strcmp(file, "dev"))
		return snprintf(text, TEXT_SIZE, "%d:%u\n", VERBS_MAJOR,
				VERBS_FIRST_MINOR + device->index);
	if (!strcmp(file, "abi_version"))
		return snprintf(text, TEXT_SIZE, "%u\n", driver->abi_version);
	if (!strcmp(file, "node_type"))
		return snprintf(text, TEXT_SIZE, "%d:\n", driver->node_type);
	if (!strcmp(file, "board_id"))
		return snprintf(text, TEXT_SIZE, "badflow\n");
	if (!strcmp(file, "device/modalias"))
		return snprintf(text, TEXT_SIZE, "pci:v%08Xd%08Xsv00000000sd00000000bc02sc07i00\n",
				device->model->pci_vendor, device->model->pci_device);
	if (!strcmp(file, "node_guid"))
		return snprintf(text, TEXT_SIZE, "%04x:%04x:%04x:%04x\n", (uint16_t)(guid >> 48),
				(uint16_t)(guid >> 32), (uint16_t)(guid >> 16), (uint16_t)guid);
	return describe_port(device, file, text);
}

static int open_text(const char *text, size_t length)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return -1;
	if (write(ends[1], text, length) < 0) {
		bf_real()->close(ends[0]);
		ends[0] = -1;
	}
	bf_real()->close(ends[1]);
	return ends[0];
}

static int open_device(struct nic_device *device, int flags)
{
	int error = bf_shim.on_open ? bf_shim.on_open() : 0;
	struct shim_context *context =
		error ? NULL : bf_shim_context_new(device, driver_of(device));
	int descriptor;

	if (!context)
		return bf_shim_result(error ? error : ENOMEM);
	descriptor = bf_real()->open("/dev/null", O_RDWR | (flags & O_CLOEXEC));
	descriptor = bf_shim_descriptor_claim(descriptor, SHIM_DEVICE_FILE, context);
	if (descriptor < 0)
		bf_shim_context_release(context);
	return descriptor;
}

/* Finds the device that a path leads to, and leaves in *path what follows its folder. */
static struct nic_device *resolve(int folder, const char **path)
{
	static const char *const parents[] = { VERBS_CLASS "/", CLASSES "/", DEVICE_FILES };

	if (bf_shim_descriptor_kind(folder) == SHIM_VERBS_FOLDER)
		return bf_shim_descriptor_object(folder, SHIM_VERBS_FOLDER);
	for (size_t i = 0; i < BF_COUNT(parents); i++)
		if (after(*path, parents[i]))
			*path += strlen(parents[i]);
	return take_device(path);
}

int bf_shim_sysfs_open(int folder, const char *path, int flags)
{
	bool is_device_file = after(path, DEVICE_FILES);
	struct nic_device *device;
	char text[TEXT_SIZE];
	int length;

	if (!strcmp(path, VERBS_CLASS "/abi_version"))
		return open_text(text, sprintf(text, "%d\n", IB_USER_VERBS_ABI_VERSION));
	device = resolve(folder, &path);
	if (!device)
		return bf_shim_result(ENOENT);
	if (is_device_file)
		return open_device(device, flags);
	if (!*path)
		return bf_shim_descriptor_claim(bf_real()->open("/dev/null", O_RDONLY | O_CLOEXEC),
						SHIM_VERBS_FOLDER, device);
	if (bf_shim_must_fail(BF_VNIC_FAIL_FILE)) {
		bf_shim.failed_files++;
		return bf_shim_result(bf_shim_failure());
	}
	length = describe(device, path, text);
	return length > 0 ? open_text(text, length) : bf_shim_result(length ? EINVAL : ENOENT);
}

int bf_shim_sysfs_stat(const char *path, struct stat *status)
{
	bool is_device_file = after(path, DEVICE_FILES);
	struct nic_device *device = resolve(AT_FDCWD, &path);

	if (!device || *path)
		return bf_shim_result(ENOENT);
	*status = (struct stat){ .st_mode = S_IFDIR | 0555, .st_nlink = 1 };
	/*
	 * libibverbs keeps what it has read of a device, or failed to, until the folder's time
	 * changes. So after a failure the next list finds each device as if just plugged in.
	 */
	status->st_mtime = bf_shim.failed_files_at_listing;
	if (is_device_file) {
		status->st_mode = S_IFCHR | 0666;
		status->st_rdev = bf_shim_sysfs_number(device);
	}
	return 0;
}

/* Any real folder gives the C library a stream to close. Its entries are never read. */
DIR *bf_shim_sysfs_opendir(const char *path)
{
	struct listing *listing;
	DIR *folder;

	if (strcmp(path, VERBS_CLASS) != 0) {
		errno = ENOENT;
		return NULL;
	}
	bf_shim.failed_files_at_listing = bf_shim.failed_files;
	folder = bf_real()->opendir("/");
	listing = folder ? bf_nic_alloc(sizeof(*listing)) : NULL;
	if (listing && bf_shim_descriptor_claim(dirfd(folder), SHIM_CLASS_FOLDER, listing) >= 0)
		return folder;
	bf_nic_free(listing, sizeof(*listing));
	if (folder)
		bf_real()->closedir(folder);
	return NULL;
}

struct dirent *bf_shim_sysfs_readdir(DIR *folder)
{
	struct listing *listing = bf_shim_descriptor_object(dirfd(folder), SHIM_CLASS_FOLDER);

	while (listing->next < NIC_DEVICE_COUNT) {
		const struct nic_device *device = &bf_nic_devices[listing->next++];

		if (bf_shim.is_hidden[device->index])
			continue;
		listing->entry.d_type = DT_LNK;
		sprintf(listing->entry.d_name, "uverbs%u", device->index);
		return &listing->entry;
	}
	return NULL;
}

void bf_shim_sysfs_closedir(DIR *folder)
{
	bf_nic_free(bf_shim_descriptor_object(dirfd(folder), SHIM_CLASS_FOLDER),
		    sizeof(struct listing));
	bf_shim_descriptor_forget(dirfd(folder));
}
