#include "cli/guest/board.h"

#include <string.h>
#include <unistd.h>

#define LAST_QEMU_WITH_PROXY_ON_Q35 7
#define CALIBRATION_MICROSECONDS 50000

static unsigned long long measure_tsc_khz(void)
{
#ifdef __x86_64__
	uint64_t start = bf_now(), ticks = __builtin_ia32_rdtsc();

	usleep(CALIBRATION_MICROSECONDS);
	return (__builtin_ia32_rdtsc() - ticks) * 1000000 / (bf_now() - start);
#else
	return 0;
#endif
}

/*
 * Newer QEMUs crash as they route the proxy's INTx without KVM, and microvm has no such route. It
 * has no timer to calibrate the TSC against either, and with exactly 2 GiB it has no PCI.
 */
static void use_microvm(struct bf_board *board)
{
	board->machine = "microvm,pcie=on,rtc=on";
	board->kernel_arguments =
		bf_format("%s tsc_early_khz=%llu", board->kernel_arguments, measure_tsc_khz());
	if (board->megabytes == 2048)
		board->megabytes = 2040;
}

static void add_option(struct bf_board *board, const char *name, const char *value)
{
	bf_strings_add(&board->arguments, name);
	bf_strings_add(&board->arguments, value);
}

static void add_proxy(struct bf_board *board, unsigned qemu_version, int first_socket)
{
	if (!strcmp(board->accelerator, "tcg")) {
		/* QEMU drops an access to the proxy while another thread's is under way. */
		board->accelerator = "tcg,thread=single";
		if (qemu_version > LAST_QEMU_WITH_PROXY_ON_Q35)
			use_microvm(board);
	}
	add_option(board, "-device", bf_format("x-pci-proxy-dev,id=nic,fd=%d", first_socket));
	add_option(board, "-chardev", bf_format("socket,id=interrupts,fd=%d", first_socket + 1));
	add_option(board, "-object", "qtest,id=qtest,chardev=interrupts,log=none");
}

/* The guest waits for each write, as the efa driver gives a register only 50 ms to answer. */
static void add_vfio_user(struct bf_board *board, int socket)
{
	add_option(board, "-device",
		   bf_format("{'driver':'vfio-user-pci','x-no-posted-writes':true,"
			     "'x-msg-timeout':600000,"
			     "'socket':{'type':'unix','path':'/proc/self/fd/%d'}}",
			     socket));
}

void bf_board_add_nic(struct bf_board *board, const struct bf_guest_nic *nic, int first_socket)
{
	if (nic->uses_vfio_user)
		add_vfio_user(board, first_socket);
	else
		add_proxy(board, nic->qemu_version, first_socket);
	board->machine = bf_format("%s,memory-backend=ram", board->machine);
	add_option(board, "-object",
		   bf_format("memory-backend-memfd,id=ram,share=on,size=%uM", board->megabytes));
}

void bf_board_add_links(struct bf_board *board, unsigned host, int first_socket)
{
	for (int link = 0; link < 2; link++) {
		add_option(board, "-netdev",
			   bf_format("socket,id=link%d,fd=%d", link, first_socket + link));
		add_option(
			board, "-device",
			bf_format("virtio-net-pci,netdev=link%d,romfile=,mac=02:00:00:00:0%d:0%u",
				  link, link, host));
	}
}
