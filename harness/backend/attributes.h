/* What the calls on queues share: undefined bits, public members, and what a virtual NIC was told.
 */
#ifndef BF_HARNESS_BACKEND_ATTRIBUTES_H
#define BF_HARNESS_BACKEND_ATTRIBUTES_H

#include <assert.h>
#include <string.h>

#include "harness/backend/objects.h"

#define UNWRITTEN 0xa5 /* so that a field which the library forgets is wrong every time */

#define WC_SOLICITED (1U << 31) /* in the wc_flags of a DevX CQ, for which verbs have no bit */

/* A constant of the language stands for one that only newer headers have. */
#define ASSERT_SAME(ours, theirs) static_assert((int)(ours) == (int)(theirs), #theirs)

#define IS_UNKNOWN(call, member) (GET(call, UNKNOWN) == BF_UNKNOWN_##member)
#define UNKNOWN_BIT(call, member) (IS_UNKNOWN(call, member) ? BF_UNKNOWN_BIT : 0)

/* For a row of harness/trace/leftovers.def. */
#define LEAVE_OVER(call, whole, bit, member)                                                       \
	backend_leave_over(call, (bit) & (whole).comp_mask, &(whole).member,                       \
			   sizeof(typeof((whole).member)))

static inline void backend_leave_over(const struct bf_record *call, bool is_meant, void *member,
				      size_t size)
{
	if (GET(call, LEFTOVERS) && !is_meant)
		memset(member, 0xff, size);
}

/* Adds a member that is not right to a field of the reply. */
static inline void backend_note_member(const struct bf_backend *b, enum bf_field field,
				       enum bf_member member, bool is_right)
{
	if (!is_right)
		bf_set(b->reply, field, bf_get(b->reply, field) | BF_BIT(member));
}

#define MEMBER(b, member, value, wanted)                                                           \
	backend_note_member(b, BF_F_WRONG_MEMBER, BF_MEMBER_##member, (value) == (wanted))

/* qp_attributes.c */
void backend_report_caps(struct bf_backend *b, const struct ibv_qp_cap *caps);

#endif
