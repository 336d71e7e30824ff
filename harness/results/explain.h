/* What a completion status, a vendor code or an async event means, and its likely causes. */
#ifndef BF_HARNESS_RESULTS_EXPLAIN_H
#define BF_HARNESS_RESULTS_EXPLAIN_H

#include "harness/results/finding.h"

enum bf_topic {
	BF_TOPIC_STATUS,
	BF_TOPIC_EVENT,
	BF_TOPIC_SYNDROME, /* the status as an mlx5 CQE holds it, with other numbers */
	BF_TOPIC_VENDOR,
};

struct bf_explanation {
	enum bf_topic topic;
	unsigned code;
	const char *name;     /* as programs spell it; of a provider's code, that of its status */
	const char *meaning;  /* a phrase; NULL for a syndrome */
	const char *causes;   /* a line each, or NULL */
	const char *provider; /* of a syndrome or vendor code */
	const char *source;   /* of a vendor code; NULL if nobody has published it */
};

/* Ends with a NULL name. */
extern const struct bf_explanation bf_explanations[];

/* A status or event by its name: in any letter case, as verbs spells it, or as ibv_*_str does. */
const struct bf_explanation *bf_explain_name(const char *name);

/* The first entry of the topic with that number, or NULL. */
const struct bf_explanation *bf_explain_code(enum bf_topic topic, unsigned long code);

/* What ibv_*_str calls a status or event; NULL for a provider's code. */
const char *bf_explanation_wording(const struct bf_explanation *entry);

/* The one in its detail, or 0. */
unsigned long bf_finding_vendor_code(const struct bf_finding *finding);

/* That of the vendor code in a finding's detail, or else of what it observed; or NULL. */
const struct bf_explanation *bf_explain_finding(const struct bf_finding *finding);

#endif
