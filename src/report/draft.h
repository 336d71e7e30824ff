/* A baseline drafted from what runs have found. */
#ifndef BF_REPORT_DRAFT_H
#define BF_REPORT_DRAFT_H

#include "report/combined.h"

/* The reason of an entry that nobody has looked at yet starts with this. */
#define BF_UNREVIEWED "NOT REVIEWED: "

/* A baseline under which the runs find nothing new, held to the versions that they ran on. */
json_t *bf_draft_baseline(const struct bf_combined *combined);

#endif
