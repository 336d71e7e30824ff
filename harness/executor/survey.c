/* Looks ahead through a program, because some defaults depend on how a name will be used. */
#include "harness/executor/internal.h"

#define SEND_OPS (IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM)
#define WRITE_OPS (IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM)
#define ATOMIC_OPS (IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP | IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD)
#define INVALIDATE_OPS (IBV_QP_EX_WITH_SEND_WITH_INV | IBV_QP_EX_WITH_LOCAL_INV)
#define IMMEDIATE_OPS (IBV_QP_EX_WITH_SEND_WITH_IMM | IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM)
#define UC_OPS (SEND_OPS | WRITE_OPS | INVALIDATE_OPS | IBV_QP_EX_WITH_BIND_MW)
#define RELIABLE_OPS (UC_OPS | IBV_QP_EX_WITH_RDMA_READ | ATOMIC_OPS)

static const uint64_t builders[] = {
	[IBV_WR_RDMA_WRITE] = IBV_QP_EX_WITH_RDMA_WRITE,
	[IBV_WR_RDMA_WRITE_WITH_IMM] = IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM,
	[IBV_WR_SEND] = IBV_QP_EX_WITH_SEND,
	[IBV_WR_SEND_WITH_IMM] = IBV_QP_EX_WITH_SEND_WITH_IMM,
	[IBV_WR_RDMA_READ] = IBV_QP_EX_WITH_RDMA_READ,
	[IBV_WR_ATOMIC_CMP_AND_SWP] = IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP,
	[IBV_WR_ATOMIC_FETCH_AND_ADD] = IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD,
	[IBV_WR_LOCAL_INV] = IBV_QP_EX_WITH_LOCAL_INV,
	[IBV_WR_SEND_WITH_INV] = IBV_QP_EX_WITH_SEND_WITH_INV,
};

static const uint64_t ops_of_type[QP_TYPES] = {
	[BF_QP_RC] = RELIABLE_OPS | MKEY_OPS | DV_OP(MEMCPY) | DV_OP(RAW_WQE),
	[BF_QP_UC] = UC_OPS | DV_OP(RAW_WQE),
	[BF_QP_UD] = SEND_OPS,
	[BF_QP_SRD] = SEND_OPS | WRITE_OPS | IBV_QP_EX_WITH_RDMA_READ,
	[BF_QP_XRC] = RELIABLE_OPS,
	[BF_QP_DC] = RELIABLE_OPS | DV_OP(MEMCPY),
};

static const struct {
	uint64_t features; /* any of them */
	uint64_t ops;
} ops_of_feature[] = {
	{ BF_BIT(BF_HAS_WR_API), UINT64_MAX },
	{ BF_BIT(BF_HAS_READ), IBV_QP_EX_WITH_RDMA_READ },
	{ BF_BIT(BF_HAS_WRITE), WRITE_OPS },
	{ BF_BIT(BF_HAS_IMMEDIATE), IMMEDIATE_OPS },
	{ BF_BIT(BF_HAS_ATOMIC), ATOMIC_OPS },
	{ BF_BIT(BF_HAS_INVALIDATE), INVALIDATE_OPS },
	{ BF_BIT(BF_HAS_MW1) | BF_BIT(BF_HAS_MW2), IBV_QP_EX_WITH_BIND_MW },
	{ BF_BIT(BF_HAS_MKEY), MKEY_OPS },
	{ BF_BIT(BF_HAS_MEMCPY), DV_OP(MEMCPY) },
	{ BF_BIT(BF_HAS_RAW_WQE), DV_OP(RAW_WQE) },
};

uint64_t exec_ops_of_type(enum bf_qp_type type)
{
	return ops_of_type[type];
}

uint64_t exec_builder_of(uint64_t op)
{
	return op < BF_COUNT(builders) ? builders[op] : 0;
}

uint64_t exec_builder_needed(const struct bf_record *request)
{
	if (request->op == BF_OP_POST)
		return exec_builder_of(GET(request, OP));
	if (request->op == BF_OP_POST_BIND)
		return IBV_QP_EX_WITH_BIND_MW;
	if (request->op == BF_OP_POST_MEMCPY)
		return DV_OP(MEMCPY);
	if (GET(request, BUILDER) == BF_BUILDER_CONFIGURE)
		return DV_OP(MKEY_CONFIGURE);
	return GET(request, LAYOUT) == BF_LAYOUT_INTERLEAVED ? DV_OP(MR_INTERLEAVED)
							     : DV_OP(MR_LIST);
}

