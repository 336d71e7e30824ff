/* All that ibv_modify_qp has set on a QP, as a query must return it. */
#ifndef BF_HARNESS_JUDGE_QUEUES_QP_SETTINGS_H
#define BF_HARNESS_JUDGE_QUEUES_QP_SETTINGS_H

#include "harness/judge/queues/queues.h"

enum setting {
#define SETTING(field, ...) SETTING_##field,
#include "harness/judge/queues/qp_settings.def"
#undef SETTING
	SETTING_COUNT,
};

/* This module's part of a QP. */
struct qp_settings {
	uint64_t known; /* a bit for each */
	uint32_t values[SETTING_COUNT];
};

/* Takes in a successful modify: the current call and its RETURN. */
void bfj_note_settings(const struct queues *queues, struct qp_settings *settings,
		       const struct bf_record *result);

#endif
