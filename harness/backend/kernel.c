#include "harness/backend/kernel.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <net/if.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define MOST_ATTRIBUTES 5
#define MOST_OWN_BYTES 256
#define LINE_BYTES 64
#define EXTENDED_QUERY (IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_QUERY_DEVICE)

/* clang-format off */
static const struct bf_word drivers[] = {
	{ "mlx5", RDMA_DRIVER_MLX5 }, { "efa", RDMA_DRIVER_EFA }, { "rxe", RDMA_DRIVER_RXE },
	{ "siw", RDMA_DRIVER_SIW }, { "hns", RDMA_DRIVER_HNS }, { "bnxt_re", RDMA_DRIVER_BNXT_RE },
	{ NULL, 0 },
};
/* clang-format on */

static const struct bf_word *driver_of(const struct bf_backend *b)
{
	const char *name = b->devices->info.device.provider;

	return bf_word_find(drivers, name, strlen(name));
}

bool backend_has_witness(const struct bf_backend *b)
{
	return !b->injecting && driver_of(b);
}

int backend_ask_kernel(const struct bf_backend *b, int descriptor, uint16_t object, uint16_t method,
		       const struct ib_uverbs_attr *attributes, size_t count)
{
	union {
		struct ib_uverbs_ioctl_hdr header;
		uint8_t room[sizeof(struct ib_uverbs_ioctl_hdr) +
			     MOST_ATTRIBUTES * sizeof(*attributes)];
	} command;

	if (!backend_has_witness(b))
		return NO_WITNESS;
	assert(count <= MOST_ATTRIBUTES);
	command.header = (struct ib_uverbs_ioctl_hdr){
		.length = sizeof(command.header) + count * sizeof(*attributes),
		.object_id = object,
		.method_id = method,
		.num_attrs = count,
		.driver_id = driver_of(b)->value,
	};
	memcpy(command.room + sizeof(command.header), attributes, count * sizeof(*attributes));
	if (!ioctl(descriptor, RDMA_VERBS_IOCTL, &command))
		return 0;
	return errno == ENOTTY || errno == EPROTONOSUPPORT ? NO_WITNESS : errno;
}

bool backend_kernel_agrees(struct bf_backend *b, int result)
{
	if (result != NO_WITNESS)
		SET(b->reply, KERNEL_RESULT, result);
	return !result;
}

/* For a kernel without the ioctls. */
static int write_command(const struct bf_backend *b, int descriptor, const void *command,
			 size_t size)
{
	if (!backend_has_witness(b))
		return NO_WITNESS;
	return write(descriptor, command, size) == (ssize_t)size ? 0 : NO_WITNESS;
}

static int write_device_query(const struct bf_backend *b, int descriptor,
			      struct ib_uverbs_ex_query_device_resp *device, void *own, size_t size)
{
	struct {
		struct ib_uverbs_ex_query_device_resp device;
		uint8_t own[MOST_OWN_BYTES];
	} response = { 0 };
	struct {
		struct ib_uverbs_cmd_hdr header;
		struct ib_uverbs_ex_cmd_hdr extension;
		struct ib_uverbs_ex_query_device query;
	} command = {
		{ EXTENDED_QUERY, sizeof(command.query) / 8, sizeof(*device) / 8 },
		{ .response = (uintptr_t)&response, .provider_out_words = size / 8 },
		{ 0 },
	};
	int result = write_command(b, descriptor, &command, sizeof(command));

	*device = response.device;
	if (size)
		memcpy(own, response.own, size);
	return result;
}

int backend_kernel_device(const struct bf_backend *b, struct ibv_context *context,
			  struct ib_uverbs_ex_query_device_resp *device, void *own, size_t size)
{
	const struct ib_uverbs_attr attributes[] = {
		KERNEL_NUMBER(UVERBS_ATTR_WRITE_CMD, EXTENDED_QUERY),
		KERNEL_NUMBER(UVERBS_ATTR_CORE_IN, 0),
		KERNEL_OUTPUT(UVERBS_ATTR_CORE_OUT, *device),
		KERNEL_ATTRIBUTE(UVERBS_ATTR_UHW_OUT, size, (uintptr_t)own),
	};
	int result;

	assert(size <= MOST_OWN_BYTES);
	*device = (struct ib_uverbs_ex_query_device_resp){ 0 };
	result = backend_ask_kernel(b, context->cmd_fd, UVERBS_OBJECT_DEVICE,
				    UVERBS_METHOD_INVOKE_WRITE, attributes,
				    BF_COUNT(attributes) - !size);
	if (result == NO_WITNESS)
		result = write_device_query(b, context->cmd_fd, device, own, size);
	if (!result && device->response_length < sizeof(*device))
		memset((uint8_t *)device + device->response_length, 0,
		       sizeof(*device) - device->response_length);
	return result;
}