uint64_t exec_default_ops(struct bf_executor *x, const struct binding *uses, enum bf_qp_type type)
{
	uint64_t ops = uses->named_ops;

	if (ops || type == BF_QP_DC || (type == BF_QP_SRD && (uses->auto_ops & ~SEND_OPS)))
		ops |= uses->auto_ops;
	/* One request that the QP cannot carry is skipped. It must not make the creation fail. */
	for (size_t i = 0; ops && i < BF_COUNT(ops_of_feature); i++)
		if (!(x->link->device.features & ops_of_feature[i].features))
			ops &= ~ops_of_feature[i].ops;
	return ops & ops_of_type[type];
}

/* Choices are constants, so they can be read before the program runs. */
static void read_choices(const struct bf_statement *statement, struct bf_record *choices)
{
	bf_record_init(choices, BF_RECORD_REQUEST, statement->op);
	SET(choices, OP, IBV_WR_SEND);
	for (size_t i = 0; i < statement->argument_count; i++) {
		const struct bf_argument *argument = &statement->arguments[i];

		bf_set(choices, argument->field,
		       argument->field == BF_F_TARGET ? argument->name : argument->value.constant);
	}
}

/* Surveys a request or a batch, and returns the index of its last statement. */
static size_t survey_post(struct bf_executor *x, size_t first)
{
	const struct bf_program *program = x->run.program;
	size_t last = bf_program_block_end(program, first);
	struct bf_record choices;
	struct binding *target;
	uint64_t ops = 0, api;

	read_choices(&program->statements[first], &choices);
	target = &x->bindings[GET(&choices, TARGET)];
	api = GET(&choices, API);
	for (size_t i = first; i <= last; i++) {
		const struct bf_statement *statement = &program->statements[i];

		if (!(bf_operations[statement->op].traits & BF_TRAIT_REQUEST))
			continue;
		if (statement->op == BF_OP_POST_RECV)
			return last;
		if (i != first)
			read_choices(statement, &choices);
		ops |= exec_builder_needed(&choices);
	}
	if (!ops)
		ops = IBV_QP_EX_WITH_SEND;
	if (api == BF_API_RAW)
		target->named_ops |= ops | DV_OP(RAW_WQE);
	else if (api == BF_API_WR || ops >> BF_OPS_DV_SHIFT ||
		 (api == BF_API_AUTO &&
		  bf_statement_find(&program->statements[first], BF_F_FINISH)))
		target->named_ops |= ops;
	else
		target->auto_ops |= ops;
	return last;
}

static struct binding *target_of(struct bf_executor *x, const struct bf_statement *statement)
{
	return &x->bindings[bf_statement_find(statement, BF_F_TARGET)->name];
}

static void survey_expectation(struct bf_executor *x, const struct bf_statement *statement)
{
	const struct bf_argument *data = bf_statement_find(statement, BF_F_DATA);
	bool unchanged = bf_statement_find(statement, BF_F_UNCHANGED);

	x->run.keeps_shadows |= unchanged;
	if (data)
		x->bindings[data->name].contents_wanted = true;
	if (statement->op == BF_OP_EXPECT && (data || unchanged))
		target_of(x, statement)->contents_wanted = true;
}

void exec_survey(struct bf_executor *x)
{
	const struct bf_program *program = x->run.program;
	size_t names = program->name_count + 1;

	x->bindings = bf_reserve(x->bindings, &x->binding_capacity, names, sizeof(*x->bindings));
	memset(x->bindings, 0, names * sizeof(*x->bindings));
	for (size_t i = 0; i < program->statement_count; i++) {
		const struct bf_statement *statement = &program->statements[i];
		unsigned traits = bf_operations[statement->op].traits;

		if (statement->op == BF_OP_BATCH || (traits & BF_TRAIT_REQUEST))
			i = survey_post(x, i);
		else if (statement->op == BF_OP_CANCEL)
			target_of(x, statement)->named_ops |= IBV_QP_EX_WITH_SEND;
		else if (statement->op == BF_OP_START_POLL)
			target_of(x, statement)->polled_stepwise = true;
		else if ((traits & BF_TRAIT_EXPECTATION) && !x->run.execution->ignore_expectations)
			survey_expectation(x, statement);
	}
}
