#include "src/vnic/shim/stores.h"

#include <signal.h>
#include <sys/mman.h>

#include "src/vnic/shim/driver.h"
#include "src/vnic/shim/real.h"
#include "src/vnic/shim/store_instruction.h"

static struct {
	bool is_needed;
	/* What we came in front of. The latest may pass a signal on to us, as libFuzzer's does. */
	struct sigaction first, latest;
} trap;

static bool take_store(const void *address, ucontext_t *machine)
{
	struct shim_pages *pages = bf_shim_pages_of(address);
	uint64_t value;

	if (!pages || !pages->traps_stores || !pages->mappings ||
	    !bf_shim_skip_store(machine, &value))
		return false;
	if (pages->context)
		pages->context->driver->store(pages, (const uint8_t *)address - pages->address,
					      value);
	return true;
}

static void pass_on(int number, siginfo_t *info, void *machine)
{
	static __thread __attribute__((tls_model("initial-exec"))) bool is_passing;
	const struct sigaction *next = is_passing ? &trap.first : &trap.latest;

	if (next->sa_handler == SIG_DFL || next->sa_handler == SIG_IGN ||
	    (next->sa_flags & SA_RESETHAND))
		signal(number, SIG_DFL);
	is_passing = true;
	if (next->sa_handler == SIG_DFL || next->sa_handler == SIG_IGN)
		raise(number);
	else if (next->sa_flags & SA_SIGINFO)
		next->sa_sigaction(number, info, machine);
	else
		next->sa_handler(number);
	is_passing = false;
}

static void handle_fault(int number, siginfo_t *info, void *machine)
{
	int saved = errno;

	if (info->si_code != SEGV_ACCERR || !bf_shim_owns(info->si_addr) ||
	    !SHIM_LOCKED(take_store(info->si_addr, machine)))
		pass_on(number, info, machine);
	errno = saved;
}

static void install(void)
{
	const struct sigaction ours = { .sa_sigaction = handle_fault,
					.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER };
	struct sigaction before;

	sigaction(SIGSEGV, &ours, &before);
	if (before.sa_sigaction == handle_fault)
		return;
	trap.latest = before;
	if (!trap.is_needed)
		trap.first = before;
	trap.is_needed = true;
}

void bf_shim_keep_trap(void)
{
	if (trap.is_needed)
		install();
}

struct shim_pages *bf_shim_doorbell_page_new(struct shim_context *context)
{
	struct shim_pages *pages = bf_shim_pages_new(context, bf_nic.page_size);

	if (!pages)
		return NULL;
	install();
	pages->traps_stores = true;
	bf_real()->mprotect(pages->address, pages->size, PROT_READ);
	return pages;
}

struct nic_object *bf_shim_rung_queue(const struct shim_pages *page, enum nic_kind kind,
				      uint32_t number)
{
	struct nic_object *queue = kind < NIC_KIND_COUNT
					   ? bf_nic_by_number(page->context->device, kind, number)
					   : NULL;

	if (queue && bf_shim_handle(queue)->context == page->context)
		return queue;
	bf_nic_complain("doorbell.queue", 0, "a doorbell is for no queue of its context");
	return NULL;
}
