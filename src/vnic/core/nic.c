#include "src/vnic/core/nic.h"

#include <pthread.h>
#include <stdarg.h>

#define MAX_COMPLAINTS 16

#if defined(__SANITIZE_THREAD__)
#define HAS_THREAD_SANITIZER 1
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define HAS_THREAD_SANITIZER 1
#endif
#endif

#ifdef HAS_THREAD_SANITIZER
void AnnotateIgnoreWritesBegin(const char *file, int line);
void AnnotateIgnoreWritesEnd(const char *file, int line);
#define UNSEEN_BEGIN() AnnotateIgnoreWritesBegin(__FILE__, __LINE__)
#define UNSEEN_END() AnnotateIgnoreWritesEnd(__FILE__, __LINE__)
#else
#define UNSEEN_BEGIN() (void)0
#define UNSEEN_END() (void)0
#endif

struct nic bf_nic;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static __thread unsigned lock_depth __attribute__((tls_model("initial-exec")));

static struct {
	struct bf_vnic_complaint ring[MAX_COMPLAINTS];
	unsigned made;
	unsigned taken;
} complaints;

void bf_nic_lock(void)
{
	if (!lock_depth++)
		pthread_mutex_lock(&mutex);
}

void bf_nic_unlock(void)
{
	if (lock_depth == 1)
		pthread_mutex_unlock(&mutex);
	lock_depth--;
}

bool bf_nic_locked_by_me(void)
{
	return lock_depth;
}

void bf_nic_complain(const char *check, uint32_t qp_num, const char *format, ...)
{
	struct bf_vnic_complaint *complaint = &complaints.ring[complaints.made % MAX_COMPLAINTS];
	va_list arguments;

	/* The first complaints name the cause, and later ones its consequences. */
	if (complaints.made - complaints.taken == MAX_COMPLAINTS)
		return;
	complaints.made++;
	complaint->check = check;
	complaint->qp_num = qp_num;
	va_start(arguments, format);
	vsnprintf(complaint->detail, sizeof(complaint->detail), format, arguments);
	va_end(arguments);
}

void bf_nic_forget_complaints(void)
{
	complaints.taken = complaints.made;
}

bool bf_vnic_take_complaint(struct bf_vnic_complaint *complaint)
{
	bool found;

	bf_nic_lock();
	found = complaints.taken != complaints.made;
	if (found)
		*complaint = complaints.ring[complaints.taken++ % MAX_COMPLAINTS];
	bf_nic_unlock();
	return found;
}

bool bf_nic_must_fail(enum bf_vnic_choice choice)
{
	if (!bf_nic.choices[choice] || --bf_nic.choices[choice])
		return false;
	bf_nic.census.injected_failures++;
	return true;
}

void bf_nic_dma(void *to, const void *from, size_t length)
{
	UNSEEN_BEGIN();
	memcpy(to, from, length);
	UNSEEN_END();
}

bool bf_nic_is_blank(const void *bytes, size_t length)
{
	const uint8_t *first = bytes;
	bool blank;

	UNSEEN_BEGIN();
	blank = !length || (!*first && !memcmp(first, first + 1, length - 1));
	UNSEEN_END();
	return blank;
}

uint32_t bf_nic_load(const uint32_t *word)
{
	uint32_t value;

	UNSEEN_BEGIN();
	value = __atomic_load_n(word, __ATOMIC_SEQ_CST);
	UNSEEN_END();
	return value;
}

void bf_nic_publish(void *word, uint32_t value)
{
	UNSEEN_BEGIN();
	__atomic_store_n((uint32_t *)word, value, __ATOMIC_RELEASE);
	UNSEEN_END();
}

bool bf_nic_replace(uint32_t *word, uint32_t expected, uint32_t value)
{
	bool replaced;

	UNSEEN_BEGIN();
	replaced = __atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_SEQ_CST,
					       __ATOMIC_SEQ_CST);
	UNSEEN_END();
	return replaced;
}
