#include "harness/export/helpers.h"

#include <ctype.h>
#include <string.h>

#include "src/util/util.h"

/* clang-format off */
static const struct helper {
	const char *name, *text;
} helpers[] = {
{ "NEED",
"#define NEED(...) do { if (!(__VA_ARGS__)) { \\\n"
"	fprintf(stderr, \"line %d failed: %s\\n\", __LINE__, strerror(errno)); exit(2); } } while (0)\n" },
{ "ID", "#define ID(n) (0xbf00000000ULL + (n))\n" },
{ "direct", "#define direct mlx5dv_qp_ex_from_ibv_qp_ex\n" },
{ "context", "static struct ibv_context *context;\n" },
{ "first_context", "static struct ibv_context *first_context;\n" },
{ "gid_index", "static int gid_index;\n" },
{ "result", "static int result;\n" },
{ "count", "static int count;\n" },
{ "bad_index", "static unsigned bad_index;\n" },
{ "attr", "static struct ibv_qp_attr attr;\n" },
{ "qp_init", "static struct ibv_qp_init_attr_ex qp_init;\n" },
{ "cq_init", "static struct ibv_cq_init_attr_ex cq_init;\n" },
{ "srq_init", "static struct ibv_srq_init_attr_ex srq_init;\n" },
{ "mlx5_init", "static struct mlx5dv_qp_init_attr mlx5_init;\n" },
{ "mlx5_cq_init", "static struct mlx5dv_cq_init_attr mlx5_cq_init;\n" },
{ "efa_init",
"static union { struct efadv_qp_init_attr qp; struct efadv_cq_init_attr cq; char bytes[256]; } efa_init;\n" },
{ "ah_attr", "static struct ibv_ah_attr ah_attr;\n" },
{ "queried", "static struct ibv_qp_init_attr queried;\n" },
{ "ece", "static struct ibv_ece ece;\n" },
{ "poll_attr", "static struct ibv_poll_cq_attr poll_attr;\n" },
{ "cq_context", "static void *cq_context;\n" },
{ "qpx", "static struct ibv_qp_ex *qpx;\n" },
{ "wqe", "static _Alignas(16) uint8_t wqe[1024];\n" },
{ "virtual_nic", "\n"
"/* Under `badflow exec` this steers the virtual NIC. On hardware it returns -1. */\n"
"static long virtual_nic(const char *request, long value)\n"
"{\n"
"	long (*device)(const char *, long) = dlsym(RTLD_DEFAULT, \"badflow_device\");\n\n"
"	return device ? device(request, value) : -1;\n"
"}\n" },
{ "let_device_run", "\n"
"static void let_device_run(void)\n"
"{\n"
"	if (virtual_nic(\"step\", 0) < 0)\n"
"		usleep(2000);\n"
"}\n" },
{ "let_time_pass", "\n"
"static void let_time_pass(void)\n"
"{\n"
"	let_device_run();\n"
"	for (int i = 0; i < 32; i++)\n"
"		if (virtual_nic(\"advance\", 0) < 0)\n"
"			usleep(500);\n"
"}\n" },
{ "wait_long", "\n"
"static void wait_long(void)\n"
"{\n"
"	for (int i = 0; i < 300; i++)\n"
"		let_time_pass();\n"
"}\n" },
{ "failing_allocation", "\n"
"/* Fails the Nth allocation that rdma-core's libraries make from now. */\n"
"static unsigned failing_allocation;\n\n"
"static int is_to_fail(void *caller)\n"
"{\n"
"	Dl_info file;\n\n"
"	if (!failing_allocation || !dladdr(caller, &file) ||\n"
"	    !(strstr(file.dli_fname, \"libibverbs\") || strstr(file.dli_fname, \"libmlx5\") ||\n"
"	      strstr(file.dli_fname, \"libefa\")) || --failing_allocation)\n"
"		return 0;\n"
"	return errno = ENOMEM;\n"
"}\n\n"
"#define FAILING(type, name, failure, parameters, ...) type name parameters { \\\n"
"	static type (*next) parameters; \\\n"
"	if (!next) next = dlsym(RTLD_NEXT, #name); \\\n"
"	return is_to_fail(__builtin_return_address(0)) ? failure : next(__VA_ARGS__); }\n"
"__attribute__((no_sanitize_address)) FAILING(void *, malloc, NULL, (size_t size), size)\n"
"__attribute__((no_sanitize_address)) FAILING(void *, calloc, NULL, (size_t n, size_t size), n, size)\n"
"FAILING(int, posix_memalign, ENOMEM, (void **out, size_t unit, size_t size), out, unit, size)\n" },
{ "map", "\n"
"static uint8_t *map(size_t length)\n"
"{\n"
"	uint8_t *memory = mmap(NULL, length + 0x30000, PROT_READ | PROT_WRITE,\n"
"			       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);\n\n"
"	NEED(memory != MAP_FAILED);\n"
"	return memory + 0x20000 - (uintptr_t)memory % 0x10000;\n"
"}\n" },
{ "converted", "static uint64_t converted;\n" },
{ "filled", "static _Alignas(8) uint8_t filled[132096];\n" },
{ "second_filled", "#define second_filled (filled + 2048)\n" },
{ "junk", "\n"
"static void *junk(void)\n"
"{\n"
"	return memset(filled, 0xa5, sizeof(filled));\n"
"}\n" },
{ "counted", "\n"
"static int counted(long returned)\n"
"{\n"
"	count = returned;\n"
"	return returned < 0 ? returned : 0;\n"
"}\n" },
{ "shown", "\n"
"static size_t shown(const char *name)\n"
"{\n"
"	puts(name ? name : \"NULL\");\n"
"	return name ? strlen(name) : 0;\n"
"}\n" },
{ "firmware", "\n"
"/* The numbers of fw_ver, in 16 bits each. */\n"
"static uint64_t firmware(void)\n"
"{\n"
"	char *next = (char *)filled;\n"
"	uint64_t number = 0;\n\n"
"	do\n"
"		number = number << 16 | (uint16_t)strtoul(next, &next, 10);\n"
"	while (*next++ == '.');\n"
"	return number;\n"
"}\n" },
{ "list_devices", "\n"
"static int matches;\n\n"
"static int list_devices(void)\n"
"{\n"
"	struct ibv_device **list = ibv_get_device_list(&count);\n\n"
"	if (!list)\n"
"		return errno;\n"
"	for (int i = matches = 0; list[i]; i++)\n"
"		matches += !strcmp(ibv_get_device_name(list[i]), context->device->name);\n"
"	ibv_free_device_list(list);\n"
"	return 0;\n"
"}\n" },
{ "import", "\n"
"static struct ibv_context *import(int descriptor)\n"
"{\n"
"	struct ibv_context *imported = ibv_import_device(descriptor);\n"
"	int cause = errno;\n\n"
"	if (!imported && fcntl(descriptor, F_GETFD) >= 0)\n"
"		close(descriptor);\n"
"	errno = cause;\n"
"	return imported;\n"
"}\n" },
{ "give_buffer", "\n"
"static unsigned refused_buffer;\n\n"
"static void *give_buffer(size_t size, void *data)\n"
"{\n"
"	void *buffer;\n\n"
"	errno = ENOMEM;\n"
"	if (!size || (refused_buffer && !--refused_buffer) || posix_memalign(&buffer, getpagesize(), size))\n"
"		return NULL;\n"
"	return (void)data, memset(buffer, 0xa5, size);\n"
"}\n\n"
"static void take_buffer(void *buffer, void *data)\n"
"{\n"
"	(void)data, free(buffer);\n"
"}\n" },
{ "live_blocks", "static unsigned live_blocks;\n" },
{ "asked_types", "static unsigned asked_types;\n" },
{ "wrong_callbacks", "\n"
"/* What the callbacks of parent domains have given out. Each block has 64 guard bytes at both ends. */\n"
"static struct block { struct ibv_pd *pd; uint8_t *start; size_t size; uint64_t type; int freed; }\n"
"	blocks[4096], *last_block = blocks;\n"
"static unsigned wrong_arguments;\n\n"
"/* Bits 0 to 6: pd, pd_context, alignment, pointer, resource type, overrun, write after free. */\n"
"static __attribute__((unused)) unsigned wrong_callbacks(void)\n"
"{\n"
"	unsigned wrong = wrong_arguments;\n\n"
"	for (struct block *block = blocks; block < last_block; block++) {\n"
"		for (int i = 0; i < 64; i++)\n"
"			wrong |= (block->start[-1 - i] != 0xa5 || block->start[block->size + i] != 0xa5) << 5;\n"
"		for (size_t i = 0; block->freed && i < block->size; i++)\n"
"			wrong |= (block->start[i] != 0x5a) << 6;\n"
"	}\n"
"	return wrong;\n"
"}\n" },
{ "parent_domain", "\n"
"/* See wrong_callbacks. A block is aligned just as asked, and is never used again. */\n"
"static struct domain { struct ibv_pd *pd; void *tag; const char *kind; unsigned calls, fail_at; }\n"
"	domains[4096], *last_domain = domains;\n\n"
"static struct domain *domain_of(struct ibv_pd *pd, void *tag)\n"
"{\n"
"	struct domain *domain = last_domain;\n\n"
"	while (domain > domains && domain->pd != pd)\n"
"		domain--;\n"
"	if (domain == domains || !strcmp(domain->kind, \"none\"))\n"
"		return wrong_arguments |= 1 << 0, NULL;\n"
"	wrong_arguments |= (tag != domain->tag) << 1;\n"
"	return domain;\n"
"}\n\n"
"static void *alloc_block(struct ibv_pd *pd, void *tag, size_t size, size_t unit, uint64_t type)\n"
"{\n"
"	struct domain *domain = domain_of(pd, tag);\n"
"	int is_odd = !unit || (unit & (unit - 1));\n"
"	uint8_t *start;\n\n"
"	asked_types |= type >> 32 == 1 && (uint32_t)type <= 5 ? 1 << (uint32_t)type : 1;\n"
"	wrong_arguments |= is_odd << 2;\n"
"	if (domain && ++domain->calls == domain->fail_at)\n"
"		return errno = ENOMEM, NULL;\n"
"	if (!domain || is_odd || size > 4 << 20 || !strcmp(domain->kind, \"default\") ||\n"
"	    (!strcmp(domain->kind, \"alternate\") && domain->calls % 2 == 0))\n"
"		return IBV_ALLOCATOR_USE_DEFAULT;\n"
"	NEED(last_block < blocks + 4096);\n"
"	start = map(size + 2 * unit + 64);\n"
"	start += (unit - (uintptr_t)start) % (2 * unit);\n"
"	memset(start - 64, 0xa5, size + 128);\n"
"	*last_block++ = (struct block){ pd, start, size, type, 0 };\n"
"	live_blocks++;\n"
"	return memset(start, 0, size);\n"
"}\n\n"
"static void free_block(struct ibv_pd *pd, void *tag, void *start, uint64_t type)\n"
"{\n"
"	struct block *block = blocks;\n\n"
"	domain_of(pd, tag);\n"
"	while (block < last_block && (block->start != start || block->freed))\n"
"		block++;\n"
"	wrong_arguments |= block == last_block ? 1 << 3 : (block->pd != pd) | (block->type != type) << 4;\n"
"	if (block == last_block)\n"
"		return;\n"
"	memset(start, 0x5a, block->size);\n"
"	block->freed = 1;\n"
"	live_blocks--;\n"
"}\n\n"
"static struct ibv_pd *parent_domain(struct ibv_pd *pd, struct ibv_td *td, uint32_t mask,\n"
"				    const char *kind, unsigned fail_at)\n"
"{\n"
"	struct domain *domain = ++last_domain;\n\n"
"	NEED(domain < domains + 4096);\n"
"	mask |= strcmp(kind, \"none\") ? IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS : 0;\n"
"	*domain = (struct domain){ NULL, mask & IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT ? domain : NULL,\n"
"				   kind, 0, fail_at };\n"
"	return domain->pd = ibv_alloc_parent_domain(context, &(struct ibv_parent_domain_init_attr){\n"
"		pd, td, mask, alloc_block, free_block, domain });\n"
"}\n" },
{ "make_dmabuf", "\n"
"#include <linux/udmabuf.h>\n"
"#include <sys/ioctl.h>\n\n"
"static int dmabuf_fd;\n\n"
"/* Moves the pages into a file, which a virtual NIC takes for a dma-buf as it is. */\n"
"static void make_dmabuf(uint8_t *start, size_t length)\n"
"{\n"
"	int file = dmabuf_fd = memfd_create(\"dmabuf\", MFD_ALLOW_SEALING), maker;\n\n"
"	NEED(write(file, start, length) == (ssize_t)length && !fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK));\n"
"	NEED(mmap(start, length, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) == start);\n"
"	if (virtual_nic(\"objects\", 0) >= 0)\n"
"		return;\n"
"	NEED((maker = open(\"/dev/udmabuf\", O_RDWR)) >= 0);\n"
"	NEED((dmabuf_fd = ioctl(maker, UDMABUF_CREATE, &(struct udmabuf_create){ file, 0, 0, length })) >= 0);\n"
"	close(maker);\n"
"	close(file);\n"
"}\n" },
{ "alloc_buf", "\n"
"static struct ibv_buf *alloc_buf(struct ibv_pd *pd, size_t length, uint8_t **bytes)\n"
"{\n"
"	struct ibv_buf *buf = NULL;\n\n"
"	*bytes = ibv_alloc_buf(pd, length, &buf);\n"
"	return *bytes ? buf : NULL;\n"
"}\n" },
{ "free_buf", "#define free_buf(buf) (ibv_free_buf(buf), 0)\n" },
{ "close_new", "\n"
"static int close_new(int descriptor)\n"
"{\n"
"	return descriptor < 0 ? errno : close(descriptor);\n"
"}\n" },
{ "unmap", "\n"
"static int unmap(uint8_t *address, size_t length)\n"
"{\n"
"	return address ? munmap(address - (uintptr_t)address % getpagesize(), length) : errno;\n"
"}\n" },
{ "pattern", "\n"
"static void pattern(uint8_t *bytes, size_t length, uint32_t start)\n"
"{\n"
"	for (size_t i = 0; i < length; i++) {\n"
"		uint32_t mixed = (start + i) % 65521 * 2654435761U;\n\n"
"		bytes[i] = 1 + ((mixed ^ mixed >> 15) * 2246822519U >> 16) % 254;\n"
"	}\n"
"}\n" },
{ "own_address", "\n"
"static struct ibv_ah_attr own_address(int port)\n"
"{\n"
"	struct ibv_ah_attr address = { .port_num = port,\n"
"		.grh = { .sgid_index = gid_index, .hop_limit = 64 } };\n"
"	struct ibv_port_attr state;\n\n"
"	if (!ibv_query_port(context, port, &state) &&\n"
"	    !ibv_query_gid(context, port, gid_index, &address.grh.dgid)) {\n"
"		address.dlid = state.lid;\n"
"		address.is_global = state.link_layer != IBV_LINK_LAYER_INFINIBAND;\n"
"	}\n"
"	return address;\n"
"}\n" },
{ "own_gid", "\n"
"static union ibv_gid own_gid(int index)\n"
"{\n"
"	union ibv_gid gid = { 0 };\n\n"
"	ibv_query_gid(context, 1, index, &gid);\n"
"	return gid;\n"
"}\n" },
{ "is_own_gid", "\n"
"static int is_own_gid(const void *gid)\n"
"{\n"
"	for (int index = 0; index < 256; index++) {\n"
"		union ibv_gid own = own_gid(index);\n\n"
"		if (own.global.interface_id && !memcmp(gid, &own, sizeof(own)))\n"
"			return 1;\n"
"	}\n"
"	return 0;\n"
"}\n" },
{ "path_mask", "\n"
"static unsigned path_mask(void)\n"
"{\n"
"	struct ibv_port_attr state;\n\n"
"	NEED(!ibv_query_port(context, 1, &state));\n"
"	return (1 << state.lmc) - 1;\n"
"}\n" },
{ "group_gid",
"#define group_gid(n) (&(union ibv_gid){ { n ? 0xff : 0xfe, 0x12, 0x0b, 0xad, 0xf1, 0x0e, [15] = n } })\n" },
{ "own_vendor", "\n"
"static uint32_t own_vendor(void)\n"
"{\n"
"	struct ibv_device_attr device;\n\n"
"	NEED(!ibv_query_device(context, &device));\n"
"	return device.vendor_id == 0x02c9 ? 0x15b3 : device.vendor_id;\n"
"}\n" },
{ "xrcd_file", "\n"
"static int xrcd_file(int number)\n"
"{\n"
"	static FILE *files[4];\n\n"
"	NEED(files[number] || (files[number] = tmpfile()));\n"
"	return fileno(files[number]);\n"
"}\n" },
{ "connect_iwarp", "\n"
"#include <arpa/inet.h>\n#include <rdma/rdma_cma.h>\n\n"
"/* LOCAL_IP in the environment is the address of the device's interface. */\n"
"static int connect_iwarp(struct ibv_qp *one, struct ibv_qp *other, int depth)\n"
"{\n"
"	struct sockaddr_in address = { .sin_family = AF_INET };\n"
"	struct rdma_conn_param offer = { .responder_resources = depth, .initiator_depth = depth };\n"
"	struct rdma_event_channel *channel = rdma_create_event_channel();\n"
"	struct rdma_cm_id *listener, *active;\n"
"	struct rdma_cm_event *event;\n\n"
"	NEED(channel && getenv(\"LOCAL_IP\") && inet_aton(getenv(\"LOCAL_IP\"), &address.sin_addr));\n"
"	NEED(!rdma_create_id(channel, &listener, NULL, RDMA_PS_TCP));\n"
"	NEED(!rdma_create_id(channel, &active, NULL, RDMA_PS_TCP));\n"
"	NEED(!rdma_bind_addr(listener, (struct sockaddr *)&address) && !rdma_listen(listener, 1));\n"
"	NEED(!rdma_resolve_addr(active, NULL, rdma_get_local_addr(listener), 5000));\n"
"	for (int established = 0; established < 2; rdma_ack_cm_event(event)) {\n"
"		NEED(!rdma_get_cm_event(channel, &event) && !event->status);\n"
"		offer.qp_num = event->id == active ? one->qp_num : other->qp_num;\n"
"		if (event->event == RDMA_CM_EVENT_ADDR_RESOLVED)\n"
"			NEED(!rdma_resolve_route(active, 5000));\n"
"		else if (event->event == RDMA_CM_EVENT_ROUTE_RESOLVED)\n"
"			NEED(!rdma_connect(active, &offer));\n"
"		else if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST)\n"
"			NEED(!rdma_accept(event->id, &offer));\n"
"		else\n"
"			established++;\n"
"	}\n"
"	return 0;\n"
"}\n" },
{ "srq_number", "\n"
"static uint32_t srq_number(struct ibv_srq *srq)\n"
"{\n"
"	uint32_t number;\n\n"
"	NEED(!ibv_get_srq_num(srq, &number));\n"
"	return number;\n"
"}\n" },
{ "query", "\n"
"static int query(struct ibv_qp *qp, int mask)\n"
"{\n"
"	int error = ibv_query_qp(qp, memset(&attr, 0xa5, sizeof(attr)), mask,\n"
"				 memset(&queried, 0xa5, sizeof(queried)));\n\n"
"	qp_init.cap = attr.cap;\n"
"	return error;\n"
"}\n" },
{ "opened", "static struct ibv_qp opened; /* a copy of the second handle */\n" },
{ "open_again", "\n"
"static int open_again(struct ibv_qp *qp, struct ibv_xrcd *xrcd, int has_unknown_bit)\n"
"{\n"
"	struct ibv_qp *second = ibv_open_qp(context, &(struct ibv_qp_open_attr){\n"
"		(IBV_QP_OPEN_ATTR_RESERVED - 1) | has_unknown_bit << 30, qp->qp_num, xrcd, context,\n"
"		IBV_QPT_XRC_RECV });\n\n"
"	if (!second)\n"
"		return errno;\n"
"	opened = *second;\n"
"	int error = query(second, IBV_QP_STATE);\n\n"
"	return ibv_destroy_qp(second) ?: error;\n"
"}\n" },
{ "cancel", "\n"
"static int cancel(struct ibv_qp *qp, uint64_t wr_id)\n"
"{\n"
"	count = mlx5dv_qp_cancel_posted_send_wrs(direct(ibv_qp_to_qp_ex(qp)), wr_id);\n"
"	return count < 0 ? count : 0;\n"
"}\n" },
{ "block_size", "\n"
"#define block_size(bytes) ((bytes) == 512 ? 0 : (bytes) == 520 ? 1 : (bytes) == 4048 ? 2 : \\\n"
"	(bytes) == 4096 ? 3 : (bytes) == 4160 ? 4 : 5)\n" },
{ "CRC_DOMAIN",
"#define CRC_DOMAIN(bytes, mask, ...) &(struct mlx5dv_sig_block_domain){ MLX5DV_SIG_TYPE_CRC, \\\n"
"	{ .crc = &(struct mlx5dv_sig_crc){ __VA_ARGS__ } }, block_size(bytes), mask }\n" },
{ "T10DIF_DOMAIN",
"#define T10DIF_DOMAIN(bytes, mask, ...) &(struct mlx5dv_sig_block_domain){ MLX5DV_SIG_TYPE_T10DIF, \\\n"
"	{ .dif = &(struct mlx5dv_sig_t10dif){ __VA_ARGS__ } }, block_size(bytes), mask }\n" },
{ "POST_LIST", "\n"
"#define POST_LIST(name, verb, queue_type, wr_type) \\\n"
"static int name(struct queue_type *queue, struct wr_type *list, int length) \\\n"
"{ \\\n"
"	struct wr_type *bad = NULL; \\\n"
"	for (int i = 1; i < length; i++) \\\n"
"		list[i - 1].next = &list[i]; \\\n"
"	int error = verb(queue, list, &bad); \\\n"
"	bad_index = !bad ? 0xffffffff : \\\n"
"		bad < list || bad >= list + length ? 0xfffffffe : (unsigned)(bad - list); \\\n"
"	return error; \\\n"
"}\n" },
{ "post_sends", "POST_LIST(post_sends, ibv_post_send, ibv_qp, ibv_send_wr)\n" },
{ "post_receives", "POST_LIST(post_receives, ibv_post_recv, ibv_qp, ibv_recv_wr)\n" },
{ "post_to_srq", "POST_LIST(post_to_srq, ibv_post_srq_recv, ibv_srq, ibv_recv_wr)\n" },
{ "tag_op", "static struct ibv_ops_wr tag_op;\n" },
{ "post_tag_op", "\n"
"/* Posts `tag_op` behind so many others. A tag's handle is kept by its recv_wr_id. */\n"
"static int post_tag_op(struct ibv_srq *srq, int syncs)\n"
"{\n"
"	static uint32_t handles[20000];\n"
"	uint32_t *handle = &handles[(uint32_t)tag_op.tm.add.recv_wr_id % 20000];\n"
"	struct ibv_ops_wr list[16], *bad = NULL;\n\n"
"	for (int i = 0; i < syncs; i++)\n"
"		list[i] = (struct ibv_ops_wr){ .next = &list[i + 1], .opcode = IBV_WR_TAG_SYNC };\n"
"	list[syncs] = tag_op, list[syncs].tm.handle = *handle;\n"
"	int error = ibv_post_srq_ops(srq, list, &bad);\n\n"
"	*handle = list[syncs].tm.handle, bad_index = bad ? bad - list : 0xffffffff;\n"
"	return error;\n"
"}\n" },
{ "offer_bytes", "\n"
"#include <infiniband/tm_types.h>\n\n"
"static void offer_bytes(uint8_t *message, uint64_t address, uint32_t key, uint32_t length)\n"
"{\n"
"	struct ibv_rvh header = { htobe64(address), htobe32(key), htobe32(length) };\n\n"
"	memcpy(message + sizeof(struct ibv_tmh), &header, sizeof(header));\n"
"}\n" },
{ "completion", "\n"
"/* What has been polled for a wr_id. Those that were never posted share one entry. */\n"
"static struct seen { unsigned times, order; struct ibv_wc wc; } *completion(uint64_t wr_id)\n"
"{\n"
"	static struct seen all[20000];\n\n"
"	return &all[wr_id - ID(0) < 20000 ? wr_id - ID(0) : 0];\n"
"}\n" },
{ "address_of_sender", "\n"
"static int address_of_sender(uint64_t wr_id, int port, void *grh)\n"
"{\n"
"	memset(&ah_attr, 0xa5, sizeof(ah_attr));\n"
"	return ibv_init_ah_from_wc(context, port, &completion(wr_id)->wc, grh, &ah_attr) ? errno : 0;\n"
"}\n" },
{ "route_of", "\n"
"/* What a GRH says, or the IPv4 header that stands for one. `dgid` is the sender's if `source`. */\n"
"static struct ibv_global_route *route_of(const uint8_t *grh, int source)\n"
"{\n"
"	static struct ibv_global_route route;\n\n"
"	if (grh[20] == 0x45 && grh[29] == 17) {\n"
"		route = (struct ibv_global_route){ { { [10] = 0xff, 0xff } }, 0, 0, grh[28], grh[21] };\n"
"		memcpy(route.dgid.raw + 12, grh + (source ? 32 : 36), 4);\n"
"	} else {\n"
"		route.traffic_class = grh[0] << 4 | grh[1] >> 4, route.hop_limit = grh[7];\n"
"		route.flow_label = (grh[1] & 15) << 16 | grh[2] << 8 | grh[3];\n"
"		memcpy(&route.dgid, grh + (source ? 8 : 24), 16);\n"
"	}\n"
"	return &route;\n"
"}\n" },
{ "note", "\n"
"static void note(const struct ibv_wc *wc)\n"
"{\n"
"	static unsigned order;\n\n"
"	printf(\"request %lld: %s\\n\", (long long)(wc->wr_id - ID(0)), ibv_wc_status_str(wc->status));\n"
"	*completion(wc->wr_id) = (struct seen){ completion(wc->wr_id)->times + 1, ++order, *wc };\n"
"}\n" },
{ "poll_for", "\n"
"static int poll_for(struct ibv_cq *cq, int wanted, int at_once)\n"
"{\n"
"	struct ibv_wc wc[at_once];\n\n"
"	let_device_run();\n"
"	for (int tries = count = 0; tries < 300; tries++, let_time_pass()) {\n"
"		int polled = ibv_poll_cq(cq, at_once, memset(wc, 0xa5, sizeof(wc)));\n\n"
"		for (int i = 0; i < polled; i++, count++)\n"
"			note(&wc[i]);\n"
"		if (polled < 0 || count >= wanted)\n"
"			return polled < 0 ? polled : 0;\n"
"	}\n"
"	return 0;\n"
"}\n" },
{ "drain", "\n"
"static void drain(struct ibv_cq *cq)\n"
"{\n"
"	while (!poll_for(cq, 0, 16) && count)\n"
"		continue;\n"
"}\n" },
{ "note_current", "\n"
"static int note_current(struct ibv_cq_ex *cq, unsigned readers)\n"
"{\n"
"	struct ibv_wc wc = { .wr_id = cq->wr_id, .status = cq->status };\n\n"
"	wc.qp_num = readers & IBV_WC_EX_WITH_QP_NUM ? ibv_wc_read_qp_num(cq) : 0;\n"
"	if (!wc.status) {\n"
"		wc.opcode = ibv_wc_read_opcode(cq);\n"
"		wc.wc_flags = ibv_wc_read_wc_flags(cq);\n"
"		wc.byte_len = readers & IBV_WC_EX_WITH_BYTE_LEN ? ibv_wc_read_byte_len(cq) : 0;\n"
"		wc.imm_data = readers & IBV_WC_EX_WITH_IMM ? ibv_wc_read_imm_data(cq) : 0;\n"
"		wc.src_qp = readers & IBV_WC_EX_WITH_SRC_QP ? ibv_wc_read_src_qp(cq) : 0;\n"
"		wc.slid = readers & IBV_WC_EX_WITH_SLID ? ibv_wc_read_slid(cq) : 0;\n"
"		wc.sl = readers & IBV_WC_EX_WITH_SL ? ibv_wc_read_sl(cq) : 0;\n"
"		if (readers & IBV_WC_EX_WITH_DLID_PATH_BITS)\n"
"			wc.dlid_path_bits = ibv_wc_read_dlid_path_bits(cq);\n"
"	}\n"
"	note(&wc);\n"
"	return 0;\n"
"}\n" },
{ "start_polling", "\n"
"/* cq->cq_context is the CQ itself while a session is open, and otherwise its channel. */\n"
"static int start_polling(struct ibv_cq_ex *cq, unsigned readers)\n"
"{\n"
"	int error, tries = 0;\n\n"
"	let_device_run();\n"
"	while ((error = ibv_start_poll(cq, &poll_attr)) == ENOENT &&\n"
"	       tries++ < 300)\n"
"		let_time_pass();\n"
"	cq->cq_context = error ? (void *)cq->channel : cq;\n"
"	return error ? error : note_current(cq, readers);\n"
"}\n" },
{ "poll_next", "\n"
"static int poll_next(struct ibv_cq_ex *cq, unsigned readers)\n"
"{\n"
"	let_device_run();\n"
"	int error = cq->cq_context == cq ? ibv_next_poll(cq) : ENOENT;\n\n"
"	return error ? error : note_current(cq, readers);\n"
"}\n" },
{ "end_polling", "\n"
"static void end_polling(struct ibv_cq_ex *cq)\n"
"{\n"
"	if (cq->cq_context == cq)\n"
"		ibv_end_poll(cq);\n"
"	cq->cq_context = cq->channel;\n"
"}\n" },
{ "drain_extended", "\n"
"static void drain_extended(struct ibv_cq_ex *cq, unsigned readers)\n"
"{\n"
"	if (cq->cq_context == cq || !start_polling(cq, readers))\n"
"		while (!poll_next(cq, readers))\n"
"			continue;\n"
"	end_polling(cq);\n"
"}\n" },
{ "take_cq_event", "\n"
"static int take_cq_event(struct ibv_comp_channel *channel, int acknowledges)\n"
"{\n"
"	struct ibv_cq *cq;\n\n"
"	let_time_pass();\n"
"	fcntl(channel->fd, F_SETFL, O_NONBLOCK);\n"
"	if (ibv_get_cq_event(channel, &cq, &cq_context))\n"
"		return errno;\n"
"	if (acknowledges)\n"
"		ibv_ack_cq_events(cq, 1);\n"
"	return 0;\n"
"}\n" },
{ "count_events", "\n"
"static unsigned count_events(enum ibv_event_type type)\n"
"{\n"
"	static unsigned counts[64];\n"
"	struct ibv_async_event event;\n\n"
"	fcntl(context->async_fd, F_SETFL, O_NONBLOCK);\n"
"	for (let_time_pass(); !ibv_get_async_event(context, &event); ibv_ack_async_event(&event)) {\n"
"		printf(\"event: %s\\n\", ibv_event_type_str(event.event_type));\n"
"		counts[event.event_type % 64]++;\n"
"	}\n"
"	return counts[type];\n"
"}\n" },
{ "fork_ranges", "\n"
"/* The libraries protect memory from forks through these, if this file is linked with -rdynamic. */\n"
"static struct { uint64_t checksum; unsigned failing; } fork_ranges;\n\n"
"int ibv_dontfork_range(void *base, size_t size)\n"
"{\n"
"	if (fork_ranges.failing && !--fork_ranges.failing)\n"
"		return errno = ENOMEM, -1;\n"
"	fork_ranges.checksum += (uintptr_t)base * (2 * size + 1);\n"
"	return 0;\n"
"}\n\n"
"int ibv_dofork_range(void *base, size_t size)\n"
"{\n"
"	fork_ranges.checksum -= (uintptr_t)base * (2 * size + 1);\n"
"	return 0;\n"
"}\n" },
{ "locks_held", "\n"
"/* The libraries take their locks through these, if this file is linked with -rdynamic. */\n"
"static __thread int locks_held;\n\n"
"#define COUNT(name, type, change) \\\n"
"	int name(type *lock) \\\n"
"	{ \\\n"
"		locks_held += change; \\\n"
"		return ((int (*)(type *))dlsym(RTLD_NEXT, #name))(lock); \\\n"
"	}\n"
"COUNT(pthread_mutex_lock, pthread_mutex_t, 1)\n"
"COUNT(pthread_mutex_unlock, pthread_mutex_t, -1)\n"
"COUNT(pthread_spin_lock, pthread_spinlock_t, 1)\n"
"COUNT(pthread_spin_unlock, pthread_spinlock_t, -1)\n" },
#include "harness/export/devx_helpers.def"
{ "resources", "\n"
"#include <malloc.h>\n\n"
"/* Heap, descriptors, and what a virtual NIC holds, as one number that should stay still. */\n"
"static long resources(void)\n"
"{\n"
"	long (*sanitized)(void) = dlsym(RTLD_DEFAULT, \"__sanitizer_get_current_allocated_bytes\");\n"
"	long total = virtual_nic(\"objects\", 0) + virtual_nic(\"mappings\", 0);\n\n"
"	for (int descriptor = 0; descriptor < 256; descriptor++)\n"
"		total += fcntl(descriptor, F_GETFD) >= 0;\n"
"	return total + (sanitized ? sanitized() : (long)mallinfo2().uordblks);\n"
"}\n" },
};
/* clang-format on */

static bool is_in_name(char letter)
{
	return isalnum((unsigned char)letter) || letter == '_';
}

static bool uses(const char *text, const char *name)
{
	for (const char *at = text; (at = strstr(at, name)); at++)
		if ((at == text || (!is_in_name(at[-1]) && !strchr(".>", at[-1]))) &&
		    !is_in_name(at[strlen(name)]))
			return true;
	return false;
}

void export_helpers(FILE *out, const char *body)
{
	bool needed[BF_COUNT(helpers)] = { false };

	for (size_t i = BF_COUNT(helpers); i-- > 0;) {
		needed[i] = uses(body, helpers[i].name);
		for (size_t later = i + 1; later < BF_COUNT(helpers) && !needed[i]; later++)
			needed[i] = needed[later] && uses(helpers[later].text, helpers[i].name);
	}
	for (size_t i = 0; i < BF_COUNT(helpers); i++)
		if (needed[i])
			fputs(helpers[i].text, out);
}
