#include "src/program/requests.h"

#include <infiniband/mlx5dv.h>
#include <infiniband/verbs.h>

/* Short names for the traits, as requests.def uses them. */
enum {
	DATA = BF_REQUEST_DATA,
	REMOTE = BF_REQUEST_REMOTE,
	FETCHES = BF_REQUEST_FETCHES,
	ATOMIC = BF_REQUEST_ATOMIC,
	IMMEDIATE = BF_REQUEST_IMMEDIATE,
	INVALIDATES = BF_REQUEST_INVALIDATES,
	RECEIVED = BF_REQUEST_RECEIVED,
	NEVER_POSTED = BF_REQUEST_NEVER_POSTED,
};

/* clang-format off */
#define HAS(feature) BF_BIT(BF_HAS_##feature)
#define DV(flag) ((uint64_t)(flag) << BF_OPS_DV_SHIFT)
#define KIND(name, opcode, ...) \
	{ .word = #name, .verbs = #opcode, .builder = IBV_QP_EX_WITH_##opcode, __VA_ARGS__ }

#define OPCODE(...) KIND(__VA_ARGS__),
#define BUILDER(name, flag, ...) { .word = #name, .builder = (flag), __VA_ARGS__ },
const struct bf_request_kind bf_request_kinds[] = {
#include "src/program/requests.def"
	{ .word = NULL },
};
#undef OPCODE
#undef BUILDER

#define OPCODE(name, opcode, ...) [IBV_WR_##opcode] = KIND(name, opcode, __VA_ARGS__),
#define BUILDER(...)
static const struct bf_request_kind by_opcode[] = {
#include "src/program/requests.def"
};
/* clang-format on */

const struct bf_request_kind *bf_request_kind(uint64_t opcode)
{
	static const struct bf_request_kind unknown = { .traits = DATA };

	return opcode < BF_COUNT(by_opcode) && by_opcode[opcode].word ? &by_opcode[opcode]
								      : &unknown;
}
