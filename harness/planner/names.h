/* What the program's names stand for, and how its symbolic values become plain ones. */
#ifndef BF_HARNESS_PLANNER_NAMES_H
#define BF_HARNESS_PLANNER_NAMES_H

#include "harness/planner/requests.h"

/* What a name stands for, and what the rest of the program will do with it. */
struct binding {
	size_t statement;
	bool defined;
	bool is_repaired; /* so the lines about it were written for another statement */
	const char *skipped;
	int result;
	struct object *object;
	uint32_t subject; /* the id of what the statement made or worked on */
	struct request *request;
	struct bf_packed_request *reply; /* if the name is read */
	uint64_t named_ops;		 /* builders that need the new API */
	uint64_t auto_ops;		 /* and those of requests with `api=auto` */
	bool is_read;			 /* by an expect line or a value */
	bool polled_stepwise;
	bool contents_wanted;
};

/* The regions behind the addresses of the statement that is being run. */
struct operands {
	struct bf_sge sges[BF_MAX_SGES];
	struct object *regions[BF_MAX_SGES];
	struct object *places[BF_FIELD_COUNT]; /* by the field that has the address */
};

struct loop {
	size_t statement;
	uint64_t round, rounds;
	size_t first_request; /* of this round */
};

/* The parameters of one operation, flattened. */
struct signature {
	const struct bf_parameter *parameters[BF_MAX_ARGUMENTS];
	struct bf_field_value defaults[BF_MAX_ARGUMENTS];
	size_t parameter_count, default_count;
};

struct names {
	struct binding *bindings;
	size_t binding_capacity;
	struct loop loops[BF_MAX_DEPTH];
	size_t depth;
	struct operands operands;
	const struct signature *signatures; /* of each operation */
};

void plan_index_signatures(struct bf_planner *p);
/* A call with the defaults of its declaration. */
void plan_new_call(struct bf_planner *p, struct bf_record *call, enum bf_op op);
/* A new call with those arguments of `whole` that it takes too. */
void plan_derive_call(struct bf_planner *p, struct bf_record *call, enum bf_op op,
		      const struct bf_record *whole);
int plan_resolve(struct bf_planner *p, const struct bf_statement *statement,
		 struct bf_record *call);
int plan_evaluate(struct bf_planner *p, const struct bf_value *value, uint64_t *number);
bool plan_field(const struct binding *binding, enum bf_field field, uint64_t *value);
struct binding *plan_bind_result(struct bf_planner *p, bf_name_id name, int result);
/* A copy that lasts as long as the program, or NULL if there is no room. */
struct bf_packed_request *plan_keep(struct bf_planner *p, const struct bf_record *record);
/* Starts the bindings of a program, with what it will do with each name. */
void plan_look_ahead(struct bf_planner *p);

#endif
