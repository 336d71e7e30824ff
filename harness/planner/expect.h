/* Checks `expect` lines against what the planner saw. They are a witness apart from the judge. */
#ifndef BF_HARNESS_PLANNER_EXPECT_H
#define BF_HARNESS_PLANNER_EXPECT_H

#include "harness/planner/memory.h"

/* What a request carried and where it writes, kept only if an expectation will ask. */
struct contents {
	uint8_t *carried;
	size_t carried_length;
	struct extent *destination;
	size_t destination_count;
};

/* contents.c */
void plan_keep_contents(struct bf_planner *p, struct request *request,
			const struct bf_record *call);
bool plan_wrote(struct bf_planner *p, const struct contents *writer, const struct contents *source);
bool plan_is_unchanged(struct bf_planner *p, const struct extent *extent);

/* expect.c */
void plan_expect(struct bf_planner *p, const struct bf_statement *statement);

#endif