int backend_kernel_port(const struct bf_backend *b, struct ibv_context *context, uint32_t number,
			struct kernel_port *port)
{
	struct {
		struct ib_uverbs_cmd_hdr header;
		uint64_t response;
		uint8_t port_num;
	} command = {
		{ IB_USER_VERBS_CMD_QUERY_PORT, sizeof(command) / 4, sizeof(port->base) / 4 },
		(uintptr_t)&port->base,
		number,
	};
	int result;

	*port = (struct kernel_port){ 0 };
	result = ASK_KERNEL(b, context->cmd_fd, UVERBS_OBJECT_DEVICE, UVERBS_METHOD_QUERY_PORT,
			    KERNEL_NUMBER(UVERBS_ATTR_QUERY_PORT_PORT_NUM, number),
			    KERNEL_OUTPUT(UVERBS_ATTR_QUERY_PORT_RESP, *port));
	return result == NO_WITNESS ? write_command(b, context->cmd_fd, &command, sizeof(command))
				    : result;
}

static int read_line(const struct bf_backend *b, struct ibv_context *context, const char *name,
		     char line[LINE_BYTES])
{
	char path[PATH_MAX];
	int descriptor, result;

	if (!backend_has_witness(b))
		return NO_WITNESS;
	snprintf(path, sizeof(path), "%s/%s", context->device->ibdev_path, name);
	descriptor = open(path, O_RDONLY | O_CLOEXEC);
	if (descriptor < 0)
		return errno;
	memset(line, 0, LINE_BYTES);
	result = read(descriptor, line, LINE_BYTES - 1) < 0 ? errno : 0;
	close(descriptor);
	line[strcspn(line, "\n")] = 0;
	return result;
}

int backend_kernel_number(const struct bf_backend *b, struct ibv_context *context, uint64_t *number,
			  const char *format, ...)
{
	char name[LINE_BYTES], line[LINE_BYTES];
	va_list arguments;
	int result;

	va_start(arguments, format);
	vsnprintf(name, sizeof(name), format, arguments);
	va_end(arguments);
	result = read_line(b, context, name, line);
	*number = result ? 0 : strtoull(line, NULL, 0);
	return result;
}

static int read_gid_file(const struct bf_backend *b, struct ibv_context *context,
			 const char *folder, const struct ibv_gid_entry *entry,
			 char line[LINE_BYTES])
{
	char name[LINE_BYTES];

	snprintf(name, sizeof(name), "ports/%u/%s/%u", entry->port_num, folder, entry->gid_index);
	return read_line(b, context, name, line);
}

static int read_gid(const struct bf_backend *b, struct ibv_context *context,
		    struct ibv_gid_entry *entry)
{
	char line[LINE_BYTES];
	struct kernel_port port;
	int result = read_gid_file(b, context, "gids", entry, line);

	if (result)
		return result;
	if (inet_pton(AF_INET6, line, &entry->gid) != 1 ||
	    backend_kernel_port(b, context, entry->port_num, &port))
		return NO_WITNESS;
	if (!entry->gid.global.subnet_prefix && !entry->gid.global.interface_id)
		return ENODATA;
	if (port.base.link_layer == IBV_LINK_LAYER_ETHERNET)
		entry->gid_type = IBV_GID_TYPE_ROCE_V1;
	if (!read_gid_file(b, context, "gid_attrs/types", entry, line) && !strcmp(line, "RoCE v2"))
		entry->gid_type = IBV_GID_TYPE_ROCE_V2;
	if (!read_gid_file(b, context, "gid_attrs/ndevs", entry, line))
		entry->ndev_ifindex = if_nametoindex(line);
	return 0;
}

int backend_kernel_gid(const struct bf_backend *b, struct ibv_context *context, uint32_t port,
		       uint32_t index, struct ibv_gid_entry *entry)
{
	int result;

	*entry = (struct ibv_gid_entry){ .gid_index = index, .port_num = port };
	result = ASK_KERNEL(b, context->cmd_fd, UVERBS_OBJECT_DEVICE, UVERBS_METHOD_QUERY_GID_ENTRY,
			    KERNEL_NUMBER(UVERBS_ATTR_QUERY_GID_ENTRY_PORT, port),
			    KERNEL_NUMBER(UVERBS_ATTR_QUERY_GID_ENTRY_GID_INDEX, index),
			    KERNEL_WORD(UVERBS_ATTR_QUERY_GID_ENTRY_FLAGS, 0),
			    KERNEL_OUTPUT(UVERBS_ATTR_QUERY_GID_ENTRY_RESP_ENTRY, *entry));
	return result == NO_WITNESS ? read_gid(b, context, entry) : result;
}
