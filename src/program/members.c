#include "src/program/members.h"

#define MASK_SHIFT 8
#define WHEN(bit) (1 << (MASK_SHIFT + (bit)))
#define TEXT(...) #__VA_ARGS__
#define EXPANDED(...) TEXT(__VA_ARGS__)

enum {
	NETWORK_ORDER = BF_MEMBER_NETWORK_ORDER,
	CHANGES = BF_MEMBER_CHANGES,
	ADDRESS = BF_MEMBER_ADDRESS,
	SECOND = BF_MEMBER_SECOND,
};

/* clang-format off */
#define ROW(answer, type, expression, traits) \
	{ BF_ANSWER_##answer, type, expression, (traits) % WHEN(0), (traits) >> MASK_SHIFT },
#define MEMBER(answer, name, path, traits, ...) ROW(answer, EXPANDED(BF_STRUCT_##answer), #path, traits)
#define DERIVED(answer, name, expression, traits, ...) ROW(answer, NULL, expression, traits)
static const struct bf_member_info members[] = {
#include "src/program/members.def"
};
/* clang-format on */

const struct bf_member_info *bf_member(enum bf_field field)
{
	return &members[field - BF_FIELD_COUNT];
}
