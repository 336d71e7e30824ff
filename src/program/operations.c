#include "src/program/operations.h"

#include <infiniband/mlx5dv.h>
#include <infiniband/verbs.h>

#include "src/program/name_index.h"

/* clang-format off */
#define ON(what) { .field = BF_F_TARGET, .presence = BF_POSITIONAL, .kinds = (what) }
#define POSITIONAL(id) { .field = BF_F_##id, .presence = BF_POSITIONAL }
#define REQUIRED(id) { .field = BF_F_##id, .presence = BF_REQUIRED }
#define DEFAULT(id, value) { .field = BF_F_##id, .presence = BF_DEFAULTED, .fallback = (value) }
#define OPTIONAL(id, text) { .field = BF_F_##id, .presence = BF_OPTIONAL, .absent = (text) }
#define DEFAULT_TO(id, value, bound) \
	{ .field = BF_F_##id, .presence = BF_DEFAULTED, .fallback = (value), .limit = BF_F_##bound }
#define OPTIONAL_TO(id, text, bound) \
	{ .field = BF_F_##id, .presence = BF_OPTIONAL, .absent = (text), .limit = BF_F_##bound }
#define LIST(...) (const struct bf_parameter[]){ __VA_ARGS__, { .field = BF_F_NONE } }
#define RESULT(id, text) { .field = BF_F_##id, .expression = (text) }
#define RESULTS(...) (const struct bf_c_result[]){ __VA_ARGS__, { .field = BF_F_NONE } }
#define HAS(feature) BF_BIT(BF_HAS_##feature)
#define ANSWER(name) BF_BIT(BF_ANSWER_##name)

#define REMOTE_RIGHTS (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC)
#define ALL_RIGHTS (IBV_ACCESS_LOCAL_WRITE | REMOTE_RIGHTS)
#define CHECK_GUARD_AND_TAGS 0xff

#define QP_CAPS \
	RESULT(MAX_SEND_WR, "qp_init.cap.max_send_wr"), \
	RESULT(MAX_RECV_WR, "qp_init.cap.max_recv_wr"), \
	RESULT(MAX_SEND_SGE, "qp_init.cap.max_send_sge"), \
	RESULT(MAX_RECV_SGE, "qp_init.cap.max_recv_sge"), \
	RESULT(MAX_INLINE, "qp_init.cap.max_inline_data")
#define RESULT_IN_CONTEXT RESULT(IN_CONTEXT, "($id->context == $context)")
#define MR_MEMBERS(mr, pd) \
	RESULT(IN_CONTEXT, "(" mr "->context == " pd "->context)"), RESULT(ITS_PD, mr "->pd"), \
	RESULT(MR_ADDR, mr "->addr"), RESULT(MR_LENGTH, mr "->length")
#define SRQ_ATTRIBUTES \
	RESULT(MAX_WR, "srq_init.attr.max_wr"), RESULT(MAX_SGE, "srq_init.attr.max_sge"), \
	RESULT(LIMIT, "srq_init.attr.srq_limit")

static const struct bf_parameter freedoms[] = {
#define FREEDOM(id, ...) { .field = BF_F_##id, .presence = BF_OPTIONAL, .absent = "unchanged" },
#include "src/program/freedoms/all.def"
	{ .field = BF_F_NONE },
};

#define PARAMETERS(name, ...) \
	static const struct bf_parameter name[] = { __VA_ARGS__, { .field = BF_F_NONE } };
#include "src/program/vocabulary.def"

#define OPERATION(id, word, ...) [BF_OP_##id] = { .name = #word, __VA_ARGS__ },
const struct bf_operation bf_operations[BF_OP_COUNT] = {
#include "src/program/vocabulary.def"
};
/* clang-format on */

static struct name_index names;
_Static_assert(BF_OP_COUNT <= NAME_INDEX_ROWS, "the index has room for every operation");

__attribute__((constructor)) static void index_names(void)
{
	for (enum bf_op op = 0; op < BF_OP_COUNT; op++)
		bf_name_index_add(&names, bf_operations[op].name, op);
}

enum bf_op bf_operation_find(const char *name, size_t length)
{
	return bf_name_index_find(&names, name, length, BF_OP_COUNT);
}

const struct bf_parameter *bf_parameter_at(enum bf_op op, size_t index)
{
	for (size_t list = 0; list < BF_MAX_PARAMETER_LISTS; list++)
		for (const struct bf_parameter *p = bf_operations[op].lists[list]; p && p->field;
		     p++)
			if (index-- == 0)
				return p;
	return NULL;
}

const struct bf_parameter *bf_parameter_find(enum bf_op op, enum bf_field field)
{
	for (size_t list = 0; list < BF_MAX_PARAMETER_LISTS; list++)
		for (const struct bf_parameter *p = bf_operations[op].lists[list]; p && p->field;
		     p++)
			if (p->field == field)
				return p;
	return NULL;
}

const struct bf_c_result *bf_result_find(enum bf_op op, enum bf_field field)
{
	for (const struct bf_c_result *r = bf_operations[op].c.results; r && r->field; r++)
		if (r->field == field)
			return r;
	return NULL;
}

unsigned bf_parameter_kinds(const struct bf_parameter *parameter)
{
	return parameter->kinds ? parameter->kinds : bf_fields[parameter->field].kinds;
}
